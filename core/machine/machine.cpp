#include "machine/machine.h"

#include "gpu/machine.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// Empty when the root holds no macOS.
std::string macOsVersionIn(const std::string& root, Files& files) {
    auto text = files.settings(joinPath(root, "System/Library/CoreServices/SystemVersion.plist"));
    for (const std::string_view before : {"<key>ProductVersion</key>", "<string>"}) {
        const auto at = text.find(before);
        text = at == std::string_view::npos ? "" : text.substr(at + before.size());
    }
    return std::string(text.substr(0, text.find_first_not_of("0123456789.")));
}

bool computerRuns(const Platform& platform, const Request& request, const Platform& here, Files& files) {
    // Whoever asks for musl by name means Alpine or its kin, not a musl that lies beside glibc.
    if (platform.musl && here.os == Os::Linux && !request.platform)
        return files.isFile(std::string(muslLoaderOf(platform.cpu)));
    if (platform.os != here.os || platform.musl != here.musl)
        return false;
    if (platform.cpu == here.cpu)
        return true;
    if (here.os == Os::Windows)
        return platform.cpu == Cpu::X86 || (platform.cpu == Cpu::X64 && here.cpu == Cpu::Arm64);
    return files.isFile(std::string(interpreterOf(platform.cpu)));
}

std::string firstFolderOf(const Environment& environment, std::initializer_list<const char*> names) {
    for (const char* name : names)
        if (const auto value = environment.get(name); !value.empty())
            return environment.os == Os::Windows ? replaced(value, "\\", "/") : std::string(value);
    return {};
}

void captureEnvironment(const Request& request, const Computer& computer, Machine& target) {
    const Environment& own = computer.environment;
    target.environment = target.isLive() ? own : Environment{target.platform.os};
    // Our environment says nothing about another machine, unless it points into that machine or at its OS.
    const bool otherOs = target.platform.os != computer.platform.os;
    for (const auto name : nameList("home-variables"))
        if (const auto value = own.get(name); !value.empty() && !request.clean)
            if (const std::string home = target.disk->absolute(trim(value, "\""));
                target.isLive() || otherOs || isWithin(home, target.root))
                target.environment.set(name, home);
    if (!target.isLive())
        return;
    const bool windows = target.isWindows();
    target.homeFolder = firstFolderOf(own, {windows ? "USERPROFILE" : "HOME"});
    target.tempFolder = windows ? firstFolderOf(own, {"TMP", "TEMP", "USERPROFILE", "SystemRoot"})
                                : firstFolderOf(own, {"TMPDIR"});
    if (target.tempFolder.empty() && !windows)
        target.tempFolder = "/tmp";
}

/// A Wine prefix has a link for each drive. Below any other root, every letter means the root.
std::string folderOfDrive(const Machine& target, char letter) {
    const std::string link = fmt::format("{}/dosdevices/{}:", folderOf(target.root), lowerAscii(letter));
    return fileNameOf(target.root) == "drive_c" && target.disk->kind(link) == FileKind::Folder
               ? target.disk->real(link)
               : target.root;
}

} // namespace

bool Machine::canName(const std::string& path) const {
    // Java expands a short name such as "D6A1~1" before it loads.
    return !isLive() || (isAscii(path) && !contains(path, "~")) ||
           !disk->ask(
               {Question::Topic::Mentions, path, "outside the code page"},
               [&] { return !disk->fitsCodePage(disk->longName(path)); }, !isAscii(path));
}

std::vector<std::string> Machine::searchFolders() const {
    std::vector<std::string> folders = searchPath;
    if (isWindows())
        std::ranges::transform(folders, folders.begin(), unquoted);
    return folders;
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
            const bool isName = i % 2 == 1 && i + 1 < pieces.size();
            const std::string value(isName ? variable(pieces[i]) : "");
            expanded += !value.empty()
                            ? value
                            : fmt::format("{}{}{}", i % 2 == 1 ? "%" : "", pieces[i], isName ? "%" : "");
        }
        return disk->absolute(expanded);
    }
    if (isWindows() && hasDriveLetter(folder) && disk->isCaseSensitive() && !hasDriveLetter(root))
        return lexicallyNormal(replaced(kind == MachineKind::Root ? joinPath(folderOfDrive(*this, folder[0]),
                                                                             trim(folder.substr(2), "/\\"))
                                                                  : folder,
                                        "\\", "/"));
    return disk->absolute(folder);
}

std::string Machine::programsPath(const std::string& path) const {
    const std::string plain = replaced(path, "\\", "/");
    return kind == MachineKind::Root && hasDriveLetter(root) && hasDriveLetter(plain) &&
                   !isWithin(plain, root)
               ? joinPath(root, trim(std::string_view(plain).substr(2), "/"))
               : userFolder(path);
}

std::string Machine::spelling(const std::string& path) const {
    if (kind != MachineKind::Root)
        return displayPath(path);
    const auto below = [&](const std::string& top) {
        return '/' + std::string(trim(path.substr(top.size()), "/"));
    };
    if (isWithin(path, root))
        return isWindows() ? displayPath("C:" + below(root)) : below(root);
    const std::string wine = isWindows() ? folderOfDrive(*this, 'z') : root;
    return displayPath(isWithin(path, wine) ? "Z:" + below(wine) : path);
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
    if (isAndroid() && !platform.version.empty())
        name +=
            platform.version == "16k" ? " (16 KB pages)" : fmt::format(" (API level {})", platform.version);
    else if (!platform.version.empty() && isClean())
        name += fmt::format(" ({}{})", platform.os == Os::Linux && !platform.musl ? "glibc " : "",
                            platform.version);
    else if (kind == MachineKind::This && windows.build != 0)
        name += fmt::format(" ({})", trim(fmt::format("{} build {}", windows.edition, windows.build)));
    switch (kind) {
    case MachineKind::Clean: return "a clean " + name;
    case MachineKind::Root: return fmt::format("the {} in {}", name, displayPath(root));
    default: return snapshot.empty() ? "this " + name : fmt::format("the {} in {}", name, snapshot);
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
    for (const auto line : split(path ? files.settings(*path) : "", "\n"))
        if (line.starts_with(key) && line.substr(key.size()).starts_with('='))
            return trim(line.substr(key.size() + 1), "\"'\r");
    return {};
}

std::string rootOf(const Request& request, DiskView& disk) {
    if (request.root.empty())
        return {};
    const std::string root = disk.real(disk.absolute(request.root));
    if (disk.kind(root) != FileKind::Folder)
        throw Error(fmt::format("the root {} is no folder", displayPath(root)));
    const std::string wineDrive = joinPath(root, "drive_c");
    return disk.kind(wineDrive) == FileKind::Folder ? wineDrive : root;
}

Platform platformOfMachine(const Request& request, Files& files, const Computer& computer) {
    const std::string root = rootOf(request, files.disk());
    if (root.empty())
        return computer.platform;
    if (const auto cpu = cpuOfWindowsIn(root, files))
        return {Os::Windows, *cpu};
    files.confineLinksTo(root);
    if (!macOsVersionIn(root, files).empty())
        return {Os::MacOs, Cpu::Arm64};
    return platformOfLinuxIn(root, computer.platform.cpu, files);
}

Machine captureMachine(const Request& request, const Platform& platform, Files& files,
                       const Computer& computer) {
    Machine target;
    target.platform = platform;
    target.disk = &files.disk();
    target.snapshot = computer.snapshot;
    target.root = rootOf(request, files.disk());
    target.givenGpu = givenGpuMachine(request);
    if (request.clean && !target.root.empty())
        throw Error("a clean machine has no root; use --clean or --root");
    if (!target.root.empty())
        target.kind = MachineKind::Root;
    else if (request.clean || !platform.version.empty() ||
             !computerRuns(platform, request, computer.platform, files))
        target.kind = MachineKind::Clean;
    captureEnvironment(request, computer, target);

    if (!request.currentFolder.empty())
        target.currentFolder = target.userFolder(request.currentFolder);
    if (request.searchPath) {
        for (const auto& folder : *request.searchPath) {
            if (!folder.empty())
                target.searchPath.push_back(
                    respelled(folder, [&](const std::string& each) { return target.userFolder(each); }));
            else if (platform.os == Os::Linux && !platform.musl)
                target.searchPath.emplace_back();
        }
    } else if (target.kind == MachineKind::This) {
        target.searchPath = target.environment.entries(target.isWindows() ? "PATH" : "LD_LIBRARY_PATH");
    }

    target.programFolders = target.isWindows() ? target.searchFolders() : target.environment.folders("PATH");
    files.ignoreCase(target.isWindows());
    if (target.isWindows()) {
        files.confineLinksTo({});
        files.avoidSilent(target.programFolders);
        target.windows = captureWindows(target, computer, files);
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
    } else if (target.isAndroid()) {
        if (!platform.version.empty() && !matchesPattern(platform.version, "#") && platform.version != "16k")
            throw Error(
                fmt::format("unknown Android version \"{}\"; write an API level such as 24, or 16k for a "
                            "device with 16 KB pages",
                            platform.version));
    } else {
        if (!platform.version.empty() && !matchesPattern(platform.version, "#.#") &&
            !matchesPattern(platform.version, "#.#.#") && platform.os == Os::Linux)
            throw Error(fmt::format("unknown glibc version \"{}\"; write it like 2.28", platform.version));
        target.glibc = captureLinux(target, computer, files);
        target.glibc.settings = captureLoaderSettings(target, computer.cpu, files);
    }
    return target;
}

} // namespace loadlens
