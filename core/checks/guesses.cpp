// A finding is only as certain as the weakest guess under it, and a guess cannot make an error alone.

#include "checks/checks.h"

#include "model/problems.h"
#include "model/text.h"

namespace loadlens {
namespace {

/// The stake of what a finding blames, and the load that gives it.
std::pair<Stake, const LoadStep*> loadBehind(const Graph& graph, const Finding& finding) {
    if (finding.chain.empty())
        return {Stake::Essential, nullptr};
    if (finding.edges.empty())
        return {graph.nodes[finding.chain.back()].stake, graph.nodes[finding.chain.back()].step};
    const Link& link =
        graph.links[std::ranges::max(finding.edges, {}, [&](EdgeId id) { return graph.links[id].stake; })];
    // The same file may also be loaded for its own sake.
    const Node& node = graph.nodes[link.to];
    return node.root && node.stake > link.stake && node.status != ModuleStatus::Found
               ? std::pair(node.stake, node.step)
               : std::pair(link.stake, link.step);
}

/// No other folder or option would cure it.
bool isAboutFileItself(const Finding& finding) {
    return finding.code == FindingCode::DamagedFile || finding.code == FindingCode::WrongRelease ||
           finding.observed;
}

} // namespace

void weighGuesses(const Analysis& analysis, Findings& findings) {
    for (Finding& finding : findings) {
        const auto [stake, step] = loadBehind(analysis.graph, finding);
        if (step != nullptr && !step->role.empty() && stake == step->stake)
            appendUnique(finding.evidence, step->role);
        if (step != nullptr && !step->guess.empty())
            appendUnique(finding.guesses, step->guess);
        if (stake == Stake::Undecided && finding.severity == Severity::Error && !finding.undecided) {
            finding.undecided = true;
            const auto isOpened = [&](ModuleId id) {
                const EdgeId link = analysis.graph.nodes[id].reachedBy;
                return link != none && analysis.graph.links[link].opening != nullptr;
            };
            const bool isPastTry = analysis.launch.java || std::ranges::any_of(finding.chain, isOpened);
            finding.fixes.insert(finding.fixes.begin(), isPastTry ? fixToTrace() : fixToTry());
        }
        if (const auto& doubts = analysis.launch.doubts; !doubts.empty() &&
                                                         finding.severity == Severity::Error &&
                                                         !finding.undecided && !isAboutFileItself(finding)) {
            leaveOpen(finding, doubts.front(), fixToTrace());
            finding.guesses.insert(finding.guesses.end(), doubts.begin() + 1, doubts.end());
        }
        finding.undecided = finding.undecided && finding.severity == Severity::Error;
        if (finding.undecided) {
            finding.severity = Severity::Warning;
            finding.certainty = Certainty::Possible;
            finding.cause += finding.cause.empty() ? "" : ", and may be needed";
        } else if (!finding.guesses.empty()) {
            finding.certainty = std::max(finding.certainty, Certainty::Likely);
        }
    }
    sortFindings(findings);
}

} // namespace loadlens
