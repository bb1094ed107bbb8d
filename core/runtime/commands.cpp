#include "runtime/commands.h"

#include "model/snippets.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

std::string quotedForShell(Os os, std::string text) {
    if (os != Os::Windows)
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

/// Double quotes work in cmd and in PowerShell, as long as neither finds anything to expand.
std::string quotedForAnyShell(Os os, const std::string& text) {
    const bool suitsBoth = os == Os::Windows && text.find_first_of("\"$`%!") == std::string::npos &&
                           !text.ends_with('\\') && !contains(text, "\xE2\x80");
    return suitsBoth ? '"' + text + '"' : quotedForShell(os, text);
}

/// A path that would be shown with escapes, or that a list would split, cannot be pasted.
bool canBeListed(std::string_view path, std::string_view separators) {
    return path.find_first_of(separators) == std::string_view::npos && printable(path) == path;
}

} // namespace

std::string_view searchVariableOf(Os os) {
    return os == Os::Windows ? "PATH" : os == Os::MacOs ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
}

std::vector<Dialect> shellsFor(Os os, Dialect wanted) {
    if (os != Os::Windows)
        return {Dialect::Sh};
    return isShell(wanted) ? std::vector{wanted} : std::vector{Dialect::PowerShell, Dialect::Cmd};
}

Fix fixInShells(std::string text, Os os, Dialect wanted,
                const std::function<std::vector<std::string>(Dialect)>& linesFor) {
    std::vector<Snippet> snippets;
    for (const Dialect shell : shellsFor(os, wanted)) {
        std::vector<std::string> lines = linesFor(shell);
        std::erase(lines, "");
        if (!lines.empty())
            snippets.push_back({shell, std::move(lines)});
    }
    Fix fix{std::move(text)};
    setSnippets(fix, std::move(snippets));
    return fix;
}

std::string commandToPrepend(Dialect shell, Os os, std::string_view variable,
                             const std::vector<std::string>& paths) {
    // Inside cmd's quotes nothing can be escaped. glibc expands '$', and splits LD_PRELOAD at spaces too.
    const std::string_view banned = shell == Dialect::Cmd      ? ";%!\""
                                    : os == Os::Windows        ? ";"
                                    : variable == "LD_PRELOAD" ? ":$ "
                                                               : ";:$";
    if (!std::ranges::all_of(paths, [&](const std::string& path) { return canBeListed(path, banned); }))
        return {};
    if (shell == Dialect::Cmd)
        return fmt::format(R"(set "{0}={1};%{0}%")", variable, join(paths, ";"));
    if (shell == Dialect::PowerShell)
        return fmt::format("$env:{0} = {1} + $env:{0}", variable, quotedForShell(os, join(paths, ";") + ';'));
    if (os == Os::Windows)
        return fmt::format(R"sh(export {0}="$(cygpath -p {1}):${0}")sh", variable,
                           quotedForShell({}, join(paths, ";")));
    return fmt::format(R"(export {0}={1}"${{{0}:+:${0}}}")", variable, quotedForShell(os, join(paths, ":")));
}

std::string commandToSet(Dialect shell, Os os, std::string_view variable, const std::string& path) {
    if (!canBeListed(path, shell == Dialect::Cmd ? "%!\"" : ""))
        return {};
    if (shell == Dialect::Cmd)
        return fmt::format(R"(set "{}={}")", variable, path);
    return shell == Dialect::PowerShell ? fmt::format("$env:{} = {}", variable, quotedForShell(os, path))
                                        : fmt::format("export {}={}", variable, quotedForShell({}, path));
}

std::string commandToSetAside(Dialect shell, std::string_view path) {
    if (!canBeListed(path, shell == Dialect::Cmd ? "%!\"" : ""))
        return {};
    const std::string name = fmt::format("{}.unused", split(path, "/\\").back());
    if (shell == Dialect::Cmd)
        return fmt::format(R"(ren "{}" "{}")", path, name);
    if (shell == Dialect::PowerShell)
        return fmt::format("Rename-Item -LiteralPath {} {}", quotedForShell(Os::Windows, std::string(path)),
                           quotedForShell(Os::Windows, name));
    return fmt::format("mv -i {} {}", quotedForShell({}, std::string(path)),
                       quotedForShell({}, fmt::format("{}.unused", path)));
}

std::string commandToPreload(std::string_view path) {
    return commandToPrepend(Dialect::Sh, Os::Linux, "LD_PRELOAD", {std::string(path)});
}

std::string commandToRepair(std::string_view path) {
    if (!canBeListed(path, ""))
        return {};
    return fmt::format("loadlens repair {} -o {}", quotedForShell({}, std::string(path)),
                       quotedForShell({}, fmt::format("{}.repaired", path)));
}

std::string commandToSign(std::string_view path) {
    return canBeListed(path, "") ? "codesign --force --sign - " + quotedForShell({}, std::string(path)) : "";
}

std::string commandToMakeLinks(std::string_view folder) {
    return canBeListed(folder, "") ? "/sbin/ldconfig -n " + quotedForShell({}, std::string(folder)) : "";
}

std::string commandToTrace(Os os, const TraceOffer& offer) {
    std::vector<std::string> words = {"loadlens", "trace"};
    if (!offer.folder.empty())
        words.insert(words.end(), {"--cwd", offer.folder});
    words.emplace_back("--");
    words.insert(words.end(), offer.command.begin(), offer.command.end());
    for (std::string& word : words) {
        if (!canBeListed(word, ""))
            return {};
        // PowerShell splits an option at its dot.
        const bool isPlain = word.starts_with('-')
                                 ? isPlainName(trim(word, "-")) && !contains(word, ".")
                                 : isPlainName(replaced(word, os == Os::Windows ? "\\" : "/", "_"));
        if (!isPlain && word != "--")
            word = quotedForAnyShell(os, word);
    }
    return join(words, " ");
}

std::string codeWithPath(std::string_view call, std::string_view path) {
    return canBeListed(path, "") ? replaced(call, "{}", quotedForCode(path)) : "";
}

std::string folderOption(Os os, std::string_view property, const std::vector<std::string>& folders) {
    const std::string_view separator = os == Os::Windows ? ";" : ":";
    if (!std::ranges::all_of(folders,
                             [&](const std::string& folder) { return canBeListed(folder, separator); }))
        return {};
    return quotedForAnyShell(os, fmt::format("-D{}={}", property, join(folders, separator)));
}

} // namespace loadlens
