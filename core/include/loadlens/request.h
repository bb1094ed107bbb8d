#pragma once

#include <loadlens/fix.h>
#include <loadlens/platform.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace loadlens {

/// One question to answer. Paths are UTF-8 and name files on this machine.
struct Request {
    /// Binaries, archives and folders; or a start script, a project, an application image or a JVM's record.
    std::vector<std::string> inputs = {};
    /// "java", "python", "node", "dotnet", "generic" or a program's path. Empty picks by the input.
    std::string host = {};
    std::optional<Platform> platform = {};
    /// Another machine's files: a sysroot, a Windows drive, a Wine prefix or a snapshot.
    std::string root = {};
    /// Judge against a freshly installed OS.
    bool clean = false;
    /// The target's PATH or LD_LIBRARY_PATH, in place of the environment's.
    std::optional<std::vector<std::string>> searchPath = {};
    /// The target's current folder.
    std::string currentFolder = {};
    /// Libraries that the program loads first.
    std::vector<std::string> preloads = {};
    /// Arguments of System.loadLibrary.
    std::vector<std::string> libraries = {};
    /// java.library.path, in place of the JVM's default.
    std::optional<std::vector<std::string>> libraryPath = {};
    /// A file of nvidia-smi's or collect_env's output, which describes the target's GPU.
    std::string gpuFile = {};
    /// The same output as text, in place of the file.
    std::string gpuText = {};
    /// For explain(): a log, or the same as text.
    std::string errorFile = {};
    std::string errorText = {};
    /// Warnings fail the verdict too.
    bool strict = false;
    /// A JVM's launcher and its arguments, to be judged in `currentFolder` or else in our own. It is not run.
    std::vector<std::string> command = {};
    /// The same as an IDE or a shell prints it.
    std::string commandText = {};
    /// A running process to judge; 0 for none.
    std::int64_t processId = 0;
    /// Further platforms, each of which must hold as `platform` must.
    std::vector<Platform> morePlatforms = {};
    /// Warnings that `strict` lets pass, each as CODE or CODE:SUBJECT.
    std::vector<std::string> accepted = {};
    /// The shell of the commands in fixes. With Any, the one that is evident, or else each.
    Dialect shell = Dialect::Any;
    /// Judge as if this had been done. Set it with withChange().
    Change change = {};
};

/// The request for a preview of a fix.
Request withChange(Request request, const Change& change);

/// Splits a pasted PATH or LD_LIBRARY_PATH: one line or one folder a line, with or without "PATH=" and
/// quotes. An empty element between colons stays: to glibc and the JVM it means the program's current folder.
std::vector<std::string> splitSearchPath(std::string_view text);

} // namespace loadlens
