// See qguiapplication.cpp, qfactoryloader.cpp and qlibraryinfo.cpp in Qt's source.

#include "runtime/qt.h"

#include "model/paths.h"
#include "model/text.h"
#include "runtime/commands.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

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
              {Question::Topic::QtCore, user.core.path}, [&] { return readQtBuild(user.core.constants()); },
              false)) {}

    std::optional<Opening> run(const std::vector<std::string_view>& imports) {
        if (build_.version.empty())
            return std::nullopt;
        const std::string wanted = lowerAscii(split(target_.variable("QT_QPA_PLATFORM"), ":;").front());
        // Qt may go on to another of a list.
        if (!wanted.empty() && (!isPlainName(wanted) || contains(target_.variable("QT_QPA_PLATFORM"), ";")))
            return std::nullopt;
        const std::string platform = !wanted.empty() ? wanted : target_.isWindows() ? "windows" : "xcb";
        const bool isDebug = endsWithIgnoringCase(user_.core.name(), "Cored.dll");
        opening_.step.path = target_.isWindows() ? fmt::format("q{}{}.dll", platform, isDebug ? "d" : "")
                                                 : fmt::format("libq{}.so", platform);
        opening_.step.symptom = fmt::format(
            R"(Qt needs {} to start, and else says "no Qt platform plugin could be initialized".)",
            opening_.step.path);
        const std::vector<std::string> folders = searchedFolders();
        // Qt goes by what a plug-in says of itself, so its name may vary.
        const std::string pattern = wanted.starts_with("wayland")
                                        ? "libqwayland*.so"
                                        : '*' + opening_.step.path.substr(target_.isWindows() ? 0 : 3);
        for (const std::string& folder : folders) {
            const std::string usual = joinPath(folder, opening_.step.path);
            const auto others = !isAbsolute(usual) || files_.isFile(usual)
                                    ? std::vector<std::string>()
                                    : files_.expand(joinPath(folder, pattern));
            if (const std::string& path = others.empty() ? usual : others.back(); isAbsolute(path))
                opening_.places.push_back({path, objectionTo(path)});
        }
        opening_.whenAbsent = adviceOnAbsent();
        const auto holdsFile = [&](std::string_view name) {
            return std::ranges::any_of(folders, [&](const std::string& folder) {
                return !files_.expand(joinPath(folder, name)).empty();
            });
        };
        const bool isOnWayland =
            target_.variable("XDG_SESSION_TYPE") == "wayland" || !target_.variable("WAYLAND_DISPLAY").empty();
        if (wanted.empty() && isOnWayland && holdsFile("libqwayland*.so"))
            makeOptional("This desktop has Wayland, for which Qt has a plug-in too.");
        else if (user_.process.judgesHost && &user_.module != program_.file)
            makeOptional(fmt::format("Only {} may open a window, so the program may do without it.",
                                     user_.module.name()));
        else if (build_.plugIns.empty() && !holdsFile(pattern))
            leaveUndecided("It is not in the folder that this Qt has built in, which Loadlens cannot read");
        else if (user_.process.judgesHost)
            doubt(imports, holdsFile(pattern));
        return std::move(opening_);
    }

private:
    void makeOptional(std::string role) {
        opening_.step.stake = Stake::Optional;
        opening_.step.role = std::move(role);
    }

    void doubt(const std::vector<std::string_view>& imports, bool isFound) {
        const auto spells = [&](std::string_view text) {
            return files_.disk().ask({Question::Topic::Mentions, user_.module.path, std::string(text)},
                                     [&] { return contains(user_.module.constants().text(), text); });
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

    /// The program's qt.conf; empty when it has none that counts.
    std::string settingsFile() const {
        for (const auto* name : {leadingNumber(build_.version) >= 6 ? "qt6.conf" : "qt.conf", "qt.conf"})
            if (const std::string path = joinPath(programFolder(), name);
                user_.process.judgesHost && files_.isFile(path)) {
                const std::string text = decodeText(files_.settings(path));
                const bool isForOthers = contains(text, "[Platforms]") || contains(text, "[DevicePaths]") ||
                                         contains(text, "[EffectivePaths]");
                return contains(text, "[Paths]") || !isForOthers ? path : "";
            }
        return {};
    }

    /// A value of its [Paths], with each $(VARIABLE) filled in.
    std::string setting(const std::string& file, std::string_view key) const {
        const std::string text = decodeText(files_.settings(file));
        const auto start = std::min(text.find("[Paths]"), text.size());
        const std::string line =
            valueOfKey(std::string_view(text).substr(start, text.find("\n[", start) - start), key);
        std::string value = replaced(trim(split(line, ";").front(), " \t\""), "\\\\", "/");
        for (auto at = value.rfind("$("); at != std::string::npos && value.find(')', at) != std::string::npos;
             at = at == 0 ? std::string::npos : value.rfind("$(", at - 1)) {
            const auto length = value.find(')', at) - at;
            value.replace(at, length + 1, target_.variable(value.substr(at + 2, length - 2)));
        }
        return value;
    }

    /// PyQt and PySide point Qt to their own plug-ins, whatever lies beside Python.
    std::string ownPlugIns() const {
        const std::string file = settingsFile();
        const auto below = [&](const std::string& top, std::string_view key, std::string_view usual) {
            const std::string value = setting(file, key);
            return isAbsolute(value) ? onTarget(value)
                                     : lexicallyNormal(joinPath(top, value.empty() ? usual : value));
        };
        const bool keepsBuiltIn = file.empty() || (contains(files_.settings(file), "MergeQtConf") &&
                                                   setting(file, "Plugins").empty());
        return keepsBuiltIn ? builtInPlugIns()
                            : below(below(programFolder(), "Prefix", "."), "Plugins", "plugins");
    }

    std::string onTarget(const std::string& path) const {
        return target_.isWindows() ? target_.programsPath(path) : target_.locate(path).value_or("");
    }

    std::string builtInPlugIns() const {
        std::string prefix(folderOf(user_.core.elf ? files_.realPath(user_.corePath) : user_.corePath));
        if (isAbsolute(build_.plugIns))
            return onTarget(build_.plugIns);
        // Older releases and distributions' builds keep the place that they were built for. windeployqt
        // writes "." over it.
        if (compareVersions(build_.version, "5.14") < 0 || isWithin(build_.prefix + '/', "/usr"))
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
        tops.push_back(ownPlugIns());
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
        // OpenCV's wheel brings a Qt under other names, and points every Qt to its plug-in as it is imported.
        for (const auto name : file->neededNames())
            if (matchesPattern(name, "libQt#Core-*") && name != user_.core.name())
                return Objection{FindingCode::WrongRelease,
                                 "belongs to a second copy of Qt",
                                 {.evidence = {fmt::format("It needs {}, and the program has {}", name,
                                                           displayPath(user_.corePath))},
                                  .fixes = {{"Take its folder out of QT_QPA_PLATFORM_PLUGIN_PATH and "
                                             "QT_PLUGIN_PATH. If it is OpenCV's, "
                                             "install opencv-python-headless in place of opencv-python"}}},
                                 true};
        const std::string release = files_.disk().ask(
            {Question::Topic::Text, file->path, "Qt"}, [&] { return releaseOfPlugIn(file->bytes()); }, false);
        const int age = compareVersions(release, majorAndMinor(build_.version));
        if (release.empty() || age == 0 ||
            (age < 0 && leadingNumber(release) == leadingNumber(build_.version) && !build_.wantsSameRelease))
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
        if (const std::string file = settingsFile(); !file.empty())
            advice.evidence.push_back(
                fmt::format("{} has Qt look in {}", displayPath(file), displayPath(ownPlugIns())));
        std::vector<std::string> near = {joinPath(builtInPlugIns(), "platforms/" + name)};
        for (const auto* folder : {"", "plugins/", "plugins/platforms/", "../plugins/platforms/",
                                   "*/platforms/", "*/plugins/platforms/", "../*/plugins/platforms/"})
            near.push_back(lexicallyNormal(joinPath(home, folder + name)));
        for (const std::string& pattern : near)
            for (const std::string& copy :
                 isAbsolute(pattern) ? files_.expand(pattern) : std::vector<std::string>())
                if (advice.fixes.empty() && !objectionTo(copy)) {
                    advice.evidence.push_back(fmt::format("{} is not where Qt looks.", displayPath(copy)));
                    advice.fixes = {fixToPointAt(std::string(folderOf(copy)))};
                }
        if (advice.fixes.empty() && !target_.isWindows() && target_.isSystemFile(user_.corePath))
            advice.fixes.push_back(
                {fmt::format("Install the package of your distribution that holds {} for Qt {}", name,
                             leadingNumber(build_.version))});
        else
            advice.fixes.push_back(
                {fmt::format("{} {} of Qt {} into {}{}", advice.fixes.empty() ? "Copy" : "Or copy", name,
                             build_.version, target_.spelling(joinPath(home, "platforms")),
                             target_.isWindows() ? "; windeployqt does that" : "")});
        return advice;
    }

    Fix fixToPointAt(const std::string& folder) const {
        const Os os = target_.platform.os;
        return fixInShells("Tell Qt where it is", os, Dialect::Any, [&](Dialect shell) {
            return std::vector{
                commandToSet(shell, os, "QT_QPA_PLATFORM_PLUGIN_PATH", target_.spelling(folder))};
        });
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
