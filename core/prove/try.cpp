#include <loadlens/prove.h>

#include "inspect.h"
#include "model/paths.h"
#include "model/problems.h"
#include "model/text.h"
#include "prove/comparison.h"
#include "runtime/java/java_planning.h"
#include "runtime/python/site.h"
#include "runtime/runtime.h"
#include "system/machine.h"

#include <fmt/format.h>

#include <utility>

namespace loadlens {
namespace prove {
namespace {

void requireThisMachine(const Machine& target) {
    if (target.kind != MachineKind::This || !target.snapshot.empty())
        throw Error(fmt::format(
            "no available host can load it: it is judged for {}, and a try runs only on this machine, {}",
            target.describe(), describe(thisPlatform())));
}

/// A program is for trace, and so is a library of its folder that only it can load.
std::vector<const Process*> processesToTry(const Analysis& analysis, Report& report) {
    std::vector<const Process*> processes;
    std::vector<std::string> programs;
    for (const Process& process : analysis.plan.processes) {
        if (process.judgesHost)
            programs.push_back(process.host->name());
        else if (!process.unlessProgramLoads ||
                 std::ranges::any_of(analysis.graph.nodes, [&](const Node& node) {
                     return node.root && node.file == analysis.files.open(process.steps.back().path).binary;
                 }))
            processes.push_back(&process);
    }
    if (processes.empty() && !programs.empty())
        throw Error(programs.front() + " is a program; to run it and watch its loads, use loadlens trace");
    if (!programs.empty())
        report.notChecked.push_back("Not run, since they are programs: " + listOf(programs));
    return processes;
}

/// The packages that hold a wheel's libraries, which are all for another platform.
std::vector<EntryPoint> importsOfForeignWheel(const Analysis& analysis, std::string_view name) {
    std::vector<EntryPoint> points;
    for (const Library& library : analysis.inputs.libraries)
        if (library.archive != nullptr && library.archive->kind() == ArchiveKind::Wheel &&
            fileNameOf(library.archive->path()) == name) {
            const auto entry = std::string_view(library.path).substr(archiveTopOf(library.path).size() + 1);
            if (const auto top = python::topNameOf(installedNameOf(entry)); !contains(top, "."))
                appendUnique(points, {EntryPoint::Kind::ImportModule, std::string(top)});
        }
    return points;
}

const Runtime& runtimeOf(const EntryPoint& point) {
    return point.kind == EntryPoint::Kind::ImportModule     ? cpython()
           : point.kind == EntryPoint::Kind::RequirePackage ? node()
                                                            : jvm();
}

/// For each jar or wheel that is said to lack its natives, a process that has only entry points.
std::map<std::string, Process> absencesToTry(const Analysis& analysis, const Report& report, bool evenNotes) {
    std::map<std::string, Process> processes;
    for (const Finding& finding : report.findings) {
        if (!isAboutAbsentNatives(finding) || (finding.severity == Severity::Note && !evenNotes))
            continue;
        if (const auto planned = analysis.plan.absences.find(finding.subject);
            planned != analysis.plan.absences.end())
            processes.insert(*planned);
        std::vector<EntryPoint> points = importsOfForeignWheel(analysis, finding.subject);
        if (analysis.plan.classPath)
            for (const Jar& jar : analysis.plan.classPath->jars())
                if (jar.name() == finding.subject)
                    points = entryPointsWithoutNatives(jar, analysis);
        if (points.empty())
            continue;
        const Runtime& runtime = runtimeOf(points.front());
        if (const HostProgram& host = analysis.hosts.hostOf(nullptr, &runtime); host.runtime == &runtime)
            processes.try_emplace(finding.subject, Process{.host = &host, .entryPoints = std::move(points)});
    }
    return processes;
}

/// A try has packages unpack into a folder of ours. Where Java could not name that, but can name the one that
/// the program would use, it lies in Windows' own temp folder. Empty stands for the usual place.
std::string tempFolderFor(const Analysis& analysis, const Report& report) {
    const Launch& launch = analysis.launch;
    const bool hasOtherFolder =
        analysis.target.canName(launch.tempFolder) || (launch.java && !launch.java->unpackFolders.empty());
    if (fitsCodePage(realPath(tempFolder())) || !hasOtherFolder ||
        std::ranges::find(report.findings, FindingCode::PathOutsideCodePage, &Finding::code) !=
            report.findings.end())
        return {};
    return joinPath(analysis.target.windows.folder, "Temp");
}

class Trier {
public:
    Trier(const Analysis& analysis, std::chrono::milliseconds timeLimit, const Progress& progress,
          const std::stop_token& stop, Report& report)
        : analysis_(analysis), timeLimit_(timeLimit), progress_(progress), stop_(stop),
          stage_(analysis.inputs, analysis.files, tempFolderFor(analysis, report)),
          comparison_(report, analysis, stage_) {}

    void tryAll(const std::map<std::string, Process>& absences,
                const std::vector<const Process*>& processes) {
        total_ = absences.size() + processes.size();
        for (const auto& [jar, process] : absences)
            comparison_.addWayIn(takeWayIn(process), jar);
        for (const Process* process : processes)
            tryProcess(*process);
        for (const auto& [choice, alternatives] : alternatives_)
            if (!decided_.contains(choice))
                replayUntilOneLoads(alternatives);
        if (trials_ == 0)
            throw Error(
                "nothing to try: the input holds only optional parts; name one of its libraries to try that");
        comparison_.finish();
    }

private:
    using Alternatives = std::vector<std::pair<const Process*, const LoadStep*>>;

    Trial run(Script script) {
        progress_.report("Loading in " + printable(script.process->host->info.description),
                         std::min(++trials_, total_), total_ + 2);
        return runTrial(analysis_, std::move(script), stage_, timeLimit_, stop_);
    }

    WayIn takeWayIn(const Process& process) {
        return readWayIn(run(writeWayIn(analysis_, process, stage_)), analysis_, stage_);
    }

    Trial replay(const Process& process, const std::vector<const LoadStep*>& steps) {
        if (!std::exchange(isUnpacked_, true))
            unpack();
        return run(writeReplay(analysis_, process, steps, stage_));
    }

    /// Also what no step names, since a loader may find it beside them.
    void unpack() {
        for (const Library* library : analysis_.selection.libraries) {
            progress_.throwIfStopped();
            stage_.place(library->path);
        }
        for (const Link& link : analysis_.graph.links)
            for (const Attempt& attempt : link.tried)
                if (attempt.outcome != Outcome::Absent)
                    stage_.place(attempt.path);
    }

    void tryProcess(const Process& process) {
        std::vector<const LoadStep*> open = expectedStepsOf(analysis_, process);
        // A host that the user has chosen may know nothing of the package's language.
        if (!process.entryPoints.empty() &&
            process.host->runtime == &runtimeOf(process.entryPoints.front())) {
            const WayIn way = takeWayIn(process);
            const bool goesOn = comparison_.addWayIn(way);
            for (const LoadStep* step : open)
                if (!goesOn || !holds(way.open, step))
                    decided_.insert(step->choice);
            if (!goesOn)
                return;
            open = way.open;
        }
        std::erase_if(open, [&](const LoadStep* step) {
            const bool isAlternative = !step->choice.empty() && !isBrokenByLoss(*step, process);
            if (isAlternative)
                alternatives_[step->choice].emplace_back(&process, step);
            return isAlternative;
        });
        if (!open.empty() || !process.namedLoads.empty())
            comparison_.addReplay(replay(process, open));
    }

    /// Each in a process of its own, since two of them may not get along. If none loads, the first is blamed.
    void replayUntilOneLoads(const Alternatives& alternatives) {
        std::optional<Trial> telling;
        for (const auto& [process, step] : alternatives) {
            Trial trial = replay(*process, {step});
            const auto index = static_cast<std::size_t>(
                std::ranges::find(trial.script.steps, step->path, &Step::path) - trial.script.steps.begin());
            const bool hasLoaded = index < trial.results.size() && trial.results[index].kind != "failed";
            if (hasLoaded || !telling)
                telling = std::move(trial);
            if (hasLoaded)
                break;
        }
        comparison_.addReplay(*telling);
    }

    const Analysis& analysis_;
    std::chrono::milliseconds timeLimit_;
    const Progress& progress_;
    const std::stop_token& stop_;
    Stage stage_;
    Comparison comparison_;
    std::map<std::string, Alternatives> alternatives_;
    /// The choices that a package's own code has made.
    std::set<std::string> decided_;
    bool isUnpacked_ = false;
    std::size_t trials_ = 0;
    std::size_t total_ = 0;
};

void tryProcesses(const Analysis& analysis, std::chrono::milliseconds timeLimit, const Progress& told,
                  const std::stop_token& stop, Report& report) {
    requireThisMachine(analysis.target);
    const std::vector<const Process*> processes = processesToTry(analysis, report);
    const auto absences = absencesToTry(analysis, report, processes.empty());
    if (processes.empty() && absences.empty())
        throw Error("nothing to try: the input holds no library for " + describe(analysis.target.platform));
    // A refusal must come before any code has run.
    for (const Process* process : processes)
        driverFor(analysis, *process);
    Trier(analysis, timeLimit, told, stop, report).tryAll(absences, processes);
}

} // namespace
} // namespace prove

Report tryLoad(const Request& request, std::chrono::milliseconds timeLimit, const ProgressCallback& progress,
               const std::stop_token& stop) {
    if (request.clean || !request.root.empty())
        throw Error("a try runs only on this machine, and not on a clean one or in a root");
    if (!request.morePlatforms.empty())
        throw Error("a try runs only on this machine, so it takes one platform; check takes several");
    if (!request.change.removedFiles.empty())
        throw Error(
            "a try changes no file, so it cannot try this fix; move the file yourself, and try again");
    requireKnownCodes(request.accepted);
    const Progress told{progress, stop};
    told.report("Checking", 0, 1);
    Report tried = inspectThen(request, {}, stop, [&](const Analysis& analysis, Report& report) {
        if (analysis.launch.loaded.empty())
            prove::tryProcesses(analysis, timeLimit, told, stop, report);
    });
    if (!tried.run)
        throw Error(
            "a try cannot repeat a running process or a JVM's record; check it, or trace its command");
    return tried;
}

} // namespace loadlens
