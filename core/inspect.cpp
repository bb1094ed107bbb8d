#include "inspection.h"

#include "checks/real_process.h"
#include "checks/system_driver.h"
#include "explain/record_findings.h"
#include "explain/recorded_error.h"
#include "fixes/changes.h"
#include "fixes/cure_search.h"
#include "fixes/wording.h"
#include "gpu/machine.h"
#include "launch/project/project.h"
#include "loader/loader.h"
#include "model/paths.h"
#include "model/text.h"
#include "report/build_report.h"
#include "report/platform_table.h"
#include "runtime/runtime.h"
#include "system/disk_watch.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// A program for musl runs beside glibc's programs wherever its own loader is installed.
std::optional<Platform> platformOfMuslProgram(const Request& request, const Inputs& inputs, Files& files) {
    if (inputs.libraries.size() != 1 || !inputs.libraries.front().named || !request.root.empty())
        return std::nullopt;
    const Binary& file = *files.open(inputs.libraries.front().path).binary;
    if (!file.elf || !file.isProgram() || !file.elf->platform().musl ||
        !files.isFile(std::string(muslLoaderOf(file.elf->platform().cpu))))
        return std::nullopt;
    return file.elf->platform();
}

std::optional<Platform> wantedPlatform(const Request& request, const Launch& launch, const Platform& here,
                                       const Inputs& inputs, Files& files) {
    const auto host = namedHost(request.host.empty() ? launch.program : request.host, files);
    if (request.platform)
        return request.platform;
    if (host)
        return host->file->identity.platforms.front();
    if (launch.os != Os::Unknown)
        return launch.os == here.os ? here : Platform{launch.os, Cpu::X64};
    return platformOfMuslProgram(request, inputs, files);
}

void requireKnownLoader(const Request& request, const Selection& selection, const Platform& machine) {
    const Platform& platform = selection.platform;
    if (!hasModelledLoader(platform.os) && (!selection.libraries.empty() || !request.libraries.empty()))
        throw Error(fmt::format(
            "{} is for {}, and only the loaders of Windows, Linux, macOS and Android are modelled",
            selection.libraries.empty() ? "the check" : displayPath(selection.libraries.front()->path),
            describe(platform)));
    if (!request.root.empty() && platform.os != machine.os && !selection.libraries.empty())
        throw Error(fmt::format("the root {} holds no {}", request.root, describe(platform.os)));
}

/// The question is about this machine, and the archives hold libraries only for others.
bool isPackageForElsewhere(const Request& request, const Selection& selection, const Platform& machine) {
    return !selection.asked && !request.clean && request.root.empty() && selection.platform != machine &&
           std::ranges::all_of(selection.libraries, [](const Library* library) {
               return library->archive != nullptr && !library->named;
           });
}

/// A plan that was made without reading all of a package's code stands, unless a finding may depend on the
/// rest.
bool needsThoroughPlan(const Analysis& analysis, const Findings& findings) {
    const auto isIncomplete = [](const Process& process) { return !process.lost.empty(); };
    if (!analysis.plan.isProvisional || std::ranges::any_of(analysis.plan.processes, isIncomplete))
        return analysis.plan.isProvisional;
    return std::ranges::any_of(findings, [&](const Finding& finding) {
        const Node* node = finding.chain.empty() ? nullptr : &analysis.graph.nodes[finding.chain.back()];
        const bool isPlainlyAbsent =
            finding.code == FindingCode::MissingLibrary && node != nullptr &&
            node->stake == Stake::Essential &&
            std::ranges::none_of(analysis.inputs.libraries, [&](const Library& library) {
                return equalsIgnoringCase(fileNameOf(library.path), node->name);
            });
        return node != nullptr && finding.severity != Severity::Note && !isPlainlyAbsent;
    });
}

/// Lowers findings to what is known for certain.
void weigh(const Analysis& analysis, Findings& findings) {
    weighLoadedFiles(analysis, findings);
    checkUnrecorded(analysis, findings);
    doubtLibraryPath(analysis.launch, findings);
    weighGuesses(analysis, findings);
}

} // namespace

Inspection::Inspection(const Request& request, ProgressCallback progress, std::stop_token stop,
                       AfterCheck afterCheck, DiskView& disk)
    : progress_(std::move(progress)), stop_(std::move(stop)), afterCheck_(std::move(afterCheck)),
      subject_(request, disk) {
    subject_.read(part(0, 0.1));
}

Report Inspection::run() {
    if (const Launch& launch = subject_.launch; launch.record && !launch.record->whyTextAlone.empty())
        return reportOfRecordAlone(*launch.record, launch, subject_.request.strict);
    const Request& request = subject_.request;
    const Platform& here = subject_.here;
    Inputs& inputs = subject_.inputs;
    Files& files = subject_.files;
    auto wanted = wantedPlatform(request, subject_.launch, here, inputs, files);
    if (const auto platforms = wanted ? std::vector<Platform>() : platformsCalledForBy(inputs, here, files);
        platforms.size() > 1 && !afterCheck_)
        return judgeEach(platforms);
    else if (!platforms.empty())
        wanted = platforms.front();
    const Selection selection = selectLibraries(inputs, wanted, here, files, part(0.1, 0.7));
    std::optional<Report> onThisMachine;
    if (isPackageForElsewhere(request, selection, here)) {
        onThisMachine = judge({.platform = here, .asked = true, .libraries = {}});
        // Its classes may do without the natives of other systems.
        if (onThisMachine->verdict != Verdict::Fails || afterCheck_ ||
            !hasModelledLoader(selection.platform.os))
            return *onThisMachine;
    }
    requireKnownLoader(request, selection, here);
    Report report = judge(selection);
    if (onThisMachine)
        addVerdictOfThisMachine(*onThisMachine, report);
    if (request.clean && !wanted && !inputs.archives.empty() && request.preloads.empty() &&
        request.libraries.empty() && subject_.computer.snapshot.empty())
        addOtherPlatformRows(
            request,
            [&](const Request& other) {
                Inspection inspection(other, {}, stop_, {}, files.disk());
                inspection.subject_.classPath = subject_.classPath;
                return inspection.run();
            },
            report);
    return report;
}

Report Inspection::judgeEach(const std::vector<Platform>& platforms) {
    std::vector<Report> reports;
    // The builds of one library mostly share their flaws, so each warning is given once.
    std::set<std::string> told;
    for (const Platform& platform : platforms) {
        Report& report = reports.emplace_back(
            judge(selectLibraries(subject_.inputs, platform, subject_.here, subject_.files, part(0.1, 0.7))));
        std::erase_if(report.findings, [&](const Finding& finding) {
            return report.verdict == Verdict::Loads && told.contains(finding.message);
        });
        for (const Finding& finding : report.findings)
            told.insert(finding.message);
    }
    return joinPlatforms(std::move(reports));
}

/// Reports one pass's progress as its part of the whole. A pass that is repeated does not go back.
Progress Inspection::part(double from, double to) {
    if (!progress_)
        return {{}, stop_};
    return {[this, from, to](std::string_view step, double done) {
                reached_ = std::max(reached_, from + (done * (to - from)));
                progress_(step, reached_);
            },
            stop_};
}

Report Inspection::judge(const Selection& selection) {
    const Change& previewed = subject_.request.change;
    Machine target = subject_.machineFor(selection.platform);
    Launch launch = withOptions(subject_.launch, subject_.request, target);
    applyChange(previewed, launch, target, subject_.files);
    for (const Library* input :
         previewed.removedFiles.empty() ? std::vector<const Library*>() : selection.libraries)
        if (subject_.files.open(input->path).binary == nullptr)
            throw Error("the fix removes " + displayPath(input->path) + ", which is an input");
    Hosts hosts(launch.program, target, subject_.files);
    const Progress planning = part(0.7, 0.8);
    for (bool thorough = afterCheck_ != nullptr;; thorough = true) {
        const Context context{launch,         target,   subject_.inputs,    selection, hosts,
                              subject_.files, planning, subject_.classPath, thorough};
        Plan plan = planLoads(context);
        applyChange(previewed, plan);
        subject_.classPath = plan.classPath;
        const Graph graph = simulate(plan, target, subject_.files, part(0.8, 0.95));

        part(0.95, 1).report("Checking", 0, 1);
        const Analysis analysis{context, subject_.request, plan, graph, subject_.here};
        Findings findings = runChecks(analysis);
        const GpuCase gpu = checkGpu(analysis, findings, [&] { return askDriver(analysis); });
        if (needsThoroughPlan(analysis, findings))
            continue;
        addRecordedFailures(analysis, findings);
        weigh(analysis, findings);
        // A preview shows what one change does, so it searches for no other.
        if (previewed == Change{})
            checkFixes(analysis, findings, [&](const Change& change, const auto& read) {
                try {
                    judgeChanged(analysis, change, read);
                } catch (const Error&) {
                    // The change makes the question void, as when it removes a file that is named in it.
                    planning.throwIfStopped();
                }
                subject_.files.hide({});
            });
        wordFixes(analysis, findings);
        weighRecordedError(launch, findings, stop_);
        fitFixesToProgram(launch, subject_.request, target, findings);
        Report report = buildReport(analysis, std::move(findings), gpu);
        if (previewed != Change{})
            report.assumed.insert(report.assumed.begin(),
                                  printable("This fix is in place: " + describeChange(analysis, previewed)));
        markLoadedFiles(analysis, report);
        if (afterCheck_)
            afterCheck_(analysis, report);
        return report;
    }
}

void Inspection::judgeChanged(const Analysis& before, const Change& change,
                              const std::function<void(const Analysis&, Findings)>& read) {
    Files& files = subject_.files;
    const Progress quiet{{}, stop_};
    const HostProgram* otherHost = change.host.empty() ? nullptr : before.hosts.read(change.host);
    std::optional<Selection> reselected;
    if (otherHost != nullptr && otherHost->info.cpu != before.target.platform.cpu)
        reselected = selectLibraries(subject_.inputs, otherHost->file->identity.platforms.front(),
                                     subject_.here, files, quiet);
    Machine target = reselected ? subject_.machineFor(reselected->platform) : before.target;
    Launch launch = before.launch;
    applyChange(change, launch, target, files);
    Hosts otherHosts(launch.program, target, files);
    const Context context{launch,
                          target,
                          subject_.inputs,
                          reselected ? *reselected : before.selection,
                          change.host.empty() ? before.hosts : otherHosts,
                          files,
                          quiet,
                          subject_.classPath,
                          before.thorough};
    Plan plan = needsNewPlan(change, before.plan) ? planLoads(context) : before.plan;
    applyChange(change, plan);
    const Graph graph = simulate(plan, target, files, quiet, before.graph.met);
    const Analysis analysis{context, subject_.request, plan, graph, subject_.here};
    Findings findings = runChecks(analysis);
    checkGpu(analysis, findings, [&] { return askDriver(analysis); });
    weigh(analysis, findings);
    read(analysis, std::move(findings));
}

GpuMachine Inspection::askDriver(const Analysis& analysis) {
    if (!driver_)
        driver_ = subject_.files.disk().ask({Question::Topic::Driver}, [&] {
            return querySystemDriver(foldersOfSystemDriver(analysis), stop_);
        });
    return *driver_;
}

Report inspectThen(const Request& request, const ProgressCallback& progress, const std::stop_token& stop,
                   const AfterCheck& afterCheck) {
    return watchingReads([&] { return Inspection(request, progress, stop, afterCheck).run(); });
}

std::vector<Host> findHosts(const Request& request, const Platform& platform) {
    Subject subject(request);
    const Machine target = subject.machineFor(platform);
    Hosts hosts(request.host, target, subject.files);
    std::vector<Host> found;
    for (const Runtime* runtime : runtimes())
        for (const HostProgram* host : hosts.all(*runtime))
            found.push_back(printable(host->info));
    std::ranges::stable_sort(found, {}, &Host::kind);
    return found;
}

std::string_view version() {
    return LOADLENS_VERSION;
}

} // namespace loadlens
