#include "host/python_packages.h"

#include "model/paths.h"
#include "model/text.h"

#include <utility>

namespace loadlens {
namespace {

/// The folder that holds the file's top-level package: site-packages, or a wheel's top.
std::string siteOf(const std::string& path, Files& files) {
    if (files.isMounted(path))
        return std::string(archiveTopOf(path));
    for (auto folder = folderOf(path); !folder.empty(); folder = folderOf(folder))
        if (isOneOf(fileNameOf(folder), "site-packages dist-packages") ||
            files.isFolder(std::string(folder) + ".libs"))
            return std::string(fileNameOf(folder).ends_with("-packages") ? folder : folderOf(folder));
    std::string site(folderOf(path));
    for (auto folder = folderOf(path); !folderOf(folder).empty(); folder = folderOf(folder))
        if (files.isFile(joinPath(folder, "__init__.py")) ||
            (fileNameOf(folder) == "torch" && files.isFolder(joinPath(folder, "lib"))))
            site = folderOf(folder);
    return site;
}

std::string_view packageOf(std::string_view path, std::string_view site) {
    const auto inside = trim(path.substr(site.size()), "/");
    return inside.substr(0, inside.find('/'));
}

/// Adds what importing packages does to a job's search.
class PackageRules {
public:
    PackageRules(Job& job, const Setting& setting) : job_(job), setting_(setting) {}

    /// Returns the step that then loads the file.
    LoadStep addFor(const std::string& path);

private:
    void addExisting(std::vector<std::string>& folders, const std::string& pattern);
    void addNvidiaFolders(const std::string& site);

    Job& job_;
    const Setting& setting_;
    std::set<std::pair<const void*, std::string>> expanded_;
    bool hasNvidiaFolders_ = false;
};

void PackageRules::addExisting(std::vector<std::string>& folders, const std::string& pattern) {
    Files& files = setting_.files;
    if (expanded_.emplace(&folders, pattern).second)
        // Each wheel also shows the folders of the others.
        for (const auto& folder : files.expand(pattern))
            appendUnique(folders, files.isMounted(folder) ? files.realPath(folder) : folder);
}

void PackageRules::addNvidiaFolders(const std::string& site) {
    std::vector<std::string> sites = {site};
    if (!std::exchange(hasNvidiaFolders_, true)) {
        sites.insert(sites.end(), job_.host->sitePackages.begin(), job_.host->sitePackages.end());
        for (const auto& archive : setting_.inputs.archives)
            sites.push_back(archive->path() + '!');
    }
    for (const auto& each : sites)
        for (const auto* folder : {"nvidia/*/lib", "nvidia/*/bin", "nvidia/*/bin/x86_64"})
            addExisting(job_.fallbackFolders, joinPath(each, folder));
}

LoadStep PackageRules::addFor(const std::string& path) {
    Files& files = setting_.files;
    const std::string site = siteOf(path, files);
    const auto package = packageOf(path, site);
    const bool windows = setting_.target.isWindows();
    const bool torch = package == "torch";
    if (windows) {
        // delvewheel names the folder after the distribution, which may differ from the package.
        const bool wheel = files.isMounted(site);
        const std::string libs = joinPath(site, package) + ".libs";
        addExisting(job_.dllFolders,
                    wheel || !files.isFolder(libs)
                        ? joinPath(site, wheel ? "*.libs" : "*" + std::string(package) + "*.libs")
                        : libs);
        addExisting(job_.dllFolders, joinPath(joinPath(site, package), ".libs"));
    }
    if (windows && torch) {
        addExisting(job_.dllFolders, joinPath(site, "torch/lib"));
        for (const auto* folder : {"Library/bin", "bin"})
            if (!job_.host->home.empty())
                addExisting(job_.dllFolders, joinPath(job_.host->home, folder));
    }
    const Binary& file = *files.open(path).binary;
    const bool usesTorch = torch || std::ranges::any_of(file.neededNames(), [](std::string_view name) {
                               return matchesPattern(name, "*torch*") || matchesPattern(name, "*c10*");
                           });
    // Such packages import torch first, and torch loads NVIDIA's wheels.
    if (usesTorch)
        addExisting(job_.fallbackFolders, joinPath(site, "torch/lib"));
    if (usesTorch || package == "nvidia")
        addNvidiaFolders(site);
    return {path, Stake::Essential, pythonLoadFlags, fileNameOf(path) == "libtorch_global_deps.so", torch};
}

/// The order of loading: torch's own libraries, extension modules, then what ctypes may open.
int phaseOf(const Library& library, const Setting& setting) {
    const auto name = fileNameOf(library.path);
    if (name == "libtorch_global_deps.so" ||
        (setting.target.isWindows() && folderOf(library.path).ends_with("/torch/lib")))
        return 0;
    const Binary& file = *setting.files.open(library.path).binary;
    return name.ends_with(".pyd") || contains(name, ".cpython-") || contains(name, ".abi3.") ||
                   file.exportsPrefix("PyInit_")
               ? 1
               : 2;
}

void assumeFindable(const std::vector<std::string>& folders, Job& job, Plan& plan) {
    for (const auto& folder : folders)
        appendUnique(job.fallbackFolders, folder);
    appendUnique(plan.assumed, "The package's start-up code makes all of its own libraries findable");
}

void addInstalledRules(const InstalledPackage& installed, Job& job, Plan& plan) {
    if (installed.loadsByHand)
        assumeFindable(installed.libraryFolders, job, plan);
}

/// A package may be spread over several wheels, as PyQt6's code and its Qt are. Empty outside a wheel.
std::string_view packageIn(const Library* library) {
    return library->archive != nullptr ? packageOf(library->path, library->archive->path() + '!') : "";
}

/// One process that imports all the modules. A wheel's other libraries may never be loaded.
Job jobToImport(const Setting& setting, const std::vector<const Library*>& libraries) {
    std::vector<std::pair<int, const Library*>> ordered;
    std::set<const Archive*> withModules;
    std::set<std::string_view> packagesWithModules;
    for (const Library* library : libraries)
        if (ordered.emplace_back(phaseOf(*library, setting), library).first == 1) {
            withModules.insert(library->archive);
            packagesWithModules.insert(packageIn(library));
        }
    std::ranges::stable_sort(ordered, {}, &std::pair<int, const Library*>::first);
    const auto module = std::ranges::find(ordered, 1, &std::pair<int, const Library*>::first);
    const Library& telling = *(module != ordered.end() ? module : ordered.begin())->second;

    Job job{&setting.hosts.hostOf(setting.files.open(telling.path).binary, HostKind::Python)};
    if (telling.archive != nullptr)
        setting.files.overlayWheelsOn(job.host->sitePackages);
    job.dllFolders = job.host->dllFolders;
    PackageRules rules(job, setting);
    for (const auto& [phase, library] : ordered) {
        LoadStep step = rules.addFor(library->path);
        if (job.host->info.kind != HostKind::Python)
            step.flags = 0;
        if (phase == 2 &&
            (withModules.contains(library->archive) || packagesWithModules.contains(packageIn(library))) &&
            setting.files.open(step.path).binary->damage.empty())
            step.stake = Stake::Optional;
        job.steps.push_back(std::move(step));
    }
    demotePlugIns(job, setting, telling.archive != nullptr ? "" : siteOf(telling.path, setting.files));
    return job;
}

} // namespace

std::string InstalledPackages::packageHolding(const std::string& path) {
    const std::string site = siteOf(path, files_);
    // delvewheel's and auditwheel's folders belong to the package beside them.
    std::string package(packageOf(path, site));
    if (package.ends_with(".libs") && files_.isFolder(joinPath(site, package.substr(0, package.rfind('.')))))
        package.resize(package.rfind('.'));
    const auto [known, fresh] = installed_.try_emplace(joinPath(site, package), false);
    if (fresh)
        known->second = files_.isFolder(known->first) && isInstalled(site, package, files_);
    return known->second ? known->first : "";
}

const InstalledPackage& InstalledPackages::contentsFor(const std::string& path) {
    const std::string site = siteOf(path, files_);
    const auto package = packageOf(path, site);
    const auto [known, fresh] = contents_.try_emplace(joinPath(site, package));
    if (fresh)
        known->second = readInstalledPackage(site, package, files_);
    return known->second;
}

void planPythonFile(const Setting& setting, const std::string& path, const HostProgram& python,
                    InstalledPackages& installed, Plan& plan) {
    Job job{&python};
    job.dllFolders = python.dllFolders;
    job.steps.push_back(PackageRules(job, setting).addFor(path));
    addInstalledRules(installed.contentsFor(path), job, plan);
    plan.jobs.push_back(std::move(job));
}

void planInstalledPackage(const Setting& setting, const std::vector<const Library*>& libraries,
                          InstalledPackages& installed, Plan& plan) {
    Job job = jobToImport(setting, libraries);
    addInstalledRules(installed.contentsFor(libraries.front()->path), job, plan);
    plan.jobs.push_back(std::move(job));
}

void planWheels(const Setting& setting, const std::vector<const Library*>& libraries, Plan& plan) {
    if (libraries.empty())
        return;
    Job job = jobToImport(setting, libraries);
    std::map<const Archive*, bool> byHand;
    std::set<std::string_view> packagesByHand;
    for (const Library* library : libraries) {
        const auto [known, fresh] = byHand.try_emplace(library->archive, false);
        if (fresh)
            known->second = loadsByHand(*library->archive);
        if (known->second)
            packagesByHand.insert(packageIn(library));
    }
    for (const Library* library : libraries)
        if (packagesByHand.contains(packageIn(library)))
            assumeFindable({std::string(folderOf(library->path))}, job, plan);
    plan.jobs.push_back(std::move(job));
}

} // namespace loadlens
