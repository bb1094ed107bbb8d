#include <loadlens/explain.h>

#include "binary/identify.h"
#include "explain/confirmation.h"
#include "explain/gpu_facts.h"
#include "explain/local_files.h"
#include "gpu/machine.h"
#include "model/paths.h"
#include "model/problems.h"
#include "model/text.h"
#include "report/build_report.h"
#include "system/disk_watch.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

using Rank = ErrorCase::Rank;

constexpr std::string_view fromThisMachine =
    "The text is from this machine, whose files show the same failure";

std::string readLog(const Request& request) {
    if (request.errorFile.empty())
        return decodeText(request.errorText);
    return parseNamedFile(request.errorFile, "cannot read " + request.errorFile, [](std::string_view text) {
        const Identity identity = identify(Bytes(text));
        if (identity.isBinary() || identity.isArchive())
            throw Error("it is no text; to judge a library or archive, use loadlens check");
        return decodeText(text);
    });
}

/// A log in a code page still tells its cause where that is in ASCII. No code page is guessed for the rest.
void requireReadable(std::string_view log, const std::string& source, std::vector<Clue>& clues) {
    constexpr std::string_view remedy =
        "open it in an editor and paste its text instead, or save it as UTF-8";
    const auto givesNoReason = [](const Clue& clue) { return clue.finding.code == FindingCode::LoadFailed; };
    if (std::ranges::all_of(clues, givesNoReason) && !isUtf8(log))
        throw Error(fmt::format("{} is not UTF-8, so its error cannot be read; {}", source, remedy));
    // The excerpt's ends may cut into a letter.
    for (Clue& clue : clues)
        if (!isUtf8(clue.excerpt.lines(3, 3)) && !isUtf8(log))
            clue.finding.evidence.push_back(
                fmt::format("The text is not UTF-8, so a path or a reason in it may be unread; {}.", remedy));
}

/// False when the report shows none of the clues. Otherwise it gains those that it does not show.
bool confirm(Report& report, const std::vector<Clue>& clues) {
    std::vector<Finding> unexplained;
    for (const Clue& clue : clues) {
        bool shown = false;
        for (Finding& finding : report.findings)
            if (confirms(clue, finding)) {
                finding.severity = Severity::Error;
                finding.undecided = false;
                shown = true;
            }
        if (!shown)
            unexplained.push_back(clue.finding);
    }
    if (unexplained.size() == clues.size())
        return false;
    report.findings.insert(report.findings.end(), unexplained.begin(), unexplained.end());
    sortFindings(report.findings);
    report.verdict = Verdict::Fails;
    return true;
}

std::string originOf(const Clue& clue) {
    const std::string_view host = clue.host == HostKind::Java     ? " in Java"
                                  : clue.host == HostKind::Python ? " in Python"
                                                                  : "";
    return clue.platform.os == Os::Unknown ? std::string(host)
                                           : fmt::format("{} on {}", host, describe(clue.platform.os));
}

Report reportFromText(const std::vector<Clue>& clues, bool foreign, const std::string& whyNoFiles) {
    const Clue& first = clues.front();
    Report report;
    report.verdict = Verdict::Fails;
    report.platform = first.platform;
    report.host.kind = first.host;
    report.headline =
        printable(fmt::format("{}{}, {}judged from the text alone",
                              first.finding.subject.empty() ? "A library" : first.finding.subject,
                              originOf(first), foreign ? "from another machine and " : ""));
    report.notChecked = {printable(whyNoFiles)};
    for (const Clue& clue : clues) {
        Finding finding = clue.finding;
        const std::string_view file = fileNameOf(clue.loadedPath);
        if (clue.rank == Rank::Vague || clue.rank == Rank::Fallback)
            finding.fixes.push_back({fmt::format(
                "For the exact cause, run loadlens check on {} where it fails, and send its report",
                file.empty() ? "the library, jar or wheel" : file)});
        makePrintable(finding);
        report.findings.push_back(std::move(finding));
    }
    return report;
}

/// The request's own inputs and host come before what the text reveals.
Request requestFor(const Request& given, const std::vector<Clue>& clues, LocalFiles& local, bool foreign) {
    Request request = given;
    if (given.inputs.empty() && !foreign)
        for (const Clue& clue : clues)
            for (const auto& input : local.inputsFor(clue))
                appendUnique(request.inputs, input);
    const Clue& first = clues.front();
    if (request.host.empty() && first.host != HostKind::Generic)
        request.host = foreign ? std::string(toString(first.host)) : local.hostFor(first);
    if (foreign && request.root.empty())
        request.clean = true;
    return request;
}

/// A jar with several platforms is judged for the text's OS.
Report inspectFor(Request request, const Platform& told, const ProgressCallback& progress,
                  const std::stop_token& stop) {
    Report report = inspect(request, progress, stop);
    const auto fits = [&](const Platform& platform) {
        return platform.os == told.os && platform.musl == told.musl;
    };
    const auto other = std::ranges::find_if(report.platforms, fits, &PlatformCount::platform);
    if (request.platform || fits(report.platform) || other == report.platforms.end())
        return report;
    request.platform = other->platform;
    return inspect(request, progress, stop);
}

/// Any machine lacks the library, so this one counts only if it shows a misplaced or misnamed copy.
std::optional<Report> searchLibraryPath(Request request, const Clue& clue, LocalFiles& local,
                                        const std::stop_token& stop) {
    const std::string& name = clue.finding.subject;
    if (clue.finding.code != FindingCode::NotOnLibraryPath || name.empty() ||
        name.find_first_of("/\\") != std::string::npos)
        return std::nullopt;
    request.libraries = {name};
    if (!request.libraryPath)
        request.libraryPath = local.libraryPathFor(clue);
    Report report = inspect(request, {}, stop);
    const auto showsCopy = [](const Finding& finding) {
        return finding.code == FindingCode::NotOnLibraryPath && !finding.copies.empty();
    };
    if (std::ranges::none_of(report.findings, showsCopy))
        return std::nullopt;
    report.assumed.emplace_back(fromThisMachine);
    return report;
}

/// Jars that were traced from a text may be only a part of the class path.
void doubtClassPath(Report& report) {
    if (std::ranges::none_of(report.inputs, [](const std::string& input) { return input.ends_with(".jar"); }))
        return;
    report.assumed.emplace_back("No other jar of the class path holds a missing library; add those that may");
    for (Finding& finding : report.findings)
        if (finding.code == FindingCode::MissingLibrary)
            finding.certainty = Certainty::Possible;
}

/// The report of the files that the text leads to. None, with the reason, unless they show its failure.
std::optional<Report> judgeFiles(const Request& given, const Request& followed,
                                 const std::vector<Clue>& clues, bool foreign,
                                 const ProgressCallback& progress, const std::stop_token& stop,
                                 std::string& whyNot) {
    try {
        Report report = inspectFor(followed, clues.front().platform, progress, stop);
        if (given.inputs.empty())
            doubtClassPath(report);
        if (confirm(report, clues)) {
            report.assumed.emplace_back(
                foreign ? "The text is from another machine, so the files are judged on a clean one"
                        : fromThisMachine);
            return report;
        }
        whyNot = fmt::format("The failing machine and environment: {} does not show this failure here",
                             listOf(report.inputs));
    } catch (const Error& error) {
        if (!given.inputs.empty() || stop.stop_requested())
            throw;
        whyNot = fmt::format("The files: {}", error.what());
    }
    return std::nullopt;
}

/// A jar's own code unpacks its libraries, so their place in it is no fault.
bool namesOnlyLooseFiles(const Request& given, const Request& followed) {
    return followed.inputs == given.inputs && std::ranges::all_of(given.inputs, [](const std::string& input) {
               return osOfLibraryName(fileNameOf(input)).has_value();
           });
}

Report followText(const Request& request, const ProgressCallback& progress, const std::stop_token& stop) {
    if (progress)
        progress("Reading the text", 0);
    const std::string log = readLog(request);
    Request withGpu = request;
    // The request is copied again below, and the text may be huge.
    withGpu.errorText.clear();
    if (withGpu.gpuFile.empty() && withGpu.gpuText.empty())
        withGpu.gpuText = gpuTextIn(log);
    const GpuMachine gpu = givenGpuMachine(withGpu).value_or(GpuMachine{});
    std::vector<Clue> clues = readClues(log, cudaMajorFor(gpu), stop);
    const std::string source = withGpu.errorFile.empty() ? "the text" : withGpu.errorFile;
    requireReadable(log, source, clues);
    if (clues.empty())
        throw Error(
            source +
            R"( holds no load failure that Loadlens knows; give the whole error, with every "Caused by")");
    for (Clue& clue : clues) {
        addGpuFacts(gpu, clue);
        makePrintable(clue.finding);
    }
    LocalFiles local(withGpu);
    const std::string foreignSign = local.foreignSign(clues.front());
    const bool foreign = !foreignSign.empty();
    const Request followed = requestFor(withGpu, clues, local, foreign);
    std::string whyNoFiles =
        foreign ? "The files: the text is from another machine (" + foreignSign + ')'
                : "The files: the text names none that is on this machine, so it may be from another";
    if (!followed.inputs.empty())
        if (auto report = judgeFiles(withGpu, followed, clues, foreign, progress, stop, whyNoFiles))
            return std::move(*report);
    if (clues.size() == 1 && !foreign && contains(fileNameOf(followed.host), "java") &&
        namesOnlyLooseFiles(withGpu, followed))
        if (auto report = searchLibraryPath(followed, clues.front(), local, stop))
            return std::move(*report);
    for (Clue& clue : clues)
        local.addCopies(clue, foreign);
    Report report = reportFromText(clues, foreign, whyNoFiles);
    report.gpu = describe(gpu);
    return report;
}

} // namespace

Report explain(const Request& request, const ProgressCallback& progress, const std::stop_token& stop) {
    return watchingReads([&] { return followText(request, progress, stop); });
}

} // namespace loadlens
