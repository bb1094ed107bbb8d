#include "prove/comparison.h"

#include "model/paths.h"
#include "model/text.h"
#include "prove/observations.h"
#include "system/disk.h"

#include <fmt/format.h>

namespace loadlens::prove {
namespace {

class Comparison {
public:
    Comparison(Report& report, const Analysis& analysis, const Stage& stage)
        : report_(report), run_(*report.run), target_(analysis.target), stage_(stage),
          graph_(report, analysis.target, analysis.files), predicted_(report.modules.size()),
          failureWasPredicted_(std::ranges::any_of(report.findings, [](const Finding& finding) {
              return finding.severity == Severity::Error && isAboutLoading(finding);
          })) {}

    void add(const Trial& trial) {
        const HostProgram& host = *trial.script.process->host;
        hostName_ =
            host.file != nullptr ? std::string(fileNameOf(absolutePath(host.info.path))) : "The probe";
        bindsLazily_ = bindsLazily_ || (host.info.kind == HostKind::Java && !target_.isWindows());
        if (run_.command.empty())
            run_.command = {trial.program};
        skipped_.insert(skipped_.end(), trial.script.skipped.begin(), trial.script.skipped.end());
        addModules(trial);
        addFailures(trial);
    }

    void finish() {
        markModules();
        std::vector<std::string> untried;
        for (const std::string& path : skipped_)
            if (const auto module = graph_.find(path); !module || !loadedModules_.contains(*module))
                untried.emplace_back(fileNameOf(path));
        if (!untried.empty())
            report_.notChecked.push_back("Real loads of the optional parts: " + listOf(untried));
        const bool refuted = refutePredictions();
        // Their dependencies did load, which the lines above needed to know.
        for (const ModuleId id : classless_) {
            report_.modules[id].observed = Observed::NotLoaded;
            std::erase_if(run_.loaded, [&](const std::string& path) { return graph_.find(path) == id; });
        }
        if (run_.ending != RunEnding::Loaded)
            return;
        const bool failsLater = std::ranges::find(report_.findings, Severity::Error, &Finding::severity) !=
                                report_.findings.end();
        run_.summary =
            hostName_ + (refuted      ? " loaded it, against the prediction"
                         : failsLater ? " loaded it, but a load alone does not reach the predicted error"
                                      : " loaded it, as predicted");
    }

private:
    /// The file that a step loads.
    std::optional<ModuleId> moduleOf(const Step& step) const {
        if (step.order.kind != "name")
            return graph_.find(step.path);
        for (const Edge& edge : report_.edges)
            if (edge.kind == EdgeKind::RunTime && edge.name == target_.libraryFileName(step.path))
                return edge.to;
        return std::nullopt;
    }

    void addModules(const Trial& trial) {
        const auto& steps = trial.script.steps;
        std::set<std::string> ofSteps;
        std::set<std::string> failed;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const auto module = moduleOf(steps[i]);
            const std::string key =
                keyOfFile(module ? report_.modules[*module].path.value_or("") : steps[i].path);
            ofSteps.insert(key);
            if (module)
                tried_.push_back(*module);
            if (i >= trial.results.size() || trial.results[i].kind == "failed")
                failed.insert(key);
            else if (module && steps[i].order.kind != "name")
                loadedModules_.insert(*module);
        }
        if (trial.watched.processes.empty())
            return;
        // Start-up code that closes every descriptor ends the record early.
        isRecorded_ = trial.results.size() < steps.size() || target_.isWindows() ||
                      trial.watched.processes.front().loading.empty();
        const HostProgram& host = *trial.script.process->host;
        if (const auto module = host.path.empty() ? std::nullopt : graph_.find(host.path))
            loadedModules_.insert(*module);
        std::optional<ModuleId> current;
        for (const SeenProcess& process : trial.watched.processes)
            for (const SeenFile& file : process.files) {
                const std::string path = stage_.originOf(file.path);
                const std::string key = keyOfFile(path);
                const auto module = graph_.find(path);
                if (ofSteps.contains(key))
                    current = module;
                if (file.failed || failed.contains(key))
                    continue;
                if (listed_.insert(key).second)
                    run_.loaded.push_back(path);
                if (module) {
                    loadedModules_.insert(*module);
                    continue;
                }
                const std::string name = target_.keyOf(printable(fileNameOf(path)));
                others_.try_emplace(name, path);
                // Neither the host's own business, nor Windows', is news.
                const bool ofHost =
                    startsWithIgnoringCase(path, host.home + '/') && host.info.kind == HostKind::Java;
                if (current && !ofHost && !(target_.isWindows() && target_.isSystemFile(path)))
                    unpredicted_.push_back({path, name, stage_.originOf(file.requester), *current});
            }
    }

    void markModules() {
        // The run says nothing of what only a later call or an optional part would load.
        const std::vector<bool> expected = graph_.neededBy(tried_);
        std::set<std::string> predictedNames;
        for (ModuleId id = 0; id < predicted_; ++id) {
            Module& module = report_.modules[id];
            const auto other = others_.find(target_.keyOf(module.name));
            const bool isOnlyAName = !module.path && module.status == ModuleStatus::System;
            predictedNames.insert(target_.keyOf(module.name));
            if (loadedModules_.contains(id)) {
                module.observed = Observed::Loaded;
            } else if (other != others_.end()) {
                module.observed = isOnlyAName ? Observed::Loaded : Observed::Elsewhere;
                module.observedPath = printable(displayPath(other->second));
            } else if (isRecorded_ && !isOnlyAName && expected[id]) {
                // glibc does not log itself.
                module.observed =
                    matchesPattern(module.name, "ld*.so.#") && module.status == ModuleStatus::System
                        ? Observed::Loaded
                        : Observed::NotLoaded;
            }
        }
        for (const Unpredicted& file : unpredicted_)
            if (!predictedNames.contains(file.name)) {
                const ModuleId from = graph_.find(file.requester).value_or(file.during);
                graph_.connect({from, graph_.add(file.path, Observed::Unpredicted), EdgeKind::RunTime,
                                std::string(fileNameOf(file.path)), SearchRule::FullPath});
            }
    }

    Failure failureOf(const Trial& trial, std::size_t index) const {
        const Step& step = trial.script.steps[index];
        const Record& result = trial.results[index];
        const std::string name = step.order.kind == "name"
                                     ? target_.libraryFileName(step.path)
                                     : std::string(fileNameOf(replaced(step.order.text, "\\", "/")));
        auto error = static_cast<int>(result.number);
        // Java has only words for it.
        for (const SeenProcess& process : trial.watched.processes)
            for (const FailedCall& call : process.failures)
                if (error == 0 && equalsIgnoringCase(fileNameOf(call.name), name))
                    error = call.error;
        return {step.order.kind == "name" ? name : step.path, error, stage_.withOrigins(result.text)};
    }

    void addFailures(const Trial& trial) {
        const auto& steps = trial.script.steps;
        const std::size_t done = std::min(steps.size(), trial.results.size());
        std::vector<ModuleId> essential;
        for (std::size_t i = 0; i < done; ++i)
            if (const auto module = moduleOf(steps[i]);
                module && trial.results[i].kind == "failed" && !steps[i].preload)
                essential.push_back(*module);
        const std::vector<bool> matters = graph_.neededBy(essential);
        std::vector<ModuleId> blamed;
        for (std::size_t i = 0; i < done; ++i) {
            const auto module = moduleOf(steps[i]);
            if (trial.results[i].kind == "classless")
                addLackOfClasses(trial, steps[i], trial.results[i].text);
            if (trial.results[i].kind != "failed" || (steps[i].preload && !(module && matters[*module])))
                continue;
            const Failure failure = failureOf(trial, i);
            // What needs a library that failed fails too, which is no news.
            const auto needed = graph_.neededBy(module ? std::vector{*module} : std::vector<ModuleId>());
            const bool follows =
                std::ranges::any_of(blamed, [&](ModuleId earlier) { return needed[earlier]; });
            const bool confirmed = blame(failure, module, !follows);
            if (module)
                blamed.push_back(*module);
            end(trial, RunEnding::Refused, failure,
                fmt::format("{} could not load {}, {}", hostName_, fileNameOf(failure.path()),
                            confirmed              ? "as predicted"
                            : failureWasPredicted_ ? "but not for the predicted reason"
                                                   : "against the prediction"));
        }
        if (done < steps.size())
            addFatalEnd(trial, steps[done]);
    }

    void addFatalEnd(const Trial& trial, const Step& step) {
        const Watched& watched = trial.watched;
        const bool hung = watched.ending == RunEnding::TimedOut;
        const bool crashed = watched.ending == RunEnding::Crashed || tellsOfJvmCrash(watched.output);
        std::string path = step.path;
        // glibc tells whose start-up code was running, which may be a dependency's.
        for (const SeenProcess& process : watched.processes)
            if (!process.loading.empty() && graph_.find(stage_.originOf(process.loading)))
                path = stage_.originOf(process.loading);
        const auto module = path == step.path ? moduleOf(step) : graph_.find(path);
        const std::string name(module ? report_.modules[*module].name : fileNameOf(path));
        const std::string words = stage_.withOrigins(lastWordsIn(watched.output));
        const Failure failure =
            Failure::fatal(path,
                           name + (hung      ? " did not finish loading in time"
                                   : crashed ? " crashed while it was loading"
                                             : " ended the process while it was loading"),
                           words.empty() ? "the process " + watched.describeEnd() : words);
        const bool confirmed = blame(failure, module, true, !hung);
        if (module)
            loadedModules_.erase(*module);
        if (hung)
            report_.findings.back().fixes.push_back({"If it is only slow, allow more time with --timeout"});
        else if (!confirmed && trial.script.process->host->info.kind == HostKind::Java)
            report_.findings.back().fixes.push_back(
                {"If it needs the program's classes, try it together with the program's jars"});
        end(trial, hung ? RunEnding::TimedOut : RunEnding::Crashed, failure,
            fmt::format("{} {} while it loaded {}{}", hostName_,
                        hung                                              ? "reached the time limit"
                        : crashed && watched.ending != RunEnding::Crashed ? "crashed"
                                                                          : watched.describeEnd(),
                        name,
                        hung        ? ", and was ended"
                        : confirmed ? ", as predicted"
                                    : ""));
    }

    /// False when no finding predicts the failure. One is then added, if `isNews`.
    bool blame(const Failure& failure, std::optional<ModuleId> module, bool isNews,
               bool canBePredicted = true) {
        const auto needed = graph_.neededBy(module ? std::vector{*module} : std::vector<ModuleId>());
        bool confirmed = false;
        for (Finding& finding : report_.findings)
            if (canBePredicted && failure.confirms(finding) &&
                (!module || finding.chain.empty() || needed[finding.chain.back()])) {
                failure.prove(finding);
                confirmed = true;
            }
        if (!confirmed && isNews) {
            Finding& finding = report_.findings.emplace_back(failure.finding());
            finding.evidence.emplace_back("The files alone do not show this.");
            if (module)
                finding.chain = graph_.chainTo(*module);
        }
        return confirmed;
    }

    /// The class may be in a jar that was not given, unless the inputs hold it under another name.
    void addLackOfClasses(const Trial& trial, const Step& step, const std::string& text) {
        const auto module = moduleOf(step);
        const std::string name(module ? report_.modules[*module].name : fileNameOf(step.path));
        const std::string wanted = replaced(split(text, " ").back(), ".", "/");
        const std::string moved = stage_.relocatedClass(wanted);
        const Failure failure = Failure::fatal(
            step.path, name + " cannot start: its JNI_OnLoad needs a class that the inputs lack", text);
        Finding& finding = report_.findings.emplace_back(failure.finding());
        finding.chain = module ? graph_.chainTo(*module) : std::vector<ModuleId>();
        if (module)
            classless_.push_back(*module);
        if (moved.empty()) {
            finding.severity = Severity::Warning;
            finding.certainty = Certainty::Possible;
            finding.owner = Owner::User;
            finding.evidence.emplace_back("It may load in a program that has the class.");
            finding.fixes = {{"Try it together with the program's jars"}};
        } else {
            finding.message =
                fmt::format("{} needs the class {}, which was renamed to {}", name, wanted, moved);
            finding.fixes = {{"Exclude the class's package from relocation (shading) in the jar's build"}};
        }
        end(trial, RunEnding::Refused, failure,
            fmt::format("{} could not load {}{}", hostName_, name,
                        moved.empty() ? " without a class that the inputs lack, so the try settles nothing"
                                      : ": it needs a class that was renamed"));
    }

    /// The run tells of its first failure, whose words need no repeating.
    void end(const Trial& trial, RunEnding ending, const Failure& failure, std::string summary) {
        const bool isFirst = run_.ending == RunEnding::Loaded;
        run_.failed.push_back({failure.path(), {}, isFirst ? "" : failure.text()});
        if (!isFirst)
            return;
        run_.command = {trial.program};
        run_.ending = ending;
        run_.summary = std::move(summary);
        run_.exitStatus = trial.watched.status;
        run_.error = failure.error();
        run_.errorText = failure.text();
    }

    /// Whether a load can succeed though the finding is right.
    bool strikesLater(const Finding& finding) const {
        const auto anyEdgeLacks = [&](auto list) {
            return std::ranges::any_of(finding.edges,
                                       [&](EdgeId id) { return !(report_.edges[id].*list).empty(); });
        };
        const bool lacksSymbols =
            finding.code == FindingCode::MissingSymbol || anyEdgeLacks(&Edge::missingSymbols);
        const bool otherCopyWon = report_.modules[finding.chain.back()].observed == Observed::Elsewhere;
        return !isAboutLoading(finding) ||
               (finding.code == FindingCode::RuntimeTooOld && !lacksSymbols && !otherCopyWon) ||
               (bindsLazily_ && lacksSymbols && !anyEdgeLacks(&Edge::missingVersions));
    }

    bool refutePredictions() {
        const std::vector<bool> loaded = graph_.neededBy({loadedModules_.begin(), loadedModules_.end()});
        const auto held = [&](EdgeId id) {
            const Edge& edge = report_.edges[id];
            return edge.kind == EdgeKind::Required || edge.kind == EdgeKind::Forwarded
                       ? loaded[edge.from]
                       : report_.modules[edge.to].observed == Observed::Elsewhere;
        };
        bool any = false;
        for (Finding& finding : report_.findings) {
            if (finding.severity != Severity::Error || finding.observed || finding.chain.empty() ||
                strikesLater(finding))
                continue;
            if (finding.edges.empty() ? !loaded[finding.chain.back()]
                                      : !std::ranges::all_of(finding.edges, held))
                continue;
            finding.severity = Severity::Note;
            finding.certainty = Certainty::Possible;
            finding.message = "Predicted, but not so: " + finding.message;
            finding.cause = finding.cause.empty() ? "" : "Predicted, but not so: " + finding.cause;
            finding.evidence = {"The real load succeeded, and it wins over the prediction."};
            finding.fixes.clear();
            any = true;
        }
        return any;
    }

    struct Unpredicted {
        std::string path;
        std::string name;
        std::string requester;
        /// The step that was under way.
        ModuleId during;
    };

    Report& report_;
    RealRun& run_;
    const Machine& target_;
    const Stage& stage_;
    ObservedGraph graph_;
    std::size_t predicted_;
    bool failureWasPredicted_;
    bool isRecorded_ = false;
    bool bindsLazily_ = false;
    std::string hostName_;
    std::vector<ModuleId> tried_;
    std::vector<ModuleId> classless_;
    std::vector<std::string> skipped_;
    std::set<ModuleId> loadedModules_;
    std::set<std::string> listed_;
    /// Loaded files that are no predicted module, by their names.
    std::map<std::string, std::string> others_;
    std::vector<Unpredicted> unpredicted_;
};

} // namespace

void compareWithTrials(Report& report, const std::vector<Trial>& trials, const Analysis& analysis,
                       const Stage& stage) {
    report.run.emplace();
    Comparison comparison(report, analysis, stage);
    for (const Trial& trial : trials)
        comparison.add(trial);
    comparison.finish();
    for (std::string& line : report.notChecked)
        if (line.starts_with("What the code does once it runs"))
            line = "What the code does after it has loaded; loadlens trace watches a whole program";
    settle(report, analysis.request.strict);
}

} // namespace loadlens::prove
