// A package without native files may still need native code: a library of the machine, which it opens through
// ctypes or cffi, or a module of its own that was never compiled.

#include "model/paths.h"
#include "model/text.h"
#include "runtime/python/parts.h"

#include <fmt/format.h>

namespace loadlens::python {
namespace {

/// Where ctypes.util.find_library would look.
bool machineHasOneOf(const std::vector<std::string>& words, const Context& context) {
    const Machine& target = context.target;
    std::set<std::string> stems;
    std::ranges::transform(words, std::inserter(stems, stems.end()), stemOfWord);
    const auto isNamed = [&](std::string_view path) {
        return osOfLibraryName(fileNameOf(path)) && stems.contains(stemOfWord(path));
    };
    std::vector<std::string> folders = target.searchPath;
    folders.push_back(target.windows.systemFolder);
    return std::ranges::any_of(target.glibc.cache.entries(), isNamed, &LdCache::Entry::path) ||
           std::ranges::any_of(context.selection.libraries, isNamed, &Library::path) ||
           std::ranges::any_of(folders, [&](const std::string& folder) {
               return isAbsolute(folder) &&
                      std::ranges::any_of(context.files.list(folder), isNamed, &FolderEntry::name);
           });
}

Finding openQuestion(const std::string& subject, std::string message, std::string guess, std::string fix) {
    return {.code = FindingCode::MissingLibrary,
            .subject = subject,
            .message = std::move(message),
            .fixes = {fixToTry(), {std::move(fix)}},
            .guesses = {std::move(guess)},
            .undecided = true};
}

} // namespace

void planPurePackage(const Package& package, const HostProgram& host, Modules& modules,
                     const Context& context, Plan& plan) {
    // Such code lies near the top, and large packages have much below it.
    constexpr int nearTheTop = 3;
    ImportWalk walk(modules, nearTheTop, package.front());
    Process process{.host = &host};
    for (const std::string& name : topModulesOf(package, modules)) {
        walk.import(name);
        process.entryPoints.push_back({EntryPoint::Kind::ImportModule, name});
    }
    const std::size_t known = plan.findings.size();
    // A package can also make its modules up as it runs.
    if (!walk.absentModules.empty() && std::ranges::none_of(walk.sources, [](const Modules::Module* module) {
            return module->source->makesModules;
        }))
        plan.findings.push_back(
            openQuestion(walk.absentModules.front(),
                         fmt::format("{} imports its module {}, which it does not hold",
                                     package.front()->name, walk.absentModules.front()),
                         "No code makes that module as the package starts",
                         "If it is a compiled module, install a wheel that is built for this platform"));
    for (const auto& [module, library, reach] : walk.openings) {
        if (reach < Reach::Perhaps || library == "None" || context.target.isMacOs())
            continue;
        if (reach == Reach::Surely && osOfLibraryName(library) == context.target.platform.os &&
            !context.target.isWindows() && !isAbsolute(library))
            appendUnique(process.opens, library);
        else if ((reach == Reach::Surely || module->source->asksTheMachine) && !context.target.isClean() &&
                 plan.findings.size() == known && !machineHasOneOf(module->source->words, context))
            plan.findings.push_back(openQuestion(
                module->name,
                fmt::format("{} opens a library of the machine, and none that its code names is installed",
                            module->name),
                "It finds the library nowhere else",
                "Install the library that the package's documentation asks for"));
    }
    if (!process.opens.empty() || plan.findings.size() != known)
        plan.processes.push_back(std::move(process));
}

} // namespace loadlens::python
