#include "common_options.h"

#include "console.h"
#include "output_file.h"

#include <loadlens/error.h>
#include <loadlens/input_kind.h>

#include <cstdlib>
#include <filesystem>

namespace loadlens::cli {
namespace {

constexpr const char* reportFormats = "text, json, markdown, html, junit, dot, svg or png";

} // namespace

std::optional<std::vector<std::string>> foldersIn(const std::vector<std::string>& values) {
    if (values.empty())
        return std::nullopt;
    std::vector<std::string> folders;
    for (const auto& value : values) {
        std::error_code error;
        // One folder of Windows needs no look, which would hang on a network drive that does not answer.
        const bool isOneOfWindows =
            (value.starts_with(R"(\\)") || value.find(':') == 1) && value.find(';') == std::string::npos;
        const bool single = !isOneOfWindows &&
                            std::filesystem::is_directory(std::u8string(value.begin(), value.end()), error);
        for (auto& folder : single ? std::vector{value} : splitSearchPath(value))
            folders.push_back(std::move(folder));
    }
    return folders;
}

std::vector<Platform> platformsIn(const std::vector<std::string>& values) {
    std::vector<Platform> platforms;
    for (const std::string& value : values) {
        if (value.find_first_of(", ") != std::string::npos)
            throw Error("--platform takes one platform, not " + value + "; repeat the option for each");
        if (const auto platform = parsePlatform(value))
            platforms.push_back(*platform);
        else if (!value.empty())
            throw Error("the platform " + value + " is unknown; write it like windows-x86_64 or linux-arm64");
    }
    return platforms;
}

void refuseSnapshot(const std::string& path) {
    if (path.ends_with(".llsnap"))
        throw Error(path + " is a snapshot; open it with loadlens check, or give it as --root");
}

Option acceptOption(std::vector<std::string>& accepted) {
    return {"--accept", &accepted, "CODE[:SUBJECT]", "A known warning that --strict lets pass"};
}

Option shellOption(std::string& name) {
    return {"--shell", &name, "SHELL", "cmd, powershell or sh: the only one for the commands in fixes"};
}

Dialect shellNamed(const std::string& name) {
    for (const Dialect shell : {Dialect::Cmd, Dialect::PowerShell, Dialect::Sh})
        if (name == toString(shell))
            return shell;
    if (!name.empty())
        throw Error("--shell takes cmd, powershell or sh");
    return Dialect::Any;
}

void TargetOptions::addTo(std::vector<Option>& options) {
    options.insert(
        options.end(),
        {
            {"--host", &request_.host, "HOST",
             "Who loads it: java, python, node, dotnet, generic or a program's path"},
            {"--platform", &platforms_, "OS-CPU[@VERSION]", "Such as windows-x86_64 or linux-arm64@2.28"},
            {"--root", &request_.root, "DIR",
             "Another machine's files: a sysroot, Windows drive or Wine prefix"},
            {"--clean", &request_.clean, "", "Judge on a freshly installed OS"},
            {"--path", &path_, "DIR", "The target's PATH or LD_LIBRARY_PATH, in place of this one's"},
            {"--cwd", &request_.currentFolder, "DIR", "The target's current folder"},
            {"--gpu", &request_.gpuFile, "FILE",
             "Saved nvidia-smi or collect_env output, as the target's GPU"},
        });
}

Request TargetOptions::request() const {
    Request request = requestForEachPlatform();
    if (!request.morePlatforms.empty())
        throw Error("this command takes one --platform; check, tree and compare take several");
    return request;
}

Request TargetOptions::requestForEachPlatform() const {
    Request request = request_;
    if (const auto platforms = platformsIn(platforms_); !platforms.empty()) {
        request.platform = platforms.front();
        request.morePlatforms.assign(platforms.begin() + 1, platforms.end());
    }
    request.searchPath = foldersIn(path_);
    return request;
}

void LoadOptions::addTo(std::vector<Option>& options, const std::string& inputHelp) {
    options.push_back({"INPUT", &loads_.inputs, "", inputHelp});
    target_.addTo(options);
    options.insert(
        options.end(),
        {
            {"--pid", &processId_, "N", "A running process, in place of an input; loadlens ps lists them"},
            {"--preload", &loads_.preloads, "FILE", "A library that the program loads first"},
            {"--library", &loads_.libraries, "NAME", "System.loadLibrary(NAME), in place of an input"},
            {"--library-path", &libraryPath_, "DIR", "java.library.path, in place of the JVM's default"},
            {"--strict", &loads_.strict, "", "Fail on warnings and on an unknown verdict too"},
            acceptOption(loads_.accepted),
            shellOption(shell_),
        });
}

Request LoadOptions::request() const {
    Request request = target_.requestForEachPlatform();
    request.inputs = loads_.inputs;
    if (isJavaCommand(afterDashes_))
        request.command = afterDashes_;
    else
        request.inputs.insert(request.inputs.end(), afterDashes_.begin(), afterDashes_.end());
    request.processId = processId_;
    request.preloads = loads_.preloads;
    request.libraries = loads_.libraries;
    request.libraryPath = foldersIn(libraryPath_);
    request.strict = loads_.strict;
    request.accepted = loads_.accepted;
    request.shell = shellNamed(shell_);
    return request;
}

void OutputOptions::addWith(std::vector<Option>& options, const std::string& formats) {
    options.insert(options.end(),
                   {
                       {"-v,--verbose", &verbose_, "", "Show each finding apart, and every detail"},
                       {"--json", &json_, "", "The same as --format json"},
                       {"--format", &format_, "FORMAT", formats},
                       {"-o,--output", &file_, "FILE", "Write the report to a file"},
                   });
}

void OutputOptions::addTo(std::vector<Option>& options) {
    addWith(options, "text or json");
}

void OutputOptions::addForReportTo(std::vector<Option>& options) {
    addWith(options, reportFormats + std::string("; else told by the suffix of --output"));
    options.insert(options.end(),
                   {
                       {"--keep-names", &keepNames_, "",
                        "Keep user and machine names in Markdown, HTML, JUnit and graphs"},
                       {"--remove-names", &removeNames_, "", "Remove them from text and JSON too"},
                   });
}

ReportFormat OutputOptions::reportFormat() const {
    const auto named = formatNamed(format_);
    if (!format_.empty() && !named)
        throw Error("the format " + format_ + " is unknown; use " + reportFormats);
    return json_ ? ReportFormat::Json : named.value_or(formatOfFile(file_).value_or(ReportFormat::Text));
}

void OutputOptions::checkReportFormat() const {
    if (reportFormat() == ReportFormat::Png && file_.empty())
        throw Error("a PNG needs a file; add --output graph.png");
    if (keepNames_ && removeNames_)
        throw Error("give either --keep-names or --remove-names");
}

void OutputOptions::checkBeforeRun() const {
    checkReportFormat();
    requireWritable(file_);
}

void OutputOptions::writeReport(const Report& report, const Request& request, TextRenderer asText) const {
    checkReportFormat();
    const ReportFormat format = reportFormat();
    const auto rendered = [&](const Report& shown) {
        if (format == ReportFormat::Text)
            return asText(shown, style());
        // A child draws it, in a temp folder that an interrupt must not leave behind.
        return render(shown, format, style(),
                      format == ReportFormat::Png ? stopOnInterrupt() : std::stop_token());
    };
    // Text and JSON are for this machine's user and programs, who need the real paths.
    const bool forSharing = format != ReportFormat::Text && format != ReportFormat::Json;
    const std::string bytes =
        removeNames_ || (forSharing && !keepNames_) ? rendered(withoutNames(report)) : rendered(report);
    if (file_.empty())
        writeStandardOutput(bytes);
    else
        saveReport(file_, bytes, request, report);
}

bool OutputOptions::wantsJson() const {
    if (!format_.empty() && format_ != "text" && format_ != "json")
        throw Error("the format " + format_ + " is unknown; use text or json");
    return json_ || format_ == "json";
}

TextStyle OutputOptions::style() const {
    const char* noColour = std::getenv("NO_COLOR");
    return {file_.empty() && (noColour == nullptr || *noColour == '\0') && showsColour(), verbose_};
}

void OutputOptions::write(std::string_view text, const std::vector<std::string>& inspected) const {
    if (!file_.empty())
        saveOutput(file_, text, inspected);
    else
        writeStandardOutput(text);
}

} // namespace loadlens::cli
