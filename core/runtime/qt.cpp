// See qguiapplication.cpp, qfactoryloader.cpp and qlibraryinfo.cpp in Qt's source.

#include "runtime/qt.h"

#include "model/paths.h"
#include "model/snippets.h"
#include "model/text.h"
#include "runtime/commands.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// They follow each other: headers, libraries, helpers, programs, plug-ins. The newest releases have them in
/// UTF-16, whose characters are 2 bytes wide.
void readQtFolders(std::string_view text, std::size_t width, QtBuild& build) {
    constexpr std::string_view end("\0", 1);
    constexpr std::size_t room = 512;
    std::string last;
    for (const char letter : std::string_view("plugins\0", 8))
        last += letter + std::string(width - 1, '\0');
    for (auto at = text.find(last, room); at != std::string_view::npos && build.plugIns.empty();
         at = text.find(last, at + 1)) {
        std::string narrow;
        for (std::size_t i = at - room; i < at + last.size() - width; i += width)
            narrow += text[i];
        const auto names = split(narrow, end);
        if (const std::size_t count = names.size(); count > 5 && contains(names[count - 5], "include")) {
            build.libraries = names[count - 4];
            build.programs = names[count - 2];
            build.plugIns = names[count - 1];
        }
    }
}

QtBuild readQtBuild(Bytes file) {
    const auto text = file.text();
    QtBuild build;
    // "Qt 6.4.2 (x86_64-little_endian-lp64 shared".
    const auto stringAround = [&](std::size_t at) {
        return at == std::string_view::npos ? "" : file.string(text.rfind('\0', at) + 1);
    };
    if (const auto words = split(stringAround(text.find(" shared (dynamic) ")), " "); words.size() > 1)
        build.version = words[1];
    if (constexpr std::string_view marker = "qt_prfxpath="; contains(text, marker))
        build.prefix = file.string(text.find(marker) + marker.size());
    readQtFolders(text, 1, build);
    readQtFolders(text, 2, build);
    return build;
}

/// "6.4" from the plug-in's own record; empty without one.
std::string releaseOfPlugIn(Bytes file) {
    for (const std::string_view marker :
         {std::string_view("QTMETADATA !"), std::string_view("qt-project!\0", 12)})
        if (const auto at = file.text().find(marker); at != std::string_view::npos)
            return fmt::format("{}.{}", file.u8(at + marker.size() + 1), file.u8(at + marker.size() + 2));
    return {};
}

std::vector<std::string_view> qtImportsOf(const Binary& file) {
    std::vector<std::string_view> names;
    if (file.elf)
        for (const ElfSymbol& symbol : file.elf->imports())
            names.push_back(symbol.name);
    for (const PeImport& import : file.pe ? std::span(file.pe->imports()) : std::span<const PeImport>())
        for (const PeSymbol& symbol : startsWithIgnoringCase(import.library, "Qt")
                                          ? std::span(import.symbols)
                                          : std::span<const PeSymbol>())
            names.push_back(symbol.name);
    return names;
}

/// The constructor of QApplication or QGuiApplication that takes argc and argv.
bool startsApplication(std::string_view symbol) {
    return ((symbol.starts_with("_ZN12QApplicationC") || symbol.starts_with("_ZN15QGuiApplicationC")) &&
            symbol.ends_with("ERiPPci")) ||
           ((symbol.starts_with("??0QApplication@@") || symbol.starts_with("??0QGuiApplication@@")) &&
            symbol.ends_with("H@Z") && !contains(symbol, "Private"));
}

class PlatformSearch {
public:
    PlatformSearch(const QtUser& user, const Machine& target, Files& files)
        : user_(user), target_(target), files_(files), program_(*user.process.host),
          build_(files.disk().ask(
              {Question::Topic::QtCore, user.core.path}, [&] { return readQtBuild(user.core.bytes()); },
              false)) {}

    std::optional<Opening> run(const std::vector<std::string_view>& imports) {
        if (build_.version.empty())
            return std::nullopt;
        const std::string wanted = lowerAscii(split(target_.variable("QT_QPA_PLATFORM"), ":;").front());
        // Wayland's plug-ins have several names, and Qt may go on to another of a list.
        if (!wanted.empty() && (!isPlainName(wanted) || wanted.starts_with("wayland") ||
                                contains(target_.variable("QT_QPA_PLATFORM"), ";")))
            return std::nullopt;
        const std::string platform = !wanted.empty() ? wanted : target_.isWindows() ? "windows" : "xcb";
        const bool isDebug = endsWithIgnoringCase(user_.core.name(), "Cored.dll");
        opening_.step.path = target_.isWindows() ? fmt::format("q{}{}.dll", platform, isDebug ? "d" : "")
                                                 : fmt::format("libq{}.so", platform);
        opening_.symptom = fmt::format(
            R"(Qt needs {} to start, and else says "no Qt platform plugin could be initialized".)",
            opening_.step.path);
        const std::vector<std::string> folders = searchedFolders();
        for (const std::string& folder : folders)
            if (const std::string path = joinPath(folder, opening_.step.path); isAbsolute(path))
                opening_.places.push_back({path, objectionTo(path)});
        opening_.whenAbsent = adviceOnAbsent();
        const auto holdsFile = [&](std::string_view pattern) {
            return std::ranges::any_of(folders, [&](const std::string& folder) {
                return !files_.expand(joinPath(folder, pattern)).empty();
            });
        };
        const bool isOnWayland =
            target_.variable("XDG_SESSION_TYPE") == "wayland" || !target_.variable("WAYLAND_DISPLAY").empty();
        if (wanted.empty() && isOnWayland && holdsFile("libqwayland*.so"))
            makeOptional("This desktop has Wayland, for which Qt has a plug-in too.");
        else if (user_.process.judgesHost && &user_.module != program_.file)
            makeOptional(fmt::format("Only {} may open a window, so the program may do without it.",
                                     user_.module.name()));
        else if (build_.plugIns.empty() && !holdsFile(opening_.step.path))
            leaveUndecided("It is not in the folder that this Qt has built in, which Loadlens cannot read");
        else if (user_.process.judgesHost)
            doubt(imports, holdsFile(opening_.step.path));
        return std::move(opening_);
    }

private:
    void makeOptional(std::string role) {
        opening_.step.stake = Stake::Optional;
        opening_.step.role = std::move(role);
    }

    void doubt(const std::vector<std::string_view>& imports, bool isFound) {
        const auto spells = [&](std::string_view text) {
            return files_.spells(user_.module, std::string(text));
        };
        // The names of a program's resources are UTF-16.
        const bool addsFolders =
            !isFound && (std::ranges::any_of(imports,
                                             [](auto name) {
                                                 return contains(name, "addLibraryPath") ||
                                                        contains(name, "setLibraryPaths");
                                             }) ||
                         spells("QT_PLUGIN_PATH") || spells(std::string_view("\0q\0t\0.\0c\0o\0n\0f", 14)));
        if (addsFolders)
            leaveUndecided(
                fmt::format("{} can add folders of plug-ins, but adds none that holds it", program_.name()));
        else if (spells("QT_QPA_PLATFORM"))
            leaveUndecided(fmt::format("{} can choose another platform, but does not", program_.name()));
    }

    void leaveUndecided(std::string guess) {
        opening_.step.stake = Stake::Undecided;
        opening_.step.guess = std::move(guess);
    }

    std::string programFolder() const { return std::string(folderOf(program_.path)); }

    /// Of qt.conf beside the program; none without that file.
    std::optional<std::string> configuredPlugIns() const {
        for (const auto* name : {leadingNumber(build_.version) >= 6 ? "qt6.conf" : "qt.conf", "qt.conf"}) {
            const std::string settings =
                program_.path.empty() ? "" : decodeText(files_.settings(joinPath(programFolder(), name)));
            if (!contains(settings, "[Paths]"))
                continue;
            const auto below = [&](const std::string& top, std::string_view key, std::string_view usual) {
                const std::string value = replaced(valueOfKey(settings, key), "\\\\", "/");
                return isAbsolute(value) ? onTarget(value)
                                         : lexicallyNormal(joinPath(top, value.empty() ? usual : value));
            };
            return below(below(programFolder(), "Prefix", "."), "Plugins", "plugins");
        }
        return std::nullopt;
    }

    std::string onTarget(const std::string& path) const {
        return target_.isWindows() ? target_.programsPath(path) : target_.locate(path).value_or("");
    }

    std::string builtInPlugIns() const {
        std::string prefix(folderOf(user_.core.elf ? files_.realPath(user_.corePath) : user_.corePath));
        if (isAbsolute(build_.plugIns))
            return onTarget(build_.plugIns);
        // Older releases keep the place where they were built. windeployqt writes "." over it.
        if (compareVersions(build_.version, "5.14") < 0 || (user_.core.elf && !user_.core.imports("dladdr")))
            return joinPath(isAbsolute(build_.prefix) ? onTarget(build_.prefix) : programFolder(),
                            build_.plugIns);
        // A copy of the DLLs without Qt's import libraries is its own prefix. PySide sets that up by itself.
        const bool isDeployed = target_.isWindows() && fileNameOf(prefix) != fileNameOf(build_.programs);
        for (std::size_t depth =
                 isDeployed ? 0 : split(target_.isWindows() ? build_.programs : build_.libraries, "/").size();
             depth != 0; --depth)
            prefix = std::string(folderOf(prefix));
        return joinPath(prefix, build_.plugIns);
    }

    /// Each with the plug-ins for platforms directly in it.
    std::vector<std::string> searchedFolders() const {
        std::vector<std::string> folders;
        if (const auto named = target_.variable("QT_QPA_PLATFORM_PLUGIN_PATH"); !named.empty())
            folders = {target_.userFolder(std::string(named)),
                       joinPath(target_.userFolder(std::string(named)), "platforms")};
        std::vector<std::string> tops = target_.environment.folders("QT_PLUGIN_PATH");
        // PyQt and PySide point Qt to their own plug-ins, whatever lies beside Python.
        tops.push_back(user_.process.judgesHost ? configuredPlugIns().value_or(builtInPlugIns())
                                                : builtInPlugIns());
        tops.push_back(programFolder());
        for (const std::string& top : tops)
            if (!top.empty())
                appendUnique(folders, joinPath(top, "platforms"));
        return folders;
    }

    std::optional<Objection> objectionTo(const std::string& path) const {
        const Binary* file = files_.open(path).binary;
        if (file == nullptr || !file->damage.empty())
            return std::nullopt;
        const std::string own = majorAndMinor(build_.version);
        std::string release = files_.disk().ask(
            {Question::Topic::Text, file->path, "Qt"}, [&] { return releaseOfPlugIn(file->bytes()); }, false);
        // Even between patch releases the private interfaces change, so Qt ends with "Cannot mix incompatible
        // Qt library".
        if (const std::string full = shortVersionOf(*file, 3);
            release == own && majorAndMinor(full) == own && full != build_.version)
            release = full;
        if (release.empty() || release == own)
            return std::nullopt;
        return Objection{FindingCode::WrongRelease,
                         fmt::format("is built for Qt {}", release),
                         {.evidence = {fmt::format("The program has Qt {}, from {}", build_.version,
                                                   displayPath(user_.corePath))},
                          .fixes = {{fmt::format("Replace it with the plug-in of Qt {}; Qt's libraries and "
                                                 "plug-ins must come from one installation",
                                                 build_.version)}}}};
    }

    Advice adviceOnAbsent() const {
        const std::string& name = opening_.step.path;
        if (!user_.process.judgesHost)
            return {.fixes = {{"Install PyQt or PySide again, since its plug-ins come with it"}}};
        const std::string home = programFolder();
        Advice advice;
        for (const auto* near : {"", "plugins/", "plugins/platforms/", "../plugins/platforms/",
                                 "*/platforms/", "*/plugins/platforms/", "../*/plugins/platforms/"})
            for (const std::string& copy : files_.expand(lexicallyNormal(joinPath(home, near + name))))
                if (advice.fixes.empty() && !objectionTo(copy)) {
                    advice.evidence = {fmt::format("{} is not where Qt looks.", displayPath(copy))};
                    advice.fixes = {fixToPointAt(std::string(folderOf(copy)))};
                }
        advice.fixes.push_back(
            {fmt::format("{} {} of Qt {} into {}{}", advice.fixes.empty() ? "Copy" : "Or copy", name,
                         build_.version, target_.spelling(joinPath(home, "platforms")),
                         target_.isWindows() ? "; windeployqt does that" : "")});
        if (!target_.isWindows() && target_.isSystemFile(user_.corePath))
            advice.fixes.insert(
                advice.fixes.begin(),
                {"Install your distribution's package of Qt's platform plug-ins, such as qt6-qpa-plugins"});
        return advice;
    }

    Fix fixToPointAt(const std::string& folder) const {
        Fix fix{"Tell Qt where it is"};
        std::vector<Snippet> snippets;
        for (const Dialect shell : shellsFor(target_.platform.os, Dialect::Any))
            if (std::string line = commandToSet(shell, target_.platform.os, "QT_QPA_PLATFORM_PLUGIN_PATH",
                                                target_.spelling(folder));
                !line.empty())
                snippets.push_back({shell, {std::move(line)}});
        setSnippets(fix, std::move(snippets));
        return fix;
    }

    const QtUser& user_;
    const Machine& target_;
    Files& files_;
    const HostProgram& program_;
    QtBuild build_;
    Opening opening_;
};

} // namespace

bool isQtCore(std::string_view name) {
    return contains(name, "Core") &&
           (matchesPattern(name, "libQt#Core.so.#") || matchesPattern(name, "Qt#Core.dll") ||
            matchesPattern(name, "Qt#Cored.dll"));
}

std::optional<Opening> platformPlugInOf(const QtUser& user, const Machine& target, Files& files) {
    const auto name = user.module.name();
    const bool isBinding = name.starts_with("QtGui.") || name.starts_with("QtWidgets.");
    if ((!user.process.judgesHost && !isBinding) || name.starts_with("libQt") || user.corePath.empty())
        return std::nullopt;
    const auto imports = qtImportsOf(user.module);
    const auto isStatic = [](std::string_view symbol) {
        return contains(symbol, "qRegisterStaticPluginFunction");
    };
    if (std::ranges::none_of(imports, startsApplication) ||
        (std::ranges::any_of(imports, isStatic) &&
         files.spells(user.module, "QPlatformIntegrationFactoryInterface")))
        return std::nullopt;
    return PlatformSearch(user, target, files).run(imports);
}

void planQtPlugIns(const Context& context, Plan& plan) {
    for (Process& program : plan.processes) {
        if (!program.judgesHost || std::ranges::none_of(program.host->file->neededNames(), isQtCore))
            continue;
        const auto folder = folderOf(program.host->path);
        const auto top = fileNameOf(folder) == "bin" ? folderOf(folder) : folder;
        std::vector<std::string> platforms;
        for (Process& process : plan.processes) {
            const std::string path =
                process.unlessProgramLoads && !process.steps.empty() ? process.steps.back().path : "";
            if (path.empty() ||
                !isWithin(context.files.realPath(path), context.files.realPath(std::string(top))) ||
                !context.files.open(path).binary->exports("qt_plugin_instance"))
                continue;
            process.steps.clear();
            // Qt picks one of these, which shows only once the program is loaded.
            if (fileNameOf(folderOf(path)) == "platforms" || fileNameOf(path) == "qwindows.dll" ||
                fileNameOf(path) == "libqxcb.so")
                platforms.emplace_back(fileNameOf(path));
            else
                program.steps.push_back(
                    {.path = path,
                     .stake = Stake::Optional,
                     .role =
                         fmt::format("{} is a plug-in, which Qt loads only on demand.", fileNameOf(path))});
        }
        if (platforms.size() > 1)
            plan.notChecked.emplace_back("Qt's plug-ins for other platforms than the one that it picks");
    }
    std::erase_if(plan.processes,
                  [](const Process& process) { return process.unlessProgramLoads && process.steps.empty(); });
}

} // namespace loadlens
