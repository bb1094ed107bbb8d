#pragma once

#include "checks/checks.h"
#include "prove/stage.h"
#include "prove/watch.h"

namespace loadlens::prove {

/// One load that a real host is to make.
struct Step {
    /// As the report knows the file; or the argument of System.loadLibrary.
    std::string path = {};
    Record order = {};
    /// A framework loads it ahead of those that need it, and goes on if that fails.
    bool preload = false;
};

/// One process of a plan, as a real process does it.
struct Script {
    const Process* process = nullptr;
    std::vector<Step> steps = {};
    /// The process's loads that are left out.
    std::vector<std::string> skipped = {};
};

/// Throws Error unless this machine has a host that can run the process.
void requireHost(const Analysis& analysis, const Process& process);

/// Unpacks what the process loads.
Script writeScript(const Analysis& analysis, const Process& process, Stage& stage);

/// Puts the helper and the steps into the folder, and gives the order that runs them.
WatchOrder prepareHost(const Analysis& analysis, const Script& script, Stage& stage,
                       const ChildFolder& folder);

} // namespace loadlens::prove
