#include "prove/observations.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens::prove {
namespace {

/// Windows does not tell why it took a file, but its folder mostly does.
SearchRule ruleOf(const SeenFile& file, std::string_view importer, std::string_view program,
                  const Machine& target) {
    const auto liesIn = [&](std::string_view folder) {
        return equalsIgnoringCase(folderOf(file.path), folder);
    };
    if (file.rule)
        return *file.rule;
    if (isAbsolute(file.name))
        return SearchRule::FullPath;
    if (target.isSystemFile(file.path))
        return SearchRule::SystemFolder;
    if (liesIn(folderOf(program)))
        return SearchRule::ProgramFolder;
    if (liesIn(folderOf(importer)))
        return SearchRule::LibraryFolder;
    return std::ranges::any_of(target.searchPath, liesIn) ? SearchRule::Path : SearchRule::AddedFolder;
}

} // namespace

ModuleId addProcess(const SeenProcess& process, ObservedGraph& graph, const Machine& target, Files& files) {
    auto& modules = graph.report().modules;
    const ModuleId program = graph.add(process.program, Observed::Loaded);
    modules[program].root = true;

    std::vector<ModuleId> ids;
    std::map<std::string, std::size_t> fileOfName;
    for (const SeenFile& file : process.files) {
        for (const std::string_view name : {std::string_view(file.name), fileNameOf(file.path)})
            fileOfName.try_emplace(target.keyOf(name), ids.size());
        if (const Binary* binary = files.open(file.path).binary; binary != nullptr && binary->elf)
            fileOfName.try_emplace(std::string(binary->elf->soname()), ids.size());
        ids.push_back(graph.add(file.path, Observed::NotLoaded));
        if (!file.failed)
            modules[ids.back()].observed = Observed::Loaded;
    }
    std::set<ModuleId> reached = {program};
    const auto connect = [&](ModuleId from, std::string_view importer, std::size_t index, EdgeKind kind,
                             std::string_view name) {
        const SeenFile& file = process.files[index];
        if (from == ids[index])
            return;
        const SearchRule rule = reached.insert(ids[index]).second
                                    ? ruleOf(file, importer, process.program, target)
                                    : SearchRule::AlreadyLoaded;
        graph.connect({from,
                       ids[index],
                       kind,
                       std::string(name),
                       rule,
                       {{modules[ids[index]].path.value_or(""), rule, Outcome::Chosen}}});
    };
    const auto connectImports = [&](ModuleId from, const std::string& path) {
        const Binary* binary = files.open(path).binary;
        // As in a prediction, what Windows' own DLLs need is left out.
        if (binary == nullptr || (target.isWindows() && from != program && target.isSystemFile(path)))
            return;
        for (const std::string_view name : binary->neededNames())
            if (const auto file = fileOfName.find(target.keyOf(name)); file != fileOfName.end()) {
                const bool delayed =
                    binary->pe && std::ranges::any_of(binary->pe->imports(), [&](const auto& import) {
                        return import.library == name && import.delayed;
                    });
                connect(from, path, file->second, delayed ? EdgeKind::Delayed : EdgeKind::Required, name);
            }
    };
    connectImports(program, process.program);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const SeenFile& file = process.files[i];
        if (file.atRunTime || !reached.contains(ids[i]))
            connect(graph.find(file.requester).value_or(program), file.requester, i,
                    file.atRunTime || file.name.empty() ? EdgeKind::RunTime : EdgeKind::Required,
                    fileNameOf(file.path));
        connectImports(ids[i], file.path);
    }
    return program;
}

} // namespace loadlens::prove
