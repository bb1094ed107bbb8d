#include "checks/commands.h"

#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

std::string quotedForShell(const Machine& target, std::string text) {
    if (!target.isWindows())
        return "'" + replaced(text, "'", R"('\'')") + "'";
    // PowerShell takes typographic quotes for plain ones.
    for (const std::string quote : {"'", "\u2018", "\u2019", "\u201A", "\u201B"})
        text = replaced(text, quote, quote + quote);
    return "'" + text + "'";
}

/// A string literal for both Java and Python.
std::string quotedForCode(std::string_view text) {
    return '"' + replaced(replaced(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// A path that would be shown with escapes, or that a list would split, cannot be pasted.
bool canBeListed(std::string_view path, std::string_view separators) {
    return path.find_first_of(separators) == std::string_view::npos && printable(path) == path;
}

} // namespace

std::string_view searchVariableOf(const Machine& target) {
    return target.isWindows() ? "PATH" : target.isMacOs() ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
}

std::string commandToPrepend(const Machine& target, std::string_view folder) {
    if (!canBeListed(folder, target.isWindows() ? ";" : ";:"))
        return {};
    return target.isWindows()
               ? fmt::format("$env:PATH = {} + $env:PATH", quotedForShell(target, fmt::format("{};", folder)))
               : fmt::format(R"(export {0}={1}"${{{0}:+:${0}}}")", searchVariableOf(target),
                             quotedForShell(target, std::string(folder)));
}

std::string commandToPreload(std::string_view path) {
    return canBeListed(path, " :") ? "export LD_PRELOAD=" + quotedForShell({}, std::string(path)) : "";
}

std::string commandToSign(std::string_view path) {
    return canBeListed(path, "") ? "codesign --force --sign - " + quotedForShell({}, std::string(path)) : "";
}

std::string commandToMakeLinks(std::string_view folder) {
    return canBeListed(folder, "") ? "/sbin/ldconfig -n " + quotedForShell({}, std::string(folder)) : "";
}

std::string codeToLoad(const HostRules& host, std::string_view path) {
    return canBeListed(path, "") ? replaced(host.loadCall, "{}", quotedForCode(path)) : "";
}

std::string codeToAddDllFolder(const HostRules& host, std::string_view folder) {
    return canBeListed(folder, "") ? replaced(host.addFolderCall, "{}", quotedForCode(folder)) : "";
}

std::string libraryPathOption(const Machine& target, std::string_view folder) {
    return canBeListed(folder, target.isWindows() ? ";" : ":")
               ? quotedForShell(target, fmt::format("-Djava.library.path={}", folder))
               : "";
}

} // namespace loadlens
