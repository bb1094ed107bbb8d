#pragma once

#include "checks/checks.h"
#include "model/windows_error.h"

#include <functional>

namespace loadlens {

/// The faulty links that lead to one node.
struct Blame {
    const Node& node;
    /// The one that matters most.
    const Link& link;
    std::vector<EdgeId> links;
};

/// In the order of the nodes.
std::vector<Blame> blameLinks(const Graph& graph, const std::function<bool(const Link&)>& isFaulty);

/// With its subject, chain, edges, and the severity of its stake. `error` counts only on Windows.
Finding findingFor(const Analysis& analysis, const Blame& blame, FindingCode code, int error = 0);

/// Its fixes come before those that the finding has.
void addAdvice(const Advice& advice, Finding& finding);

Severity severityOf(Stake stake);

/// What was assumed about the machine, the host and the search in this process.
std::vector<std::string> guessesUnder(const Analysis& analysis, const Process& process);

/// The importers' names: "a.dll and b.dll".
std::string importersOf(const Graph& graph, const Blame& blame);

/// The JVM is unknown, and the blamed file is a part of the C++ runtime that JDKs bring.
bool mayComeWithJdk(const Blame& blame);
constexpr std::string_view unknownJdkNote =
    "Most JDKs bring a copy that comes first; choose yours as the host to be sure.";

/// System.loadLibrary's own search.
bool isLoadByName(const Link& link);

/// The load of a library that its package first unpacks into the temp folder.
bool isUnpackedToTemp(const Link& link);

} // namespace loadlens
