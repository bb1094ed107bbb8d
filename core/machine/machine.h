#pragma once

#include "machine/linux_system.h"
#include "machine/windows_system.h"
#include "package/files.h"
#include "system/computer.h"

#include <loadlens/gpu.h>

namespace loadlens {

/// The machine on which the load is to happen, captured once.
struct Machine {
    Platform platform;
    MachineKind kind = MachineKind::This;
    /// The folder that holds the machine's "/" or system drive; empty for a Linux that we run on.
    std::string root;
    /// PATH or LD_LIBRARY_PATH as the loader has it; see isQuoted().
    std::vector<std::string> searchPath;
    /// Empty when unknown.
    std::string currentFolder;
    WindowsSystem windows;
    LinuxSystem glibc;
    /// From a saved or pasted text.
    std::optional<GpuMachine> givenGpu;
    /// As far as it is known.
    Environment environment;
    /// PATH, on every OS.
    std::vector<std::string> programFolders;
    /// Empty when unknown.
    std::string homeFolder;
    std::string tempFolder;
    /// As in Computer. A recorded machine has the kind that it had where it was recorded.
    std::string snapshot;
    DiskView* disk = &ownDisk();

    bool isWindows() const { return platform.os == Os::Windows; }
    bool isMacOs() const { return platform.os == Os::MacOs; }
    bool isAndroid() const { return platform.os == Os::Android; }
    bool isClean() const { return kind == MachineKind::Clean; }
    /// The question is asked on it, so its environment, driver and code page are known.
    bool isLive() const { return kind == MachineKind::This; }

    /// Empty when it is unset or unknown.
    std::string_view variable(std::string_view name) const { return environment.get(name); }
    /// Whether a program that uses the ANSI file functions can name the path, as far as is known.
    bool canName(const std::string& path) const;

    /// The folders that the entries of `searchPath` are meant to be.
    std::vector<std::string> searchFolders() const;

    /// Where one of the target's own absolute paths lies on this machine; none on a clean one.
    std::optional<std::string> locate(std::string_view path) const;
    /// A folder that the user gave. With a root, "C:\x" means that root's.
    std::string userFolder(const std::string& folder) const;
    /// A path that a program on the target names. Even on Windows, "C:/x" is then never ours with a root.
    std::string programsPath(const std::string& path) const;
    /// As it is typed on the target: without the root.
    std::string spelling(const std::string& path) const;
    /// The existing folders of a row of folders.tsv, such as "java" for "windows-java".
    std::vector<std::string> usualFolders(std::string_view what, Files& files) const;
    /// System.mapLibraryName.
    std::string libraryFileName(const std::string& name) const;
    /// Names are equal if their keys are.
    std::string keyOf(std::string_view name) const;
    bool isSystemFile(std::string_view path) const;
    /// "a clean Windows x64".
    std::string describe() const;
    /// "Debian GNU/Linux 12 (bookworm), glibc 2.36"; empty when describe() says all that is known.
    std::string describeSystem(Files& files) const;
    /// A value of /etc/os-release, or empty.
    std::string_view osRelease(std::string_view key, Files& files) const;
};

/// The folder that stands for the other machine's "/" or system drive; empty when the request has no root.
/// Throws Error when it is no folder.
std::string rootOf(const Request& request, DiskView& disk = ownDisk());

/// The platform of this machine, or of the request's root. Throws Error when the root is no folder.
Platform platformOfMachine(const Request& request, Files& files, const Computer& computer = thisComputer());

/// Also sets up `files` to see paths as the target does.
Machine captureMachine(const Request& request, const Platform& platform, Files& files,
                       const Computer& computer = thisComputer());

} // namespace loadlens
