#pragma once

#include "prove/observations.h"
#include "prove/trial.h"

namespace loadlens::prove {

/// Marks a predicted graph with what the processes of a try have loaded.
class LoadedModules {
public:
    LoadedModules(ObservedGraph& graph, const Analysis& analysis, const Stage& stage);

    void add(const Trial& trial);
    /// After all trials.
    void mark();

    /// The file that a step of a replay loads.
    std::optional<ModuleId> moduleOf(const Step& step) const;
    /// The loader mapped it, but its start-up did not come to a good end.
    void disown(ModuleId module);
    bool has(ModuleId module) const { return loaded_.contains(module); }
    std::vector<ModuleId> all() const { return {loaded_.begin(), loaded_.end()}; }

private:
    struct Unpredicted {
        std::string path;
        std::string name;
        std::string requester;
        /// The step that was under way.
        ModuleId during;
    };

    ObservedGraph& graph_;
    Report& report_;
    const Machine& target_;
    const Stage& stage_;
    std::size_t predicted_;
    bool isRecorded_ = false;
    std::vector<ModuleId> tried_;
    std::set<ModuleId> loaded_;
    std::set<std::string> listed_;
    /// Loaded files that are no predicted module, by their names.
    std::map<std::string, std::string> others_;
    std::vector<Unpredicted> unpredicted_;
};

} // namespace loadlens::prove
