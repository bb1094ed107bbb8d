#include "prove/way_in.h"

#include "binary/jni_names.h"
#include "model/paths.h"
#include "model/text.h"
#include "prove/failures.h"
#include "prove/observations.h"
#include "runtime/java/class_path.h"

namespace loadlens::prove {
namespace {

class WayInReader {
public:
    WayInReader(WayIn& way, const Analysis& analysis, const Stage& stage)
        : way_(way), analysis_(analysis), stage_(stage),
          expected_(expectedStepsOf(analysis, *way.trial.script.process)) {}

    void read() {
        readLoads();
        readEnd();
        if (way_.end == WayIn::End::LoadFailed && leavesUnpackingToOthers())
            way_.end = WayIn::End::UnpacksNothing;
        findOpenSteps();
    }

private:
    bool isLoaded(const LoadStep& step) const { return way_.loaded.contains(keyOfFile(step.path)); }
    bool isReached(const LoadStep& step) const {
        return isLoaded(step) || way_.refused.contains(keyOfFile(step.path));
    }
    bool isMet(const LoadStep& step) const {
        return std::ranges::any_of(expected_, [&](const LoadStep* other) {
            return (other == &step || (!step.choice.empty() && other->choice == step.choice)) &&
                   isLoaded(*other);
        });
    }

    void readLoads() {
        for (const SeenProcess& process : way_.trial.watched.processes)
            for (const SeenFile& file : process.files)
                // A JVM frees a library whose JNI_OnLoad has failed.
                if (!file.failed && !file.unloaded && file.path != process.loading)
                    way_.loaded.insert(keyOfFile(stage_.originOf(file.path)));
        for (const SeenProcess& process : way_.trial.watched.processes)
            for (const FailedCall& call : process.failures) {
                const std::string path = stage_.originOf(call.path.empty() ? call.name : call.path);
                const std::string key = keyOfFile(path);
                if (!call.certain || way_.loaded.contains(key) || !isAbsolute(path) ||
                    !analysis_.files.isFile(path))
                    continue;
                way_.refused[key] = call;
                const bool isNeeded = std::ranges::any_of(expected_, [&](const LoadStep* step) {
                    return keyOfFile(step->path) == key && !isMet(*step);
                });
                if (isNeeded || !culpritIsNeeded_)
                    way_.culprit = path;
                culpritIsNeeded_ = culpritIsNeeded_ || isNeeded;
            }
    }

    /// The first entry point is the best. The others may be for another OS or an optional part, so they count
    /// only where they stumble over a library that is needed.
    void readEnd() {
        using enum WayIn::End;
        const Trial& trial = way_.trial;
        const bool allMet =
            std::ranges::all_of(expected_, [&](const LoadStep* step) { return isMet(*step); });
        for (std::size_t i = 0; i < trial.script.steps.size() && i <= trial.results.size(); ++i) {
            const std::string kind = i < trial.results.size() ? trial.results[i].kind : "died";
            if (kind == "absent" || (kind != "died" && (trial.script.steps[i].preload || cameTooEarly(i))))
                continue;
            const WayIn::End end = kind == "loaded"                       ? Returned
                                   : kind == "died"                       ? Died
                                   : kind == "lacks"                      ? LacksDependency
                                   : kind == "failed" || culpritIsNeeded_ ? LoadFailed
                                                                          : Threw;
            const bool counts =
                expected_.empty() || (end == LoadFailed ? culpritIsNeeded_ : end != Threw && !allMet);
            if (way_.end == Absent || (end != Returned && counts)) {
                way_.end = end;
                way_.step = i;
            }
            if (way_.end != Returned)
                break;
        }
    }

    /// LWJGL 2, for one, looks only on java.library.path, though its libraries come in a jar.
    bool leavesUnpackingToOthers() const {
        if (!analysis_.plan.classPath || analysis_.launch.libraryPath || expected_.empty() ||
            !way_.culprit.empty() || !contains(way_.text(), " in java.library.path"))
            return false;
        const std::string name = classAt(way_.step);
        const auto unpacks = [](const JavaClass& each) { return each.readsResources && !each.loads.empty(); };
        return std::ranges::any_of(analysis_.plan.classPath->jars(), [&](const Jar& jar) {
            return jar.packages.contains(folderOf(name)) && std::ranges::none_of(jar.classes, unpacks);
        });
    }

    /// The class calls a native method as it starts, and counts on the program to have loaded the library.
    bool cameTooEarly(std::size_t step) const {
        const Record& result = way_.trial.results[step];
        const JavaClass* entry =
            analysis_.plan.classPath ? analysis_.plan.classPath->find(classAt(step)).first : nullptr;
        return result.kind == "failed" && !expected_.empty() && entry != nullptr && entry->loads.empty() &&
               Failure(entry->name, 0, result.text).finding().code == FindingCode::JniMismatch;
    }

    /// "org/example/A".
    std::string classAt(std::size_t step) const {
        const Record& order = way_.trial.script.steps[step].order;
        const std::string name = replaced(order.text, ".", "/");
        return order.kind == "call" ? std::string(folderOf(name)) : name;
    }

    void findOpenSteps() {
        using enum WayIn::End;
        if (way_.end == LoadFailed)
            return;
        for (const LoadStep* step : expected_) {
            // A process also has the steps of the packages that its own imports.
            const bool isSettled =
                way_.end == Returned && std::ranges::any_of(expected_, [&](const LoadStep* other) {
                    return archiveTopOf(other->path) == archiveTopOf(step->path) && isReached(*other);
                });
            const Binary* file = analysis_.files.open(step->path).binary;
            // Each JNI library has classes of its own, which the entry points may have missed.
            const bool standsAlone = step->stake == Stake::Essential && step->choice.empty() &&
                                     file != nullptr && isJniLibrary(*file);
            if (!isMet(*step) && (way_.end != Returned || !isReached(*step)) && (!isSettled || standsAlone))
                way_.open.push_back(step);
        }
    }

    WayIn& way_;
    const Analysis& analysis_;
    const Stage& stage_;
    std::vector<const LoadStep*> expected_;
    bool culpritIsNeeded_ = false;
};

} // namespace

std::string WayIn::name() const {
    const Record& order = trial.script.steps[step].order;
    if (const std::string& folder = trial.script.steps[step].path; order.kind == "require")
        return "require(\"" +
               folder.substr(folder.rfind("node_modules/") + std::string_view("node_modules/").size()) +
               "\")";
    return order.kind == "import" ? "\"import " + order.text + '"'
           : order.kind == "call" ? order.text + "()"
                                  : order.text;
}

std::string WayIn::text() const {
    return step < trial.results.size() ? trial.results[step].text : "";
}

WayIn readWayIn(Trial trial, const Analysis& analysis, const Stage& stage) {
    WayIn way{.trial = std::move(trial)};
    WayInReader(way, analysis, stage).read();
    return way;
}

bool isExpected(const LoadStep& step) {
    return (step.stake > Stake::Optional || !step.choice.empty()) && !step.onlyForItsLibrary;
}

std::vector<const LoadStep*> expectedStepsOf(const Analysis& analysis, const Process& process) {
    std::vector<const LoadStep*> steps;
    for (const LoadStep& step : ownStepsOf(analysis, process))
        if (isExpected(step))
            steps.push_back(&step);
    return steps;
}

bool isBrokenByLoss(const LoadStep& step, const Process& process) {
    return !process.lost.empty() && step.stake > Stake::Optional && step.stake == step.stakeIfIncomplete;
}

} // namespace loadlens::prove
