#include "inspect.h"

#include "checks/system_driver.h"
#include "gpu/machine.h"
#include "loader/loader.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/typed_inputs.h"
#include "report/build_report.h"
#include "report/platform_table.h"
#include "runtime/runtime.h"
#include "system/disk_watch.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// Reports one pass's progress as its part of the whole.
Progress partOf(const ProgressCallback& callback, const std::stop_token& stop, double from, double to) {
    if (!callback)
        return {{}, stop};
    return {[&callback, from, to, reached = from](std::string_view step, double done) mutable {
                reached = std::max(reached, from + (done * (to - from)));
                callback(step, reached);
            },
            stop};
}

void requireSomethingToJudge(const Request& request, const Inputs& inputs) {
    const auto isPackage = [](const auto& archive) { return archive->kind() != ArchiveKind::Plain; };
    const auto failsTheVerdict = [](const UnjudgedFile& file) {
        return file.why == UnjudgedFile::Why::DamagedAndNeeded;
    };
    if (!inputs.libraries.empty() || !request.libraries.empty() || !inputs.classFiles.empty() ||
        !inputs.sites.empty() || std::ranges::any_of(inputs.archives, isPackage) ||
        std::ranges::any_of(inputs.unjudged, failsTheVerdict))
        return;
    if (request.inputs.empty())
        throw Error("nothing to check; give a library, program, archive or folder");
    throw Error(!inputs.unjudged.empty()
                    ? inputs.unjudged.front().describe()
                    : "no library, program, jar or wheel is in " + listOf(request.inputs));
}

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

std::optional<Platform> wantedPlatform(const Request& request, const Inputs& inputs, Files& files) {
    const auto host = namedHost(request, files);
    if (request.platform)
        return request.platform;
    return host ? host->file->identity.platforms.front() : platformOfMuslProgram(request, inputs, files);
}

void requireKnownLoader(const Request& request, const Selection& selection, const Platform& machine) {
    const Platform& platform = selection.platform;
    if (!hasModelledLoader(platform.os) && (!selection.libraries.empty() || !request.libraries.empty()))
        throw Error(fmt::format("{} is for {}, and only the loaders of Windows, Linux and macOS are modelled",
                                selection.libraries.empty() ? "the check"
                                                            : displayPath(selection.libraries.front()->path),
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

Report runPasses(const Request& typed, const ProgressCallback& progress, const std::stop_token& stop,
                 const AfterCheck& afterCheck) {
    Files files;
    TypedInputs meant = expandInputs(typed.inputs);
    Request request = typed;
    request.inputs = std::move(meant.paths);
    Inputs inputs = readInputs(request.inputs, files, partOf(progress, stop, 0, 0.1));
    for (const std::string& element : meant.absent)
        inputs.unjudged.push_back(
            {absolutePath(element), UnjudgedFile::Why::Unreadable, "is on the class path, but is not there"});
    requireSomethingToJudge(request, inputs);
    const auto wanted = wantedPlatform(request, inputs, files);
    const Platform machine = platformOfMachine(request, files);
    const Selection selection =
        selectLibraries(inputs, wanted, machine, files, partOf(progress, stop, 0.1, 0.7));
    std::optional<Report> onThisMachine;
    if (isPackageForElsewhere(request, selection, machine)) {
        Request here = typed;
        here.platform = machine;
        onThisMachine = runPasses(here, {}, stop, afterCheck);
        // Its classes may do without the natives of other systems.
        if (onThisMachine->verdict != Verdict::Fails || afterCheck ||
            !hasModelledLoader(selection.platform.os))
            return *onThisMachine;
    }
    requireKnownLoader(request, selection, machine);
    const Machine target = captureMachine(request, selection.platform, files);
    const Launch launch = launchOf(request, target);
    Hosts hosts(launch.program, target, files);
    const Progress planning = partOf(progress, stop, 0.7, 0.8);
    const Context context{launch, target, inputs, selection, hosts, files, planning};
    Plan plan = planLoads(context);
    const Graph graph = simulate(plan, target, files, partOf(progress, stop, 0.8, 0.95));

    partOf(progress, stop, 0.95, 1).report("Checking", 0, 1);
    const Analysis analysis{context, request, plan, graph, machine};
    Findings findings = runChecks(analysis);
    const GpuCase gpu = checkGpu(analysis, findings,
                                 [&] { return querySystemDriver(foldersOfSystemDriver(analysis), stop); });
    weighGuesses(analysis, findings);
    Report report = buildReport(analysis, std::move(findings), gpu);
    if (onThisMachine)
        addVerdictOfThisMachine(*onThisMachine, report);
    if (request.clean && !wanted && !inputs.archives.empty() && request.preloads.empty() &&
        request.libraries.empty())
        addOtherPlatformRows(request, [&](const Request& other) { return inspect(other, {}, stop); }, report);
    if (afterCheck)
        afterCheck(analysis, report);
    return report;
}

} // namespace

Report inspect(const Request& request, const ProgressCallback& progress, const std::stop_token& stop) {
    return inspectThen(request, progress, stop, {});
}

Report inspectThen(const Request& request, const ProgressCallback& progress, const std::stop_token& stop,
                   const AfterCheck& afterCheck) {
    return watchingReads([&] { return runPasses(request, progress, stop, afterCheck); });
}

std::vector<Host> findHosts(const Request& request, const Platform& platform) {
    Files files;
    platformOfMachine(request, files);
    const Machine target = captureMachine(request, platform, files);
    Hosts hosts(request.host, target, files);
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
