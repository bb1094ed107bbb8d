// An Android app as a host. The installer picks one ABI for the whole app, and System.loadLibrary then finds
// what lies in lib/ABI of its APKs. An aar's jni/ABI and a bundle's MODULE/lib/ABI end up there too.

#include "binary/jni_names.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/android/coverage.h"
#include "runtime/java/java_planning.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

constexpr HostRules androidRules = {
    .name = "android",
    .kind = HostKind::Android,
    .typicalName = "the app",
    .binding = HostRules::Binding::AtLoad,
};

bool isInAndroidArchive(const Library& library) {
    return library.archive != nullptr && library.archive->kind() == ArchiveKind::Android;
}

bool isForAndroid(const Library& library) {
    return isInAndroidArchive(library) || library.platforms.front().os == Os::Android;
}

/// Null for a file that lies where Android does not look, as in assets.
const AndroidAbi* abiOf(const Library& library) {
    const AndroidAbi* named = androidAbiNamed(fileNameOf(folderOf(library.path)));
    if (!isInAndroidArchive(library)) {
        const auto own = std::ranges::find(androidAbis, library.platforms.front().cpu, &AndroidAbi::cpu);
        return named != nullptr ? named : isForAndroid(library) && own != androidAbis.end() ? &*own : nullptr;
    }
    const auto entry =
        std::string_view(library.path).substr(library.archive->path().size() + archiveSeparator.size());
    const auto top = folderOf(folderOf(entry));
    const bool isOfModule = library.archive->path().ends_with(".aab") && fileNameOf(top) == "lib" &&
                            !contains(folderOf(top), "/");
    return top == "lib" || top == "jni" || isOfModule ? named : nullptr;
}

class AndroidPlanner {
public:
    AndroidPlanner(const Context& context, const HostProgram& host, Plan& plan)
        : context_(context), host_(host), plan_(plan) {}

    void run() {
        readManifests();
        sortLibraries();
        plan_.classPath = classPathOf(context_);
        for (const auto& [name, package] : packages_) {
            findAbsentAbis(context_, package, plan_);
            findBadlyPacked(context_, package, plan_);
            if (const AndroidAbi* abi = package.abiFor(context_.target.platform.cpu))
                addProcess(package, package.libraries.at(abi->name));
            if (package.libraries.empty() && package.app.needsSplits)
                askForSplits(package);
            else if (!package.libraries.empty() && !package.app.isPart)
                appendUnique(plan_.notChecked, "The native methods of the classes in an APK or bundle");
        }
        findUnpackedNames();
    }

private:
    void readManifests() {
        for (const auto& archive : context_.inputs.archives) {
            if (archive->kind() != ArchiveKind::Android)
                continue;
            const auto manifest = readAndroidManifest(*archive);
            if (!manifest)
                plan_.notChecked.push_back(displayPath(archive->path()) +
                                           " has no manifest that can be read");
            const AndroidApp app = manifest.value_or(
                AndroidApp{.name = archive->path(), .isPart = archive->path().ends_with(".aar")});
            AndroidPackage& package = packages_[app.isPart ? "" : app.name];
            // The base speaks for its splits, and of several aars the most demanding one for all.
            if (package.archives.empty() ||
                (app.isPart ? app.minSdk > package.app.minSdk : package.app.isSplit && !app.isSplit)) {
                package.app = app;
                package.title = fileNameOf(archive->path());
            }
            package.archives.push_back(archive.get());
            packageOf_[archive.get()] = &package;
        }
        if (const auto parts = packages_.find("");
            parts != packages_.end() && parts->second.archives.size() > 1)
            parts->second.title = "the app";
    }

    void sortLibraries() {
        std::vector<std::string> elsewhere;
        for (const Library& library : context_.inputs.libraries) {
            const AndroidAbi* abi = abiOf(library);
            if (abi == nullptr && !isInAndroidArchive(library))
                continue;
            plan_.explained.insert(&library);
            AndroidPackage& package =
                isInAndroidArchive(library) ? *packageOf_.at(library.archive) : packages_[""];
            if (package.title.empty())
                package = {.app = {.isPart = true}, .title = "the app"};
            const auto name = fileNameOf(library.path);
            const bool isLoose = library.archive == nullptr;
            if (abi != nullptr && (package.app.installs(name) || isLoose))
                package.libraries[abi->name].push_back(&library);
            else
                elsewhere.emplace_back(name);
        }
        removeRepeats(elsewhere);
        if (!elsewhere.empty())
            plan_.notChecked.push_back("Files that Android does not install as libraries: " +
                                       listOf(elsewhere));
    }

    void addProcess(const AndroidPackage& package, const std::vector<const Library*>& libraries) {
        auto app = std::make_shared<AndroidApp>(package.app);
        const auto fileOf = [&](const Library* library) -> const Binary& {
            return *context_.files.open(library->path).binary;
        };
        const auto isLoadedByApp = [&](const Library* library) {
            return isJniLibrary(fileOf(library)) || fileOf(library).exports("ANativeActivity_onCreate");
        };
        const bool hasJni = std::ranges::any_of(libraries, isLoadedByApp);
        Process process{.host = &host_};
        std::set<std::string_view> names;
        std::vector<std::string> others;
        for (const Library* library : libraries) {
            appendUnique(app->folders, std::string(folderOf(library->path)));
            const Binary& file = fileOf(library);
            // Apps have the installer unpack their tools, and code for signal processors, under such names.
            const bool isOtherCode = file.elf &&
                                     (file.elf->isExecutable() || !file.elf->interpreter().empty() ||
                                      file.identity.platforms.front().os == Os::Unknown) &&
                                     !isLoadedByApp(library);
            if (isOtherCode && !library->named)
                others.emplace_back(file.name());
            else if (!names.insert(fileNameOf(library->path)).second)
                continue;
            else if (!hasJni || library->named || isLoadedByApp(library) || !file.damage.empty())
                process.steps.push_back({.path = library->path});
            else
                process.steps.push_back(
                    {.path = library->path,
                     .stake = Stake::Optional,
                     .role =
                         fmt::format("No JNI library needs {}, so the app may do without it.", file.name())});
        }
        if (!others.empty())
            plan_.notChecked.push_back("Programs, and code for other processors: " + listOf(others));
        process.app = std::move(app);
        plan_.processes.push_back(std::move(process));
    }

    void askForSplits(const AndroidPackage& package) {
        Finding& finding = plan_.findings.emplace_back(
            Finding{.code = FindingCode::UnreadFile,
                    .subject = package.title,
                    .message = package.title + " is the base of an app that comes in several APKs"});
        leaveOpen(finding, "Its libraries are in a split that was not given",
                  {"Check it together with its splits, such as split_config.arm64_v8a.apk"});
    }

    /// The calls of System.loadLibrary in an aar's classes for which no ABI has a file.
    void findUnpackedNames() {
        std::set<std::string> names;
        for (const Library& library : context_.inputs.libraries)
            names.emplace(fileNameOf(library.path));
        for (const Jar& jar : plan_.classPath->jars())
            for (const JavaClass& each : jar.classes)
                for (const LibraryLoad& load : each.loads)
                    if (const std::string name = context_.target.libraryFileName(load.name);
                        load.way == LibraryLoad::Way::ByName && !load.name.empty() && load.isCertain &&
                        !firstLevelWithLibrary(name) && names.insert(name).second)
                        plan_.findings.push_back(
                            {.code = FindingCode::MissingLibrary,
                             .severity = Severity::Warning,
                             .certainty = Certainty::Likely,
                             .subject = name,
                             .message = name + " must come with the app",
                             .evidence = {fmt::format("{} loads it, and the inputs do not hold it.",
                                                      replaced(each.name, "/", "."))},
                             .fixes = {{"Add the aar that holds it to the app's dependencies, and check them "
                                        "together"}}});
    }

    const Context& context_;
    const HostProgram& host_;
    Plan& plan_;
    /// By their names; aars and loose files have none.
    std::map<std::string, AndroidPackage> packages_;
    std::map<const Archive*, AndroidPackage*> packageOf_;
};

class Android final : public Runtime {
public:
    Android() : Runtime(androidRules) {}

    bool owns(const Platform& platform) const override { return platform.os == Os::Android; }

    std::vector<Platform> platformsFor(const Inputs& inputs, const Platform& /*here*/,
                                       Files& /*files*/) const override {
        const auto isAndroid = [](const auto& archive) { return archive->kind() == ArchiveKind::Android; };
        const auto isInLooseAbiFolder = [](const Library& library) {
            return library.archive == nullptr && abiOf(library) != nullptr;
        };
        const bool isAsked = std::ranges::any_of(inputs.archives, isAndroid)
                                 ? std::ranges::all_of(inputs.libraries,
                                                       [&](const Library& library) {
                                                           return isForAndroid(library) ||
                                                                  isInLooseAbiFolder(library) ||
                                                                  isInAndroidJar(library);
                                                       }) &&
                                       inputs.classFiles.empty() && inputs.nodePackages.empty()
                                 : std::ranges::any_of(inputs.libraries, isForAndroid) &&
                                       std::ranges::all_of(inputs.libraries, isInLooseAbiFolder);
        std::vector<Platform> platforms;
        for (const AndroidAbi& abi : androidAbis) {
            const auto isOfAbi = [&](const Library& library) {
                return !library.bystander && abiOf(library) == &abi;
            };
            // No device with a MIPS is left.
            if (isAsked && !abi.name.starts_with("mips") && std::ranges::any_of(inputs.libraries, isOfAbi))
                appendUnique(platforms, {Os::Android, abi.cpu});
        }
        if (isAsked && platforms.empty())
            platforms.push_back({Os::Android, Cpu::Arm64});
        return platforms;
    }

    void planPackages(const Context& context, std::vector<const Library*>& /*libraries*/,
                      Plan& plan) const override {
        if (!context.target.isAndroid())
            return;
        if (!context.launch.libraryNames.empty() || !context.launch.preloads.empty())
            throw Error(
                "an Android app loads what its package holds, so --library and --preload do not apply");
        AndroidPlanner(context, host_, plan).run();
    }

private:
    /// A jar inside an aar may carry its desktop's natives along.
    static bool isInAndroidJar(const Library& library) { return contains(library.path, ".aar!/"); }

    HostProgram host_{.runtime = this, .info = {.kind = HostKind::Android, .description = "an Android app"}};
};

} // namespace

const Runtime& android() {
    static const Android runtime;
    return runtime;
}

} // namespace loadlens
