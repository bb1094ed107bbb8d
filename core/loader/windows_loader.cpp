#include "loader/windows_loader.h"

#include "knowledge/windows_tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

#include <ranges>

namespace loadlens {

/// ".dll" is implied unless the name has an extension or ends in a dot.
std::string WindowsLoader::fullName(std::string_view requested) const {
    std::string name = replaced(requested, "\\", "/");
    if (name.ends_with('.'))
        name.pop_back();
    else if (!contains(fileNameOf(name), "."))
        name += ".dll";
    return name;
}

bool WindowsLoader::isPartOfWindows(const Instance& module) const {
    const Node& node = graph().nodes[module.node];
    return node.status == ModuleStatus::System &&
           (windowsDll(node.name) != nullptr ||
            (module.file != nullptr && (module.file->pe->isWineBuiltin() || module.file->pe->isOfWindows())));
}

std::vector<Loader::Need> WindowsLoader::admit(Instance& module) {
    // A file that JNA unpacks gets a random name.
    if (!module.path.empty() || module.file == nullptr)
        loadedAs_.emplace(lowerAscii(graph().nodes[module.node].name), &module);
    // Windows' own DLLs are taken to work: their optional imports are where other tools raise false alarms.
    const bool requested = module.rule == SearchRule::FullPath;
    if (module.file == nullptr || !module.file->pe || (isPartOfWindows(module) && !requested))
        return {};
    activateManifest(module);
    std::vector<Need> needs;
    const auto& imports = module.file->pe->imports();
    for (std::size_t i = 0; i < imports.size(); ++i) {
        const bool fromAssembly =
            withoutContext_.contains(&module) && matchesPattern(imports[i].library, "m*#0*.dll");
        // The loader itself starts .NET for an assembly.
        const bool startsDotNet =
            module.file->pe->isManaged() && equalsIgnoringCase(imports[i].library, "mscoree.dll");
        if (!imports[i].symbols.empty() && !fromAssembly && !startsDotNet)
            needs.push_back(
                {imports[i].library, imports[i].delayed ? EdgeKind::Delayed : EdgeKind::Required, i});
    }
    return needs;
}

void WindowsLoader::resolved(const Use& use, const Instance& importer) {
    // A preloaded file may have been unpacked under the name that was asked for.
    if (use.target->rule == SearchRule::Preloaded)
        loadedAs_.emplace(lowerAscii(fullName(use.need.name)), use.target);
    if (!isStarting() || process().judgesHost)
        if (isReplaceableWindowsDll(use.need.name) ||
            (!isPartOfWindows(*use.target) && !isApiSetName(use.need.name)))
            findRivals(use, importer);
}

std::string WindowsLoader::programFolder() const {
    if (process().rules().isUnknownProgram && !process().steps.empty())
        return std::string(folderOf(process().steps.back().path));
    return std::string(folderOf(program().path));
}

Loader::Candidate WindowsLoader::inSystemFolder(const std::string& name, SearchRule rule) const {
    const WindowsSystem& system = target().windows;
    if (!target().isClean())
        return {joinPath(system.systemFolder, name), rule};
    return {R"(%SystemRoot%\System32\)" + name, rule,
            system.ships(name) ? Candidate::Presence::Assumed : Candidate::Presence::AssumedAbsent};
}

Loader::Search WindowsLoader::searchSystemDll(const std::string& name, SearchRule rule) {
    // No Windows starts without these, so a root that lacks one is only a partial copy.
    Candidate copy = inSystemFolder(name, rule);
    if (copy.presence != Candidate::Presence::OnDisk || !files().isFile(copy.path))
        copy = {name, rule, Candidate::Presence::Assumed};
    return {nullptr, rule, {std::move(copy)}};
}

std::optional<Loader::Search> WindowsLoader::searchApiSet(const std::string& name, const Instance& importer) {
    const WindowsSystem& system = target().windows;
    if (system.apiSets) {
        const auto host = system.apiSets->hostOf(name, graph().nodes[importer.node].name);
        if (!host)
            return std::nullopt;
        if (host->empty())
            return Search{
                nullptr, std::nullopt, {{name, SearchRule::ApiSet, Candidate::Presence::AssumedAbsent}}};
        return Search{nullptr, SearchRule::ApiSet, {inSystemFolder(*host, SearchRule::ApiSet)}};
    }
    if (system.laterBuildWith(name) ||
        !(matchesPattern(name, "api-ms-*") || matchesPattern(name, "ext-ms-*")))
        return std::nullopt;
    if (matchesPattern(name, "api-ms-win-crt-*"))
        return searchSystemDll("ucrtbase.dll", SearchRule::ApiSet);
    return Search{nullptr, SearchRule::ApiSet, {{name, SearchRule::ApiSet, Candidate::Presence::Assumed}}};
}

std::optional<Loader::Candidate> WindowsLoader::dotLocalCopy(const std::string& name) const {
    if (program().file == nullptr || contexts_.contains(&program()))
        return std::nullopt;
    const std::string marker = program().path + ".local";
    const FileKind kind = files().kind(marker);
    std::string path = joinPath(kind == FileKind::Folder ? marker : folderOf(marker), fileNameOf(name));
    if (kind == FileKind::Absent || !files().isFile(path))
        return std::nullopt;
    return Candidate{std::move(path), SearchRule::DotLocal};
}

Loader::Candidate WindowsLoader::placeOfFullPath(const std::string& path) const {
    const bool known = target().windows.knownDlls.contains(lowerAscii(fileNameOf(path)));
    return (known || isStarting() ? std::nullopt : dotLocalCopy(path)).value_or(Candidate{path});
}

Loader::Search WindowsLoader::search(const Need& need, const Instance& importer) {
    const std::string name = fullName(need.name);
    const std::string key = lowerAscii(name);
    if (need.kind == EdgeKind::Delayed && key == process().rules().delayedAlias &&
        program().file != nullptr && !process().host->assumedRuntime)
        return {nullptr, SearchRule::SuppliedByHost, {{program().path, SearchRule::SuppliedByHost}}};
    const bool known = target().windows.knownDlls.contains(key) && !target().windows.laterBuildWith(key);
    if (auto copy = known ? std::nullopt : dotLocalCopy(name))
        return {nullptr, std::nullopt, {std::move(*copy)}};
    if (auto apiSet = isApiSetName(name) ? searchApiSet(name, importer) : std::nullopt)
        return std::move(*apiSet);
    if (auto copy = sideBySideCopy(key, importer))
        return {nullptr, std::nullopt, {std::move(*copy)}};
    // The system's ucrtbase beats even a loaded copy from a jar, because the host has loaded it long before.
    if (known && (key == "ucrtbase.dll" || !loadedAs_.contains(key)))
        return searchSystemDll(key, SearchRule::KnownDll);
    if (const auto loaded = loadedAs_.find(key); loaded != loadedAs_.end())
        return {loaded->second};
    return {nullptr, std::nullopt, placesFor(need, importer)};
}

void WindowsLoader::addStandardPlaces(const std::string& name, bool altered,
                                      std::vector<Candidate>& places) const {
    const WindowsSystem& system = target().windows;
    if (const std::string first = !altered        ? programFolder()
                                  : step()->alone ? ""
                                                  : std::string(folderOf(step()->path));
        !first.empty())
        places.push_back(
            {joinPath(first, name), altered ? SearchRule::LibraryFolder : SearchRule::ProgramFolder});
    else if (!altered && !process().rules().typicalFolder.empty())
        places.push_back({std::string(process().rules().typicalFolder) + name, SearchRule::ProgramFolder,
                          Candidate::Presence::AssumedAbsent});
    const HostProgram& host = *process().host;
    if (host.isPackaged) {
        places.push_back(inSystemFolder(name, SearchRule::SystemFolder));
        return;
    }
    if (!host.dllDirectory.empty())
        places.push_back({joinPath(host.dllDirectory, name), SearchRule::AddedFolder});
    else if (!system.safeSearchMode)
        places.push_back(inFolder(".", name, SearchRule::CurrentFolder));
    places.push_back(inSystemFolder(name, SearchRule::SystemFolder));
    if (target().isClean()) {
        places.push_back(
            {R"(%SystemRoot%\)" + name, SearchRule::WindowsFolder, Candidate::Presence::AssumedAbsent});
    } else {
        places.push_back({joinPath(joinPath(system.folder, "System"), name), SearchRule::WindowsFolder});
        places.push_back({joinPath(system.folder, name), SearchRule::WindowsFolder});
    }
    if (system.safeSearchMode && host.dllDirectory.empty())
        places.push_back(inFolder(".", name, SearchRule::CurrentFolder));
    const std::string system32 = joinPath(system.folder, "System32");
    for (const auto& folder : target().searchPath) {
        // For a 32-bit process, System32 on PATH means SysWOW64.
        const bool redirected =
            !target().isClean() && equalsIgnoringCase(trim(folder, "/"), trim(system32, "/"));
        if (trim(folder, "\" ") != folder)
            places.push_back({joinPath(folder, name), SearchRule::Path, Candidate::Presence::AssumedAbsent});
        else
            places.push_back(inFolder(redirected ? system.systemFolder : folder, name, SearchRule::Path));
    }
    if (!host.appendedFolder.empty())
        places.push_back({joinPath(host.appendedFolder, name), SearchRule::Path});
}

void WindowsLoader::addFlaggedPlaces(const std::string& name, std::uint32_t flags,
                                     std::string_view libraryFolder, std::vector<Candidate>& places) const {
    const auto has = [&](std::uint32_t flag) { return (flags & (flag | load_flag::defaultFolders)) != 0; };
    if ((flags & load_flag::libraryFolder) != 0 && !libraryFolder.empty())
        places.push_back({joinPath(libraryFolder, name), SearchRule::LibraryFolder});
    if (has(load_flag::programFolder) && !programFolder().empty())
        places.push_back({joinPath(programFolder(), name), SearchRule::ProgramFolder});
    // The newest added folder is searched first.
    if (has(load_flag::addedFolders))
        for (const auto& folder : std::views::reverse(process().dllFolders))
            places.push_back({joinPath(folder, name), SearchRule::AddedFolder});
    if (has(load_flag::systemFolder))
        places.push_back(inSystemFolder(name, SearchRule::SystemFolder));
}

std::vector<Loader::Candidate> WindowsLoader::placesFor(const Need& need, const Instance& importer) const {
    const std::string name = fullName(need.name);
    if (hasDriveLetter(name))
        return {{target().userFolder(name)}};
    std::vector<Candidate> places;
    addPreloaded(name, importer, places);
    constexpr int firstBuildWithOwnFlags = 14393;
    const int build = target().windows.build;
    const bool ownFlagsApply = need.kind == EdgeKind::Required && importer.file != nullptr &&
                               (build == 0 || build >= firstBuildWithOwnFlags);
    const std::uint32_t ownFlags =
        ownFlagsApply ? importer.file->pe->dependentLoadFlags() & load_flag::anySearchFlag : 0;
    const std::uint32_t flags = step() != nullptr ? step()->flags : 0;
    if (ownFlags != 0)
        addFlaggedPlaces(name, ownFlags, folderOf(importer.path), places);
    else if ((flags & load_flag::anySearchFlag) != 0)
        addFlaggedPlaces(name, flags, folderOf(step()->path), places);
    if (ownFlags == 0 && ((flags & load_flag::anySearchFlag) == 0 || step()->retriesWithPath))
        addStandardPlaces(name, (flags & load_flag::alteredSearchPath) != 0, places);
    addFallbacks(name, places);
    return places;
}

std::optional<Refusal> WindowsLoader::refuse(const Binary& file) const {
    const Cpu cpu = target().platform.cpu;
    const auto wrongCpu = [](std::string reason) {
        return Refusal{Outcome::WrongArchitecture, FindingCode::WrongArchitecture, std::move(reason), true};
    };
    if (!file.pe)
        return Refusal{Outcome::Damaged, FindingCode::DamagedFile, whyUnusable(file, Format::Pe)};
    const PeFile& pe = *file.pe;
    const Binary* host = process().host->file;
    const bool onArm =
        target().windows.onArm || (host != nullptr && host != &file && host->pe && host->pe->isHybrid());
    if (pe.isHybrid() && cpu == Cpu::X64 && !onArm)
        return wrongCpu(pe.cpu() == Cpu::X64 ? "is built for ARM64EC, which only Windows 11 on Arm runs"
                                             : "is built for ARM64X, which only Windows on Arm runs");
    const bool anyCpu = pe.isAnyCpu() || (pe.cpu() == Cpu::X86 && !pe.hasCode());
    if (pe.cpu() == cpu || anyCpu || (pe.isHybrid() && cpu == Cpu::X64))
        return std::nullopt;
    return wrongCpu(fmt::format("is built for {}",
                                pe.isHybrid() && pe.cpu() == Cpu::X64 ? "ARM64EC" : describe(pe.cpu())));
}

} // namespace loadlens
