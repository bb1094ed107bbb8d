#pragma once

#include "prove/script.h"
#include "prove/watch.h"

namespace loadlens::prove {

/// How one kind of host is told to take the steps of a script. A new host adds a row in drivers.cpp.
struct Driver {
    /// What a driver needs to start its host.
    struct Start {
        const Analysis& analysis;
        const Script& script;
        Stage& stage;
        /// For the helper.
        const ChildFolder& folder;
        /// For whatever the package writes.
        std::string scratch;
    };

    HostKind kind = HostKind::Generic;
    /// "Java": what to install. Empty where the probe is the host.
    std::string_view product = {};
    /// The libraries in its home are its own business.
    bool hidesOwnLibraries = false;
    /// What it lacks when a package asks for code that is not among the inputs.
    std::string_view packages = {};
    /// Empty in a build that could not compile it.
    std::string_view (*helper)() = nullptr;
    /// Fills in the command, and gives the records that come before the steps.
    std::vector<Record> (*prepare)(const Start& start, WatchOrder& order) = nullptr;
};

/// Throws Error unless this machine has a host that can run the process.
const Driver& driverFor(const Analysis& analysis, const Process& process);

} // namespace loadlens::prove
