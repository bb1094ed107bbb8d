#include "prove/script.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens::prove {
namespace {

constexpr std::uint32_t rtldNow = 0x2;
constexpr std::uint32_t rtldGlobal = 0x100;

class ScriptWriter {
public:
    ScriptWriter(const Analysis& analysis, const Process& process, Stage& stage)
        : analysis_(analysis), stage_(stage), script_{&process}, needs_(analysis.graph.nodes.size()),
          visited_(analysis.graph.nodes.size()) {
        for (const Link& link : analysis.graph.links) {
            if (link.from != none && link.kind != EdgeKind::Delayed && link.kind != EdgeKind::RunTime)
                needs_[link.from].push_back(link.to);
            if (link.rule == SearchRule::Preloaded)
                appendUnique(preloadedAs_[link.to], link.name);
        }
    }

    Script writeWayIn() {
        const Process& process = *script_.process;
        script_.isWayIn = true;
        for (const LoadStep& step : process.steps)
            if (isUsersPreload(step))
                script_.steps.push_back({step.path, orderFor(stage_.place(step.path), step), true});
        for (const auto& [kind, name] : process.entryPoints) {
            const char* order = kind == EntryPoint::Kind::ImportModule     ? "import"
                                : kind == EntryPoint::Kind::CallMethod     ? "call"
                                : kind == EntryPoint::Kind::RequirePackage ? "require"
                                                                           : "class";
            script_.steps.push_back(
                {name,
                 {.kind = order,
                  .text = kind == EntryPoint::Kind::RequirePackage ? displayPath(name) : name}});
        }
        return std::move(script_);
    }

    Script writeReplay(const std::vector<const LoadStep*>& asked) {
        const Process& process = *script_.process;
        if (process.unpacking && process.unpacking->linksPreloads && !analysis_.target.isWindows())
            linkPreloads();
        for (const LoadStep& step : process.steps)
            if (holds(asked, &step) || isUsersPreload(step))
                addLoad(step, false);
            else if (step.stake == Stake::Essential && step.choice.empty() && !step.onlyForItsLibrary)
                addLoad(step, true);
        for (const LoadStep& named : process.namedLoads)
            script_.steps.push_back({named.path, {"name", 0, 0, named.path}});
        return std::move(script_);
    }

private:
    bool isUsersPreload(const LoadStep& step) const {
        return &step < ownStepsOf(analysis_, *script_.process).data();
    }

    void addLoad(const LoadStep& step, bool onlyPrepares) {
        const auto& nodes = analysis_.graph.nodes;
        const Binary* file = analysis_.files.open(step.path).binary;
        if (const auto node = std::ranges::find(nodes, file, &Node::file);
            file != nullptr && node != nodes.end())
            addPreloads(static_cast<ModuleId>(node - nodes.begin()), step, false);
        const auto earlier = std::ranges::find(script_.steps, step.path, &Step::path);
        if (earlier != script_.steps.end() && !step.global)
            earlier->preload = earlier->preload && onlyPrepares;
        else
            script_.steps.push_back(
                {step.path,
                 orderFor(step.alone ? stage_.placeAlone(step.path) : stage_.place(step.path), step),
                 onlyPrepares});
    }

    /// Each after all that it needs.
    void addPreloads(ModuleId node, const LoadStep& step, bool includingItself) {
        if (visited_[node])
            return;
        visited_[node] = true;
        for (const ModuleId need : needs_[node])
            addPreloads(need, step, true);
        const auto preload = preloadedAs_.find(node);
        const std::string& path = analysis_.graph.nodes[node].path;
        if (preload == preloadedAs_.end() || path.empty())
            return;
        const LoadStep own{path, step.stake, step.flags, false, step.retriesWithPath};
        std::vector<std::string> copies;
        for (const std::string& name : preload->second)
            // Windows knows a loaded DLL by its file name, so a framework renames it as it unpacks it.
            if (analysis_.target.isWindows() && !equalsIgnoringCase(fileNameOf(path), name))
                appendUnique(copies, stage_.placeAs(path, name));
            else if (includingItself)
                appendUnique(copies, stage_.place(path));
        for (const std::string& copy : copies)
            script_.steps.push_back({path, orderFor(copy, own), true});
    }

    /// Outside Windows, JavaCPP links each preloaded file beside those that need it, under their name for it.
    void linkPreloads() {
        const Graph& graph = analysis_.graph;
        for (const Link& link : graph.links)
            if (link.rule == SearchRule::Preloaded && link.from != none)
                stage_.linkBeside(graph.nodes[link.from].path, graph.nodes[link.to].path, link.name);
    }

    Record orderFor(const std::string& placed, const LoadStep& step) const {
        std::uint32_t flags = step.flags;
        if (!analysis_.target.isWindows())
            flags = rtldNow | (step.global ? rtldGlobal : 0);
        // The generic program lies in the DLL's folder, and the probe does not.
        else if (flags == 0 && script_.process->rules().isUnknownProgram)
            flags = load_flag::alteredSearchPath;
        return {step.retriesWithPath ? "retry" : "load", 0, flags, displayPath(placed)};
    }

    const Analysis& analysis_;
    Stage& stage_;
    Script script_;
    std::vector<std::vector<ModuleId>> needs_;
    std::vector<bool> visited_;
    std::map<ModuleId, std::vector<std::string>> preloadedAs_;
};

} // namespace

std::span<const LoadStep> ownStepsOf(const Analysis& analysis, const Process& process) {
    return std::span(process.steps).subspan(std::min(analysis.launch.preloads.size(), process.steps.size()));
}

Script writeWayIn(const Analysis& analysis, const Process& process, Stage& stage) {
    return ScriptWriter(analysis, process, stage).writeWayIn();
}

Script writeReplay(const Analysis& analysis, const Process& process,
                   const std::vector<const LoadStep*>& asked, Stage& stage) {
    return ScriptWriter(analysis, process, stage).writeReplay(asked);
}

} // namespace loadlens::prove
