#include "prove/loaded_modules.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens::prove {

LoadedModules::LoadedModules(ObservedGraph& graph, const Analysis& analysis, const Stage& stage)
    : graph_(graph), report_(graph.report()), target_(analysis.target), stage_(stage),
      predicted_(report_.modules.size()) {}

std::optional<ModuleId> LoadedModules::moduleOf(const Step& step) const {
    if (step.order.kind != "name")
        return graph_.find(step.path);
    for (const Edge& edge : report_.edges)
        if (edge.kind == EdgeKind::RunTime && edge.name == target_.libraryFileName(step.path))
            return edge.to;
    return std::nullopt;
}

void LoadedModules::add(const Trial& trial) {
    const auto& steps = trial.script.steps;
    std::set<std::string> ofSteps;
    std::set<std::string> failed;
    for (std::size_t i = 0; i < steps.size() && !trial.script.isWayIn; ++i) {
        const auto module = moduleOf(steps[i]);
        const std::string key =
            keyOfFile(module ? report_.modules[*module].path.value_or("") : steps[i].path);
        ofSteps.insert(key);
        if (module)
            tried_.push_back(*module);
        if (i >= trial.results.size() || trial.results[i].kind == "failed")
            failed.insert(key);
        else if (module && steps[i].order.kind != "name")
            loaded_.insert(*module);
    }
    if (trial.watched.processes.empty())
        return;
    // Start-up code that closes every descriptor ends the record early.
    isRecorded_ = trial.results.size() < steps.size() || target_.isWindows() ||
                  trial.watched.processes.front().loading.empty();
    const HostProgram& host = *trial.script.process->host;
    if (const auto module = host.path.empty() ? std::nullopt : graph_.find(host.path))
        loaded_.insert(*module);
    std::optional<ModuleId> current;
    for (const SeenProcess& process : trial.watched.processes)
        for (const SeenFile& file : process.files) {
            const std::string path = stage_.originOf(file.path);
            const std::string key = keyOfFile(path);
            const auto module = graph_.find(path);
            if (trial.script.isWayIn ? module && report_.modules[*module].root : ofSteps.contains(key)) {
                current = module;
                if (module)
                    tried_.push_back(*module);
            }
            if (file.failed || failed.contains(key) || (trial.script.isWayIn && file.unloaded))
                continue;
            if (listed_.insert(key).second)
                report_.run->loaded.push_back(path);
            if (module) {
                loaded_.insert(*module);
                continue;
            }
            const std::string name = target_.keyOf(printable(fileNameOf(path)));
            others_.try_emplace(name, path);
            // Neither the host's own business, nor Windows', is news.
            const bool ofHost =
                startsWithIgnoringCase(path, host.home + '/') && trial.driver->hidesOwnLibraries;
            // A package also imports the host's modules and other packages, and may start programs.
            const bool isOfPackage =
                !trial.script.isWayIn || path != file.path ||
                (!file.requester.empty() && graph_.find(stage_.originOf(file.requester)).has_value());
            if (current && isOfPackage && !ofHost && !(target_.isWindows() && target_.isSystemFile(path)))
                unpredicted_.push_back({path, name, stage_.originOf(file.requester), *current});
        }
}

void LoadedModules::mark() {
    // The run says nothing of what only a later call or an optional part would load.
    const std::vector<bool> expected = graph_.neededBy(tried_);
    std::set<std::string> predictedNames;
    for (ModuleId id = 0; id < predicted_; ++id) {
        Module& module = report_.modules[id];
        const auto other = others_.find(target_.keyOf(module.name));
        const bool isOnlyAName = !module.path && module.status == ModuleStatus::System;
        predictedNames.insert(target_.keyOf(module.name));
        if (loaded_.contains(id)) {
            module.observed = Observed::Loaded;
        } else if (other != others_.end()) {
            module.observed = isOnlyAName ? Observed::Loaded : Observed::Elsewhere;
            module.observedPath = printable(displayPath(other->second));
        } else if (isRecorded_ && !isOnlyAName && expected[id]) {
            // glibc does not log itself.
            module.observed = matchesPattern(module.name, "ld*.so.#") && module.status == ModuleStatus::System
                                  ? Observed::Loaded
                                  : Observed::NotLoaded;
        }
    }
    for (const Unpredicted& file : unpredicted_)
        if (!predictedNames.contains(file.name)) {
            const ModuleId from = graph_.find(file.requester).value_or(file.during);
            graph_.connect({from, graph_.add(file.path, Observed::Unpredicted), EdgeKind::RunTime,
                            std::string(fileNameOf(file.path)), SearchRule::FullPath});
        }
}

void LoadedModules::disown(ModuleId module) {
    loaded_.erase(module);
    tried_.push_back(module);
}

} // namespace loadlens::prove
