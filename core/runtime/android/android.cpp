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

bool isLoadedByApp(const Binary& file) {
    return isJniLibrary(file) || file.exports("ANativeActivity_onCreate");
}

/// Apps have the installer unpack their tools, their data, and code for signal processors, under a library's
/// name.
bool isPassenger(const Binary& file) {
    if (file.impostor)
        return file.impostor != Impostor::LfsPointer && file.impostor != Impostor::WebPage;
    return file.elf && !isLoadedByApp(file) &&
           (file.elf->isExecutable() || !file.elf->interpreter().empty() ||
            file.identity.platforms.front().os == Os::Unknown);
}

class AndroidPlanner {
public:
    AndroidPlanner(const Context& context, const HostProgram& host, Plan& plan)
        : context_(context), host_(host), plan_(plan) {}

    void run() {
        const std::vector<AndroidPackage> packages = findAndroidPackages(context_.inputs, plan_);
        plan_.classPath = classPathOf(context_);
        for (const AndroidPackage& package : packages) {
            findAbsentAbis(context_, package, packages.size() > 1, plan_);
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
    const Binary& fileOf(const Library* library) const { return *context_.files.open(library->path).binary; }

    LoadStep stepFor(const Library& library, const AndroidPackage& package,
                     const std::vector<const Library*>& all) const {
        const Binary& file = fileOf(&library);
        const auto isJni = [&](const Library* other) { return isLoadedByApp(fileOf(other)); };
        const auto isRival = [&](const Library* other) {
            return other != &library && other->archive == library.archive && isJni(other);
        };
        LoadStep step{.path = library.path};
        if (library.named || !file.damage.empty())
            return step;
        if (!isLoadedByApp(file) && (std::ranges::any_of(all, isJni) || !file.name().starts_with("lib"))) {
            step.stake = Stake::Optional;
            step.role = fmt::format("No JNI library needs {}, so the app may do without it.", file.name());
        } else if (package.app.isPart && library.archive != nullptr && std::ranges::any_of(all, isRival)) {
            // An app's build may leave some of an aar's libraries out, as React Native's does.
            step.stake = Stake::Optional;
            step.choice = fmt::format("the JNI libraries of {}", fileNameOf(library.archive->path()));
            step.role =
                fmt::format("{} is one of several JNI libraries, so an app may do without it.", file.name());
        }
        return step;
    }

    void addProcess(const AndroidPackage& package, const std::vector<const Library*>& libraries) {
        auto app = std::make_shared<AndroidApp>(package.app);
        Process process{.host = &host_};
        std::set<std::string_view> names;
        std::vector<std::string> passengers;
        std::vector<std::string> repeated;
        for (const Library* library : libraries) {
            appendUnique(app->folders, std::string(folderOf(library->path)));
            if (isPassenger(fileOf(library)) && !library->named)
                passengers.emplace_back(fileNameOf(library->path));
            else if (names.insert(fileNameOf(library->path)).second)
                process.steps.push_back(stepFor(*library, package, libraries));
            else
                repeated.emplace_back(fileNameOf(library->path));
        }
        if (!passengers.empty())
            appendUnique(plan_.notChecked,
                         "Programs, data, and code for other processors: " + listOf(passengers));
        if (!repeated.empty())
            appendUnique(plan_.notChecked,
                         "Further copies, of which an app can pack only one: " + listOf(repeated));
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
};

class Android final : public Runtime {
public:
    Android() : Runtime(androidRules) {}

    bool owns(const Platform& platform) const override { return platform.os == Os::Android; }

    std::vector<Platform> platformsFor(const Inputs& inputs, const Platform& /*here*/,
                                       Files& /*files*/) const override {
        if (!areForAndroid(inputs))
            return {};
        std::vector<Platform> platforms;
        for (const AndroidAbi& abi : androidAbis) {
            const auto isOfAbi = [&](const Library& library) {
                return !library.bystander && abiOf(library) == &abi;
            };
            // No device with a MIPS is left.
            if (!abi.name.starts_with("mips") && std::ranges::any_of(inputs.libraries, isOfAbi))
                appendUnique(platforms, {Os::Android, abi.cpu});
        }
        if (platforms.empty())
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
    HostProgram host_{.runtime = this, .info = {.kind = HostKind::Android, .description = "an Android app"}};
};

} // namespace

const Runtime& android() {
    static const Android runtime;
    return runtime;
}

} // namespace loadlens
