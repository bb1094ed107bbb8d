// .NET as a host: the dotnet command, an application's own launcher, or a program for the .NET Framework.

#include "model/paths.h"
#include "model/text.h"
#include "runtime/dotnet/application.h"
#include "runtime/runtime.h"

#include <ranges>

namespace loadlens {
namespace {

constexpr HostRules dotNetRules = {
    .name = "dotnet",
    .kind = HostKind::DotNet,
    .product = ".NET",
    .typicalName = ".NET",
    .binding = HostRules::Binding::AtFirstCall,
    .loadFlags = load_flag::alteredSearchPath,
    .preloadsAreGlobal = false,
    .suppliedLibraries = "dotnet-supplies",
    .suppliedSymbols = "dotnet-symbols",
    .wrongCpuNoteOnWindows = ".NET says BadImageFormatException.",
    .installation = "the application",
    .possessive = "The application's",
};

/// A project's obj folder holds copies from which nothing runs.
bool isIntermediate(const Library& library, Files& files) {
    const auto at = library.path.rfind("/obj/");
    return !library.named && at != std::string::npos &&
           files.isFile(library.path.substr(0, at) + "/obj/project.assets.json");
}

/// Assemblies in jars, wheels and other runtimes' packages are the business of those.
std::vector<const Library*> mayBeOfDotNet(const Inputs& inputs, const std::vector<const Library*>& selected,
                                          Files& files) {
    const auto isSettings = [](const Archive::Entry& entry) {
        return entry.name.ends_with(".runtimeconfig.json");
    };
    std::set<const Archive*> telling;
    for (const auto& archive : inputs.archives)
        if (archive->path().ends_with(".nupkg") ||
            (archive->kind() == ArchiveKind::Plain && std::ranges::any_of(archive->entries(), isSettings)))
            telling.insert(archive.get());
    const std::set<const Library*> unpacked(selected.begin(), selected.end());
    std::vector<const Library*> libraries;
    for (const Library& library : inputs.libraries) {
        const auto holdsIt = [&](const std::string& site) { return isWithin(library.path, site); };
        const bool isReadable =
            library.archive == nullptr || telling.contains(library.archive) ||
            (library.archive->kind() == ArchiveKind::Plain && unpacked.contains(&library));
        if (isReadable &&
            (library.named || isInNuGetPackage(library) || library.platforms.front().os == Os::Windows) &&
            !library.bystander && !isIntermediate(library, files) &&
            (library.named ||
             (std::ranges::none_of(inputs.sites, holdsIt) && !contains(library.path, "/node_modules/"))))
            libraries.push_back(&library);
    }
    return libraries;
}

/// None where it runs wherever .NET does.
std::optional<Platform> platformOfApplication(const DotNetApplication& application, const Platform& here,
                                              Files& files) {
    if (Platform published = platformOfRid(application.assets.rid);
        published.os != Os::Unknown && published.cpu != Cpu::Unknown)
        return published;
    if (!application.launcher.empty())
        return files.open(application.launcher).binary->identity.platforms.front();
    const auto& deciding = application.mains.empty() ? application.assemblies : application.mains;
    const Assembly* assembly = deciding.empty() ? nullptr : files.assembly(deciding.front());
    if (assembly == nullptr ||
        (!application.isOfFramework && !assembly->isMixed &&
         (!holds(assembly->references, "mscorlib") || !application.assets.files.empty())))
        return std::nullopt;
    const PeFile& file = *files.open(deciding.front()).binary->pe;
    return Platform{Os::Windows, assembly->prefers32Bit                           ? Cpu::X86
                                 : !file.isAnyCpu() && file.cpu() != Cpu::Unknown ? file.cpu()
                                 : here.os == Os::Windows && here.cpu == Cpu::X86 ? Cpu::X86
                                                                                  : Cpu::X64};
}

class DotNet final : public Runtime {
public:
    DotNet() : Runtime(dotNetRules) {}

    bool isLauncher(std::string_view fileName) const override {
        return isOneOf(fileName, "dotnet dotnet.exe");
    }

    bool isEmbeddedIn(const std::string& program, Files& files) const override {
        return files.assembly(program) != nullptr || !assemblyStartedBy(program, files).empty();
    }

    std::string readInstallation(HostProgram& host, const std::string& launcher, Files& files,
                                 const Machine* /*target*/) const override {
        if (!isLauncher(fileNameOf(launcher)))
            return host.file->pe && host.file->pe->isManaged() ? ".NET Framework" : ".NET";
        host.home = folderOf(host.path);
        for (const std::string& release : files.expand(joinPath(host.home, "shared/Microsoft.NETCore.App/*")))
            if (compareVersions(fileNameOf(release), host.info.version) > 0)
                host.info.version = fileNameOf(release);
        return ".NET";
    }

    std::vector<std::string_view> launchers(const Machine& target) const override {
        return {target.isWindows() ? "dotnet.exe" : "dotnet"};
    }

    Places placesOn(const Machine& target, Files& /*files*/) const override {
        Places places;
        if (const auto home = target.variable("DOTNET_ROOT"); !home.empty())
            places.selectedHomes.emplace_back(home);
        for (const std::string& folder : target.programFolders)
            if (isAbsolute(folder))
                places.programs.push_back(joinPath(folder, launchers(target).front()));
        return places;
    }

    std::vector<Platform> platformsFor(const Inputs& inputs, const Platform& here,
                                       Files& files) const override {
        const auto applications = findDotNetApplications(mayBeOfDotNet(inputs, {}, files), inputs, files);
        if (applications.empty() || !inputs.classFiles.empty())
            return {};
        const DotNetApplication& first = applications.front();
        // Beside other programs or packages, the assemblies do not speak for all.
        const auto isOther = [&](const Library& library) {
            const auto holdsIt = [&](const DotNetApplication& each) {
                return !each.mains.empty() && each.holds(library);
            };
            if (!first.holds(library))
                return !isIntermediate(library, files) && std::ranges::none_of(applications, holdsIt);
            if (library.archive != nullptr && library.archive->kind() != ArchiveKind::Plain)
                return true;
            return !first.folder.empty() && first.assets.files.empty() && library.path != first.launcher &&
                   !holds(first.assemblies, library.path) &&
                   (first.mains.empty()
                        ? first.named.empty()
                        : isProgram(library, files) && folderOf(library.path) == first.folder &&
                              !startsWithIgnoringCase(fileNameOf(library.path), "unins"));
        };
        if (std::ranges::any_of(inputs.libraries, isOther))
            return {};
        const auto isManaged = [](const DotNetAsset& asset) { return !asset.isNative; };
        if (first.folder.empty() && std::ranges::none_of(first.assets.files, isManaged))
            return {};
        return {platformOfApplication(first, here, files).value_or(here)};
    }

    void planPackages(const Context& context, std::vector<const Library*>& libraries,
                      Plan& plan) const override {
        if (context.launch.java)
            return;
        for (const Library& library : context.inputs.libraries)
            if (isIntermediate(library, context.files)) {
                plan.explained.insert(&library);
                std::erase(libraries, &library);
                appendUnique(plan.notChecked, "The intermediate files of a build, in obj");
            }
        const auto candidates = mayBeOfDotNet(context.inputs, context.selection.libraries, context.files);
        auto applications = findDotNetApplications(candidates, context.inputs, context.files);
        if (applications.empty() || context.hosts.hostOf(nullptr, this).runtime != this)
            return;
        // The innermost first, since each takes what lies below its folder.
        for (const DotNetApplication& application : std::views::reverse(applications)) {
            const Platform& target = context.target.platform;
            const auto own = platformOfApplication(application, target, context.files);
            const bool isBound = application.isOfFramework || !application.assets.rid.empty();
            if (own &&
                (own->os != target.os || (!application.mains.empty() && own->cpu != target.cpu &&
                                          !isForAnyCpu(application, context.files))) &&
                (isBound || (application.mains.empty() && application.named.empty())))
                continue;
            const std::string& program =
                application.isOfFramework ? application.mains.front() : application.launcher;
            const HostProgram* host =
                program.empty() || !context.launch.program.empty() ? nullptr : context.hosts.read(program);
            if (host == nullptr || (host->info.cpu != target.cpu && host->info.cpu != Cpu::Unknown)) {
                host = &context.hosts.hostOf(nullptr, this);
                for (const Library* library : allLibraries(context.inputs))
                    if (library->path == application.launcher && !holds(libraries, library) &&
                        !library->named)
                        plan.explained.insert(library);
            }
            if (Process process = planDotNetApplication(context, application, *host, libraries, plan);
                !process.steps.empty())
                plan.processes.push_back(std::move(process));
        }
    }

private:
    static bool isForAnyCpu(const DotNetApplication& application, Files& files) {
        const std::string& main = application.mains.front();
        return application.assets.rid.empty() && files.open(main).binary->pe->isAnyCpu() &&
               !files.assembly(main)->prefers32Bit;
    }
};

} // namespace

const Runtime& dotNet() {
    static const DotNet runtime;
    return runtime;
}

} // namespace loadlens
