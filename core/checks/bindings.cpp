#include "binary/symbol_names.h"
#include "checks/blame.h"
#include "checks/contest.h"
#include "checks/copies.h"
#include "checks/direction.h"
#include "checks/windows_parts.h"
#include "knowledge/tables.h"
#include "knowledge/windows_tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/class_path.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// What the blamed links miss in their common provider.
struct Lack {
    std::vector<std::string> symbols;
    std::vector<std::string> versions;
    bool failsAtLoad = false;
};

Lack lackOf(const Graph& graph, const Blame& blame) {
    Lack lack;
    std::set<std::string_view> seen;
    for (const EdgeId id : blame.links) {
        const Link& link = graph.links[id];
        for (const auto& symbol : link.missingSymbols)
            if (seen.insert(symbol).second)
                lack.symbols.push_back(symbol);
        for (const auto& version : link.missingVersions)
            appendUnique(lack.versions, version);
        lack.failsAtLoad = lack.failsAtLoad || link.failsAtLoad;
    }
    std::ranges::stable_sort(lack.versions,
                             [](const auto& a, const auto& b) { return compareVersions(a, b) > 0; });
    return lack;
}

bool cures(const Binary& file, const Lack& lack) {
    const auto hasSymbol = [&](const std::string& label) {
        if (!file.machO.empty())
            return std::ranges::any_of(file.machO,
                                       [&](const MachOFile& slice) { return slice.defines(label); });
        return file.exports(label);
    };
    const auto hasVersion = [&](const std::string& version) {
        return file.elf && file.elf->definesVersion(version);
    };
    return std::ranges::all_of(lack.versions, hasVersion) &&
           (!lack.versions.empty() || std::ranges::all_of(lack.symbols, hasSymbol));
}

/// The provider's highest version of the same family: GLIBC_2.36 for GLIBC_2.38.
std::string newestLike(std::string_view wanted, const Node& provider, const Machine& target) {
    const auto family = wanted.substr(0, wanted.find_first_of("0123456789"));
    if (provider.file == nullptr || !provider.file->elf)
        return std::string(family) + target.glibc.version;
    std::string_view newest;
    for (const ElfVersion& version : provider.file->elf->versions())
        if (version.library.empty() && matchesPattern(version.name, std::string(family) + "#*") &&
            compareVersions(version.name, newest) > 0)
            newest = version.name;
    return std::string(newest);
}

std::string nameAndVersionOf(const Node& node, Files& files) {
    const std::string version = node.file != nullptr ? files.versionOf(*node.file, node.path) : "";
    return (node.path.empty() ? node.name : displayPath(node.path)) +
           (version.empty() ? "" : fmt::format(" ({})", version));
}

std::string_view withoutPrefix(std::string_view symbol, std::string_view prefix) {
    return symbol.substr(symbol.starts_with(prefix) ? prefix.size() : 0);
}

/// With the raw name too, since that is what the loader's message shows.
std::string labelOf(std::string_view symbol, std::string_view underscore) {
    if (symbol.starts_with('#'))
        return fmt::format("ordinal {}", symbol);
    const auto plain = withoutPrefix(symbol, underscore);
    const std::string readable = demangled(plain);
    return readable == plain ? std::string(symbol) : fmt::format("{}  [{}]", readable, symbol);
}

/// Searches each file once for each symbol, since plug-ins by the hundred may lack the same ones.
class NearSymbols {
public:
    explicit NearSymbols(Cpu cpu) : cpu_(cpu) {}

    /// The export of each file that comes nearest.
    std::vector<std::string> in(const std::vector<const Binary*>& files, std::string_view wanted) {
        std::vector<std::string> names;
        for (const Binary* file : files) {
            const auto [known, fresh] = nearest_.try_emplace({file, std::string(wanted)});
            if (fresh)
                known->second = nearestSymbol(wanted, exportsOf(*file)).value_or(NearSymbol{}).name;
            if (!known->second.empty())
                names.emplace_back(known->second);
        }
        return names;
    }

private:
    const std::vector<std::string>& exportsOf(const Binary& file) {
        const auto [known, fresh] = exports_.try_emplace(&file);
        if (fresh)
            known->second = file.exportedNames(cpu_);
        return known->second;
    }

    Cpu cpu_;
    std::map<const Binary*, std::vector<std::string>> exports_;
    std::map<std::pair<const Binary*, std::string>, std::string_view> nearest_;
};

/// A symbol may have been meant to be one of the exports of `providers`.
void addSymbols(const Machine& target, const std::vector<std::string>& symbols,
                const std::vector<const Binary*>& providers, NearSymbols& nearSymbols, bool failsAtLoad,
                Finding& finding) {
    constexpr std::size_t mostShown = 3;
    const std::string_view underscore = target.platform.os == Os::MacOs ? "_" : "";
    for (std::size_t i = 0; i < std::min(symbols.size(), mostShown); ++i) {
        finding.evidence.push_back("lacks  " + labelOf(symbols[i], underscore));
        const auto wanted = withoutPrefix(symbols[i], underscore);
        const auto candidates = nearSymbols.in(providers, wanted);
        if (const auto nearest = nearestSymbol(wanted, candidates)) {
            finding.evidence.push_back("has    " +
                                       labelOf(fmt::format("{}{}", underscore, nearest->name), underscore));
            appendUnique(finding.evidence, std::string(nearest->meaning));
        }
    }
    if (symbols.size() > mostShown)
        finding.evidence.push_back(fmt::format("and {} more", symbols.size() - mostShown));
    if (!failsAtLoad)
        finding.evidence.emplace_back("A lazy load succeeds; the program then dies at the first such call.");
}

/// Bindings declare functions that nobody calls, so each has a stake of its own.
void weighCalls(const Graph& graph, const Blame& blame, Finding& finding) {
    Stake worst = Stake::None;
    for (const EdgeId id : blame.links)
        if (const Link& link = graph.links[id]; link.opening != nullptr)
            for (const Opening::Call& call : link.opening->calls)
                if (holds(link.missingSymbols, call.spellings.front()))
                    worst = std::max(worst, std::min(call.stake, link.stake));
    finding.severity = severityOf(worst);
    finding.evidence = {
        "The library loads; a call of such a function then throws EntryPointNotFoundException."};
}

Finding judgeProvider(const Analysis& analysis, const Blame& blame, Copies& copies,
                      NearSymbols& nearSymbols) {
    const Lack lack = lackOf(analysis.graph, blame);
    const std::string importers = importersOf(analysis.graph, blame);
    const bool byOrdinal = !lack.symbols.empty() && lack.symbols.front().starts_with('#');
    Finding finding = findingFor(
        analysis, blame, lack.versions.empty() ? FindingCode::MissingSymbol : FindingCode::MissingVersion,
        byOrdinal ? windows_error::invalidOrdinal : windows_error::procedureNotFound);
    const std::string what = lack.versions.empty() ? countOf(lack.symbols.size(), "symbol", "symbols")
                                                   : "version " + lack.versions.front();
    finding.message = fmt::format("{} lacks {}, needed by {}", blame.node.name, what, importers);
    if (blame.link.opening != nullptr)
        weighCalls(analysis.graph, blame, finding);
    if (lack.versions.empty()) {
        addSymbols(analysis.target, lack.symbols,
                   blame.node.file != nullptr ? std::vector{blame.node.file} : std::vector<const Binary*>(),
                   nearSymbols, lack.failsAtLoad || blame.link.opening != nullptr, finding);
    } else {
        const std::string newest = newestLike(lack.versions.front(), blame.node, analysis.target);
        finding.evidence.push_back(
            fmt::format("needs {}; {}", listOf(lack.versions),
                        newest.empty() ? "it has no such versions" : "it goes up to " + newest));
        if (lack.versions.front().starts_with("GLIBC_"))
            finding.cause = "The machine's glibc is too old";
    }
    auto losers = blame.node.file != nullptr ? losersOf(analysis, blame.link) : std::vector<Rival>();
    // No copy can stand in for the system's C library or for a part of Windows.
    const bool replaceable = blame.node.file != nullptr && !analysis.target.isAndroid() &&
                             finding.cause.empty() && !firstWindowsBuildWith(blame.node.name);
    for (const auto& copy : replaceable ? copies.find(blame.link).fitting : std::vector<Copies::Copy>())
        if (copy.file != blame.node.file && cures(*copy.file, lack) &&
            std::ranges::find(losers, copy.file, &Rival::file) == losers.end())
            losers.push_back({copy.file, copy.path, std::nullopt});
    const auto better =
        std::ranges::find_if(losers, [&](const Rival& loser) { return cures(*loser.file, lack); });
    if (better == losers.end()) {
        finding.evidence.push_back("in     " + nameAndVersionOf(blame.node, analysis.files));
        if (const DatedImport newest = newestWindowsImport(analysis.graph, blame.link);
            blame.node.status == ModuleStatus::System && holds(lack.symbols, newest.function))
            finding.evidence.push_back(
                fmt::format("{} came with {}.", newest.function, describeWindowsBuild(newest.build)));
        const std::string symbol = lack.symbols.empty() ? "" : lack.symbols.front();
        const auto nearest = blame.node.file != nullptr && lack.versions.empty()
                                 ? nearSymbols.in({blame.node.file}, symbol)
                                 : std::vector<std::string>();
        finding.fixes = fixesForOtherRelease(analysis, blame, lack.versions, symbol,
                                             nearest.empty() ? "" : nearest.front());
        if (blame.link.from != none && blame.node.isPacked() &&
            folderOf(blame.node.path) == folderOf(analysis.graph.nodes[blame.link.from].path))
            finding.owner = Owner::Publisher;
        // An unversioned ELF symbol does not name its library.
        if (analysis.target.platform.os == Os::Linux && lack.versions.empty() &&
            blame.link.opening == nullptr) {
            finding.certainty = Certainty::Likely;
            finding.fixes.push_back(
                {fmt::format("If it comes from another library, link {} with that one", importers)});
        }
        return finding;
    }
    finding.code = FindingCode::ShadowedLibrary;
    finding.message =
        fmt::format("The {} that wins lacks {}, needed by {}", blame.node.name, what, importers);
    addContestTable(analysis, blame.link, losers, finding);
    finding.fixes = fixesToPrefer(analysis, blame.link, *better);
    return finding;
}

/// Published libraries have leftovers that call functions of libraries which they never load.
void leaveOpenIfLazy(const Analysis& analysis, const Node& node, Finding& finding) {
    const auto& classPath = analysis.plan.classPath;
    if (node.failsAtLoad || !node.process->unpacking || !classPath)
        return;
    const Jar* holder = classPath->jarHolding(node.path);
    if (classPath->isOfProgram() ? holder != nullptr && holder->applicationClasses.empty()
                                 : !classPath->hasApplication())
        leaveOpen(finding, "Your program uses code that calls them", fixToTrace());
}

Finding judgeImporter(const Analysis& analysis, ModuleId id, std::vector<const Binary*> providers,
                      NearSymbols& nearSymbols) {
    const Node& node = analysis.graph.nodes[id];
    const bool unknownHost = node.process->rules().isUnknownProgram;
    Finding finding{FindingCode::MissingSymbol, severityOf(node.stake), Certainty::Proven, node.name};
    finding.guesses = guessesUnder(analysis, *node.process);
    if (unknownHost)
        finding.guesses.emplace_back("The program that loads it does not define them");
    finding.chain = analysis.graph.chainTo(id);
    finding.message = fmt::format("{} needs {} that no loaded library has", node.name,
                                  countOf(node.missingSymbols.size(), "symbol", "symbols"));
    const bool plugIn = unknownHost && std::ranges::any_of(node.missingSymbols, [](const auto& name) {
                            return isListed(name, "plug-in-symbols");
                        });
    if (plugIn)
        providers.clear();
    addSymbols(analysis.target, node.missingSymbols, providers, nearSymbols, node.failsAtLoad || plugIn,
               finding);
    if (plugIn) {
        finding.severity = std::max(finding.severity, Severity::Warning);
        finding.certainty = Certainty::Possible;
        finding.message = fmt::format("{} takes {} from its host program", node.name,
                                      countOf(node.missingSymbols.size(), "symbol", "symbols"));
        finding.cause = "Plug-ins take symbols from their host program";
    } else {
        const std::string& symbol = node.missingSymbols.front();
        if (const auto nearest = nearSymbols.in(providers, symbol); !nearest.empty())
            if (auto fix = fixForOtherSymbol(node.name, symbol, nearest.front()))
                finding.fixes.push_back(std::move(*fix));
        finding.fixes.push_back(
            {fmt::format("Check that the libraries that {0} needs are of the release that it was built for. "
                         "If you build {0}, link it with the library that has these symbols",
                         node.name)});
    }
    leaveOpenIfLazy(analysis, node, finding);
    const auto isOfNodeApi = [](const std::string& name) {
        return name.starts_with("napi_") || name.starts_with("node_api_");
    };
    if (!unknownHost && std::ranges::any_of(node.missingSymbols, isOfNodeApi))
        finding.fixes = {{"Use a newer Node or Electron, or an older release of its package"}};
    else if (!node.failsAtLoad && node.step != nullptr && node.step->isPrebuilt)
        finding.severity = Severity::Note;
    if (unknownHost)
        finding.fixes.push_back({fmt::format("{} name the program that loads it with --host",
                                             plugIn ? "To check them," : "If it is a plug-in,")});
    return finding;
}

} // namespace

void checkBindings(const Analysis& analysis, Copies& copies, Findings& findings) {
    const auto lacksSomething = [&](const Link& link) {
        const bool lacks = !link.missingSymbols.empty() || (!link.missingVersions.empty() && !link.assembly);
        // Programs delay-load a function of a newer Windows so that they can run without it.
        const bool probed =
            link.stake == Stake::Delayed && analysis.graph.nodes[link.to].status == ModuleStatus::System;
        return lacks && !probed && !hasOldVcRuntime(analysis, link);
    };
    const Graph& graph = analysis.graph;
    NearSymbols nearSymbols(analysis.target.platform.cpu);
    for (const Blame& blame : blameLinks(graph, lacksSomething))
        findings.push_back(judgeProvider(analysis, blame, copies, nearSymbols));
    std::map<ModuleId, std::vector<const Binary*>> providersOf;
    for (const Link& link : graph.links)
        if (link.from != none && !graph.nodes[link.from].missingSymbols.empty() &&
            graph.nodes[link.to].file != nullptr)
            providersOf[link.from].push_back(graph.nodes[link.to].file);
    for (ModuleId id = 0; id < graph.nodes.size(); ++id)
        if (!graph.nodes[id].missingSymbols.empty())
            findings.push_back(judgeImporter(analysis, id, std::move(providersOf[id]), nearSymbols));
}

} // namespace loadlens
