#pragma once

#include "prove/failures.h"
#include "prove/loaded_modules.h"
#include "prove/way_in.h"

namespace loadlens::prove {

/// Corrects a prediction by what really happened, and adds the run.
class Comparison {
public:
    Comparison(Report& report, const Analysis& analysis, const Stage& stage);

    /// `absentFrom` names the jar, for a way in that tests a finding about its absent natives. False when the
    /// run has ended in a failure, after which a replay could add nothing.
    bool addWayIn(const WayIn& way, const std::string& absentFrom = {});
    void addReplay(const Trial& trial);
    void finish();

private:
    // What all trials share, in comparison.cpp.
    void begin(const Trial& trial);
    std::vector<bool> neededBy(std::optional<ModuleId> module) const;
    /// Proves the findings that predict the failure. False when there is none.
    bool confirm(const Failure& failure, std::optional<ModuleId> module, bool settlesGuesses);
    Finding& addObserved(const Failure& failure, std::optional<ModuleId> module);
    std::string_view agreement(bool confirmed) const;
    /// `path` stands for what was loading, unless the loader tells better.
    void addFatalEnd(const Trial& trial, std::string path, std::optional<ModuleId> module);
    /// False unless the inputs hold the class that the text names under another name.
    bool addRenamedClass(const Trial& trial, const std::string& path, std::optional<ModuleId> module,
                         const std::string& text);
    void end(const Trial& trial, RunEnding ending, const Failure& failure, std::string summary);
    void refute(Finding& finding, std::string evidence);
    bool strikesLater(const Finding& finding) const;
    void refuteByLoads();
    void listUntried();

    // In replay_outcome.cpp.
    Failure failureOfStep(const Trial& trial, std::size_t index) const;
    void addLackOfClasses(const Trial& trial, const Step& step, const std::string& text);

    // In way_in_outcome.cpp.
    Failure failureOf(const WayIn& way) const;
    bool confirmAbsence(const WayIn& way, const Failure& failure, const std::string& absentFrom);
    void addLoadFailure(const WayIn& way, const std::string& absentFrom);
    void explainNotUnpacked(const WayIn& way, ModuleId module, Finding& finding) const;
    void addUnsettled(const WayIn& way);
    void excuseByReturn(const WayIn& way);
    void refuteAbsence(const WayIn& way, const std::string& absentFrom);

    Report& report_;
    RealRun& run_;
    const Analysis& analysis_;
    const Stage& stage_;
    ObservedGraph graph_;
    LoadedModules modules_;
    bool failureWasPredicted_;
    bool bindsLazily_ = false;
    bool hasRefuted_ = false;
    std::string hostName_;
    std::vector<ModuleId> classless_;
    /// The entry points that returned, and the files that were loaded by our plan instead.
    std::vector<std::string> returned_;
    std::vector<std::string> replayed_;
    /// Why the package's own code settled nothing.
    std::string unsettled_;
};

} // namespace loadlens::prove
