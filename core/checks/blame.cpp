#include "checks/blame.h"

#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {

std::vector<Blame> blameLinks(const Graph& graph, const std::function<bool(const Link&)>& isFaulty) {
    std::map<ModuleId, std::vector<EdgeId>> linksOfNode;
    for (EdgeId id = 0; id < graph.links.size(); ++id)
        if (isFaulty(graph.links[id]))
            linksOfNode[graph.links[id].to].push_back(id);
    std::vector<Blame> blames;
    for (auto& [node, links] : linksOfNode) {
        const auto worst = std::ranges::max(links, {}, [&, target = node](EdgeId id) {
            return std::pair(graph.links[id].stake, graph.nodes[target].reachedBy == id);
        });
        blames.push_back({graph.nodes[node], graph.links[worst], std::move(links)});
    }
    return blames;
}

Finding findingFor(const Analysis& analysis, const Blame& blame, FindingCode code, int error) {
    const Graph& graph = analysis.graph;
    Finding finding{.code = code,
                    .severity = severityOf(blame.link.stake),
                    .subject = blame.node.name,
                    .guesses = guessesUnder(analysis, *blame.link.process)};
    if (blame.link.from != none)
        finding.chain = graph.chainTo(blame.link.from);
    finding.chain.push_back(blame.link.to);
    if (const auto& silent = analysis.files.silentFolders();
        !silent.empty() && blame.link.from != none && blame.node.status == ModuleStatus::Missing)
        finding.guesses.push_back(
            fmt::format("It is not in {}, whose drive does not answer", displayPath(silent.front())));
    for (const EdgeId id : blame.links)
        if (graph.links[id].from != none)
            finding.edges.push_back(id);
    // The load behind it is that of an opening, which may lie further up the chain.
    if (blame.link.step != nullptr && !blame.link.step->symptom.empty())
        finding.evidence.push_back(blame.link.step->symptom);
    else if (blame.link.opening != nullptr)
        finding.evidence.push_back(blame.link.opening->step.symptom);
    else if (blame.link.stake == Stake::Delayed && blame.link.kind == EdgeKind::Weak)
        finding.evidence.emplace_back("It is weakly linked: the load goes on without it.");
    else if (blame.link.stake == Stake::Delayed)
        finding.evidence.emplace_back("It is delay-loaded: only a call that needs it would fail.");
    else if (blame.link.openedByCode)
        finding.evidence.emplace_back(
            blame.link.stake > Stake::Optional
                ? "It is opened at run time: the load succeeds, and a later call fails."
                : "It is opened at run time, and only some uses need it.");

    if (blame.link.openedByCode)
        finding.certainty = Certainty::Likely;
    else if (analysis.target.isWindows() && blame.link.stake != Stake::Delayed)
        finding.windowsError = error;
    return finding;
}

void addAdvice(const Advice& advice, Finding& finding) {
    if (!advice.cause.empty())
        finding.cause = advice.cause;
    if (advice.owner)
        finding.owner = advice.owner;
    finding.evidence.insert(finding.evidence.end(), advice.evidence.begin(), advice.evidence.end());
    finding.fixes.insert(finding.fixes.begin(), advice.fixes.begin(), advice.fixes.end());
}

Severity severityOf(Stake stake) {
    return stake > Stake::Optional    ? Severity::Error
           : stake == Stake::Optional ? Severity::Warning
                                      : Severity::Note;
}

std::vector<std::string> guessesUnder(const Analysis& analysis, const Process& process) {
    std::vector<std::string> guesses = process.guesses;
    if (analysis.target.isClean())
        guesses.emplace_back("The machine has only what a fresh installation has");
    if (process.host->assumedRuntime)
        guesses.push_back(fmt::format("The {} brings what a typical one does", process.rules().product));
    if (!process.host->guess.empty())
        guesses.push_back(process.host->guess);
    return guesses;
}

std::string importersOf(const Graph& graph, const Blame& blame) {
    std::vector<std::string> names;
    for (const EdgeId id : blame.links)
        if (graph.links[id].from != none)
            names.push_back(graph.nodes[graph.links[id].from].name);
    removeRepeats(names);
    return listOf(names, 3);
}

bool mayComeWithJdk(const Blame& blame) {
    const HostProgram& host = *blame.link.process->host;
    return host.rules().bringsVcRuntime && host.file == nullptr &&
           isOneOf(blame.node.name, "vcruntime140.dll vcruntime140_1.dll msvcp140.dll");
}

bool isLoadByName(const Link& link) {
    return link.kind == EdgeKind::RunTime && !link.openedByCode && !link.process->namedLoads.empty();
}

bool isUnpackedToTemp(const Link& link) {
    const auto& unpacking = link.process->unpacking;
    return link.from == none && unpacking && unpacking->place == Unpacking::Place::TempFolder;
}

} // namespace loadlens
