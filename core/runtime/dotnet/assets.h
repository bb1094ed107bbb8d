#pragma once

#include "machine/machine.h"

// A NuGet package keeps its files for each platform below runtimes/RID, where the "runtime identifier" is
// such as "win-x64". An application lists them in NAME.deps.json, from which .NET picks those that suit the
// machine.
namespace loadlens {

struct DotNetAsset {
    /// "SkiaSharp/2.88.8".
    std::string package = {};
    /// Below the application's folder.
    std::string path = {};
    /// Empty for a file that serves every platform.
    std::string rid = {};
    bool isNative = false;
    /// It is built from the application's own source.
    bool isOfProject = false;
    /// It is a part of .NET, which a self-contained application brings along.
    bool isOfRuntime = false;
};

struct DotNetAssets {
    std::vector<DotNetAsset> files = {};
    /// Set when it was published for one platform.
    std::string rid = {};
    /// It also takes RIDs that name a release of an OS, such as "win10-x64", as .NET did before 8.
    bool takesVersionedRids = false;
};

/// Of the items that are offered, all those of the lowest rank.
template <typename Rank, typename Item>
struct BestRanked {
    Rank rank = {};
    std::vector<Item> items = {};

    void offer(const Rank& own, Item item) {
        if (items.empty() || own < rank)
            *this = {own};
        if (own == rank)
            items.push_back(std::move(item));
    }
};

/// Empty when the file cannot be read.
DotNetAssets readDepsFile(const std::string& path, Files& files);

/// An unknown CPU stands for any, and an unknown OS for "unix", "any" or a platform that Loadlens does not
/// model.
Platform platformOfRid(std::string_view rid);
std::string ridOf(const Platform& platform);

/// Of each package and kind, the files of the best RID that it has.
std::vector<const DotNetAsset*> chooseAssets(const DotNetAssets& assets, const Platform& platform);

} // namespace loadlens
