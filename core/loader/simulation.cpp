#include "loader/bionic_loader.h"
#include "loader/dyld_loader.h"
#include "loader/glibc_loader.h"
#include "loader/musl_loader.h"
#include "loader/windows_loader.h"
#include "model/limits.h"
#include "model/paths.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

std::unique_ptr<Loader> loaderFor(const Process& process, const Machine& target, Files& files, Graph& graph) {
    if (target.isWindows())
        return std::make_unique<WindowsLoader>(process, target, files, graph);
    if (target.isMacOs())
        return std::make_unique<DyldLoader>(process, target, files, graph);
    if (target.isAndroid())
        return std::make_unique<BionicLoader>(process, target, files, graph);
    if (target.platform.musl)
        return std::make_unique<MuslLoader>(process, target, files, graph);
    return std::make_unique<GlibcLoader>(process, target, files, graph);
}

Graph runProcesses(const Plan& plan, const Machine& target, Files& files, const Progress& progress,
                   const std::shared_ptr<MetImports>& met) {
    Graph graph;
    graph.met = met;
    std::set<const Binary*> loadedByPrograms;
    std::size_t largeProcesses = 0;
    std::size_t placesKept = 0;
    for (std::size_t i = 0; i < plan.processes.size(); ++i) {
        if (i == plan.programs.size())
            for (const Node& node : graph.nodes)
                if (node.stake == Stake::Essential)
                    loadedByPrograms.insert(node.file);
        if (plan.processes[i].unlessProgramLoads &&
            loadedByPrograms.contains(files.open(plan.processes[i].steps.back().path).binary))
            continue;
        progress.report("Resolving", i, plan.processes.size());
        const std::size_t linksBefore = graph.links.size();
        const auto loader = loaderFor(plan.processes[i], target, files, graph);
        loader->run(progress);
        for (EdgeId id = linksBefore; id < graph.links.size(); ++id)
            for (const Attempt& attempt : graph.links[id].tried)
                countPlace(placesKept, attempt.path);
        if (loader->isLarge() && ++largeProcesses > limits::largeProcesses)
            throw Error(fmt::format("more than the limit of {} inputs each load over {} libraries or search "
                                    "over {} places; check fewer at a time",
                                    limits::largeProcesses, limits::librariesOfLargeProcess,
                                    limits::placesOfLargeProcess));
    }
    graph.finish();
    return graph;
}

/// What became of each load of a plan.
class Outcomes {
public:
    explicit Outcomes(const Graph& graph) : graph_(graph), needs_(graph.nodes.size()) {
        for (const Link& link : graph.links)
            if (link.from == none)
                roots_.emplace(graph.nodes[link.to].file, &link);
            else if (link.kind == EdgeKind::Required || link.kind == EdgeKind::Forwarded)
                needs_[link.from].push_back(&link);
    }

    /// The links at which the load of the file breaks; none when it loads.
    std::vector<const Link*> breaksOf(const Binary& file) const {
        const auto root = roots_.find(&file);
        std::vector<const Link*> open;
        if (root != roots_.end())
            open.push_back(root->second);
        std::vector<const Link*> breaks;
        std::set<ModuleId> seen;
        while (!open.empty()) {
            const Link& link = *open.back();
            open.pop_back();
            const Node& node = graph_.nodes[link.to];
            if (node.status == ModuleStatus::Missing || link.refusal || !link.missingSymbols.empty() ||
                !link.missingVersions.empty() || !node.missingSymbols.empty())
                breaks.push_back(&link);
            if (seen.insert(link.to).second)
                open.insert(open.end(), needs_[link.to].begin(), needs_[link.to].end());
        }
        return breaks;
    }

private:
    const Graph& graph_;
    std::unordered_map<const Binary*, const Link*> roots_;
    std::vector<std::vector<const Link*>> needs_;
};

/// A library that fails does not stay in the process, so it must not win its name from an alternative.
bool postponeFailures(Plan& plan, const std::set<std::string>& failing) {
    bool moved = false;
    for (Process& process : plan.processes) {
        std::set<std::string> sound;
        for (const LoadStep& step : process.steps)
            if (!step.choice.empty() && !failing.contains(step.path))
                sound.emplace(fileNameOf(step.path));
        const auto stays = [&](const LoadStep& step) {
            return !failing.contains(step.path) || !sound.contains(std::string(fileNameOf(step.path)));
        };
        moved = !std::ranges::stable_partition(process.steps, stays).empty() || moved;
    }
    return moved;
}

/// A step matters more when none of its alternatives loads, or when its package is incomplete.
bool raiseStakes(Plan& plan, const Graph& graph, const Machine& target, Files& files) {
    std::optional<Outcomes> outcomes;
    bool raised = false;
    const auto raise = [&](LoadStep& step, Stake stake) {
        raised = raised || stake > step.stake;
        step.stake = std::max(step.stake, stake);
    };
    // For each choice its first step, or null once one loads.
    std::map<std::string_view, LoadStep*> unmet;
    std::set<std::string> failing;
    for (Process& process : plan.processes)
        for (LoadStep& step : process.steps) {
            if (step.choice.empty() && process.lost.empty())
                continue;
            const Binary* file = files.open(step.path).binary;
            const auto breaks = file != nullptr
                                    ? (outcomes ? *outcomes : outcomes.emplace(graph)).breaksOf(*file)
                                    : std::vector<const Link*>();
            const auto isLost = [&](const Link* link) {
                return process.lostFile(link->name, target) != nullptr;
            };
            if (file == nullptr || std::ranges::any_of(breaks, isLost))
                raise(step, step.stakeIfIncomplete);
            if (!breaks.empty() && !step.choice.empty())
                failing.insert(step.path);
            if (LoadStep*& first = unmet.try_emplace(step.choice, &step).first->second;
                file != nullptr && breaks.empty())
                first = nullptr;
        }
    for (const auto& [choice, first] : unmet)
        if (!choice.empty() && first != nullptr) {
            raise(*first, Stake::Essential);
            first->role = fmt::format("At least one of {} must load, and none does.", choice);
            first->guess.clear();
        }
    return postponeFailures(plan, failing) || raised;
}

} // namespace

bool hasModelledLoader(Os os) {
    return os == Os::Windows || os == Os::Linux || os == Os::MacOs || os == Os::Android;
}

Graph simulate(Plan& plan, const Machine& target, Files& files, const Progress& progress,
               const std::shared_ptr<MetImports>& met) {
    Graph graph = runProcesses(plan, target, files, progress, met);
    if (raiseStakes(plan, graph, target, files))
        graph = runProcesses(plan, target, files, progress, met);
    return graph;
}

} // namespace loadlens
