#pragma once

#include <loadlens/report.h>

namespace loadlens {

/// How bad something looks, from harmless to fatal, so that the worse of two is their maximum.
enum class Tone : std::uint8_t { Plain, Note, Warning, Unknown, Error };

Tone toneOf(Severity severity);
Tone toneOf(const Finding& finding);
Tone toneOf(Verdict verdict);
/// That of its verdict, but Note where there is nothing to load.
Tone toneOf(const Report& report);

/// What the findings and the graph's shape say about one edge.
struct EdgeFacts {
    /// The worst finding that blames this edge.
    Tone blame = Tone::Plain;
    /// The worst finding that this edge leads to, or is blamed for.
    Tone path = Tone::Plain;
    /// The index in Diagnosis::problems of the finding behind `blame`.
    std::optional<std::size_t> problem = {};
};

/// What the findings and the graph's shape say about one module.
struct ModuleFacts {
    std::vector<EdgeId> needs = {};
    std::vector<EdgeId> neededBy = {};
    /// The last step of a shortest way here, over hard imports if there is one. None for a top module.
    std::optional<EdgeId> arrival = {};
    /// The worst finding against the module itself, rather than against one import of it.
    Tone fault = Tone::Plain;
    std::optional<std::size_t> problem = {};
    /// A finding is about it, or the way to one leads through it.
    bool involved = false;
};

/// A report, indexed for views and drawings.
struct Diagnosis {
    explicit Diagnosis(Report source);

    /// The edges from a top module down to `module`.
    std::vector<EdgeId> wayTo(ModuleId module) const;
    /// The edges that `finding` blames and those that lead to them.
    std::vector<EdgeId> edgesOf(const Finding& finding) const;
    bool isHealthySystem(ModuleId module) const;

    Report report;
    std::vector<Finding> problems;
    std::vector<ModuleFacts> modules;
    std::vector<EdgeFacts> edges;
    /// The modules from which all others are reached: roots that nothing needs, or one root of a cycle.
    std::vector<ModuleId> tops;
};

/// The importer cannot load without it.
bool isHard(EdgeKind kind);

/// There is a file that the loader accepts.
bool isUsable(const Module& module);

} // namespace loadlens
