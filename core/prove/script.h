#pragma once

#include "checks/checks.h"
#include "prove/records.h"
#include "prove/stage.h"

#include <span>

namespace loadlens::prove {

/// One thing that a real host is to do.
struct Step {
    /// As the report knows the file; or an entry point, or the argument of System.loadLibrary.
    std::string path = {};
    Record order = {};
    /// It only prepares for later steps, and its own failure does not count.
    bool preload = false;
};

/// One process of a plan, as a real process does it.
struct Script {
    const Process* process = nullptr;
    /// The package's own code does the loading. Otherwise our plan is replayed.
    bool isWayIn = false;
    std::vector<Step> steps = {};
};

/// The loads that the package itself is expected to make, without the user's preloads.
std::span<const LoadStep> ownStepsOf(const Analysis& analysis, const Process& process);

/// The user's preloads, then the entry points.
Script writeWayIn(const Analysis& analysis, const Process& process, Stage& stage);

/// Loads the files in the planned order, and unpacks them for that. Of the package's own steps, only those in
/// `asked` count.
Script writeReplay(const Analysis& analysis, const Process& process,
                   const std::vector<const LoadStep*>& asked, Stage& stage);

} // namespace loadlens::prove
