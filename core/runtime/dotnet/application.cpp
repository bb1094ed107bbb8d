#include "runtime/dotnet/application.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens {
namespace {

/// Lower is better. Of a package's builds for several frameworks, a project gets one.
std::pair<int, int> rankOfFramework(std::string_view name) {
    const int version = leadingNumber(name.substr(std::min(name.find_first_of("0123456789"), name.size())));
    const int family = contains(name, "-")               ? 4
                       : matchesPattern(name, "net#.#")  ? 0
                       : name.starts_with("netcoreapp")  ? 1
                       : name.starts_with("netstandard") ? 2
                       : matchesPattern(name, "net#")    ? 3
                                                         : 5;
    return {family, -version};
}

/// Files below lib/FRAMEWORK, runtimes/RID/lib/FRAMEWORK and runtimes/RID/native of `top`.
void addAssetsByPlace(const std::string& top, const Inputs& inputs, DotNetAssets& assets) {
    std::map<std::string, BestRanked<std::pair<int, int>, DotNetAsset>> managedByRid;
    for (const Library& library : inputs.libraries) {
        if (!isWithin(library.path, top))
            continue;
        const auto parts = split(std::string_view(library.path).substr(top.size() + 1), "/");
        const bool isSpecific = parts.size() >= 4 && parts[0] == "runtimes";
        const std::size_t kind = isSpecific ? 2 : 0;
        DotNetAsset asset{.package = top,
                          .path = library.path,
                          .rid = std::string(isSpecific ? parts[1] : ""),
                          .isNative = parts[kind] == "native"};
        if (isSpecific && asset.isNative)
            assets.files.push_back(std::move(asset));
        else if (parts[kind] == "lib" && parts.size() == kind + 3)
            managedByRid[asset.rid].offer(rankOfFramework(parts[kind + 1]), asset);
    }
    for (const auto& [rid, best] : managedByRid)
        assets.files.insert(assets.files.end(), best.items.begin(), best.items.end());
}

void readFolder(DotNetApplication& application, Files& files) {
    for (const std::string& path : files.expand(joinPath(application.folder, "*.deps.json"))) {
        DotNetAssets assets = readDepsFile(path, files);
        for (DotNetAsset& asset : assets.files)
            asset.path = joinPath(application.folder, asset.path);
        assets.files.insert(assets.files.begin(), application.assets.files.begin(),
                            application.assets.files.end());
        application.assets = std::move(assets);
    }
    for (const std::string& main : application.mains) {
        const std::string stem = main.substr(0, main.rfind('.'));
        application.isOfFramework = application.isOfFramework || endsWithIgnoringCase(main, ".exe");
        for (const std::string& launcher : {stem + ".exe", stem})
            if (application.launcher.empty() && assemblyStartedBy(launcher, files) == main)
                application.launcher = launcher;
    }
}

} // namespace

bool isInNuGetPackage(const Library& library) {
    return library.archive != nullptr && library.archive->path().ends_with(".nupkg");
}

bool DotNetApplication::holds(const Library& library) const {
    return folder.empty() ? isInNuGetPackage(library) : isWithin(library.path, folder);
}

std::string assemblyStartedBy(const std::string& program, Files& files) {
    const Binary* file = files.open(program).binary;
    if (file == nullptr || !file->isProgram() || (file->pe && file->pe->isManaged()))
        return {};
    // The build writes the assembly's name into its launcher.
    const std::string assembly = (file->pe ? program.substr(0, program.rfind('.')) : program) + ".dll";
    const Binary* started = files.isFile(assembly) ? files.open(assembly).binary : nullptr;
    return started != nullptr && started->pe && started->pe->isManaged() &&
                   files.spells(*file, std::string(fileNameOf(assembly)) + '\0')
               ? assembly
               : "";
}

std::vector<DotNetApplication> findDotNetApplications(const std::vector<const Library*>& libraries,
                                                      const Inputs& inputs, Files& files) {
    std::map<std::string, DotNetApplication> byFolder;
    std::vector<std::pair<std::string, bool>> others;
    std::set<std::string> packages;
    for (const Library* library : libraries) {
        if (isInNuGetPackage(*library)) {
            packages.insert(library->archive->path());
            continue;
        }
        const std::string started = library->named ? assemblyStartedBy(library->path, files) : "";
        const std::string& path = started.empty() ? library->path : started;
        const Assembly* assembly = files.assembly(path);
        // Without its settings, .NET does not start it.
        const bool isMain = assembly != nullptr && assembly->hasMain &&
                            (endsWithIgnoringCase(path, ".exe") ||
                             files.isFile(path.substr(0, path.rfind('.')) + ".runtimeconfig.json"));
        if (assembly != nullptr && !isMain)
            others.emplace_back(path, library->named);
        if (!isMain)
            continue;
        DotNetApplication& application = byFolder[std::string(folderOf(path))];
        appendUnique(application.mains, path);
        application.assemblies.push_back(path);
        if (library->named)
            for (const std::string& beside : files.expand(joinPath(folderOf(path), "*.dll")))
                application.assemblies.push_back(beside);
    }
    for (const auto& [path, isNamed] : others) {
        auto folder = folderOf(path);
        while (!folder.empty() &&
               (!byFolder.contains(std::string(folder)) || byFolder.at(std::string(folder)).mains.empty()))
            folder = folderOf(folder);
        const auto specific = path.rfind("/runtimes/");
        DotNetApplication& application =
            byFolder[!folder.empty()                             ? std::string(folder)
                     : specific != std::string::npos && !isNamed ? path.substr(0, specific)
                                                                 : std::string(folderOf(path))];
        application.assemblies.push_back(path);
        if (isNamed)
            application.named.insert(path);
    }
    std::vector<DotNetApplication> applications;
    for (auto& [folder, application] : byFolder) {
        application.folder = folder;
        removeRepeats(application.assemblies);
        readFolder(application, files);
        applications.push_back(std::move(application));
    }
    if (!packages.empty())
        applications.emplace_back();
    for (const std::string& package : packages)
        addAssetsByPlace(package + '!', inputs, applications.back().assets);
    return applications;
}

} // namespace loadlens
