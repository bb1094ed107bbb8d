#include "loader/musl_loader.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// musl is one file: the loader, the C library and all that glibc splits off.
bool meansMusl(std::string_view name) {
    return isListed(name, "musl-names") || fileNameOf(name).starts_with("ld-musl-");
}

} // namespace

std::vector<Loader::Need> MuslLoader::admit(Instance& module) {
    std::vector<Need> needs;
    const ElfFile* elf = elfOf(module.file);
    if (&module == &program() && (elf == nullptr || !elf->interpreter().empty())) {
        needs = preloadNeeds();
        needs.push_back({muslLoaderOf(target().platform.cpu)});
    }
    if (elf != nullptr)
        for (const auto name : elf->needed())
            needs.push_back({name});
    return needs;
}

Loader::Search MuslLoader::search(const Need& need, const Instance& importer) {
    if (const auto loaded = searchedAs_.find(need.name); loaded != searchedAs_.end())
        return {loaded->second};
    return {nullptr, std::nullopt, placesFor(need, importer)};
}

void MuslLoader::resolved(const Use& use, const Instance& /*importer*/) {
    // Once a search has met it, a file answers to the name under which it was first opened.
    if (!contains(use.need.name, "/"))
        searchedAs_.emplace(use.target->path.empty() ? use.need.name : fileNameOf(use.target->path),
                            use.target);
}

void MuslLoader::addRpath(const Instance& owner, std::string_view name,
                          std::vector<Candidate>& places) const {
    const ElfFile* elf = elfOf(owner.file);
    if (elf == nullptr)
        return;
    const std::string list =
        replaced(elf->runpath().value_or(elf->rpath().value_or("")), "${ORIGIN}", "$ORIGIN");
    // Any other token voids the whole list.
    if (contains(replaced(list, "$ORIGIN", ""), "$"))
        return;
    for (const auto entry : split(list, ":\n")) {
        if (entry.empty() || (owner.path.empty() && contains(entry, "$")))
            continue;
        const std::string folder = replaced(entry, "$ORIGIN", folderOf(owner.path));
        if (const auto located = entry.starts_with('/') ? target().locate(folder) : folder)
            places.push_back(inFolder(*located, name, SearchRule::Rpath));
    }
}

std::vector<Loader::Candidate> MuslLoader::placesFor(const Need& need, const Instance& importer) const {
    using enum Candidate::Presence;
    const auto onTarget = [&](std::string_view path, SearchRule rule, Candidate::Presence whenClean) {
        const auto located = target().locate(path);
        return Candidate{located.value_or(std::string(path)), rule, located ? OnDisk : whenClean};
    };
    if (meansMusl(need.name))
        return {onTarget(muslLoaderOf(target().platform.cpu), SearchRule::DefaultFolder, Assumed)};
    if (contains(need.name, "/"))
        return {need.name.starts_with('/') ? onTarget(need.name, SearchRule::FullPath, AssumedAbsent)
                                           : inFolder(".", need.name, SearchRule::FullPath)};
    std::vector<Candidate> places;
    addPreloaded(need.name, importer, places);
    // A library that was loaded by its path does not answer to its name. One that is refused stays, so that
    // its fault is told once.
    std::erase_if(places, [&](const Candidate& place) {
        const Binary* file = place.rule == SearchRule::Preloaded ? files().open(place.path).binary : nullptr;
        return file != nullptr && !refuse(*file);
    });
    // For that reason Java's launcher puts the JVM's folders on LD_LIBRARY_PATH.
    for (const auto& library : process().host->startupLibraries)
        if (fileNameOf(library) == need.name)
            places.push_back({library, SearchRule::SuppliedByHost});
    for (const auto& folder : target().searchPath)
        if (!folder.empty())
            places.push_back(inFolder(folder, need.name, SearchRule::LdLibraryPath));
    for (const Instance* owner : ancestryOf(importer))
        addRpath(*owner, need.name, places);
    for (const auto& folder : target().glibc.defaultFolders)
        places.push_back(inFolder(folder, need.name, SearchRule::DefaultFolder));
    if (target().isClean())
        places.push_back({std::string(need.name), SearchRule::DefaultFolder,
                          isListed(need.name, "musl-base") ? Assumed : AssumedAbsent});
    return places;
}

const ElfFile* MuslLoader::libc() const {
    return target().glibc.loader.empty() ? nullptr : elfOf(files().open(target().glibc.loader).binary);
}

ElfQuery MuslLoader::queryOf(const ElfSymbol& symbol) const {
    auto name = symbol.name;
    // From 1.2.4 the loader itself maps glibc's fopen64 and its kin to the plain functions.
    if (symbol.version != nullptr && symbol.version->name.starts_with("GLIBC_") && name.ends_with("64") &&
        muslExports(name) && libc() != nullptr && !libc()->defines(ElfQuery(name)))
        name.remove_suffix(2);
    ElfQuery query(name);
    query.byMusl = true;
    return query;
}

std::vector<std::string> MuslLoader::needsOfGlibc(const ElfFile& elf) const {
    std::vector<std::string> needs;
    if (&elf == elfOf(process().host->file) && !elf.interpreter().empty())
        needs.emplace_back(elf.interpreter());
    for (const auto name : elf.needed())
        if (isListed(name, "glibc-only"))
            needs.emplace_back(name);
    const ElfFile* musl = libc();
    for (const ElfSymbol& symbol : elf.imports())
        if (!symbol.weak && symbol.version != nullptr && symbol.version->name.starts_with("GLIBC_") &&
            (musl != nullptr ? !musl->defines(queryOf(symbol)) : !muslExports(symbol.name)))
            needs.emplace_back(symbol.name);
    return needs;
}

std::optional<Refusal> MuslLoader::refuse(const Binary& file) const {
    if (!file.elf)
        return Refusal{Outcome::Damaged, FindingCode::DamagedFile, whyUnusable(file, Format::Elf)};
    const Platform& own = file.identity.platforms.front();
    if (own.cpu != target().platform.cpu)
        return Refusal{Outcome::WrongArchitecture, FindingCode::WrongArchitecture,
                       fmt::format("is built for {}", describe(own.cpu))};
    const auto byRule = [](MuslRule rule, FindingCode code, std::string reason) {
        return Refusal{
            .outcome = Outcome::Refused, .code = code, .reason = std::move(reason), .muslRule = rule};
    };
    if (own.os != Os::Linux)
        return byRule(MuslRule::OtherOs, FindingCode::WrongLibc,
                      fmt::format("is built for {}", describe(own.os)));
    // With gcompat, the ordinary search and binding tell what is still missing.
    const auto gcompat = target().locate("/lib/libgcompat.so.0");
    if (file.isForGlibc() && !(gcompat && files().isFile(*gcompat)))
        if (const auto needs = needsOfGlibc(*file.elf); !needs.empty())
            // Libraries come before functions.
            return byRule(osOfLibraryName(needs.front()) ? MuslRule::NeedsGlibcLibraries
                                                         : MuslRule::NeedsGlibcFunctions,
                          FindingCode::WrongLibc,
                          fmt::format("is built for glibc; musl lacks {}", listOf(needs, 3)));
    if (&file == process().host->file)
        return std::nullopt;
    const auto isLoaded = [&](const auto& entry) { return entry.second->file == &file; };
    if (!isStarting() && file.elf->hasInitialExecTls() && std::ranges::none_of(searchedAs_, isLoaded))
        return byRule(MuslRule::InitialExecTls, FindingCode::StaticTls,
                      "uses initial-exec TLS, which musl allows only at a program's start");
    return std::nullopt;
}

} // namespace loadlens
