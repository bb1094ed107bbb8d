#include "runtime/dotnet/shipped.h"

#include "model/paths.h"
#include "model/text.h"
#include "runtime/dotnet/names.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// A fitting file lies beside the assembly, and is not found.
Advice adviceOnNeighbour(const NativeImport& import, const std::string& path) {
    if ((import.searchFlags.value_or(NativeImport::besideAssembly) & NativeImport::besideAssembly) == 0)
        return {
            .evidence =
                {"It lies beside the assembly, whose DefaultDllImportSearchPaths leaves out that folder."},
            .fixes = {{"Add DllImportSearchPath.AssemblyDirectory to that attribute"}}};
    return {.evidence = {fmt::format(R"({} lies beside the assembly, but .NET does not make that of "{}".)",
                                     fileNameOf(path), import.library)},
            .fixes = {{"In DllImport, write the name as the file has it, without its suffix"}}};
}

} // namespace

ShippedNatives::ShippedNatives(const Context& context, const DotNetApplication& application)
    : context_(context) {
    for (const DotNetAsset& asset : application.assets.files)
        if (asset.isNative && !asset.isOfRuntime)
            add(asset.path, &asset);
    if (application.folder.empty())
        return;
    for (const auto* pattern : {"*", "x64/*", "x86/*", "arm64/*", "runtimes/*/native/*"})
        for (const std::string& path : context.files.expand(joinPath(application.folder, pattern)))
            add(path, nullptr);
    for (const Library& library : context.inputs.libraries)
        if (application.holds(library))
            add(library.path, nullptr);
}

void ShippedNatives::add(const std::string& path, const DotNetAsset* asset) {
    const auto os = osOfLibraryName(fileNameOf(path));
    if (!os || !seen_.insert(path).second)
        return;
    const auto above = folderOf(folderOf(path));
    const bool isInRidFolder =
        fileNameOf(folderOf(path)) == "native" && fileNameOf(folderOf(above)) == "runtimes";
    const std::string_view rid = asset != nullptr ? std::string_view(asset->rid)
                                 : isInRidFolder  ? fileNameOf(above)
                                                  : "";
    std::vector<Platform> platforms = {rid.empty() ? Platform{*os} : platformOfRid(rid)};
    if (const Binary* file = rid.empty() ? context_.files.open(path).binary : nullptr;
        file != nullptr && file->identity.isBinary())
        platforms = file->pe && file->pe->isManaged() ? std::vector<Platform>() : file->identity.platforms;
    for (const Platform& platform : platforms)
        byStem_[stemOfImport(path)].push_back({path, platform, asset});
}

const std::vector<ShippedNatives::Build>& ShippedNatives::buildsOf(const std::string& library) const {
    static const std::vector<Build> noBuilds;
    const auto found = byStem_.find(stemOfImport(library));
    return found != byStem_.end() ? found->second : noBuilds;
}

bool ShippedNatives::isMeantForAll(const std::string& library) const {
    std::set<Os> systems;
    for (const Build& build : buildsOf(library))
        systems.insert(build.platform.os);
    return systems.contains(context_.target.platform.os) || systems.size() > 1;
}

const ShippedNatives::Build* ShippedNatives::fittingBuild(const std::string& library) const {
    const Build* listed = nullptr;
    for (const Build& build : buildsOf(library))
        if (suits({build.path, {build.platform}}, context_.target.platform)) {
            if (context_.files.isFile(build.path))
                return &build;
            listed = &build;
        }
    return listed;
}

std::string ShippedNatives::fittingFile(const std::string& library) const {
    const Build* build = fittingBuild(library);
    return build != nullptr && context_.files.isFile(build->path) ? build->path : "";
}

std::optional<Advice> ShippedNatives::adviceOnAbsent(const NativeImport& import, const std::string& assembly,
                                                     const std::vector<const DotNetAsset*>& chosen) const {
    const Machine& target = context_.target;
    const Build* fitting = fittingBuild(import.library);
    if (buildsOf(import.library).empty())
        return std::nullopt;
    if (fitting == nullptr)
        return adviceOnOtherPlatforms(buildsOf(import.library), assembly);
    if (!context_.files.isFile(fitting->path))
        return Advice{.evidence = {fmt::format("The deps.json lists {}, but that file is not there.",
                                               displayPath(fitting->path))},
                      .fixes = {{"Publish the program again, and copy its whole folder, with runtimes/"}}};
    if (folderOf(fitting->path) == folderOf(assembly))
        return adviceOnNeighbour(import, fitting->path);
    if (fitting->asset != nullptr && !holds(chosen, fitting->asset))
        return Advice{
            .evidence = {fmt::format(
                "It is there for {}, but from .NET 8 on only general names such as {} count.",
                fitting->asset->rid, ridOf(target.platform))},
            .fixes = {
                {"Update its package, or add this to the project file",
                 R"(<ItemGroup><RuntimeHostConfigurationOption Include="System.Runtime.Loader.UseRidGraph" Value="true"/></ItemGroup>)"}}};
    return Advice{
        .evidence = {fmt::format("{} fits, but .NET does not look there.", displayPath(fitting->path))},
        .fixes = {{fmt::format("Copy {} into {}", target.spelling(fitting->path),
                               target.spelling(std::string(folderOf(assembly))))}}};
}

Advice ShippedNatives::adviceOnOtherPlatforms(const std::vector<Build>& builds,
                                              const std::string& assembly) const {
    const std::string rid = ridOf(context_.target.platform);
    std::vector<std::string> platforms;
    Fix fix{fmt::format("Add the package that has its build for {}, or put that build beside {}", rid,
                        fileNameOf(assembly))};
    for (const Build& build : builds) {
        appendUnique(platforms, build.asset != nullptr && !build.asset->rid.empty()
                                    ? build.asset->rid
                                    : describe(build.platform));
        // SkiaSharp and its kin leave the package for Linux to the application.
        const auto package = split(build.asset != nullptr ? std::string_view(build.asset->package) : "", "/");
        if (const auto family = package.front().find(".NativeAssets.");
            family != std::string_view::npos && context_.target.platform.os == Os::Linux &&
            package.size() == 2 && isPlainName(package.front()) && isPlainName(package.back()) &&
            std::ranges::none_of(builds, [](const Build& each) { return each.platform.os == Os::Linux; }))
            fix = {"Add its package for Linux to the project, and build again",
                   fmt::format("dotnet add package {}.NativeAssets.Linux --version {}",
                               package.front().substr(0, family), package.back())};
    }
    return {.cause = "Native libraries are missing for " + rid,
            .evidence = {fmt::format("It is there for {}, but not for {}.", listOf(platforms, 8), rid)},
            .fixes = {std::move(fix)}};
}

} // namespace loadlens
