#include "loader/glibc_loader.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <unordered_set>

namespace loadlens {
namespace {

/// The length of "$NAME" or "${NAME}" at the start of the text, or 0.
std::size_t tokenLength(std::string_view text, std::string_view name) {
    const bool braced = text.starts_with("${");
    text.remove_prefix(braced ? 2 : 1);
    if (!text.starts_with(name))
        return 0;
    const char next = text.size() > name.size() ? lowerAscii(text[name.size()]) : '\0';
    if (braced)
        return next == '}' ? name.size() + 3 : 0;
    return isDigit(next) || next == '_' || (next >= 'a' && next <= 'z') ? 0 : name.size() + 1;
}

} // namespace

std::vector<Loader::Need> GlibcLoader::needsOfUnknownProgram() const {
    // Any program has its loader and C library before it loads anything, and a JVM or Python has libm too.
    const auto interpreter = interpreterOf(target().platform.cpu);
    std::vector<Need> needs = {{interpreter.empty() ? "ld.so.1" : interpreter}, {"libc.so.6"}};
    const Need maths{"libm.so.6"};
    const auto exists = [&](const Candidate& place) {
        return place.presence == Candidate::Presence::OnDisk && files().isFile(place.path);
    };
    if (process().host->assumedRuntime && std::ranges::any_of(placesFor(maths, program()), exists))
        needs.push_back(maths);
    return needs;
}

std::vector<Loader::Need> GlibcLoader::admit(Instance& module) {
    const bool isProgram = &module == &program();
    const ElfFile* elf = elfOf(module.file);
    std::vector<Need> needs;
    if (elf != nullptr) {
        noteLoaded(module, *elf);
        if (!elf->soname().empty())
            loadedAs_.emplace(elf->soname(), &module);
    }
    // A static program has no loader that would read LD_PRELOAD.
    if (isProgram && (elf == nullptr || !elf->interpreter().empty()))
        needs = preloadNeeds();
    if (elf == nullptr) {
        if (isProgram)
            std::ranges::copy(needsOfUnknownProgram(), std::back_inserter(needs));
        else
            loadedAs_.emplace(graph().nodes[module.node].name, &module);
        return needs;
    }
    if (isProgram && !elf->interpreter().empty())
        needs.push_back({elf->interpreter()});
    for (const auto name : elf->needed())
        needs.push_back({name});
    for (const ElfFiltee& filtee : elf->filtees())
        if (!filtee.optional || isAvailable({filtee.name}, module))
            needs.push_back({filtee.name});
    return needs;
}

void GlibcLoader::bind(Instance& root, std::span<Instance* const> added) {
    ElfLoader::bind(root, added);
    staticTlsOfThisLoad_ = 0;
}

Loader::Search GlibcLoader::search(const Need& need, const Instance& importer) {
    if (const auto loaded = loadedAs_.find(need.name); loaded != loadedAs_.end())
        return {loaded->second};
    return {nullptr, std::nullopt, placesFor(need, importer)};
}

void GlibcLoader::resolved(const Use& use, const Instance& importer) {
    if (use.need.name == "libcuda.so.1")
        findRivals(use, importer);
    // A name with a token means another file to each importer.
    if (!contains(use.need.name, "$"))
        loadedAs_.emplace(use.need.name, use.target);
}

std::optional<std::string> GlibcLoader::expand(std::string_view text, const Instance& owner,
                                               bool onTarget) const {
    std::string result;
    const bool fromOrigin = text.starts_with('$') && tokenLength(text, "ORIGIN") != 0;
    for (auto dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
        result += text.substr(0, dollar);
        text.remove_prefix(dollar);
        std::size_t length = 0;
        for (const auto& [name, value] :
             {std::pair<std::string_view, std::string_view>{"ORIGIN", folderOf(owner.path)},
              {"LIB", target().glibc.libToken},
              {"PLATFORM", target().glibc.platformToken}})
            if (const auto own = tokenLength(text, name); own != 0) {
                length = own;
                if (value.empty())
                    return std::nullopt;
                result += value;
            }
        if (length == 0)
            result += '$';
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    result += text;
    return onTarget && !fromOrigin && result.starts_with('/') ? target().locate(result) : result;
}

const std::vector<std::string>& GlibcLoader::hwcapFoldersOf(const std::string& folder) const {
    const auto [known, fresh] = hwcapFolders_.try_emplace(folder);
    if (!fresh)
        return known->second;
    const LinuxSystem& system = target().glibc;
    const auto addIfPresent = [&, &found = known->second](const std::string& path) {
        if (files().isFolder(path))
            appendUnique(found, path);
    };
    if (!system.levels.empty() && files().isFolder(joinPath(folder, "glibc-hwcaps")))
        for (const auto& level : system.levels)
            addIfPresent(joinPath(folder, "glibc-hwcaps/" + level));
    const auto& names = system.legacyNames;
    if (std::ranges::none_of(
            names, [&](const std::string& name) { return files().isFolder(joinPath(folder, name)); }))
        return known->second;
    // Every combination of the names, the fullest first.
    for (std::size_t combination = (std::size_t{1} << names.size()) - 1; combination != 0; --combination) {
        std::string path = folder;
        for (std::size_t i = 0; i < names.size(); ++i)
            if (((combination >> (names.size() - 1 - i)) & 1U) != 0)
                path = joinPath(path, names[i]);
        addIfPresent(path);
    }
    return known->second;
}

void GlibcLoader::addFolder(const std::string& folder, std::string_view name, SearchRule rule,
                            std::vector<Candidate>& places) const {
    Candidate plain = inFolder(folder, name, rule);
    if (plain.presence == Candidate::Presence::OnDisk) {
        if (!contains(plain.path, "/.."))
            plain.path = lexicallyNormal(plain.path);
        // What JavaCPP unpacks is among the preloads; the rest of a jar never reaches the disk.
        if (process().unpacking && process().unpacking->linksPreloads && files().isMounted(plain.path))
            plain.presence = Candidate::Presence::AssumedAbsent;
        for (const auto& subfolder : hwcapFoldersOf(std::string(folderOf(plain.path))))
            places.push_back({joinPath(subfolder, name), rule});
    }
    places.push_back(std::move(plain));
}

void GlibcLoader::addPathList(std::string_view list, const Instance& owner, std::string_view name,
                              SearchRule rule, std::vector<Candidate>& places) const {
    if (list.empty())
        return;
    for (const auto entry : split(list, ":"))
        if (const auto folder = expand(entry, owner, true))
            addFolder(*folder, name, rule, places);
}

void GlibcLoader::addCached(std::string_view name, bool skipsDefaults, std::vector<Candidate>& places) const {
    const LinuxSystem& system = target().glibc;
    const auto rankOf = [&](const LdCache::Entry& entry) {
        const auto level =
            static_cast<std::size_t>(std::ranges::find(system.levels, entry.level) - system.levels.begin());
        const bool usable = entry.legacyHwcap ? holds(system.legacyNames, fileNameOf(folderOf(entry.path)))
                                              : entry.level.empty() || level != system.levels.size();
        return usable ? level : none;
    };
    const auto entries = system.cache.find(name);
    const auto best = std::ranges::min_element(entries, {}, rankOf);
    const auto path =
        best != entries.end() && rankOf(*best) != none ? target().locate(best->path) : std::nullopt;
    const auto isDefault = [&](const std::string& folder) { return isWithin(*path, folder); };
    if (path && !(skipsDefaults && std::ranges::any_of(system.defaultFolders, isDefault)))
        places.push_back({*path, SearchRule::LdCache});
    else if (const auto cache = target().locate("/etc/ld.so.cache"))
        places.push_back({*cache, SearchRule::LdCache, Candidate::Presence::AssumedAbsent});
}

void GlibcLoader::removeRepeatedPlaces(std::vector<Candidate>& places) {
    std::unordered_set<std::string> seen(places.size());
    // The cache is a step of its own in a trail, wherever it leads.
    std::erase_if(places, [&](const Candidate& place) {
        return !seen.insert(place.path).second && place.rule != SearchRule::LdCache;
    });
}

std::vector<Loader::Candidate> GlibcLoader::placesFor(const Need& need, const Instance& importer) const {
    using enum Candidate::Presence;
    std::vector<Candidate> places;
    const auto baseName = fileNameOf(need.name);
    const auto addCleanSystem = [&](SearchRule rule) {
        if (target().isClean())
            places.push_back(
                {std::string(need.name), rule, isListed(baseName, "linux-base") ? Assumed : AssumedAbsent});
    };
    const auto name = expand(need.name, importer, true);
    if (contains(need.name, "/") || (name && contains(*name, "/"))) {
        if (name)
            places.push_back(isAbsolute(*name) ? Candidate{*name}
                                               : inFolder(".", *name, SearchRule::FullPath));
        else
            addCleanSystem(SearchRule::FullPath);
        return places;
    }
    if (!name)
        return places;
    addPreloaded(*name, importer, places);

    const ElfFile* own = elfOf(importer.file);
    const auto addRpath = [&](const Instance& owner) {
        if (const ElfFile* elf = elfOf(owner.file); elf != nullptr && !elf->runpath())
            addPathList(elf->rpath().value_or(""), owner, *name, SearchRule::Rpath, places);
    };
    const auto runpath = own != nullptr ? own->runpath() : std::nullopt;
    if (!runpath)
        for (const Instance* owner : ancestryOf(importer))
            addRpath(*owner);
    for (const auto& entry : target().searchPath)
        if (const auto folder = expand(entry, program(), false))
            addFolder(*folder, *name, SearchRule::LdLibraryPath, places);
    addPathList(runpath.value_or(""), importer, *name, SearchRule::Runpath, places);

    const bool skipsDefaults = own != nullptr && own->skipsDefaultFolders();
    addCached(*name, skipsDefaults, places);
    if (!skipsDefaults) {
        for (const auto& folder : target().glibc.defaultFolders)
            addFolder(folder, *name, SearchRule::DefaultFolder, places);
        addCleanSystem(SearchRule::DefaultFolder);
    }
    removeRepeatedPlaces(places);
    addFallbacks(*name, places);
    return places;
}

} // namespace loadlens
