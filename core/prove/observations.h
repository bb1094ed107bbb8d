#pragma once

#include "machine/machine.h"
#include "prove/recording.h"

namespace loadlens::prove {

/// Equal for all names of one file, whether the core or a report spells them.
std::string keyOfFile(std::string_view path);

/// A report's graph, as it grows by what a real run showed.
class ObservedGraph {
public:
    ObservedGraph(Report& report, const Machine& target, Files& files);

    std::optional<ModuleId> find(std::string_view path) const;
    /// The file's module, which is added as `observed` if there is none.
    ModuleId add(const std::string& path, Observed observed);
    ModuleId addMissing(std::string_view name);
    /// An edge between the two is kept as it is.
    EdgeId connect(Edge edge);
    /// Copies a finding of another report, with the modules and edges that it speaks of.
    Finding graft(const Report& other, Finding finding);

    /// From a root to the module.
    std::vector<ModuleId> chainTo(ModuleId module) const;
    /// For each module, whether loading one of these loads it too.
    std::vector<bool> neededBy(std::vector<ModuleId> modules) const;

    Report& report() const { return report_; }

private:
    ModuleId adopt(const Module& module);

    Report& report_;
    const Machine& target_;
    Files& files_;
    std::map<std::string, ModuleId> moduleOfKey_;
    std::map<std::pair<ModuleId, ModuleId>, EdgeId> edgeOfEnds_;
};

/// Adds the program, its libraries, and the edges that their link tables and the loader's notes give.
/// Returns the program's module.
ModuleId addProcess(const SeenProcess& process, ObservedGraph& graph, const Machine& target, Files& files);

} // namespace loadlens::prove
