#include <loadlens/explain.h>

#include "binary/identify.h"
#include "explain/circumstances.h"
#include "explain/confirmation.h"
#include "explain/gpu_facts.h"
#include "explain/likely_causes.h"
#include "explain/local_files.h"
#include "explain/programs.h"
#include "explain/record_findings.h"
#include "explain/report_folder.h"
#include "gpu/machine.h"
#include "launch/readers.h"
#include "launch/running/record_text.h"
#include "model/paths.h"
#include "model/problems.h"
#include "model/text.h"
#include "report/build_report.h"
#include "system/disk_watch.h"

#include <loadlens/input_kind.h>

#include <fmt/format.h>

#include <array>

namespace loadlens {
namespace {

using Rank = ErrorCase::Rank;

constexpr std::string_view fromThisMachine =
    "The text is from this machine, whose files show the same failure";

constexpr std::string_view judgedOnCleanMachine =
    "The text is from another machine, so the files are judged on a clean one";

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

/// False when the report shows none of the clues. Otherwise it gains those that it does not show. Files that
/// the text has led to are the right ones; those that were given must have a part in its failure.
bool confirm(Report& report, const std::vector<Clue>& clues, bool wereGiven) {
    std::vector<Finding> unexplained;
    for (const Clue& clue : clues) {
        const auto shown = findingsShowing(clue, report, !wereGiven);
        for (Finding* finding : shown) {
            finding->severity = Severity::Error;
            finding->undecided = false;
        }
        if (shown.empty())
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
                                  : clue.host == HostKind::Node   ? " in Node"
                                  : clue.host == HostKind::DotNet ? " in .NET"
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
        if (&clue == &first && clue.platform.os != Os::Android)
            finding.fixes.push_back(fixToSendSnapshot(argumentsToCheck(clue)));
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
    // The files tell best which Node, Electron or .NET program loads them.
    if (request.host.empty() && (first.host == HostKind::Java || first.host == HostKind::Python))
        request.host = foreign ? std::string(toString(first.host)) : local.hostFor(first);
    if (foreign && request.root.empty())
        request.clean = true;
    return request;
}

/// Jars are judged for the text's platform, whichever they have libraries for.
Report inspectFor(Request request, const Platform& told, const ProgressCallback& progress,
                  const std::stop_token& stop) {
    Report report = inspect(request, progress, stop);
    const auto fits = [&](const Platform& platform) {
        return platform.os == told.os && platform.musl == told.musl &&
               (told.cpu == Cpu::Unknown || platform.cpu == told.cpu);
    };
    const auto isArchive = [](const std::string& input) { return archiveKindOfName(input).has_value(); };
    if (request.platform || !holds(std::array{Os::Windows, Os::Linux, Os::MacOs}, told.os) ||
        std::ranges::none_of(request.inputs, isArchive) || (fits(report.platform) && !request.clean))
        return report;
    const auto other = std::ranges::find_if(report.platforms, fits, &PlatformCount::platform);
    if (fits(report.platform))
        request.platform = Platform{told.os, report.platform.cpu, told.musl};
    else
        request.platform = other != report.platforms.end() ? other->platform : withLikelyCpu(told);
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
        if (confirm(report, clues, !given.inputs.empty())) {
            report.assumed.emplace_back(foreign ? judgedOnCleanMachine : fromThisMachine);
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

/// It has a command, a process, a script or a project, which comes with a host and an environment of its own.
bool namesProgram(const Request& request, const std::stop_token& stop) {
    if (!request.command.empty() || !request.commandText.empty() || request.processId != 0)
        return true;
    Files files;
    const Computer computer = thisComputer();
    const Progress progress{{}, stop};
    LaunchSite site(request, computer, files, progress);
    return !readLaunch(site).title.empty();
}

/// The report of the request's program, or of the command in the text. None, with the reason, unless that
/// shows the text's failure.
std::optional<Report> judgeProgram(Request request, bool isFromText, const std::vector<Clue>& clues,
                                   bool foreign, const ProgressCallback& progress,
                                   const std::stop_token& stop, std::string& whyNot) {
    if (foreign && (isFromText || request.processId != 0))
        return std::nullopt;
    if (foreign && request.root.empty()) {
        request.clean = true;
        if (const Platform& told = clues.front().platform; !request.platform && told.os != Os::Unknown)
            request.platform = Platform{told.os, Cpu::X64, told.musl};
    }
    try {
        auto report = judgeProgramFor(clues, request, progress, stop);
        // A command whose JVM is not here has been judged against files that are not its own.
        const auto isElsewhere = [](const Finding& finding) {
            return holds(finding.fixes, fixToSendSnapshot());
        };
        if (report && isFromText && std::ranges::any_of(report->findings, isElsewhere)) {
            whyNot = "The files: the command in the text is from another machine";
            return std::nullopt;
        }
        if (report)
            report->assumed.emplace_back(foreign ? judgedOnCleanMachine : fromThisMachine);
        whyNot = "The failing machine and environment: the program does not show this failure here";
        return report;
    } catch (const Error& error) {
        if (!isFromText || stop.stop_requested())
            throw;
        whyNot = fmt::format("The command in the text: {}", error.what());
    }
    return std::nullopt;
}

Request withRecord(Request request, const std::string& log) {
    // A crashing JVM writes into its own folder, so the file's place tells something.
    if (!request.errorFile.empty() && startOfJvmRecord(log) < longestLeadOfRecord / 4)
        request.inputs.insert(request.inputs.begin(), request.errorFile);
    else
        request.commandText = log;
    return request;
}

/// A JVM's record is judged as `check` judges it, together with the errors that the text has before it.
Report judgeRecord(const Request& given, const std::string& log, const ProgressCallback& progress,
                   const std::stop_token& stop) {
    const Request request = withRecord(given, log);
    std::vector<Clue> clues =
        readClues(std::string_view(log).substr(0, startOfJvmRecord(log)), 0, stop, given.shell);
    for (Clue& clue : clues)
        makePrintable(clue.finding);
    if (auto report = clues.empty() ? std::nullopt : judgeProgramFor(clues, request, progress, stop))
        return std::move(*report);
    Report report = inspect(request, progress, stop);
    for (Clue& clue : clues)
        report.findings.push_back(std::move(clue.finding));
    sortFindings(report.findings);
    report.verdict = verdictOf(report.findings, request.strict);
    return report;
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
    std::vector<Clue> clues = readClues(log, cudaMajorFor(gpu), stop, request.shell);
    const std::string source = withGpu.errorFile.empty() ? "the text" : withGpu.errorFile;
    const auto record = parseJvmRecord(log);
    if (record && (clues.empty() || !record->files.empty()))
        return judgeRecord(withGpu, log, progress, stop);
    // Of a crash, a console shows only the first lines.
    if (auto crash = record ? crashAsRecorded(*record) : std::nullopt;
        crash && !clues.empty() && std::ranges::none_of(clues, [&](const Clue& clue) {
            return equalsIgnoringCase(clue.finding.subject, crash->subject);
        }))
        clues.push_back({.finding = std::move(*crash),
                         .platform = {},
                         .host = HostKind::Java,
                         .path = {},
                         .loadedPath = {},
                         .excerpt = {}});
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
    std::string whyNoFiles =
        foreign ? "The files: the text is from another machine (" + foreignSign + ')'
                : "The files: the text names none that is on this machine, so it may be from another";
    const bool hasProgram = namesProgram(withGpu, stop);
    if (hasProgram || holdsJavaCommand(log)) {
        Request ofProgram = withGpu;
        ofProgram.commandText = hasProgram ? ofProgram.commandText : log;
        if (auto report = judgeProgram(ofProgram, !hasProgram, clues, foreign, progress, stop, whyNoFiles))
            return std::move(*report);
    }
    const Request followed = hasProgram ? Request{} : requestFor(withGpu, clues, local, foreign);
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
    return watchingReads([&] {
        // The request is copied only where it holds no text, which may be huge.
        if (request.errorFile.empty())
            return followText(request, progress, stop);
        const FolderOfReports folder = readFolderOfReports(request);
        Report report = followText(folder.request, progress, stop);
        for (const std::string& path : folder.unreadRecords)
            report.notChecked.push_back(
                printable(displayPath(path) + " is another JVM's record; name it to have it explained"));
        return report;
    });
}

std::optional<Request> programInError(const Request& request) {
    return watchingReads([&]() -> std::optional<Request> {
        const std::string log = readLog(request);
        const auto record = parseJvmRecord(log);
        const bool isRecord = record && !record->files.empty();
        if ((!isRecord && !holdsJavaCommand(log)) || namesProgram(request, {}))
            return std::nullopt;
        Request program = isRecord ? withRecord(request, log) : request;
        if (!isRecord)
            program.commandText = log;
        program.errorFile.clear();
        program.errorText.clear();
        return program;
    });
}

} // namespace loadlens
