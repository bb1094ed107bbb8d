// What follows from loading the files in the order of our own plan.

#include "prove/comparison.h"

#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens::prove {

Failure Comparison::failureOfStep(const Trial& trial, std::size_t index) const {
    const Step& step = trial.script.steps[index];
    const Record& result = trial.results[index];
    const std::string name = step.order.kind == "name"
                                 ? analysis_.target.libraryFileName(step.path)
                                 : std::string(fileNameOf(replaced(step.order.text, "\\", "/")));
    auto error = static_cast<int>(result.number);
    // Java has only words for it.
    for (const SeenProcess& process : trial.watched.processes)
        for (const FailedCall& call : process.failures)
            if (error == 0 && equalsIgnoringCase(fileNameOf(call.name), name))
                error = call.error;
    return {step.order.kind == "name" ? name : step.path, error, stage_.withOrigins(result.text)};
}

void Comparison::addReplay(const Trial& trial) {
    begin(trial);
    const auto& steps = trial.script.steps;
    const std::size_t done = trial.results.size();
    std::vector<ModuleId> essential;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].preload)
            continue;
        if (steps[i].order.kind != "name")
            appendUnique(replayed_, std::string(fileNameOf(steps[i].path)));
        if (const auto module = modules_.moduleOf(steps[i]);
            module && i < done && trial.results[i].kind == "failed")
            essential.push_back(*module);
    }
    const std::vector<bool> matters = graph_.neededBy(essential);
    std::vector<ModuleId> blamed;
    for (std::size_t i = 0; i < done; ++i) {
        const auto module = modules_.moduleOf(steps[i]);
        if (steps[i].preload && !(module && matters[*module]))
            continue;
        if (trial.results[i].kind == "lacks")
            addLackOfClasses(trial, steps[i], trial.results[i].text);
        if (trial.results[i].kind != "failed")
            continue;
        const Failure failure = failureOfStep(trial, i);
        // What needs a library that failed fails too, which is no news.
        const auto needed = neededBy(module);
        const bool follows = std::ranges::any_of(blamed, [&](ModuleId earlier) { return needed[earlier]; });
        const bool confirmed = confirm(failure, module, false);
        if (!confirmed && !follows) {
            Finding& finding = addObserved(failure, module);
            if (module && analysis_.graph.nodes[*module].stake == Stake::Undecided) {
                finding.severity = Severity::Warning;
                finding.undecided = true;
                finding.fixes.insert(finding.fixes.begin(), fixToTry());
            }
        }
        if (module)
            blamed.push_back(*module);
        end(trial, RunEnding::Refused, failure,
            fmt::format("{} could not load {}, {}", hostName_, fileNameOf(failure.path()),
                        agreement(confirmed)));
    }
    if (done < steps.size())
        addFatalEnd(trial, steps[done].path, modules_.moduleOf(steps[done]));
}

/// The class may be in a jar that was not given, unless the inputs hold it under another name.
void Comparison::addLackOfClasses(const Trial& trial, const Step& step, const std::string& text) {
    const auto module = modules_.moduleOf(step);
    if (module)
        classless_.push_back(*module);
    if (addRenamedClass(trial, step.path, module, text))
        return;
    const std::string name(module ? report_.modules[*module].name : fileNameOf(step.path));
    const Failure failure = Failure::fatal(
        step.path, name + " cannot start: its JNI_OnLoad needs a class that the inputs lack", text);
    Finding& finding = addObserved(failure, module);
    finding.severity = Severity::Warning;
    finding.certainty = Certainty::Possible;
    finding.owner = Owner::User;
    finding.evidence.emplace_back("It may load in a program that has the class.");
    finding.fixes = {{"Try it together with the program's jars"}};
    end(trial, RunEnding::Refused, failure,
        fmt::format("{} could not load {} without a class that the inputs lack, so the try settles nothing",
                    hostName_, name));
}

} // namespace loadlens::prove
