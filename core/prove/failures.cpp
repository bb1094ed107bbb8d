#include "prove/failures.h"

#include "explain/confirmation.h"
#include "model/paths.h"
#include "model/problems.h"
#include "model/report_fields.h"
#include "model/text.h"
#include "model/windows_error.h"

#include <fmt/format.h>

#include <array>

namespace loadlens::prove {
namespace {

using enum FindingCode;

std::optional<Clue> clueIn(const std::string& text) {
    std::vector<Clue> clues = readClues(text, 0, {});
    if (clues.empty() || clues.front().finding.code == LoadFailed)
        return std::nullopt;
    // Failure::prove() quotes the whole text instead.
    std::vector<std::string>& evidence = clues.front().finding.evidence;
    evidence.erase(evidence.begin());
    return std::move(clues.front());
}

/// Most warnings are about a later call, or about a library that a load can do without.
bool mayStopLoad(const Finding& finding) {
    return isAboutLoading(finding) &&
           (predictsFailure(finding) || holds(std::array{RuntimeTooOld, UnreachableLibrary, NotOnLibraryPath,
                                                         PathOutsideCodePage, BlockedByPolicy},
                                              finding.code));
}

} // namespace

bool isAboutLoading(const Finding& finding) {
    return isAboutFile(finding.code) || isAboutSymbols(finding.code) || finding.code == StaticTls ||
           finding.code == PathOutsideCodePage ||
           (!finding.chain.empty() && (finding.code == WrongRelease || finding.code == InitializationFailed));
}

bool isAboutAbsentNatives(const Finding& finding) {
    return finding.code == NoNativeForPlatform || (finding.code == MissingLibrary && finding.chain.empty());
}

Failure::Failure(std::string path, int error, std::string text)
    : path_(std::move(path)), error_(error), text_(std::move(text)) {
    if (error != 0)
        told_ = clueOfWindowsError(
            error == windows_error::accessViolation ? windows_error::initFailed : error, path_);
    if (!told_)
        told_ = clueIn(text_);
    if (error == 0 && told_)
        error_ = told_->finding.windowsError;
}

Failure Failure::fatal(std::string path, std::string message, std::string text) {
    Failure failure(std::move(path), 0, {});
    failure.text_ = std::move(text);
    Clue& told = failure.told_.emplace();
    told.rank = ErrorCase::Rank::Vague;
    told.finding = {.code = InitializationFailed,
                    .subject = std::string(fileNameOf(failure.path_)),
                    .message = std::move(message),
                    .fixes = {{"Send this report to the library's publisher"}},
                    .owner = Owner::Publisher};
    return failure;
}

bool Failure::confirms(const Finding& finding) const {
    if (!mayStopLoad(finding))
        return false;
    if (told_)
        return loadlens::confirms(*told_, finding);
    // Unknown words may tell of anything, and so confirm nothing.
    return predictsFailure(finding) && (error_ != 0 ? finding.windowsError == error_ : text_.empty());
}

void Failure::prove(Finding& finding) const {
    if (!finding.observed && !text_.empty())
        finding.evidence.push_back(error_ != 0 ? fmt::format("The real load gave error {}: {}", error_, text_)
                                               : "The real load says: " + text_);
    finding.observed = true;
    if (error_ != 0)
        finding.windowsError = error_;
    finding.severity = Severity::Error;
    finding.certainty = Certainty::Proven;
    finding.guesses.clear();
    finding.undecided = false;
}

Finding Failure::finding() const {
    const std::string name(fileNameOf(path_));
    Finding finding = told_ ? told_->finding : Finding{.code = LoadFailed, .message = name + " did not load"};
    if (finding.subject.empty())
        finding.subject = name;
    prove(finding);
    return finding;
}

bool tellsOfJvmCrash(std::string_view output) {
    return contains(output, "A fatal error has been detected by the Java Runtime");
}

std::string lastWordsIn(std::string_view output) {
    constexpr std::size_t mostLines = 3;
    constexpr std::size_t longestLine = 300;
    const bool jvmCrash = tellsOfJvmCrash(output);
    std::vector<std::string> lines;
    for (const std::string_view line : split(output, "\r\n")) {
        const bool tellsFault = contains(line, ") at pc=") || line.starts_with("# C  [");
        if (const auto words = trim(line, "# \t"); !words.empty() && (!jvmCrash || tellsFault))
            lines.emplace_back(words.substr(0, std::min(words.find(" at pc="), longestLine)));
    }
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(mostLines, lines.size())));
    return join(lines, "; ");
}

void settle(Report& report, bool strict, const std::vector<std::string>& accepted) {
    RealRun& run = *report.run;
    for (std::string& path : run.loaded)
        path = displayPath(path);
    for (FailedLoad& load : run.failed)
        load = {displayPath(load.name), displayPath(load.requester), load.text};
    const auto makePrintable = [](std::string& text) { text = printable(text); };
    forEachText(run, makePrintable);
    forEachText(report.notChecked, makePrintable);
    forEachText(report.findings, makePrintable);
    sortFindings(report.findings);
    markAccepted(report.findings, accepted);
    report.strict = strict;
    const Finding* deciding = decidingFinding(report.findings, strict);
    report.verdict = verdictOf(report.findings, strict);
    for (PlatformCount& row : report.platforms)
        if (row.verdict && row.platform == report.platform) {
            row.verdict = report.verdict;
            row.problem = deciding != nullptr ? deciding->message : "";
        }
}

} // namespace loadlens::prove
