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

/// The modules that are named as the distribution is; else all its public ones.
std::vector<std::string> topModulesOf(const Package& package, Modules& modules);

/// What a word in Python code and a library's file name have in common, if the one means the other.
std::string stemOfWord(std::string_view word);
bool isAmong(const std::string& library, const std::set<std::string>& stems);

/// For a package without native files: the libraries of the machine that importing it opens, and the compiled
/// modules that it lacks.
void planPurePackage(const Package& package, const HostProgram& host, Modules& modules,
                     const Context& context, Plan& plan);

/// `own` names the package's native files that are judged, or lost.
PackageNeeds needsOf(const Package& package, const std::vector<std::string>& own, Site& site,
                     Modules& modules, const Context& context);

} // namespace loadlens::python
