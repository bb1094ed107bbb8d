#include "prove/failures.h"

#include "explain/clues.h"
#include "model/paths.h"
#include "model/problems.h"
#include "model/text.h"
#include "report/build_report.h"

#include <fmt/format.h>

namespace loadlens::prove {
namespace {

using enum FindingCode;

constexpr int initializationError = 1114;
/// What a crash in DllMain may come back as.
constexpr int accessViolation = 998;

/// A loader passes over a file that it cannot use, and then reports that it found none.
bool isAboutFile(FindingCode code) {
    return holds(std::array{MissingLibrary, UnreachableLibrary, WrongArchitecture, WrongLibc, DamagedFile,
                            BlockedByPolicy, NotOnLibraryPath},
                 code);
}

bool isAboutSymbols(FindingCode code) {
    return holds(std::array{MissingSymbol, MissingVersion, ShadowedLibrary, RuntimeTooOld, OsTooOld}, code);
}

std::optional<Finding> toldBy(const std::string& text) {
    const std::vector<Clue> clues = readClues(text, 0, {});
    if (clues.empty() || clues.front().finding.code == LoadFailed)
        return std::nullopt;
    return clues.front().finding;
}

} // namespace

bool isAboutLoading(const Finding& finding) {
    return isAboutFile(finding.code) || isAboutSymbols(finding.code) || finding.code == StaticTls ||
           finding.code == PathOutsideCodePage;
}

Failure::Failure(std::string path, int error, std::string text)
    : path_(std::move(path)), error_(error), text_(std::move(text)),
      // The number says the same in every language.
      told_(toldBy(error == 0 ? text_
                              : fmt::format(R"([WinError {}] Error loading "{}")",
                                            error == accessViolation ? initializationError : error,
                                            displayPath(path_)))) {
    if (!told_ && error != 0)
        told_ = toldBy(text_);
    if (error == 0 && told_)
        error_ = told_->windowsError;
}

Failure Failure::fatal(std::string path, std::string message, std::string text) {
    Failure failure(std::move(path), 0, {});
    failure.fatal_ = true;
    failure.text_ = std::move(text);
    failure.told_ = {InitializationFailed, Severity::Error, Certainty::Proven,
                     std::string(fileNameOf(failure.path_)), std::move(message)};
    failure.told_->fixes = {{"Send this report to the library's publisher"}};
    failure.told_->owner = Owner::Publisher;
    return failure;
}

bool Failure::confirms(const Finding& finding) const {
    if (finding.severity == Severity::Note)
        return false;
    // An old C++ runtime crashes at the first mutex.
    if (fatal_ || error_ == initializationError || error_ == accessViolation)
        return finding.code == RuntimeTooOld;
    if (!isAboutLoading(finding))
        return false;
    if (told_ && (told_->code == NotOnLibraryPath || told_->code == PathOutsideCodePage))
        return finding.code == told_->code || finding.code == UnreachableLibrary;
    if (finding.severity != Severity::Error)
        return false;
    if (error_ != 0)
        return finding.windowsError == error_;
    if (!told_)
        return text_.empty();
    if (isAboutFile(told_->code))
        return (isAboutFile(finding.code) || finding.code == told_->code) &&
               (equalsIgnoringCase(finding.subject, told_->subject) ||
                (finding.code == WrongLibc && told_->code == WrongLibc));
    // A loader names the library that needs a symbol, and a finding the one that lacks it.
    return finding.code == told_->code || (isAboutSymbols(told_->code) && isAboutSymbols(finding.code) &&
                                           finding.code != MissingSymbol && finding.code != MissingVersion);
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
}

Finding Failure::finding() const {
    const std::string name(fileNameOf(path_));
    Finding finding =
        told_.value_or(Finding{LoadFailed, Severity::Error, Certainty::Proven, name, name + " did not load"});
    if (finding.subject.empty())
        finding.subject = name;
    std::erase_if(finding.evidence,
                  [](const std::string& line) { return line.starts_with("The text says: "); });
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

void settle(Report& report, bool strict) {
    RealRun& run = *report.run;
    for (std::string& word : run.command)
        word = printable(word);
    for (std::string& path : run.loaded)
        path = printable(displayPath(path));
    for (FailedLoad& load : run.failed)
        load = {printable(displayPath(load.name)), printable(displayPath(load.requester)),
                printable(load.text)};
    run.summary = printable(run.summary);
    run.errorText = printable(run.errorText);
    for (std::string& line : report.notChecked)
        line = printable(line);
    for (Finding& finding : report.findings)
        makePrintable(finding);
    std::ranges::stable_sort(report.findings, {}, [](const Finding& finding) {
        return std::pair(finding.severity, !finding.observed);
    });
    report.verdict = verdictOf(report.findings, strict);
    for (PlatformCount& row : report.platforms)
        if (row.verdict && row.platform == report.platform) {
            row.verdict = report.verdict;
            row.problem = report.verdict == Verdict::Fails ? report.findings.front().message : "";
        }
}

} // namespace loadlens::prove
