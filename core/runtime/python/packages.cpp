#include "model/paths.h"
#include "model/text.h"
#include "runtime/python/parts.h"
#include "runtime/python/python_planning.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens::python {
namespace {

using Paths = std::set<std::string_view>;

LostFile describeLoss(const std::string& name, const Distribution& distribution) {
    LostFile lost{.name = std::string(fileNameOf(name)),
                  .evidence = fmt::format("The package's RECORD lists {}.", name)};
    if (distribution.wheel != nullptr) {
        lost.package = fileNameOf(distribution.wheel->path());
        lost.fix = {"Download or build the wheel again"};
        return lost;
    }
    const std::string release = fmt::format("{}=={}", distribution.name, distribution.version);
    lost.package = "the installed " + distribution.name;
    lost.fix = {"Install it again; if the file then goes once more, look in the virus scanner's quarantine",
                isPlainName(distribution.name) && isPlainName(distribution.version)
                    ? "python -m pip install --force-reinstall --no-deps " + release
                    : ""};
    return lost;
}

/// A wheel may hold a module for each of several Pythons.
void dropOtherReleases(Process& process) {
    const auto stemOf = [](const LoadStep& step) {
        return joinPath(folderOf(step.path), topNameOf(fileNameOf(step.path)));
    };
    const auto fits = [&](const LoadStep& step) {
        const std::string built = versionInTag(fileNameOf(step.path));
        return built.empty() || built == process.host->info.version;
    };
    std::set<std::string> fitting;
    for (const LoadStep& step : process.steps)
        if (fits(step))
            fitting.insert(stemOf(step));
    std::erase_if(process.steps,
                  [&](const LoadStep& step) { return !fits(step) && fitting.contains(stemOf(step)); });
}

/// `given` has the paths of the libraries that the user asked about.
Process planPackage(const Package& package, const Paths& given, const HostProgram& host, Site& site,
                    Modules& modules, const Context& context) {
    const Os os = context.target.platform.os;
    const auto isForTarget = [&](const std::string& name) {
        return osOfLibraryName(fileNameOf(name)) == os || os == Os::MacOs;
    };
    const auto isLost = [&](const std::string& name) {
        return isForTarget(name) && site.isLost(*site.find(name));
    };
    std::vector<std::string> own;
    for (const Distribution* distribution : package)
        std::ranges::copy_if(distribution->libraries, std::back_inserter(own), [&](const std::string& name) {
            return given.contains(site.find(name)->path) || isLost(name);
        });
    const PackageNeeds needs = needsOf(package, own, site, modules, context);

    Process process{.host = &host};
    SearchRules rules(process, context);
    for (const Part& part : needs.parts) {
        const Site::File& file = *site.find(part.name);
        const bool isInstalled = file.distribution->wheel == nullptr && isForTarget(part.name);
        if (!given.contains(file.path) && !isInstalled && !isLost(part.name))
            continue;
        if (isLost(part.name))
            process.lost.push_back(describeLoss(part.name, *file.distribution));
        LoadStep& step = process.steps.emplace_back(rules.stepFor(file.path));
        step.stake = part.stake;
        step.role = part.role;
        step.guess = part.guess;
        step.choice = part.choice;
        step.stakeIfIncomplete = part.stakeIfIncomplete;
    }
    rules.addLoadingByHand(needs.startUpCode, site);
    dropOtherReleases(process);
    for (const std::string& module : needs.modules)
        process.entryPoints.push_back({EntryPoint::Kind::ImportModule, module});
    return process;
}

Package packageOf(const Distribution& first, Site& site) {
    Package package = {&first};
    for (std::size_t next = 0; next < package.size(); ++next)
        for (const std::string& name : package[next]->libraries)
            for (const Distribution* other : site.distributionsOf(topNameOf(name)))
                if (!topNameOf(name).ends_with(".libs"))
                    appendUnique(package, other);
    return package;
}

/// Takes the libraries of these distributions out of the list.
void planSite(const Context& context, Site& site, const Package& asked,
              std::vector<const Library*>& libraries, Plan& plan) {
    Paths paths;
    for (const Distribution* distribution : asked)
        for (const std::string& name : distribution->libraries)
            paths.insert(site.find(name)->path);
    Paths given;
    const Binary* telling = nullptr;
    for (const Library* library :
         takeLibraries(libraries, [&](const Library& each) { return paths.contains(each.path); })) {
        given.insert(library->path);
        const Binary* file = context.files.open(library->path).binary;
        if (telling == nullptr ||
            (cpython().releaseFor(*telling, false).empty() && isNamedAsExtension(library->path)))
            telling = file;
    }
    const HostProgram& host = context.hosts.hostOf(telling, &cpython());
    if (!asked.empty() && asked.front()->wheel != nullptr)
        context.files.overlayWheelsOn(host.sitePackages);
    Modules modules(site, {context.target.platform.os, host.info.version}, context.progress);
    const std::size_t firstProcess = plan.processes.size();
    std::set<const Distribution*> planned;
    plan.isProvisional = plan.isProvisional || !context.thorough;
    // Those with native code first, so that a fault is told from the package that it is in.
    for (const bool withLibraries : {true, false})
        for (const Distribution* distribution : asked) {
            if (!withLibraries && distribution->libraries.empty() && !planned.contains(distribution))
                planPurePackage({distribution}, host, modules, context, plan);
            if (distribution->libraries.empty() == withLibraries || planned.contains(distribution) ||
                paths.empty() || (!withLibraries && !context.thorough))
                continue;
            const Package package = packageOf(*distribution, site);
            planned.insert(package.begin(), package.end());
            Process process = planPackage(package, given, host, site, modules, context);
            if (!process.steps.empty())
                plan.processes.push_back(std::move(process));
        }
    for (Process& process : std::span(plan.processes).subspan(firstProcess))
        process.site = site.folder();
}

/// Files that an installer puts outside the site, or that lack the name of a library.
void planOtherFiles(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    leaveOutTools(libraries, context, plan);
    for (const Library* library : libraries) {
        const HostProgram& host = context.hosts.hostOf(context.files.open(library->path).binary, &cpython());
        Process& process = plan.processes.emplace_back(Process{.host = &host});
        LoadStep& step = process.steps.emplace_back(SearchRules(process, context).stepFor(library->path));
        step.stake = Stake::Optional;
        step.role = "No module of the package loads it.";
    }
}

} // namespace

void planWheels(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    std::vector<const Archive*> wheels;
    for (const auto& archive : context.inputs.archives)
        if (archive->kind() == ArchiveKind::Wheel)
            wheels.push_back(archive.get());
    if (wheels.empty())
        return;
    auto packed = takeLibraries(libraries, [&](const Library& library) {
        return library.archive != nullptr && library.archive->kind() == ArchiveKind::Wheel;
    });
    // Of the wheels of one project for several platforms, only the fitting one is installed.
    std::set<const Archive*> fitting;
    for (const Library* library : packed)
        fitting.insert(library->archive);
    std::ranges::stable_partition(wheels, [&](const Archive* wheel) { return fitting.contains(wheel); });
    Site site(wheels, context.files);
    Package all;
    for (const Distribution& distribution : site.allDistributions())
        all.push_back(&distribution);
    planSite(context, site, all, packed, plan);
    planOtherFiles(context, packed, plan);
}

void planInstalledPackages(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    std::set<std::string> sites = context.inputs.sites;
    for (const std::string& input : context.launch.inputs)
        if (context.files.isFolder(input))
            if (std::string site = siteHolding(input, context.files); !site.empty())
                sites.insert(std::move(site));
    for (const std::string& folder : sites) {
        Site site(folder, context.files);
        Package asked;
        if (context.inputs.sites.contains(folder))
            for (const Distribution& distribution : site.allDistributions())
                asked.push_back(&distribution);
        const auto isInstalled = [&](const Library& library) {
            if (library.named || library.archive != nullptr || !isWithin(library.path, folder))
                return false;
            const auto name = trim(std::string_view(library.path).substr(folder.size()), "/");
            const auto owners = site.distributionsOf(topNameOf(name));
            for (const Distribution* owner : owners)
                appendUnique(asked, owner);
            return !owners.empty() || (name.starts_with("bin/") && !asked.empty());
        };
        auto installed = takeLibraries(libraries, isInstalled);
        planSite(context, site, asked, installed, plan);
        planOtherFiles(context, installed, plan);
    }
}

} // namespace loadlens::python
