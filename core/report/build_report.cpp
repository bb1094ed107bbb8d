#include "report/build_report.h"

#include "checks/windows_parts.h"
#include "gpu/cuda_libraries.h"
#include "gpu/machine.h"
#include "model/paths.h"
#include "model/problems.h"
#include "model/report_fields.h"
#include "model/text.h"
#include "report/platform_table.h"
#include "system/disk.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

std::string shown(std::string_view path) {
    return printable(displayPath(path));
}

void makePrintable(std::vector<std::string>& lines) {
    for (auto& line : lines)
        line = printable(line);
}

Module moduleOf(const Node& node, Cpu processCpu, Files& files) {
    Module module{printable(node.name), std::nullopt, node.status, {}, Cpu::Unknown, node.root};
    module.missingSymbols = node.missingSymbols;
    makePrintable(module.missingSymbols);
    if (!node.path.empty())
        module.path = shown(node.path);
    if (node.file != nullptr && !node.file->identity.platforms.empty()) {
        const std::string cudnn = cudnnVersion(*node.file, node.path, files);
        module.version = printable(cudnn.empty() ? files.versionOf(*node.file, node.path) : cudnn);
        module.cpu = node.file->sliceFor(processCpu) != nullptr ? processCpu
                                                                : node.file->identity.platforms.front().cpu;
    }
    return module;
}

Edge edgeOf(const Link& link) {
    Edge edge = static_cast<const Edge&>(link);
    for (const Rival& rival : link.rivals)
        edge.tried.push_back(
            {rival.path, rival.rule.value_or(SearchRule::LibraryFolder), Outcome::Outranked});
    for (Attempt& attempt : edge.tried) {
        attempt.path = shown(attempt.path);
        attempt.reason = printable(attempt.reason);
    }
    edge.name = printable(edge.name);
    makePrintable(edge.missingSymbols);
    makePrintable(edge.missingVersions);
    return edge;
}

/// The programs that load libraries, the most telling first.
std::vector<const HostProgram*> hostsOf(const Analysis& analysis) {
    std::vector<const HostProgram*> hosts;
    if (analysis.launch.java)
        hosts.push_back(&analysis.hosts.hostOf(nullptr, nullptr));
    for (const Process& process : analysis.plan.processes)
        if (!process.judgesHost)
            appendUnique(hosts, process.host);
    std::ranges::stable_partition(hosts,
                                  [](const HostProgram* host) { return !host->rules().isUnknownProgram; });
    return hosts;
}

std::string headlineOf(const Analysis& analysis) {
    std::vector<std::string> names;
    if (!analysis.launch.title.empty())
        names.push_back(analysis.launch.title);
    else
        for (const auto& input : analysis.launch.inputs)
            names.emplace_back(fileNameOf(input));
    for (const auto& library : analysis.launch.libraryNames)
        names.push_back(fmt::format(R"(System.loadLibrary("{}"))", library));
    std::vector<std::string> hosts;
    // Beside programs, which load themselves, an unknown host is not worth naming.
    const bool hasPrograms = !analysis.plan.programs.empty();
    for (const HostProgram* host : hostsOf(analysis))
        if (!host->rules().isUnknownProgram || !hasPrograms)
            appendUnique(hosts, host->info.description);
    return fmt::format("{}{}{} on {}", listOf(names, 2), hosts.empty() ? "" : " in ", listOf(hosts, 2),
                       analysis.target.describe());
}

std::vector<std::string> assumptionsOf(const Analysis& analysis) {
    std::vector<std::string> assumed = analysis.launch.assumed;
    assumed.insert(assumed.end(), analysis.launch.doubts.begin(), analysis.launch.doubts.end());
    for (const HostProgram* host : hostsOf(analysis)) {
        const auto product = host->rules().product;
        if (host->file != nullptr && host->assumedRuntime)
            assumed.push_back(
                fmt::format("A typical {}'s libraries, since none lie beside {}", product, host->info.path));
        if (!host->guess.empty())
            assumed.push_back(host->guess);
        if (host->rules().isUnknownProgram && analysis.target.isWindows())
            assumed.emplace_back("The program that loads it lies in the same folder");
        else if (!product.empty() && host->file == nullptr)
            assumed.push_back(fmt::format("A typical {}, since none that fits was found", product));
        else if (host->file != nullptr &&
                 (analysis.launch.program.empty() || analysis.launch.program == host->rules().name))
            assumed.push_back(fmt::format("The {} is {}", product, host->info.path));
    }
    if (const auto& preloads = analysis.target.glibc.settings.preloads; !preloads.empty())
        assumed.push_back("The program starts with what is preloaded here: " + listOf(preloads));
    for (const Process& process : analysis.plan.processes)
        for (const std::string& guess : process.guesses)
            appendUnique(assumed, guess);
    const auto mayBeInCurrentFolder = [&](const Link& link) {
        return link.skippedCurrentFolder && link.stake != Stake::Delayed && !link.rule &&
               !analysis.target.isClean();
    };
    if (std::ranges::any_of(analysis.graph.links, mayBeInCurrentFolder))
        assumed.emplace_back("The program's current folder holds none of the missing files");
    return assumed;
}

std::vector<std::string> gapsOf(const Analysis& analysis) {
    std::vector<std::string> gaps = analysis.launch.notChecked;
    for (const UnjudgedFile& file : analysis.inputs.unjudged)
        if (!file.isDamaged())
            gaps.push_back(file.describe());
    gaps.insert(gaps.end(), analysis.plan.notChecked.begin(), analysis.plan.notChecked.end());
    if (analysis.graph.hasAssumedLibraries)
        gaps.emplace_back("Symbols taken from libraries that are known only by name, such as the system's");
    for (const std::string& folder : analysis.files.silentFolders())
        gaps.push_back(displayPath(folder) + " is on PATH, but its network drive does not answer");
    if (const auto doubtful = doubtfulPartsOfWindows(analysis); !doubtful.empty())
        gaps.push_back("Whether Server Core has " + listOf(doubtful));
    if (analysis.target.isMacOs() && !analysis.plan.processes.empty())
        gaps.emplace_back(
            "Signed code past its load commands, quarantine, and the symbols of files with a flat namespace");

    if (!analysis.plan.processes.empty())
        gaps.emplace_back("What the code does once it runs, including most libraries that it opens itself");
    return gaps;
}

} // namespace

void makePrintable(Finding& finding) {
    forEachText(finding, [](std::string& text) { text = printable(text); });
}

Host printable(Host host) {
    for (std::string* text : {&host.path, &host.version, &host.description})
        *text = printable(*text);
    return host;
}

Report buildReport(const Analysis& analysis, Findings findings, const GpuCase& gpu) {
    Report report;
    for (const auto& input : analysis.launch.inputs)
        report.inputs.push_back(shown(input));
    report.toTrace = analysis.launch.toTrace;
    forEachText(report.toTrace, [](std::string& text) { text = printable(text); });
    markAccepted(findings, analysis.request.accepted);
    report.strict = analysis.request.strict;
    report.verdict = verdictOf(findings, analysis.request.strict);
    report.noNativeCode = analysis.plan.processes.empty() &&
                          std::ranges::none_of(analysis.inputs.unjudged, &UnjudgedFile::mayBeLoaded) &&
                          std::ranges::all_of(findings, [](const Finding& finding) {
                              return finding.severity == Severity::Note;
                          });
    report.headline = printable(headlineOf(analysis));
    report.platform = analysis.target.platform;
    report.machine = analysis.target.snapshot.empty() ? analysis.target.kind : MachineKind::Snapshot;
    report.system = printable(analysis.target.describeSystem(analysis.files));
    report.gpu = describe(analysis.target.givenGpu.value_or(gpu.machine));
    if (const auto hosts = hostsOf(analysis); !analysis.plan.processes.empty() || !hosts.empty())
        report.host = printable((hosts.empty() ? analysis.plan.processes.front().host : hosts.front())->info);
    for (const auto& folder : analysis.target.searchPath)
        report.searchPath.push_back(shown(folder));
    report.platforms = countPlatforms(allLibraries(analysis.inputs));
    for (const Node& node : analysis.graph.nodes)
        report.modules.push_back(moduleOf(node, analysis.target.platform.cpu, analysis.files));
    for (const Link& link : analysis.graph.links)
        if (link.from != none)
            report.edges.push_back(edgeOf(link));
    report.findings = std::move(findings);
    for (Finding& finding : report.findings)
        makePrintable(finding);
    report.assumed = assumptionsOf(analysis);
    report.notChecked = gapsOf(analysis);
    report.notChecked.insert(report.notChecked.begin(), gpu.notChecked.begin(), gpu.notChecked.end());
    if (analysis.target.givenGpu && !gpu.needs.empty())
        report.assumed.push_back(fmt::format("The GPU and driver are those in the given output of {}",
                                             toString(gpu.machine.source)));
    for (const GpuNeed& need : gpu.needs)
        report.gpuNeeds.push_back({need.what, printable(need.needed), printable(need.found), need.severity});
    addOwnPlatformRow(analysis, report);
    makePrintable(report.assumed);
    makePrintable(report.notChecked);
    return report;
}

} // namespace loadlens
