#include "machine/machine.h"

#include "gpu/machine.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"
#include "system/machine.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// Empty when the root holds no macOS.
std::string macOsVersionIn(const std::string& root, Files& files) {
    auto text = files.text(joinPath(root, "System/Library/CoreServices/SystemVersion.plist"));
    for (const std::string_view before : {"<key>ProductVersion</key>", "<string>"}) {
        const auto at = text.find(before);
        text = at == std::string_view::npos ? "" : text.substr(at + before.size());
    }
    return std::string(text.substr(0, text.find_first_not_of("0123456789.")));
}

bool thisMachineRuns(const Platform& platform, const Request& request) {
    const Platform here = thisPlatform();
    // Whoever asks for musl by name means Alpine or its kin, not a musl that lies beside glibc.
    if (platform.musl && here.os == Os::Linux && !request.platform)
        return kindOf(std::string(muslLoaderOf(platform.cpu))) == FileKind::File;
    if (platform.os != here.os || platform.musl != here.musl)
        return false;
    if (platform.cpu == here.cpu)
        return true;
    if (here.os == Os::Windows)
        return platform.cpu == Cpu::X86 || (platform.cpu == Cpu::X64 && here.cpu == Cpu::Arm64);
    return kindOf(std::string(interpreterOf(platform.cpu))) == FileKind::File;
}

void captureEnvironment(const Request& request, Machine& target) {
    // Our environment says nothing about another machine, unless it points into that machine or at its OS.
    const bool otherOs = target.platform.os != thisPlatform().os;
    for (const auto name : nameList("home-variables"))
        if (const std::string value = environmentValue(std::string(name)); !value.empty() && !request.clean)
            if (std::string home = absolutePath(trim(value, "\""));
                target.isLive() || otherOs || isWithin(home, target.root))
                target.environment.emplace(name, std::move(home));
    if (target.isWindows())
        target.programFolders = target.searchPath;
    if (!target.isLive())
        return;
    for (const auto name : nameList("machine-variables"))
        target.environment.emplace(name, environmentValue(std::string(name)));
    if (!target.isWindows())
        target.programFolders = environmentFolders("PATH");
    target.homeFolder = homeFolder();
    target.tempFolder = tempFolder();
}

} // namespace

std::string_view Machine::variable(std::string_view name) const {
    const auto found = environment.find(name);
    return found != environment.end() ? std::string_view(found->second) : "";
}

bool Machine::canName(const std::string& path) const {
    return !isLive() || fitsCodePage(path);
}

std::optional<std::string> Machine::locate(std::string_view path) const {
    if (isClean())
        return std::nullopt;
    return root.empty() ? std::string(path) : joinPath(root, path.substr(path.starts_with('/') ? 1 : 0));
}

std::string Machine::userFolder(const std::string& folder) const {
    if (isWindows() && kind == MachineKind::This) {
        // A PATH copied from the system's settings still holds %NAME%.
        const auto pieces = split(folder, "%");
        std::string expanded;
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            const bool variable = i % 2 == 1 && i + 1 < pieces.size();
            const std::string value = variable ? environmentValue(std::string(pieces[i])) : "";
            expanded += !value.empty()
                            ? value
                            : fmt::format("{}{}{}", i % 2 == 1 ? "%" : "", pieces[i], variable ? "%" : "");
        }
        return absolutePath(expanded);
    }
    if (isWindows() && hasDriveLetter(folder) && caseSensitiveDisk)
        return lexicallyNormal(kind == MachineKind::Root ? root + '/' + replaced(folder.substr(2), "\\", "/")
                                                         : replaced(folder, "\\", "/"));
    return absolutePath(folder);
}

std::vector<std::string> Machine::usualFolders(std::string_view what, Files& files) const {
    std::vector<std::string> homes;
    if (!homeFolder.empty())
        homes = {homeFolder};
    else if (kind == MachineKind::Root)
        homes = files.expand(joinPath(root, isWindows() ? "Users/*" : "home/*"));
    std::vector<std::string> patterns;
    for (const auto pattern : loadlens::usualFolders(fmt::format("{}-{}", toString(platform.os), what))) {
        if (!pattern.starts_with('~'))
            patterns.push_back(locate(pattern).value_or(""));
        else
            for (const auto& home : homes)
                patterns.push_back(joinPath(home, pattern.substr(2)));
    }
    std::vector<std::string> folders;
    for (const auto& pattern : patterns) {
        auto matches = pattern.empty() ? std::vector<std::string>() : files.expand(pattern);
        std::ranges::stable_sort(matches,
                                 [](const auto& a, const auto& b) { return compareVersions(a, b) > 0; });
        folders.insert(folders.end(), matches.begin(), matches.end());
    }
    return folders;
}

std::string Machine::libraryFileName(const std::string& name) const {
    return isWindows() ? name + ".dll" : "lib" + name + (isMacOs() ? ".dylib" : ".so");
}

std::string Machine::keyOf(std::string_view name) const {
    return isWindows() ? lowerAscii(name) : std::string(name);
}

bool Machine::isSystemFile(std::string_view path) const {
    if (isWindows())
        return !isClean() && (equalsIgnoringCase(folderOf(path), windows.systemFolder) ||
                              startsWithIgnoringCase(path, joinPath(windows.folder, "WinSxS/")));
    return holds(glibc.systemFolders, folderOf(path));
}

std::string Machine::describe() const {
    std::string name = loadlens::describe(platform);
    if (!platform.version.empty() && isClean())
        name += fmt::format(" ({}{})", platform.os == Os::Linux && !platform.musl ? "glibc " : "",
                            platform.version);
    else if (kind == MachineKind::This && windows.build != 0)
        name += fmt::format(" ({})", trim(fmt::format("{} build {}", windows.edition, windows.build)));
    switch (kind) {
    case MachineKind::Clean: return "a clean " + name;
    case MachineKind::Root: return fmt::format("the {} in {}", name, displayPath(root));
    default: return "this " + name;
    }
}

std::string Machine::describeSystem(Files& files) const {
    if (isClean())
        return {};
    if (isWindows())
        return windows.build == 0
                   ? ""
                   : fmt::format("{} build {}", trim("Windows " + windows.edition), windows.build);
    if (isMacOs())
        return platform.version.empty() ? "" : "macOS " + platform.version;
    std::vector<std::string> facts = {std::string(osRelease("PRETTY_NAME", files)),
                                      glibc.version.empty() ? "" : "glibc " + glibc.version};
    std::erase(facts, "");
    return join(facts, ", ");
}

std::string_view Machine::osRelease(std::string_view key, Files& files) const {
    const auto path = platform.os == Os::Linux ? locate("/etc/os-release") : std::nullopt;
    for (const auto line : split(path ? files.text(*path) : "", "\n"))
        if (line.starts_with(key) && line.substr(key.size()).starts_with('='))
            return trim(line.substr(key.size() + 1), "\"'\r");
    return {};
}

std::string rootOf(const Request& request) {
    if (request.root.empty())
        return {};
    const std::string root = realPath(absolutePath(request.root));
    if (kindOf(root) != FileKind::Folder)
        throw Error(fmt::format("the root {} is no folder", displayPath(root)));
    const std::string wineDrive = joinPath(root, "drive_c");
    return kindOf(wineDrive) == FileKind::Folder ? wineDrive : root;
}

Platform platformOfMachine(const Request& request, Files& files) {
    const std::string root = rootOf(request);
    if (root.empty())
        return thisPlatform();
    if (const auto cpu = cpuOfWindowsIn(root, files))
        return {Os::Windows, *cpu};
    files.confineLinksTo(root);
    if (!macOsVersionIn(root, files).empty())
        return {Os::MacOs, Cpu::Arm64};
    return platformOfLinuxIn(root, files);
}

Machine captureMachine(const Request& request, const Platform& platform, Files& files) {
    Machine target;
    target.platform = platform;
    target.root = rootOf(request);
    target.givenGpu = givenGpuMachine(request);
    if (request.clean && !target.root.empty())
        throw Error("a clean machine has no root; use --clean or --root");
    if (!target.root.empty())
        target.kind = MachineKind::Root;
    else if (request.clean || !platform.version.empty() || !thisMachineRuns(platform, request))
        target.kind = MachineKind::Clean;

    if (!request.currentFolder.empty())
        target.currentFolder = target.userFolder(request.currentFolder);
    if (request.searchPath) {
        for (const auto& folder : *request.searchPath) {
            if (!folder.empty())
                target.searchPath.push_back(target.userFolder(folder));
            else if (platform.os == Os::Linux && !platform.musl)
                target.searchPath.emplace_back();
        }
    } else if (target.kind == MachineKind::This) {
        target.searchPath = environmentFolders(target.isWindows() ? "PATH" : "LD_LIBRARY_PATH");
    }

    captureEnvironment(request, target);
    files.ignoreCase(target.isWindows());
    if (target.isWindows()) {
        files.confineLinksTo({});
        target.windows = captureWindows(target, files);
        if (target.kind == MachineKind::This)
            target.root = folderOf(target.windows.folder);
    } else if (target.isMacOs()) {
        if (!platform.version.empty() &&
            (!isDigit(platform.version.front()) ||
             platform.version.find_first_not_of("0123456789.") != std::string::npos))
            throw Error(
                fmt::format("unknown macOS version \"{}\"; write it like 11 or 10.15", platform.version));
        if (platform.version.empty() && !target.root.empty())
            target.platform.version = macOsVersionIn(target.root, files);
    } else {
        if (!platform.version.empty() && !matchesPattern(platform.version, "#.#") &&
            !matchesPattern(platform.version, "#.#.#") && platform.os == Os::Linux)
            throw Error(fmt::format("unknown glibc version \"{}\"; write it like 2.28", platform.version));
        target.glibc = captureLinux(target, files);
        target.glibc.settings = captureLoaderSettings(target, files);
    }
    return target;
}

} // namespace loadlens
