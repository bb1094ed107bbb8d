#include "explain/confirmation.h"

#include "knowledge/suppliers.h"
#include "model/problems.h"
#include "model/text.h"
#include "model/windows_error.h"
#include "runtime/plan.h"

#include <array>
#include <utility>

namespace loadlens {
namespace {

/// For a text that names the cause, where a finding may have another code for the same thing.
bool isSameCause(const Finding& told, const Finding& predicted) {
    using enum FindingCode;
    const bool sameCode = predicted.code == told.code;
    const bool sameName = equalsIgnoringCase(predicted.subject, told.subject);
    // A temp file has another name than its original.
    if (isAboutFile(told.code))
        return (sameCode && told.code != MissingLibrary) || (sameName && isAboutFile(predicted.code));
    // A loader names the library that needs a symbol, and a finding the one that lacks it.
    if (isAboutSymbols(told.code))
        return (sameName || told.code != MissingVersion) &&
               (sameCode || holds(std::array{ShadowedLibrary, RuntimeTooOld, OsTooOld}, predicted.code));
    // Node's words for a file without an entry are the same as for one of another release.
    return sameCode || (told.code == WrongRelease && sameName && predicted.code == InitializationFailed);
}

} // namespace

bool confirms(const Clue& real, const Finding& predicted) {
    using enum FindingCode;
    const Finding& told = real.finding;
    const bool namesCause = real.rank == ErrorCase::Rank::Cause;
    if (predicted.severity == Severity::Note || (told.code == NativeCrash && predicted.code != NativeCrash))
        return false;
    if (predicted.code == OsTooOld && real.platform.os == Os::MacOs)
        return told.code == OsTooOld || told.code == MissingSymbol || told.code == LoadFailed;
    // An old C++ runtime crashes at the first mutex.
    if (told.code == InitializationFailed && !namesCause)
        return predicted.code == RuntimeTooOld;
    if ((told.code == NotOnLibraryPath || told.code == PathOutsideCodePage) &&
        (predicted.code == told.code || predicted.code == UnreachableLibrary))
        return true;
    // Windows cannot find the file under the name that Java has mangled.
    if (predicted.code == PathOutsideCodePage && told.windowsError == windows_error::moduleNotFound)
        return true;
    if (namesCause)
        return isSameCause(told, predicted);
    // On a clean machine a missing prerequisite is only a warning, until a failure confirms it.
    const bool isPrerequisiteMissing = predicted.code == MissingLibrary && told.windowsError != 0 &&
                                       isPrerequisite(supplierOf(predicted.subject, real.platform));
    return (predictsFailure(predicted) || isPrerequisiteMissing) &&
           (told.windowsError == 0 || predicted.windowsError == told.windowsError);
}

void markAsObserved(Finding& finding) {
    if (std::exchange(finding.undecided, false)) {
        finding.guesses.clear();
        finding.certainty = Certainty::Likely;
    }
    std::erase(finding.fixes, fixToTrace());
    std::erase(finding.fixes, fixToTry());
    std::erase_if(finding.evidence,
                  [](const std::string& line) { return line.starts_with("It matters only if"); });
    finding.severity = Severity::Error;
    finding.observed = true;
}

bool isAboutFile(FindingCode code) {
    using enum FindingCode;
    return holds(std::array{MissingLibrary, UnreachableLibrary, WrongArchitecture, WrongLibc, DamagedFile,
                            BlockedByPolicy, NotOnLibraryPath, PathTooLong},
                 code);
}

bool isAboutSymbols(FindingCode code) {
    using enum FindingCode;
    return holds(std::array{MissingSymbol, MissingVersion, ShadowedLibrary, RuntimeTooOld, OsTooOld}, code);
}

} // namespace loadlens
