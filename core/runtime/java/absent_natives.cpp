// Classes with native methods are common on class paths that work without their libraries: Tomcat's,
// Hadoop's, a logger's for Windows. So an absent library is an error only where the code that the user asks
// about needs it.

#include "binary/jni_names.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/java_planning.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

using Way = LibraryLoad::Way;

/// The classes of a jar for which no row speaks, taken together.
struct OwnCode {
    OwnCode(const Jar& jar, const ClassPath& classPath) {
        for (const JavaClass& each : jar.classes) {
            if (jar.packageCovering(each.name) != nullptr || classPath.find(each.name).first != &each)
                continue;
            if (!each.nativeMethods.empty())
                nativeClasses.push_back(&each);
            for (const LibraryLoad& load : each.loads) {
                loads.push_back(&load);
                if (!load.name.empty() && (load.way == Way::ByName || load.way == Way::ThroughJna))
                    appendUnique(names, load.name);
            }
            const bool matters = !each.nativeMethods.empty() || !each.loads.empty();
            isMain = isMain ||
                     (matters && (jar.topPackages.contains(folderOf(each.name)) ||
                                  classPath.isUsedByApplication(std::string(folderOf(each.name)) + '/')));
            unpacks = unpacks || (!each.loads.empty() && each.readsResources);
            downloads = downloads || each.downloads;
        }
    }

    bool toleratesFailure() const {
        return !loads.empty() && std::ranges::all_of(loads, &LibraryLoad::tolerated);
    }
    bool loadsOnly(Way way) const {
        return !loads.empty() &&
               std::ranges::all_of(loads, [&](const LibraryLoad* load) { return load->way == way; });
    }

    std::vector<const JavaClass*> nativeClasses;
    std::vector<const LibraryLoad*> loads;
    /// The libraries that it asks for by a constant name.
    std::vector<std::string> names;
    /// It is among the jar's main classes, or the application uses it.
    bool isMain = false;
    bool unpacks = false;
    bool downloads = false;
};

/// Not a jar of another project, into which the row's classes were merged.
bool isOfProject(const Jar& jar, const JavaPackage& row) {
    return jar.coordinates.isKinOf({.artifact = std::string(split(row.artifact, ":").back())});
}

class AbsentNatives {
public:
    AbsentNatives(const Context& context, const ClassPath& classPath, Plan& plan)
        : context_(context), platform_(context.target.platform), classPath_(classPath), plan_(plan),
          present_(context.launch.preloads) {
        const std::set<const Library*> selected(context.selection.libraries.begin(),
                                                context.selection.libraries.end());
        for (const Library& library : context.inputs.libraries) {
            if (selected.contains(&library)) {
                ownOfJar_[classPath.jarHolding(library.path)].push_back(&library);
                present_.push_back(library.path);
            } else if (osOfLibraryName(fileNameOf(library.path))) {
                foreignOfJar_[classPath.jarHolding(library.path)].push_back(&library);
            }
        }
        for (const std::string& name : context.launch.libraryNames)
            present_.push_back(context.target.libraryFileName(name));
    }

    void run() {
        std::set<std::string_view> rowsSeen;
        for (const Jar& jar : classPath_.jars()) {
            for (const JavaPackage& row : jar.known)
                if (rowsSeen.insert(row.knownBy.empty() ? row.covers : row.knownBy).second)
                    judgeKnown(jar, row);
            judgeOther(jar);
        }
    }

private:
    /// Looks where System.loadLibrary does. JNA also takes a name with a version.
    std::string findInstalled(std::string_view pattern, bool throughJna) {
        const HostProgram& host = context_.hosts.hostOf(nullptr, &jvm());
        std::vector<std::string> folders = javaLibraryPathOf(host, context_);
        if (throughJna)
            for (const auto* more : {&context_.target.searchPath, &context_.target.glibc.defaultFolders})
                folders.insert(folders.end(), more->begin(), more->end());
        for (std::string& folder : folders) {
            folder = isAbsolute(folder) ? folder : context_.target.currentFolder;
            if (!folder.empty())
                for (const FolderEntry& entry : context_.files.list(folder))
                    if (osOfLibraryName(entry.name) == platform_.os &&
                        (throughJna || !contains(entry.name, ".so.")) && matchesLibrary(entry.name, pattern))
                        return joinPath(folder, entry.name);
        }
        return {};
    }

    /// An installed copy is judged in place of the absent one.
    bool useInstalled(const Jar& jar, const std::vector<std::string_view>& patterns, bool throughJna,
                      bool isNeeded) {
        for (const auto pattern : patterns)
            if (const std::string path = contains(pattern, "/") ? "" : findInstalled(pattern, throughJna);
                !path.empty()) {
                // The machine's or the JDK's own copy of a C library is seldom the release that the classes
                // want.
                const Binary* file = context_.files.open(path).binary;
                if (file != nullptr && !throughJna && !isJniLibrary(*file) &&
                    !functionLacking(*file, jar, platform_.cpu).empty())
                    continue;
                plan_.processes.push_back(
                    {.host = &context_.hosts.hostOf(nullptr, &jvm()),
                     .steps = {{.path = context_.target.isWindows() ? path : context_.files.realPath(path),
                                .stake = isNeeded ? Stake::Essential : Stake::Optional,
                                .flags = throughJna ? load_flag::alteredSearchPath : 0,
                                .role = "The classes ask for it, and it is installed on this machine."}}});
                return true;
            }
        return false;
    }

    Finding absence(const Jar& jar, const std::vector<const Library*>& foreign) {
        Finding finding{.code = FindingCode::NoNativeForPlatform, .subject = jar.name()};
        finding.message = fmt::format("{} has no native library for {}", jar.name(), describe(platform_));
        finding.cause = fmt::format("Jars have no native library for {}", describe(platform_));
        std::map<std::string_view, std::vector<const Library*>> ofArchive;
        for (const Library* library : foreign) {
            ofArchive[fileNameOf(library->archive != nullptr ? library->archive->path() : library->path)]
                .push_back(library);
            plan_.accountedFor.insert(library->archive);
        }
        for (const auto& [name, libraries] : ofArchive)
            finding.evidence.push_back(fmt::format("{} is built for {}", name, describePlatforms(libraries)));
        return finding;
    }

    Severity severityOfModule(const Jar& jar, const JavaPackage& row, bool hasForeign) const {
        const auto isCovered = [&](const std::string& package) {
            return (package + '/').starts_with(row.covers);
        };
        const bool isItsOwnJar = row.artifact.ends_with(':' + jar.coordinates.artifact) ||
                                 std::ranges::all_of(jar.packages, isCovered);
        const bool isBuilt = row.isBuiltFor(platform_);
        const bool isAskedAbout = (isItsOwnJar || (isBuilt && hasForeign && isOfProject(jar, row))) &&
                                  !jar.isDependency && (isBuilt || classPath_.isOnlySubject(jar));
        const bool isDemanded =
            classPath_.isUsedByApplication(row.covers) && !classPath_.isCalledByApplication(".isAvailable");
        return isAskedAbout || isDemanded ? Severity::Error
               : isBuilt && hasForeign    ? Severity::Warning
                                          : Severity::Note;
    }

    void judgeKnown(const Jar& jar, const JavaPackage& row) {
        using enum JavaPackage::Need;
        std::vector<const Library*> foreign;
        for (const auto& [holder, libraries] : foreignOfJar_)
            std::ranges::copy_if(libraries, std::back_inserter(foreign),
                                 [&](const Library* library) { return row.owns(library->path); });
        const Severity severity = row.need == Module ? severityOfModule(jar, row, !foreign.empty())
                                  : row.need == Partly || (row.need == Installed && jar.isDependency &&
                                                           !classPath_.isUsedByApplication(row.covers))
                                      ? Severity::Warning
                                      : Severity::Error;
        std::vector<std::string> lacking;
        for (const auto& patterns : row.librariesOn(platform_.os)) {
            const auto isPresent = [&](std::string_view pattern) {
                return std::ranges::any_of(
                    present_, [&](const std::string& path) { return matchesLibrary(path, pattern); });
            };
            if (row.need != Optional && std::ranges::none_of(patterns, isPresent) &&
                (severity == Severity::Note ||
                 !useInstalled(jar, patterns, false, severity == Severity::Error)))
                lacking.push_back(
                    context_.target.libraryFileName(std::string(trim(fileNameOf(patterns.front()), "*"))));
        }
        if (lacking.empty()) {
            // Beside the natives for this platform, those for others do no harm.
            for (const Library* library : row.need != Optional ? foreign : std::vector<const Library*>())
                plan_.accountedFor.insert(library->archive);
            return;
        }
        Finding finding = absence(jar, foreign);
        finding.severity = severity;
        finding.certainty = Certainty::Likely;
        finding.evidence.insert(
            finding.evidence.begin(),
            row.knownBy.empty()
                ? fmt::format("{} needs its jar of natives.", row.name)
                : fmt::format("{} needs {}{}, which no input holds.", row.name, listOf(lacking),
                              row.artifact.empty() || contains(row.artifact, "{}") ? ""
                                                                                   : " of " + row.artifact));
        if (severity != Severity::Error)
            finding.evidence.emplace_back("It matters only if the program uses that part.");

        finding.fixes = {
            fixToAddNatives(row, platform_, isOfProject(jar, row) ? jar.coordinates.version : "")};
        explainRelocation(row, finding);
        if (row.need == Installed)
            leaveOpenUnlessAsked(finding);
        plan_.findings.push_back(std::move(finding));
    }

    /// Netty looks for its library under a name that starts as its own relocated package does.
    void explainRelocation(const JavaPackage& row, Finding& finding) const {
        const auto prefixEnd = row.libraries.find("netty_");
        if (prefixEnd == 0 || prefixEnd == std::string::npos)
            return;
        const auto original = std::ranges::find_if(present_, [&](const std::string& path) {
            return matchesLibrary(path, row.libraries.substr(prefixEnd));
        });
        if (original == present_.end())
            return;
        const std::string prefix = replaced(row.libraries.substr(0, prefixEnd), "*", "_1");
        finding.severity = std::min(finding.severity, Severity::Warning);
        finding.message = fmt::format("Netty was relocated in {}, but {} was not renamed", finding.subject,
                                      fileNameOf(*original));
        finding.cause.clear();
        finding.owner = Owner::Publisher;
        finding.fixes = {{fmt::format("When shading, rename it to {}",
                                      replaced(fileNameOf(*original), "netty_", prefix + "netty_"))}};
    }

    /// Unless the user asks about a platform, the library may be on a java.library.path that we were not told
    /// of.
    void leaveOpenUnlessAsked(Finding& finding) const {
        if (finding.severity != Severity::Error || context_.selection.asked || context_.launch.libraryPath)
            return;
        finding.undecided = true;
        finding.guesses.emplace_back("The program gets the library from nowhere else");
        finding.fixes.insert(
            finding.fixes.begin(),
            {"Check it together with the jar or library that holds its native code, or give the "
             "program's java.library.path with --library-path"});
    }

    bool isServed(const Jar& jar, const OwnCode& code) {
        const auto isNamed = [&](const std::string& path) {
            return std::ranges::any_of(code.names, [&](const std::string& name) {
                return bareNameOfLibrary(name) == bareNameOfLibrary(path);
            });
        };
        if (!context_.launch.libraryNames.empty() || std::ranges::any_of(present_, isNamed))
            return true;
        for (const auto& [holder, libraries] : ownOfJar_)
            if (holder == nullptr || goesWith(*holder, jar))
                for (const Library* library : libraries)
                    if (holder == nullptr || !javaPackageOwning(library->path) || holder == &jar)
                        return true;
        return std::ranges::any_of(present_, [&](const std::string& path) {
            const Binary* library = context_.files.open(path).binary;
            return library != nullptr && serves(*library, jar, code);
        });
    }

    bool serves(const Binary& library, const Jar& jar, const OwnCode& code) {
        if (code.nativeClasses.empty())
            return false;
        const auto [known, fresh] = servedJars_.try_emplace(&library);
        if (fresh)
            for (const auto& [served, itsJar] : classesServedBy(library, platform_.cpu, classPath_))
                known->second.insert(itsJar);
        // A library that registers its methods itself must spell out their class.
        return known->second.contains(&jar) ||
               (mayRegisterNatives(library) &&
                contains(library.bytes().text(), code.nativeClasses.front()->name));
    }

    /// The jar itself, or one of its project that holds natives and next to no code of its own.
    static bool goesWith(const Jar& holder, const Jar& jar) {
        return &holder == &jar || (holder.classes.empty() && holder.coordinates.isKinOf(jar.coordinates));
    }

    void judgeOther(const Jar& jar) {
        const OwnCode code(jar, classPath_);
        std::vector<const Library*> foreign;
        for (const auto& [holder, libraries] : foreignOfJar_)
            if (holder != nullptr && goesWith(*holder, jar))
                std::ranges::copy_if(libraries, std::back_inserter(foreign), [&](const Library* library) {
                    return !javaPackageOwning(library->path);
                });
        const bool namesOneLibrary =
            code.names.size() == 1 && (code.loadsOnly(Way::ByName) || code.loadsOnly(Way::ThroughJna));
        const auto isUnread = [&](const UnjudgedFile& file) { return isWithin(file.path, jar.path + '!'); };
        const bool bundlesForOthers = !foreign.empty() && !jar.packages.empty() &&
                                      (!code.loads.empty() || foreignOfJar_.contains(&jar));
        if (std::ranges::any_of(context_.inputs.unjudged, isUnread))
            return;
        if (code.nativeClasses.empty() && !namesOneLibrary && !bundlesForOthers) {
            noteUnnamedLibrary(jar, code);
            return;
        }
        const bool throughJna = code.nativeClasses.empty() && code.loadsOnly(Way::ThroughJna);
        const Severity severity = foreign.empty() ? severityWithoutAny(jar, code, throughJna)
                                                  : severityWithForeign(jar, code, foreign);
        std::vector<std::string> patterns;
        std::ranges::transform(code.names, std::back_inserter(patterns), bareNameOfLibrary);
        for (const Library* library : throughJna ? foreign : std::vector<const Library*>())
            appendUnique(patterns, std::string(trim(bareNameOfLibrary(library->path), "0123456789-._")));
        if (isServed(jar, code) ||
            (severity != Severity::Note && useInstalled(jar, {patterns.begin(), patterns.end()}, throughJna,
                                                        severity == Severity::Error))) {
            for (const Library* library : foreign)
                plan_.accountedFor.insert(library->archive);
            return;
        }
        Finding finding = absence(jar, foreign);
        finding.severity = severity;
        finding.certainty = Certainty::Likely;
        describeNeed(jar, code, foreign, finding);
        if (foreign.empty())
            leaveOpenUnlessAsked(finding);
        plan_.findings.push_back(std::move(finding));
    }

    /// The jar binds functions through JNA, to a library of the machine whose name its code computes.
    void noteUnnamedLibrary(const Jar& jar, const OwnCode& code) {
        const auto bound = std::ranges::find_if(jar.classes, [&](const JavaClass& each) {
            return !each.jnaFunctions.empty() && !each.loads.empty() &&
                   jar.packageCovering(each.name) == nullptr && !isListed(each.name, "os-specific-classes") &&
                   std::ranges::none_of(each.loads, [](const LibraryLoad& load) {
                       return load.tolerated || !load.name.empty();
                   });
        });
        const auto isSubjectsKin = [&](const Jar& other) {
            return classPath_.isOnlySubject(other) && !other.packages.empty() &&
                   (&other == &jar || other.coordinates.isKinOf(jar.coordinates));
        };
        if (bound == jar.classes.end() || std::ranges::none_of(classPath_.jars(), isSubjectsKin) ||
            isServed(jar, code))
            return;
        plan_.findings.push_back(
            {.code = FindingCode::MissingLibrary,
             .subject = jar.name(),
             .message = jar.name() + " needs a library that no input holds, and only a run tells its name",
             .evidence = {fmt::format("{} binds {} through JNA", replaced(bound->name, "/", "."),
                                      listOf(bound->jnaFunctions, 2))},
             .fixes = {fixToTry()},
             .guesses = {"The library is not installed"},
             .undecided = true});
    }

    Severity severityWithoutAny(const Jar& jar, const OwnCode& code, bool throughJna) const {
        const bool isSubject = classPath_.isOnlySubject(jar);
        const bool isCalled = std::ranges::any_of(code.nativeClasses, [&](const JavaClass* each) {
            return classPath_.isUsedByApplication(std::string(folderOf(each->name)) + '/');
        });
        const bool isNeeded = (code.isMain || (isSubject && (throughJna || code.unpacks))) &&
                              !code.downloads && (!code.toleratesFailure() || (code.unpacks && isSubject));
        if (isNeeded && (!jar.isDependency || isCalled))
            return Severity::Error;
        return isNeeded && !throughJna ? Severity::Warning : Severity::Note;
    }

    Severity severityWithForeign(const Jar& jar, const OwnCode& code,
                                 const std::vector<const Library*>& foreign) const {
        // Libraries for one other OS alone may be for what only that OS has.
        const Os first = foreign.front()->platforms.front().os;
        const bool isForManySystems =
            first == platform_.os || std::ranges::any_of(foreign, [&](const Library* library) {
                return library->platforms.front().os != first;
            });
        if (!jar.isDependency && (isForManySystems || classPath_.isOnlySubject(jar)))
            return Severity::Error;
        return !isForManySystems         ? Severity::Note
               : code.toleratesFailure() ? Severity::Warning
                                         : Severity::Error;
    }

    void describeNeed(const Jar& jar, const OwnCode& code, const std::vector<const Library*>& foreign,
                      Finding& finding) const {
        std::vector<std::string> classes;
        for (const JavaClass* each : code.nativeClasses)
            classes.push_back(replaced(each->name, "/", "."));
        std::vector<std::string> files;
        for (const std::string& name : code.names)
            files.push_back(context_.target.libraryFileName(name));
        if (!files.empty())
            finding.evidence.push_back(fmt::format("{} loads {}", jar.name(), listOf(files)));
        if (!classes.empty())
            finding.evidence.push_back(
                fmt::format("{} declares native methods in {}", jar.name(), listOf(classes, 2)));
        if (finding.severity != Severity::Error)
            finding.evidence.emplace_back("It matters only if the program uses that part.");
        const bool isBundled = std::ranges::any_of(
            foreign, [&](const Library* library) { return library->archive == jar.archive; });
        finding.fixes = {
            {isBundled ? fmt::format("Use a release or build of {} that supports {}", jar.name(),
                                     describe(platform_))
             : !foreign.empty() || code.unpacks
                 ? fmt::format("Add the project's jar of natives for {} to the class path",
                               describe(platform_))
                 : fmt::format("Install its native library for {}, and put that folder on java.library.path",
                               describe(platform_))}};
    }

    const Context& context_;
    const Platform& platform_;
    const ClassPath& classPath_;
    Plan& plan_;
    /// The paths of all libraries that the program has for this platform.
    std::vector<std::string> present_;
    std::map<const Jar*, std::vector<const Library*>> ownOfJar_;
    std::map<const Jar*, std::vector<const Library*>> foreignOfJar_;
    std::map<const Binary*, std::set<const Jar*>> servedJars_;
};

} // namespace

void findAbsentNatives(const Context& context, const ClassPath& classPath, Plan& plan) {
    AbsentNatives(context, classPath, plan).run();
}

} // namespace loadlens
