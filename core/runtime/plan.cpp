#include "runtime/plan.h"

#include "model/paths.h"
#include "model/text.h"
#include "runtime/java_frameworks.h"
#include "runtime/python_packages.h"
#include "system/disk.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

void planProgram(const Context& context, const Binary& file, const std::string& path, Plan& plan) {
    HostProgram& program = plan.programs.emplace_back();
    program.file = &file;
    program.path = file.elf ? context.files.realPath(path) : path;
    program.info = {
        HostKind::Program, displayPath(path), {}, context.target.platform.cpu, std::string(fileNameOf(path))};
    plan.processes.push_back({&program, true});
}

void planLoose(const Context& context, const Library& library, const Binary& file,
               InstalledPackages& installed, Plan& plan) {
    const HostProgram& host = context.hosts.hostOf(&file, std::nullopt);
    if (host.info.kind == HostKind::Python) {
        planPythonFile(context, library.path, host, installed, plan);
        return;
    }
    // The JVM resolves links before it loads, which moves $ORIGIN.
    const bool resolved = host.info.kind == HostKind::Java && file.elf;
    plan.processes.push_back(
        {&host, false, Framework::None, {{resolved ? context.files.realPath(library.path) : library.path}}});
    plan.processes.back().unlessProgramLoads = !library.named && context.request.host.empty();
}

void planByName(const Context& context, Plan& plan) {
    for (const auto& name : context.request.libraries)
        if (name.empty() || name.find_first_of("/\\") != std::string::npos)
            throw Error(fmt::format("\"{}\" is no library name; give a file as an input instead", name));
    const HostProgram& host = context.hosts.hostOf(nullptr, HostKind::Java);
    if (host.info.kind != HostKind::Java)
        throw Error("--library stands for System.loadLibrary, so its host must be a JVM");
    Process process{&host};
    process.libraryNames = context.request.libraries;
    if (!host.bootFolder.empty())
        process.javaLibraryPath.push_back(host.bootFolder);
    if (context.request.libraryPath)
        for (const auto& folder : *context.request.libraryPath)
            process.javaLibraryPath.push_back(folder.empty() ? "." : context.target.userFolder(folder));
    else
        for (auto& folder : defaultJavaLibraryPath(host, context.target, context.files))
            appendUnique(process.javaLibraryPath, folder);
    plan.processes.push_back(std::move(process));
}

void addPreloads(const Context& context, Plan& plan) {
    std::vector<LoadStep> preloads;
    for (const auto& name : context.request.preloads) {
        LoadStep& step = preloads.emplace_back(LoadStep{absolutePath(name)});
        if (!context.files.isFile(step.path))
            throw Error(fmt::format("the preload {} is no file", displayPath(step.path)));
    }
    for (auto& process : plan.processes) {
        auto steps = preloads;
        for (auto& step : steps) {
            if (process.host->info.kind == HostKind::Java && !context.target.isWindows())
                step.path = context.files.realPath(step.path);
            step.global = process.host->info.kind != HostKind::Java;
            step.flags = process.host->info.kind == HostKind::Python ? pythonLoadFlags : 0;
        }
        process.steps.insert(process.steps.begin(), steps.begin(), steps.end());
    }
}

/// The tarballs and zips within packages that hold whole applications, such as a database server.
std::set<const Archive*> bundledApplications(const Context& context) {
    std::set<const Archive*> bundles;
    for (const Library* library : context.selection.libraries)
        if (library->archive != nullptr && library->archive->kind() == ArchiveKind::Plain &&
            isInArchive(library->archive->path()) && context.files.open(library->path).binary->isProgram())
            bundles.insert(library->archive);
    return bundles;
}

/// Where the user named a part of an archive, the rest is loaded only as that part needs it.
void leaveOutBystanders(const Context& context, Plan& plan) {
    std::set<std::string_view> bystanders;
    std::set<std::string_view> named;
    for (const Library* library : context.selection.libraries)
        if (library->bystander)
            bystanders.insert(library->path);
        else if (library->named && library->archive != nullptr)
            named.insert(library->path);
    if (bystanders.empty())
        return;
    for (Process& process : plan.processes) {
        std::erase_if(process.steps,
                      [&](const LoadStep& step) { return bystanders.contains(step.path) && !step.global; });
        for (LoadStep& step : process.steps)
            step.stake = named.contains(step.path)        ? Stake::Essential
                         : bystanders.contains(step.path) ? Stake::None
                                                          : step.stake;
    }
    std::erase_if(plan.processes, [](const Process& process) {
        return !process.judgesHost && std::ranges::all_of(process.steps, [](const LoadStep& step) {
            return step.stake == Stake::None;
        });
    });
}

} // namespace

void demotePlugIns(Process& process, const Context& context, std::string_view site) {
    const auto topOf = [&](std::string_view path) { return site.empty() ? archiveTopOf(path) : site; };
    const auto isNoPlugIn = [&](const std::string& path) {
        const auto inside = std::string_view(path).substr(topOf(path).size());
        const Binary& file = *context.files.open(path).binary;
        return !(matchesPattern(inside, "*plugin*") || contains(inside, "/qml/")) || !file.damage.empty() ||
               file.exportsPrefix("Java_") || file.exportsPrefix("PyInit_");
    };
    if (std::ranges::all_of(process.steps, isNoPlugIn, &LoadStep::path))
        return;
    // An archive or site that holds nothing else is there for its plug-ins.
    std::set<std::string_view> withMore;
    for (const Library* library : context.selection.libraries)
        if ((site.empty() ? library->archive != nullptr : isWithin(library->path, site)) &&
            !withMore.contains(topOf(library->path)) && isNoPlugIn(library->path))
            withMore.insert(topOf(library->path));
    const auto isNeeded = [&](const std::string& path) {
        return isNoPlugIn(path) || !withMore.contains(topOf(path));
    };
    for (LoadStep& step : std::ranges::stable_partition(process.steps, isNeeded, &LoadStep::path))
        step.stake = Stake::Optional;
}

Plan planLoads(const Context& context) {
    Plan plan;
    std::vector<const Library*> classPath;
    std::vector<const Library*> wheels;
    std::vector<std::string> toolsSkipped;
    std::vector<std::string> ofBundles;
    const std::set<const Archive*> bundles = bundledApplications(context);
    const auto& selected = context.selection.libraries;
    const auto isProgram = [&](const Library* library) {
        const Binary* file = context.files.open(library->path).binary;
        return file->isProgram() && !osOfLibraryName(fileNameOf(library->path));
    };
    const bool hasLibraries = !std::ranges::all_of(selected, isProgram);
    InstalledPackages installed(context.files);
    std::map<std::string, std::vector<const Library*>> packages;
    for (const Library* library : selected) {
        const Binary& file = *context.files.open(library->path).binary;
        const Archive* archive = library->archive;
        const std::string package = archive == nullptr && !library->named && hasLibraries &&
                                            !isOneOf(context.request.host, "java generic")
                                        ? installed.packageHolding(library->path)
                                        : "";
        const bool packaged =
            !package.empty() || (archive != nullptr && archive->kind() != ArchiveKind::Plain);
        if (isProgram(library) && library->bystander)
            continue;
        if (isProgram(library) && hasLibraries && packaged && !library->named)
            toolsSkipped.emplace_back(fileNameOf(library->path));
        else if (isProgram(library))
            planProgram(context, file, library->path, plan);
        else if (bundles.contains(archive) && !library->named && !file.exportsPrefix("Java_"))
            ofBundles.emplace_back(fileNameOf(library->path));
        else if (!package.empty() && !file.exportsPrefix("Java_"))
            packages[package].push_back(library);
        else if (archive != nullptr && archive->kind() == ArchiveKind::Wheel)
            wheels.push_back(library);
        else if (archive != nullptr ||
                 (isInFrameworkCache(library->path) &&
                  context.hosts.hostOf(nullptr, HostKind::Java).info.kind == HostKind::Java))
            classPath.push_back(library);
        else
            planLoose(context, *library, file, installed, plan);
    }
    planClassPath(context, classPath, plan);
    planWheels(context, wheels, plan);
    for (const auto& [folder, libraries] : packages)
        planInstalledPackage(context, libraries, installed, plan);
    leaveOutBystanders(context, plan);
    if (!context.request.libraries.empty())
        planByName(context, plan);
    addPreloads(context, plan);
    std::ranges::stable_partition(plan.processes, &Process::judgesHost);
    if (!toolsSkipped.empty())
        plan.notChecked.push_back("Programs inside the package: " + listOf(toolsSkipped));
    if (!ofBundles.empty())
        plan.notChecked.push_back("Libraries of a bundled application, unless its programs import them: " +
                                  listOf(ofBundles));
    return plan;
}

} // namespace loadlens
