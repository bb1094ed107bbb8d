#include <loadlens/prove.h>

#include "inspect.h"
#include "model/paths.h"
#include "model/text.h"
#include "prove/comparison.h"
#include "system/machine.h"

#include <fmt/format.h>

namespace loadlens {
namespace prove {
namespace {

void requireThisMachine(const Machine& target) {
    if (target.kind != MachineKind::This)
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
    if (processes.empty())
        throw Error(
            programs.empty()
                ? "nothing to try: the input holds no library for " + describe(analysis.target.platform)
                : programs.front() + " is a program; to run it and watch its loads, use loadlens trace");
    if (!programs.empty())
        report.notChecked.push_back("Not run, since they are programs: " + listOf(programs));
    for (const Process* process : processes)
        requireHost(analysis, *process);
    return processes;
}

/// Also what no step names, since a loader may find it beside them.
void unpack(const Analysis& analysis, Stage& stage, const Progress& progress) {
    const auto& libraries = analysis.selection.libraries;
    for (const Library* library : libraries) {
        progress.report("Unpacking", 0, 1);
        stage.place(library->path);
    }
    for (const Link& link : analysis.graph.links)
        for (const Attempt& attempt : link.tried)
            if (attempt.outcome != Outcome::Absent)
                stage.place(attempt.path);
}

Trial run(const Analysis& analysis, const Process& process, Stage& stage, std::chrono::milliseconds timeLimit,
          const std::stop_token& stop) {
    const ChildFolder folder;
    Trial trial{writeScript(analysis, process, stage)};
    WatchOrder order = prepareHost(analysis, trial.script, stage, folder);
    order.job.timeLimit = timeLimit;

    trial.program = order.command.front();
    trial.watched = watch(folder, order, stop);
    trial.results = readRecords(folder, channel::results);
    if (trial.results.empty()) {
        const std::string words = lastWordsIn(trial.watched.output);
        throw Error(fmt::format("{} did not get as far as the load: it {}{}{}", order.command.front(),
                                trial.watched.describeEnd(), words.empty() ? "" : ": ", words));
    }
    trial.results.erase(trial.results.begin());
    return trial;
}

void tryProcesses(const Analysis& analysis, std::chrono::milliseconds timeLimit, const Progress& told,
                  const std::stop_token& stop, Report& report) {
    requireThisMachine(analysis.target);
    const std::vector<const Process*> processes = processesToTry(analysis, report);
    Stage stage(analysis.inputs, analysis.files);
    unpack(analysis, stage, told);
    std::vector<Trial> trials;
    for (const Process* process : processes) {
        told.report("Loading in " + printable(process->host->info.description), trials.size() + 1,
                    processes.size() + 2);
        trials.push_back(run(analysis, *process, stage, timeLimit, stop));
    }
    compareWithTrials(report, trials, analysis, stage);
}

} // namespace
} // namespace prove

Report tryLoad(const Request& request, std::chrono::milliseconds timeLimit, const ProgressCallback& progress,
               const std::stop_token& stop) {
    if (request.clean || !request.root.empty())
        throw Error("a try runs only on this machine, and not on a clean one or in a root");
    const Progress told{progress, stop};
    told.report("Checking", 0, 1);
    return inspectThen(request, {}, stop, [&](const Analysis& analysis, Report& report) {
        prove::tryProcesses(analysis, timeLimit, told, stop, report);
    });
}

} // namespace loadlens
