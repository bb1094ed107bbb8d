// See deps_format.cpp in the source of .NET's host.

#include "runtime/dotnet/assets.h"

#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace loadlens {
namespace {

using nlohmann::json;

void addAssets(const std::string& package, const json& groups, std::string_view type, DotNetAssets& assets) {
    for (const std::string group : {"runtime", "native", "runtimeTargets"})
        for (const json entries = groups.value(group, json::object());
             const auto& [path, facts] : entries.items()) {
            const bool isSpecific = group == "runtimeTargets";
            // The others are copied to the top of the application's folder.
            assets.files.push_back(
                {.package = package,
                 .path = std::string(isSpecific ? path : fileNameOf(path)),
                 .rid = isSpecific ? facts.value("rid", "") : "",
                 .isNative = (isSpecific ? facts.value("assetType", "") : group) == "native",
                 .isOfProject = type == "project",
                 .isOfRuntime =
                     type == "runtimepack" || package.starts_with("Microsoft.NETCore.App.Runtime.")});
        }
}

DotNetAssets parseDeps(std::string_view text, std::string_view settings) {
    DotNetAssets assets;
    try {
        const json deps = json::parse(text, nullptr, true, true);
        // ".NETCoreApp,Version=v8.0/linux-x64".
        const std::string target = deps.at("runtimeTarget").at("name");
        assets.rid = contains(target, "/") ? fileNameOf(target) : "";
        assets.takesVersionedRids = leadingNumber(split(split(target, "/").front(), "v").back()) < 8 ||
                                    contains(settings, "UseRidGraph\": true");
        for (const auto& [package, groups] : deps.at("targets").at(target).items())
            addAssets(package, groups, deps.at("libraries").at(package).value("type", ""), assets);
    } catch (const json::exception&) {
        return {};
    }
    return assets;
}

/// Lower is better; none when .NET does not take it.
std::optional<int> rankOfRid(const std::string& rid, const Platform& platform, bool takesVersioned) {
    const std::string own = ridOf(platform);
    const std::string cpu(split(own, "-").back());
    std::vector<std::string> order = {own, own.substr(0, own.rfind('-'))};
    if (platform.musl)
        order.insert(order.end(), {"linux-" + cpu, "linux"});
    if (platform.os != Os::Windows)
        order.insert(order.end(), {"unix-" + cpu, "unix"});
    order.insert(order.end(), {"any", ""});
    if (const auto found = std::ranges::find(order, rid); found != order.end())
        return 2 * static_cast<int>(found - order.begin());
    const Platform named = platformOfRid(rid);
    if (takesVersioned && named.os == platform.os && named.musl == platform.musl &&
        !rid.starts_with("linux") && (named.cpu == platform.cpu || named.cpu == Cpu::Unknown))
        return named.cpu == platform.cpu ? 1 : 3;
    return std::nullopt;
}

} // namespace

DotNetAssets readDepsFile(const std::string& path, Files& files) {
    const Binary* file = files.open(path).binary;
    const std::string_view settings = files.text(replaced(path, ".deps.json", ".runtimeconfig.json"));
    return file == nullptr ? DotNetAssets{}
                           : files.disk().ask({Question::Topic::DotNetAssets, file->path},
                                              [&] { return parseDeps(file->bytes().text(), settings); });
}

Platform platformOfRid(std::string_view rid) {
    const auto words = split(rid, "-");
    const auto system = words.front().substr(0, words.front().find_first_of(".0123456789"));
    const bool isLinux = isOneOf(system, "linux alpine debian ubuntu rhel centos fedora opensuse sles ol") &&
                         !contains(rid, "bionic");
    return {.os = system == "win"   ? Os::Windows
                  : system == "osx" ? Os::MacOs
                  : isLinux         ? Os::Linux
                                    : Os::Unknown,
            .cpu = parsePlatform(fmt::format("linux-{}", words.back())).value_or(Platform{}).cpu,
            .musl = system == "alpine" || contains(rid, "musl")};
}

std::string ridOf(const Platform& platform) {
    return fmt::format("{}-{}",
                       platform.os == Os::Windows ? "win"
                       : platform.os == Os::MacOs ? "osx"
                       : platform.musl            ? "linux-musl"
                                                  : "linux",
                       platform.cpu == Cpu::X64 ? "x64" : toString(platform.cpu));
}

std::vector<const DotNetAsset*> chooseAssets(const DotNetAssets& assets, const Platform& platform) {
    std::map<std::pair<std::string_view, bool>, BestRanked<int, const DotNetAsset*>> groups;
    for (const DotNetAsset& asset : assets.files)
        if (const auto rank = rankOfRid(asset.rid, platform, assets.takesVersionedRids))
            groups[{asset.package, asset.isNative}].offer(*rank, &asset);
    std::vector<const DotNetAsset*> chosen;
    for (const auto& [group, best] : groups)
        chosen.insert(chosen.end(), best.items.begin(), best.items.end());
    std::ranges::sort(chosen);
    return chosen;
}

} // namespace loadlens
