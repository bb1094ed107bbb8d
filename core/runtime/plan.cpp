#include "runtime/plan.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/loaded_files.h"
#include "runtime/qt.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

void planProgram(const Context& context, const std::string& path, Plan& plan) {
    const Binary& file = *context.files.open(path).binary;
    const HostProgram& program =
        plan.programs.emplace_back(HostProgram{.runtime = &usersProgram(),
                                               .info = {.kind = HostKind::Program,
                                                        .path = displayPath(path),
                                                        .cpu = context.target.platform.cpu,
                                                        .description = std::string(fileNameOf(path))},
                                               .file = &file,
                                               .path = file.elf ? context.files.realPath(path) : path});
    plan.processes.push_back({.host = &program, .judgesHost = true});
    if (file.exports("DotNetRuntimeInfo"))
        plan.notChecked.push_back(
            fmt::format("The assemblies inside {}, a .NET program in a single file", file.name()));
}

void addPreloads(const Context& context, Plan& plan) {
    for (const std::string& path : context.launch.preloads)
        if (!context.files.isFile(path))
            throw Error(fmt::format("the preload {} is no file", displayPath(path)));
    for (Process& process : plan.processes) {
        const HostRules& rules = process.rules();
        const bool resolved = rules.resolvesLinks && !context.target.isWindows();
        std::vector<LoadStep> steps;
        steps.reserve(context.launch.preloads.size());
        for (const std::string& path : context.launch.preloads)
            steps.push_back({.path = resolved ? context.files.realPath(path) : path,
                             .flags = rules.loadFlags,
                             .global = rules.preloadsAreGlobal});
        process.steps.insert(process.steps.begin(), steps.begin(), steps.end());
    }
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
    if (bystanders.empty() && named.empty())
        return;
    for (Process& process : plan.processes) {
        std::erase_if(process.steps,
                      [&](const LoadStep& step) { return bystanders.contains(step.path) && !step.global; });
        for (LoadStep& step : process.steps)
            if (named.contains(step.path) || bystanders.contains(step.path)) {
                step.stake = named.contains(step.path) ? Stake::Essential : Stake::None;
                step.role = step.guess = step.choice = {};
            }
        process.entryPoints.clear();
    }
    std::erase_if(plan.processes, [](const Process& process) {
        const auto isIdle = [](const LoadStep& step) { return step.stake == Stake::None; };
        return !process.judgesHost && process.namedLoads.empty() &&
               std::ranges::all_of(process.steps, isIdle);
    });
}

} // namespace

const LostFile* Process::lostFile(std::string_view name, const Machine& target) const {
    const auto found = std::ranges::find_if(lost, [&](const LostFile& file) {
        return target.keyOf(file.name) == target.keyOf(fileNameOf(name));
    });
    return found != lost.end() ? &*found : nullptr;
}

std::vector<const Library*> takeLibraries(std::vector<const Library*>& libraries,
                                          const std::function<bool(const Library&)>& isWanted) {
    const auto wanted =
        std::ranges::stable_partition(libraries, [&](const Library* library) { return !isWanted(*library); });
    std::vector<const Library*> taken(wanted.begin(), wanted.end());
    libraries.erase(wanted.begin(), wanted.end());
    return taken;
}

Fix fixToTry() {
    return {"Load it for real: run loadlens try with the same inputs, or choose Try in the window"};
}

Fix fixToTrace() {
    return {"Watch a program that uses it: run loadlens trace, or choose Trace in the window"};
}

void leaveOpen(Finding& finding, std::string guess, Fix settling) {
    finding.undecided = true;
    finding.guesses.push_back(std::move(guess));
    finding.fixes.insert(finding.fixes.begin(), std::move(settling));
}

bool isProgram(const Library& library, Files& files) {
    return files.open(library.path).binary->isProgram() && !osOfLibraryName(fileNameOf(library.path));
}

void leaveOutTools(std::vector<const Library*>& libraries, const Context& context, Plan& plan) {
    std::vector<std::string> names;
    for (const Library* tool :
         takeLibraries(libraries, [&](const Library& library) { return isProgram(library, context.files); }))
        names.emplace_back(fileNameOf(tool->path));
    if (!names.empty())
        plan.notChecked.push_back("Programs inside the package: " + listOf(names));
}

bool isPlugIn(const Binary& library) {
    return std::ranges::any_of(nameList("plug-in-entries"),
                               [&](std::string_view entry) { return library.exportsPrefix(entry); });
}

Plan planLoads(const Context& context) {
    Plan plan;
    Files& files = context.files;
    std::vector<const Library*> libraries = context.selection.libraries;
    for (const Runtime* runtime : runtimes())
        if (runtime->owns(context.target.platform)) {
            runtime->planPackages(context, libraries, plan);
            leaveOutBystanders(context, plan);
            return plan;
        }
    std::erase_if(libraries,
                  [&](const Library* library) { return library->bystander && isProgram(*library, files); });
    // A package's tools are judged only if it holds nothing else, or if the user names them.
    const bool onlyPrograms =
        std::ranges::all_of(libraries, [&](const Library* library) { return isProgram(*library, files); });
    std::vector<const Library*> loose = takeLibraries(libraries, [&](const Library& library) {
        const bool inPlainArchive =
            library.archive != nullptr && library.archive->kind() == ArchiveKind::Plain;
        return (onlyPrograms || library.named || inPlainArchive) && isProgram(library, files);
    });
    for (const Runtime* runtime : runtimes())
        runtime->planPackages(context, libraries, plan);
    loose.insert(loose.end(), libraries.begin(), libraries.end());
    for (const Library* library : loose)
        if (isProgram(*library, files)) {
            planProgram(context, library->path, plan);
        } else {
            const HostProgram& host = context.hosts.hostOf(files.open(library->path).binary, nullptr);
            plan.processes.push_back(host.runtime->planFile(context, *library, host));
        }
    planQtPlugIns(context, plan);
    for (Process& process : plan.processes)
        if (context.thorough && process.entryPoints.empty())
            process.host->runtime->addEntryPoints(context, plan, process);
    leaveOutBystanders(context, plan);
    addPreloads(context, plan);
    planLoadedFiles(context, plan);
    std::ranges::stable_partition(plan.processes, &Process::judgesHost);
    return plan;
}

} // namespace loadlens
