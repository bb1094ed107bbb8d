#pragma once

#include "runtime/plan.h"
#include "runtime/python/import_walk.h"

namespace loadlens::python {

/// The distributions that make up one package, as PyQt6 and its Qt do.
using Package = std::vector<const Distribution*>;

/// A native file, and how much a package needs it. The fields are those of LoadStep.
struct Part {
    /// Below the site.
    std::string name = {};
    Stake stake = Stake::Optional;
    std::string role = {};
    std::string guess = {};
    std::string choice = {};
    Stake stakeIfIncomplete = Stake::None;
};

struct PackageNeeds {
    /// In the order of loading. Some may be another package's, which this one imports.
    std::vector<Part> parts;
    /// What a user imports.
    std::vector<std::string> modules;
    /// The code that may run before the parts load.
    std::vector<const Modules::Module*> startUpCode;
};

/// `own` names the package's native files that are judged, or lost.
PackageNeeds needsOf(const Package& package, const std::vector<std::string>& own, Site& site,
                     Modules& modules, const Context& context);

} // namespace loadlens::python
