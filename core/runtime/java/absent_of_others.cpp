#include "binary/jni_names.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/absent_natives.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

using Way = LibraryLoad::Way;

/// The classes of a jar for which no row speaks, taken together.
class OwnCode {
public:
    OwnCode(NativesAtHand& natives, const Jar& jar)
        : natives_(natives), classPath_(natives.classPath), jar_(jar) {
        for (const JavaClass& each : jar.classes)
            if (jar.packageCovering(each.name) == nullptr && classPath_.find(each.name).first == &each &&
                (jar.isOwn(each.name) || classPath_.isCalled(each, jar)))
                add(each);
        for (const auto& [holder, libraries] : natives.foreign)
            if (holder != nullptr && goesWithIt(*holder) && !jar.packages.empty() &&
                (holder == &jar || !loads_.empty() || !nativeClasses_.empty()))
                std::ranges::copy_if(libraries, std::back_inserter(foreign_), [&](const Library* library) {
                    return !classPath_.isKnownLibrary(library->path);
                });
    }

    void judge() {
        const auto isUnread = [&](const UnjudgedFile& file) {
            return file.mayBeLoaded() && isWithin(file.path, jar_.path + '!');
        };
        const bool namesOneLibrary =
            names_.size() == 1 && !bindsSystems_ && (loadsOnly(Way::ByName) || loadsOnly(Way::ThroughJna));
        const bool needsSome = !nativeClasses_.empty() || namesOneLibrary || !foreign_.empty();
        if ((!needsSome && unnamedBinding_ == nullptr) ||
            std::ranges::any_of(natives_.context.inputs.unjudged, isUnread))
            return;
        const Severity severity = foreign_.empty() ? severityWithoutAny() : severityWithForeign();
        Finding finding = natives_.absence(jar_, severity, foreign_);
        if (const std::string name = severity == Severity::Error ? leftOutLibrary() : ""; !name.empty()) {
            finding.code = FindingCode::MissingLibrary;
            finding.subject = name;
            finding.message = fmt::format("{} is missing from {}", name, jar_.name());
            finding.cause.clear();
            finding.evidence = {"Its code names that library, and the jar has it for the other platforms."};
            finding.fixes = {{"Download or build the jar again"}};
            natives_.plan.findings.push_back(std::move(finding));
            return;
        }
        if (isServed() || usesInstalled(severity))
            return;
        if (!needsSome) {
            noteUnnamedLibrary();
            return;
        }
        describeNeed(finding);
        if (foreign_.empty())
            natives_.leaveOpenUnlessAsked(finding, usesJna() ? NativesAtHand::Search::AsJnaDoes
                                                             : NativesAtHand::Search::JavaLibraryPath);
        if (foreign_.empty() && !finding.undecided && severity == Severity::Error && mayDoWithout())
            leaveOpen(finding, "The jar's classes cannot do without their native code", fixToTry());
        if (foreign_.empty() && !finding.undecided && severity == Severity::Error &&
            classPath_.isOfProgram() && computesPath())
            leaveOpen(finding, "The path that the program computes leads to no library", fixToTrace());
        natives_.plan.findings.push_back(std::move(finding));
    }

private:
    bool computesPath() const {
        return !unpacks_ && std::ranges::any_of(loads_, [](const LibraryLoad* load) {
            return load->name.empty() && load->way != Way::ByName;
        });
    }

    /// A jar with much else in it, which loads its library only in some case.
    bool mayDoWithout() const {
        const bool mayUnpack =
            jar_.readsArchives && std::ranges::find(loads_, Way::ByPath, &LibraryLoad::way) != loads_.end();
        return jar_.packages.size() > 1 && !loads_.empty() && !unpacks_ && !mayUnpack && !usesJna() &&
               std::ranges::none_of(loads_, &LibraryLoad::isCertain);
    }

    void add(const JavaClass& each) {
        // Bindings to the systems' own libraries come for every OS, and the code picks among them.
        const bool isForOneOs = isListed(each.name, "os-specific-classes") || each.namesCLibrary;
        if (!each.nativeMethods.empty())
            nativeClasses_.push_back(&each);
        for (const LibraryLoad& load : each.loads) {
            loads_.push_back(&load);
            if (load.way == Way::ThroughJna &&
                (isForOneOs || isSystemLibrary(load.name) ||
                 (load.name.empty() && std::ranges::any_of(each.strings, isSystemLibrary)))) {
                bindsSystems_ = true;
                if (!load.name.empty() && !isForOneOs && classPath_.isCalled(each, jar_))
                    natives_.useInstalled(jar_, {bareNameOfLibrary(load.name)},
                                          NativesAtHand::Search::AsJnaDoes, Severity::Warning);
                continue;
            }
            if (!load.name.empty() && (load.way == Way::ByName || load.way == Way::ThroughJna) &&
                !isNamed(load.name))
                names_.push_back(load.name);
            else if (load.name.empty() && load.way == Way::ThroughJna && !load.tolerated &&
                     !each.jnaFunctions.empty())
                unnamedBinding_ = &each;
        }
        if (!each.nativeMethods.empty() || !each.loads.empty()) {
            isCalled_ = isCalled_ || classPath_.isCalled(each, jar_);
            isMain_ = isMain_ || classPath_.isMain(each, jar_);
        }
        unpacks_ =
            unpacks_ || (each.readsResources && std::ranges::any_of(each.loads, [](const LibraryLoad& load) {
                             return load.way != Way::ByName;
                         }));
        downloads_ = downloads_ || each.downloads;
    }

    bool isNamed(std::string_view library) const {
        return std::ranges::any_of(names_, [&](const std::string& name) {
            return bareNameOfLibrary(name) == bareNameOfLibrary(library);
        });
    }

    bool toleratesFailure() const {
        return !loads_.empty() && std::ranges::all_of(loads_, &LibraryLoad::tolerated);
    }
    bool loadsOnly(Way way) const {
        return !loads_.empty() &&
               std::ranges::all_of(loads_, [&](const LibraryLoad* load) { return load->way == way; });
    }
    bool usesJna() const { return nativeClasses_.empty() && loadsOnly(Way::ThroughJna); }

    /// The jar itself, or one of its project that binds no functions of its own.
    bool goesWithIt(const Jar& holder) const {
        const auto binds = [](const JavaClass& each) {
            return !each.nativeMethods.empty() || !each.jnaFunctions.empty();
        };
        return &holder == &jar_ ||
               (std::ranges::none_of(holder.classes, binds) && holder.coordinates.isKinOf(jar_.coordinates));
    }

    bool hasThisOsOn(Cpu otherCpu) const {
        return std::ranges::any_of(foreign_, [&](const Library* library) {
            return library->platforms.front().os == natives_.platform.os &&
                   library->platforms.front().cpu == otherCpu;
        });
    }

    /// The jar has the same few libraries for all other platforms, and only some of them for this one.
    std::string leftOutLibrary() const {
        const auto own = natives_.own.find(&jar_);
        std::map<std::string, std::set<std::string>> namesOfPlatform;
        std::set<Os> systems;
        for (const Library* library : foreign_)
            systems.insert(library->platforms.front().os);

        // What this OS has on two unrelated CPUs is for no CPU in particular, whatever other systems have.
        const bool thisOsTells = hasThisOsOn(Cpu::X86) && hasThisOsOn(Cpu::Arm64);
        for (const Library* library : foreign_)
            if (!thisOsTells || library->platforms.front().os == natives_.platform.os)
                namesOfPlatform[toString(library->platforms.front())].insert(
                    bareNameOfLibrary(library->path));
        if (own == natives_.own.end() || (systems.size() < 2 && !systems.contains(natives_.platform.os)))
            return {};

        const auto isEverywhere = [&](const std::string& name) {
            return std::ranges::all_of(namesOfPlatform,
                                       [&](const auto& platform) { return platform.second.contains(name); });
        };
        const auto isShared = [&](const std::string& name) { return thisOsTells || isEverywhere(name); };
        std::vector<std::string> here;
        for (const Library* library : own->second)
            here.push_back(bareNameOfLibrary(library->path));
        for (const std::string& name : namesOfPlatform.begin()->second)
            if (isEverywhere(name) && !holds(here, name) && std::ranges::any_of(here, isShared) &&
                mentionsAnywhere(jar_, name, natives_.context.files)) {
                const bool hasPrefix = natives_.context.target.isWindows() &&
                                       fileNameOf(own->second.front()->path).starts_with("lib");
                return (hasPrefix ? "lib" : "") + natives_.context.target.libraryFileName(name);
            }
        return {};
    }

    bool isServed() const {
        const auto isAskedFor = [&](const std::string& path) { return isNamed(path); };
        if (!natives_.context.launch.libraryNames.empty() ||
            std::ranges::any_of(natives_.present, isAskedFor))
            return true;
        // Other platforms have the very library that the code asks for.
        if (names_.size() == 1 && usesJna() && std::ranges::any_of(foreign_, isAskedFor, &Library::path))
            return false;
        const auto isUnclaimed = [&](const Library* library) {
            return !classPath_.isKnownLibrary(library->path);
        };
        // Where other platforms have libraries, native methods need more than a helper of theirs.
        const auto mayServe = [&](const Library* library) {
            const Binary& file = *natives_.context.files.open(library->path).binary;
            const auto isMeantForJni = [](const std::string& name) {
                return readJniExport(name).has_value();
            };
            return nativeClasses_.empty() || foreign_.empty() || !file.damage.empty() || isJniLibrary(file) ||
                   std::ranges::any_of(file.exportedNames(natives_.platform.cpu), isMeantForJni);
        };
        // A loose library that the user gives is meant for some class, though perhaps built wrongly.
        const auto mayBeMeant = [&](const Library* library) {
            return !usesJna() || names_.empty() || isNamed(library->path);
        };
        for (const auto& [holder, libraries] : natives_.own)
            if (holder == nullptr ? std::ranges::any_of(libraries, mayBeMeant)
                                  : ((holder == &jar_ ||
                                      (goesWithIt(*holder) && std::ranges::any_of(libraries, isUnclaimed))) &&
                                     std::ranges::any_of(libraries, mayServe)))
                return true;
        return !nativeClasses_.empty() && std::ranges::any_of(natives_.present, [&](const std::string& path) {
            const Binary* library = natives_.context.files.open(path).binary;
            return library != nullptr && serves(*library);
        });
    }

    bool serves(const Binary& library) const {
        return std::ranges::any_of(nativeClasses_,
                                   [&](const JavaClass* each) {
                                       const std::string symbol =
                                           shortJniName(each->name, {each->nativeMethods.front().name, {}});
                                       return library.exportsPrefix(symbol) ||
                                              (library.pe && library.exportsPrefix('_' + symbol));
                                   }) ||
               (mayRegisterNatives(library) &&
                natives_.context.files.spells(library, nativeClasses_.front()->name));
    }

    bool usesInstalled(Severity severity) const {
        std::vector<std::string> patterns;
        const auto isShippedForOthers = [&](const std::string& name) {
            return std::ranges::any_of(foreign_, [&](const Library* library) {
                return contains(bareNameOfLibrary(library->path), name);
            });
        };
        std::ranges::transform(names_, std::back_inserter(patterns), bareNameOfLibrary);
        // Code also loads what its own library needs first, such as the JDK's jawt.
        if (!foreign_.empty() && !nativeClasses_.empty())
            std::erase_if(patterns, std::not_fn(isShippedForOthers));

        // Bindings bring a library along for Windows, and elsewhere take the system's.
        for (const Library* library : usesJna() && names_.empty() ? foreign_ : std::vector<const Library*>())
            appendUnique(patterns, std::string(trim(bareNameOfLibrary(library->path), "0123456789-._")));
        return natives_.useInstalled(
            jar_, {patterns.begin(), patterns.end()},
            usesJna() ? NativesAtHand::Search::AsJnaDoes : NativesAtHand::Search::JavaLibraryPath, severity);
    }

    Severity severityWithoutAny() const {
        const bool isSubject = classPath_.isSubject(jar_);
        const bool isNeeded = (isMain_ || (isSubject && (usesJna() || unpacks_))) && !downloads_ &&
                              (!toleratesFailure() || (unpacks_ && isSubject));
        if (isNeeded && (isSubject || isCalled_))
            return natives_.context.target.isClean() && usesJna() ? Severity::Warning : Severity::Error;
        return isNeeded && !usesJna() ? Severity::Warning : Severity::Note;
    }

    Severity severityWithForeign() const {
        // Libraries for one other OS alone may be for what only that OS has.
        const Os first = foreign_.front()->platforms.front().os;
        const bool isForManySystems =
            first == natives_.platform.os || std::ranges::any_of(foreign_, [&](const Library* library) {
                return library->platforms.front().os != first;
            });
        // Nobody bundles a library for this OS on rarer CPUs, and leaves out x64.
        const bool isIncomplete = natives_.platform.cpu == Cpu::X64 && hasThisOsOn(Cpu::Arm64);
        const auto saysItsOs = [](const Library* library) {
            return isListed(fileNameOf(library->path), "os-specific-classes");
        };
        const bool isSideFeature =
            loads_.empty() && nativeClasses_.empty()
                ? !jar_.programPrefix.empty() && jar_.packages.size() > 1
                : usesJna() && bindsSystems_ && std::ranges::all_of(foreign_, saysItsOs);
        if (!isForManySystems && isSideFeature)
            return Severity::Note;
        const bool holdsThemItself = natives_.foreign.contains(&jar_);
        if (!isForManySystems && holdsThemItself && !isMain_ && !nativeClasses_.empty() &&
            jar_.packages.size() > 1)
            return classPath_.isSubject(jar_) ? Severity::Warning : Severity::Note;
        if (classPath_.isSubject(jar_) || isIncomplete || (isCalled_ && !toleratesFailure()))
            return Severity::Error;
        return !isForManySystems ? Severity::Note : toleratesFailure() ? Severity::Warning : Severity::Error;
    }

    /// The jar binds functions through JNA, to a library of the machine whose name its code computes.
    void noteUnnamedLibrary() const {
        const auto isSystems = [](const JavaPackage& row) { return row.need == JavaPackage::Need::System; };
        const auto isSubjectsKin = [&](const Jar& other) {
            return !other.packages.empty() &&
                   (&other == &jar_ || other.coordinates.isKinOf(jar_.coordinates)) &&
                   classPath_.isOnlySubject(other);
        };
        if (bindsSystems_ || std::ranges::any_of(jar_.known, isSystems) ||
            std::ranges::none_of(classPath_.jars(), isSubjectsKin))
            return;
        natives_.plan.findings.push_back(
            {.code = FindingCode::MissingLibrary,
             .subject = jar_.name(),
             .message = jar_.name() + " needs a library that no input holds, and only a run tells its name",
             .evidence = {fmt::format("{} binds {} through JNA", replaced(unnamedBinding_->name, "/", "."),
                                      listOf(unnamedBinding_->jnaFunctions, 2))},
             .fixes = {fixToTry()},
             .guesses = {"The library is not installed"},
             .undecided = true});
    }

    void describeNeed(Finding& finding) const {
        std::vector<std::string> classes;
        classes.reserve(nativeClasses_.size());
        for (const JavaClass* each : nativeClasses_)
            classes.push_back(replaced(each->name, "/", "."));
        std::vector<std::string> files;
        files.reserve(names_.size());
        for (const std::string& name : names_)
            files.push_back(osOfLibraryName(name) ? name : natives_.context.target.libraryFileName(name));
        if (!classes.empty())
            finding.evidence.insert(finding.evidence.begin(), fmt::format("{} declares native methods in {}",
                                                                          jar_.name(), listOf(classes, 2)));
        if (!files.empty())
            finding.evidence.insert(finding.evidence.begin(),
                                    fmt::format("{} loads {}", jar_.name(), listOf(files)));
        const auto isAlike = [&](const Library* library) {
            return bareNameOfLibrary(library->path) == bareNameOfLibrary(foreign_.front()->path);
        };
        if (files.empty() && !foreign_.empty() && std::ranges::all_of(foreign_, isAlike) && !usesJna())
            finding.evidence.insert(finding.evidence.begin(),
                                    fmt::format("{} needs {}", jar_.name(),
                                                natives_.context.target.libraryFileName(
                                                    bareNameOfLibrary(foreign_.front()->path))));
        for (const Jar& other : classPath_.jars())
            if (&other != &jar_ && goesWithIt(other) && other.packages.empty() &&
                !natives_.own.contains(&other) && !natives_.foreign.contains(&other))
                finding.evidence.push_back(other.name() + " holds no library");
        const std::string platform = describe(natives_.platform);
        const bool isBundled = std::ranges::any_of(
            foreign_, [&](const Library* library) { return classPath_.jarHolding(library->path) == &jar_; });
        if (usesJna())
            finding.fixes.push_back({fmt::format("Install that library for {} where the system finds it, or "
                                                 "name its folder in jna.library.path",
                                                 platform)});
        if (isBundled)
            finding.fixes.push_back(
                {fmt::format("Use a release or build of {} that supports {}", jar_.name(), platform)});
        else if (!foreign_.empty() || unpacks_)
            finding.fixes.push_back(
                {fmt::format("Add the project's jar of natives for {} to the class path", platform)});
        else if (!usesJna())
            finding.fixes.push_back({fmt::format(
                "Install its native library for {}, and put that folder on java.library.path", platform)});
    }

    NativesAtHand& natives_;
    const ClassPath& classPath_;
    const Jar& jar_;
    std::vector<const JavaClass*> nativeClasses_;
    std::vector<const LibraryLoad*> loads_;
    /// The libraries that it asks for by a constant name.
    std::vector<std::string> names_;
    const JavaClass* unnamedBinding_ = nullptr;
    /// What it and its jars of natives hold for other platforms.
    std::vector<const Library*> foreign_;
    /// The application's own classes use it.
    bool isCalled_ = false;
    /// That, or it is among the jar's main classes.
    bool isMain_ = false;
    bool bindsSystems_ = false;
    bool unpacks_ = false;
    bool downloads_ = false;
};

} // namespace

void findAbsentOfOthers(NativesAtHand& natives, const Jar& jar) {
    OwnCode(natives, jar).judge();
}

} // namespace loadlens
