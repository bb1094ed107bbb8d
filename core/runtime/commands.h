#pragma once

#include "runtime/host_program.h"

#include <loadlens/report.h>

// Commands and code to copy, with paths quoted so that they stay text. Empty where none can do the job.
namespace loadlens {

/// "PATH" or "LD_LIBRARY_PATH".
std::string_view searchVariableOf(Os os);

/// The shells to write a command for. Only Windows has a choice, which `wanted` makes unless it is Any.
std::vector<Dialect> shellsFor(Os os, Dialect wanted);

/// With the lines for each of those shells. Empty lines are left out, and so is a shell that has no others.
Fix fixInShells(std::string text, Os os, Dialect wanted,
                const std::function<std::vector<std::string>(Dialect)>& linesFor);

/// Puts the paths in front of a list such as PATH.
std::string commandToPrepend(Dialect shell, Os os, std::string_view variable,
                             const std::vector<std::string>& paths);
std::string commandToSet(Dialect shell, Os os, std::string_view variable, const std::string& path);
std::string commandToSetAside(Dialect shell, std::string_view path);
/// These are for a POSIX shell.
std::string commandToPreload(std::string_view path);
std::string commandToSign(std::string_view path);
std::string commandToMakeLinks(std::string_view folder);
std::string commandToRepair(std::string_view path);

/// Also for cmd.exe, where the words allow that.
std::string commandToTrace(Os os, const TraceOffer& offer);

/// `call` is one of HostRules, with "{}" for the path.
std::string codeWithPath(std::string_view call, std::string_view path);

/// The JVM's option, quoted for the target's shell.
std::string folderOption(Os os, std::string_view property, const std::vector<std::string>& folders);

} // namespace loadlens
