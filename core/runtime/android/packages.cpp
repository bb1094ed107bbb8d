#include "runtime/android/packages.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens {
namespace {

/// It lies inside a package, which only carries it along. Sets of splits and downloads hold the real ones.
bool isCarried(std::string_view path) {
    const auto holder = archiveTopOf(path);
    return !holder.empty() &&
           (isCarried(holder.substr(0, holder.size() - 1)) ||
            archiveKindOfName(holder.substr(0, holder.size() - 1)).value_or(ArchiveKind::Plain) !=
                ArchiveKind::Plain);
}

bool isAndroidPackage(const Archive* archive) {
    return archive != nullptr && archive->kind() == ArchiveKind::Android && !isCarried(archive->path());
}

bool liesInAndroidPackage(const std::string& path, const Inputs& inputs) {
    return std::ranges::any_of(inputs.archives, [&](const auto& archive) {
        return isAndroidPackage(archive.get()) && isWithin(path, archive->path() + '!');
    });
}

class PackageFinder {
public:
    PackageFinder(const Inputs& inputs, Plan& plan) : inputs_(inputs), plan_(plan) {}

    std::vector<AndroidPackage> run() {
        std::vector<std::pair<const Archive*, AndroidApp>> manifests;
        for (const auto& archive : inputs_.archives)
            if (isAndroidPackage(archive.get())) {
                const auto manifest = readAndroidManifest(*archive);
                if (!manifest)
                    plan_.notChecked.push_back(displayPath(archive->path()) +
                                               " has no manifest that can be read");
                manifests.emplace_back(archive.get(), manifest.value_or(AndroidApp{
                                                          .isPart = archive->path().ends_with(".aar")}));
            }
        std::ranges::stable_partition(manifests, [](const auto& each) { return !each.second.isSplit; });
        for (const auto& [archive, app] : manifests)
            addArchive(*archive, app);
        addLibraries();
        std::vector<AndroidPackage> found;
        found.reserve(packages_.size());
        for (auto& [key, package] : packages_)
            found.push_back(std::move(package));
        return found;
    }

private:
    /// A split belongs to a base of its name, and best to one in its folder.
    std::string keyOf(const Archive& archive, const AndroidApp& app) const {
        std::string key = app.isPart ? "" : archive.path();
        for (const auto& [path, package] : packages_)
            if (app.isSplit && package.app.name == app.name &&
                (key == archive.path() || folderOf(path) == folderOf(archive.path())))
                key = path;
        return key;
    }

    void addArchive(const Archive& archive, const AndroidApp& app) {
        AndroidPackage& package = packages_[keyOf(archive, app)];
        // Of several aars, the most demanding one speaks for all.
        if (package.archives.empty() || (app.isPart && app.minSdk > package.app.minSdk))
            package.app = app;
        if (package.archives.empty() || app.isPart)
            package.title = package.archives.empty() ? fileNameOf(archive.path()) : "the app";
        package.archives.push_back(&archive);
        packageOf_[&archive] = &package;
    }

    /// Loose files go with the aars. Without any, each jniLibs folder stands alone, since builds repeat their
    /// names.
    AndroidPackage& packageOfLoose(const Library& library) {
        const auto folder = folderOf(library.path);
        const bool standsAlone = library.archive == nullptr && !packages_.contains("");
        const std::string key(!standsAlone                                     ? ""
                              : androidAbiNamed(fileNameOf(folder)) != nullptr ? folderOf(folder)
                                                                               : folder);
        return packages_.try_emplace(key, AndroidPackage{.app = {.isPart = true}, .title = "the app"})
            .first->second;
    }

    void addLibraries() {
        std::vector<std::string> elsewhere;
        for (const Library& library : inputs_.libraries) {
            const AndroidAbi* abi = abiOf(library);
            if (abi == nullptr && !liesInAndroidPackage(library.path, inputs_))
                continue;
            plan_.explained.insert(&library);
            const auto name = fileNameOf(library.path);
            AndroidPackage* package = abi == nullptr                      ? nullptr
                                      : isAndroidPackage(library.archive) ? packageOf_.at(library.archive)
                                                                          : &packageOfLoose(library);
            if (package != nullptr && (package->app.installs(name) || library.archive == nullptr))
                package->libraries[abi->name].push_back(&library);
            else
                elsewhere.emplace_back(name);
        }
        removeRepeats(elsewhere);
        if (!elsewhere.empty())
            plan_.notChecked.push_back("Files that Android does not install as libraries: " +
                                       listOf(elsewhere));
    }

    const Inputs& inputs_;
    Plan& plan_;
    /// By the path of the base or the folder; that of the aars is empty.
    std::map<std::string, AndroidPackage> packages_;
    std::map<const Archive*, AndroidPackage*> packageOf_;
};

} // namespace

const AndroidAbi* AndroidPackage::abiFor(Cpu cpu) const {
    const auto found = std::ranges::find_if(
        androidAbis, [&](const AndroidAbi& abi) { return abi.cpu == cpu && libraries.contains(abi.name); });
    return found != androidAbis.end() ? &*found : nullptr;
}

std::string_view entryOf(const Library& library) {
    return std::string_view(library.path).substr(library.archive->path().size() + archiveSeparator.size());
}

const AndroidAbi* abiOf(const Library& library) {
    const AndroidAbi* named = androidAbiNamed(fileNameOf(folderOf(library.path)));
    if (library.archive != nullptr && isCarried(library.archive->path()))
        return nullptr;
    if (isAndroidPackage(library.archive)) {
        const auto top = folderOf(folderOf(entryOf(library)));
        const bool isOfModule = library.archive->path().ends_with(".aab") && fileNameOf(top) == "lib" &&
                                !contains(folderOf(top), "/");
        return top == "lib" || top == "jni" || isOfModule ? named : nullptr;
    }
    const Platform& own = library.platforms.front();
    const auto ofCpu = std::ranges::find(androidAbis, own.cpu, &AndroidAbi::cpu);
    return named != nullptr && library.path.ends_with(".so")     ? named
           : own.os == Os::Android && ofCpu != androidAbis.end() ? &*ofCpu
                                                                 : nullptr;
}

bool areForAndroid(const Inputs& inputs) {
    const auto isAndroids = [](const Library& library) {
        return library.platforms.front().os == Os::Android && abiOf(library) != nullptr;
    };
    bool hasApp = false;
    bool hasAar = false;
    bool hasJar = false;
    for (const auto& archive : inputs.archives)
        if (isAndroidPackage(archive.get()))
            (archive->path().ends_with(".aar") ? hasAar : hasApp) = true;
        else if (archive->kind() == ArchiveKind::Plain || isCarried(archive->path()))
            continue;
        else if (archive->kind() == ArchiveKind::Wheel || !manifestValue(*archive, "Main-Class").empty())
            return false;
        else
            hasJar = true;
    const bool hasNatives = std::ranges::any_of(inputs.libraries, isAndroids);
    // A folder's name counts only beside files whose headers say Android; a jar only beside an aar with
    // natives.
    const auto mayBeAndroids = [&](const Library& library) {
        return liesInAndroidPackage(library.path, inputs) || isAndroids(library) ||
               (abiOf(library) != nullptr && hasNatives && !hasApp);
    };
    return (hasApp || hasAar || hasNatives) && (!hasJar || (hasAar && hasNatives)) &&
           inputs.classFiles.empty() && inputs.nodePackages.empty() && inputs.sites.empty() &&
           std::ranges::all_of(inputs.libraries, mayBeAndroids);
}

std::vector<AndroidPackage> findAndroidPackages(const Inputs& inputs, Plan& plan) {
    return PackageFinder(inputs, plan).run();
}

} // namespace loadlens
