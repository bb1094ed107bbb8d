#pragma once

#include "prove/drivers.h"

namespace loadlens::prove {

/// One real process of a try.
struct Trial {
    Script script = {};
    const Driver* driver = nullptr;
    std::string program = {};
    Watched watched = {};
    /// One for each step that ended.
    std::vector<Record> results = {};
};

/// Runs the script, and tells the stage of the copies that the package has unpacked.
/// Throws Error when the host does not start.
Trial runTrial(const Analysis& analysis, Script script, Stage& stage, std::chrono::milliseconds timeLimit,
               const std::stop_token& stop);

} // namespace loadlens::prove
