#include "runtime/python_packages.h"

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

/// Adds what importing packages does to a process's search.
class PackageRules {
public:
    PackageRules(Process& process, const Context& context) : process_(process), context_(context) {}

    /// Returns the step that then loads the file.
    LoadStep addFor(const std::string& path);

private:
    void addExisting(std::vector<std::string>& folders, const std::string& pattern);
    void addNvidiaFolders(const std::string& site);

    Process& process_;
    const Context& context_;
    std::set<std::pair<const void*, std::string>> expanded_;
    bool hasNvidiaFolders_ = false;
};

void PackageRules::addExisting(std::vector<std::string>& folders, const std::string& pattern) {
    Files& files = context_.files;
    if (expanded_.emplace(&folders, pattern).second)
        // Each wheel also shows the folders of the others.
        for (const auto& folder : files.expand(pattern))
            appendUnique(folders, files.isMounted(folder) ? files.realPath(folder) : folder);
}

void PackageRules::addNvidiaFolders(const std::string& site) {
    std::vector<std::string> sites = {site};
    if (!std::exchange(hasNvidiaFolders_, true)) {
        sites.insert(sites.end(), process_.host->sitePackages.begin(), process_.host->sitePackages.end());
        for (const auto& archive : context_.inputs.archives)
            sites.push_back(archive->path() + '!');
    }
    for (const auto& each : sites)
        for (const auto* folder : {"nvidia/*/lib", "nvidia/*/bin", "nvidia/*/bin/x86_64"})
            addExisting(process_.fallbackFolders, joinPath(each, folder));
}

LoadStep PackageRules::addFor(const std::string& path) {
    Files& files = context_.files;
    const std::string site = siteOf(path, files);
    const auto package = packageOf(path, site);
    const bool windows = context_.target.isWindows();
    const bool torch = package == "torch";
    if (windows) {
        // delvewheel names the folder after the distribution, which may differ from the package.
        const bool wheel = files.isMounted(site);
        const std::string libs = joinPath(site, package) + ".libs";
        addExisting(process_.dllFolders,
                    wheel || !files.isFolder(libs)
                        ? joinPath(site, wheel ? "*.libs" : "*" + std::string(package) + "*.libs")
                        : libs);
        addExisting(process_.dllFolders, joinPath(joinPath(site, package), ".libs"));
    }
    if (windows && torch) {
        addExisting(process_.dllFolders, joinPath(site, "torch/lib"));
        for (const auto* folder : {"Library/bin", "bin"})
            if (!process_.host->home.empty())
                addExisting(process_.dllFolders, joinPath(process_.host->home, folder));
    }
    const Binary& file = *files.open(path).binary;
    const bool usesTorch = torch || std::ranges::any_of(file.neededNames(), [](std::string_view name) {
                               return matchesPattern(name, "*torch*") || matchesPattern(name, "*c10*");
                           });
    // Such packages import torch first, and torch loads NVIDIA's wheels.
    if (usesTorch)
        addExisting(process_.fallbackFolders, joinPath(site, "torch/lib"));
    if (usesTorch || package == "nvidia")
        addNvidiaFolders(site);
    return {path, Stake::Essential, pythonLoadFlags, fileNameOf(path) == "libtorch_global_deps.so", torch};
}

/// The order of loading: torch's own libraries, extension modules, then what ctypes may open.
int phaseOf(const Library& library, const Context& context) {
    const auto name = fileNameOf(library.path);
    if (name == "libtorch_global_deps.so" ||
        (context.target.isWindows() && folderOf(library.path).ends_with("/torch/lib")))
        return 0;
    const Binary& file = *context.files.open(library.path).binary;
    return name.ends_with(".pyd") || contains(name, ".cpython-") || contains(name, ".abi3.") ||
                   file.exportsPrefix("PyInit_")
               ? 1
               : 2;
}

void assumeFindable(const std::vector<std::string>& folders, Process& process, Plan& plan) {
    for (const auto& folder : folders)
        appendUnique(process.fallbackFolders, folder);
    appendUnique(plan.assumed, "The package's start-up code makes all of its own libraries findable");
}

void addInstalledRules(const InstalledPackage& installed, Process& process, Plan& plan) {
    if (installed.loadsByHand)
        assumeFindable(installed.libraryFolders, process, plan);
}

/// A package may be spread over several wheels, as PyQt6's code and its Qt are. Empty outside a wheel.
std::string_view packageIn(const Library* library) {
    return library->archive != nullptr ? packageOf(library->path, library->archive->path() + '!') : "";
}

/// One process that imports all the modules. A wheel's other libraries may never be loaded.
Process processToImport(const Context& context, const std::vector<const Library*>& libraries) {
    std::vector<std::pair<int, const Library*>> ordered;
    std::set<const Archive*> withModules;
    std::set<std::string_view> packagesWithModules;
    for (const Library* library : libraries)
        if (ordered.emplace_back(phaseOf(*library, context), library).first == 1) {
            withModules.insert(library->archive);
            packagesWithModules.insert(packageIn(library));
        }
    std::ranges::stable_sort(ordered, {}, &std::pair<int, const Library*>::first);
    const auto module = std::ranges::find(ordered, 1, &std::pair<int, const Library*>::first);
    const Library& telling = *(module != ordered.end() ? module : ordered.begin())->second;

    Process process{&context.hosts.hostOf(context.files.open(telling.path).binary, HostKind::Python)};
    if (telling.archive != nullptr)
        context.files.overlayWheelsOn(process.host->sitePackages);
    process.dllFolders = process.host->dllFolders;
    PackageRules rules(process, context);
    for (const auto& [phase, library] : ordered) {
        LoadStep step = rules.addFor(library->path);
        if (process.host->info.kind != HostKind::Python)
            step.flags = 0;
        if (phase == 2 &&
            (withModules.contains(library->archive) || packagesWithModules.contains(packageIn(library))) &&
            context.files.open(step.path).binary->damage.empty())
            step.stake = Stake::Optional;
        process.steps.push_back(std::move(step));
    }
    demotePlugIns(process, context, telling.archive != nullptr ? "" : siteOf(telling.path, context.files));
    return process;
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

void planPythonFile(const Context& context, const std::string& path, const HostProgram& python,
                    InstalledPackages& installed, Plan& plan) {
    Process process{&python};
    process.dllFolders = python.dllFolders;
    process.steps.push_back(PackageRules(process, context).addFor(path));
    addInstalledRules(installed.contentsFor(path), process, plan);
    plan.processes.push_back(std::move(process));
}

void planInstalledPackage(const Context& context, const std::vector<const Library*>& libraries,
                          InstalledPackages& installed, Plan& plan) {
    Process process = processToImport(context, libraries);
    addInstalledRules(installed.contentsFor(libraries.front()->path), process, plan);
    plan.processes.push_back(std::move(process));
}

void planWheels(const Context& context, const std::vector<const Library*>& libraries, Plan& plan) {
    if (libraries.empty())
        return;
    Process process = processToImport(context, libraries);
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
            assumeFindable({std::string(folderOf(library->path))}, process, plan);
    plan.processes.push_back(std::move(process));
}

} // namespace loadlens
