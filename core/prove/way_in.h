#pragma once

#include "prove/trial.h"

namespace loadlens::prove {

/// How far a package's own code got. Only the run tells this, and no finding.
struct WayIn {
    enum class End : std::uint8_t {
        /// None of the entry points exists.
        Absent,
        Returned,
        /// A library did not load, and the package let that through.
        LoadFailed,
        /// The process crashed, hung or exited.
        Died,
        /// It needs a class or module that is not among the inputs.
        LacksDependency,
        /// It leaves the unpacking of its libraries to the program or the build.
        UnpacksNothing,
        /// It threw an error that does not tell of a load.
        Threw,
    };

    Trial trial;
    End end = End::Absent;
    /// The step of the script that decided.
    std::size_t step = 0;
    /// By keyOfFile() of their originals: the files that loaded, and the last failed call for those that did
    /// not.
    std::set<std::string> loaded = {};
    std::map<std::string, FailedCall> refused = {};
    /// The original of the refused file that the package most likely stumbled over; may be empty.
    std::string culprit = {};
    /// The planned loads that the run says nothing about, and a replay must stand in for.
    std::vector<const LoadStep*> open = {};

    /// "import a.b", "a.B" or "a.B.load()".
    std::string name() const;
    /// The host's words at the step that decided.
    std::string text() const;
};

WayIn readWayIn(Trial trial, const Analysis& analysis, const Stage& stage);

/// Every user needs it, or one of its alternatives; or that hangs on a guess.
bool isExpected(const LoadStep& step);
std::vector<const LoadStep*> expectedStepsOf(const Analysis& analysis, const Process& process);
/// It is needed because its package has lost a file, whichever of its alternatives load.
bool isBrokenByLoss(const LoadStep& step, const Process& process);

} // namespace loadlens::prove
