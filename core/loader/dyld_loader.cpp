#include "loader/dyld_loader.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

constexpr std::string_view rpathPrefix = "@rpath/";
constexpr std::uint32_t firstSdkWithoutFallback = 14;
constexpr std::uint32_t firstSdkWithUniqueRpaths = 26;

/// A full name there is trusted. A search that only passes by finds just what macOS is known to have.
bool isInSharedCache(std::string_view path, bool byFullName) {
    if (byFullName)
        return path.starts_with("/usr/lib/") || path.starts_with("/System/");
    return path.starts_with("/System/") || path.starts_with("/usr/lib/swift/libswift") ||
           (folderOf(path) == "/usr/lib" && isListed(fileNameOf(path), "macos-base"));
}

std::optional<std::string_view> repeatedRpath(const MachOFile& file) {
    std::set<std::string_view> seen;
    for (const auto rpath : file.rpaths())
        if (!seen.insert(rpath).second)
            return rpath;
    return std::nullopt;
}

} // namespace

const MachOFile* DyldLoader::sliceOf(const Binary* file) const {
    return file != nullptr ? file->sliceFor(target().platform.cpu) : nullptr;
}

CodeSignature DyldLoader::hostSignature() const {
    const MachOFile* host = sliceOf(process().host->file);
    return host != nullptr ? host->signature() : CodeSignature{};
}

std::vector<Loader::Need> DyldLoader::admit(Instance& module) {
    std::vector<Need> needs;
    const MachOFile* file = sliceOf(module.file);
    if (file == nullptr)
        return needs;
    // These names mean another file to each importer.
    if (const auto name = file->installName();
        !name.empty() && (!name.starts_with('@') || name.starts_with(rpathPrefix)))
        byInstallName_.emplace(name, &module);
    for (const MachODependency& dependency : file->dependencies())
        needs.push_back(
            {dependency.name, dependency.weak ? EdgeKind::Weak : EdgeKind::Required, needs.size()});
    return needs;
}

Loader::Search DyldLoader::search(const Need& need, const Instance& importer) {
    if (const auto loaded = byInstallName_.find(need.name); loaded != byInstallName_.end())
        return {loaded->second};
    return {nullptr, std::nullopt, placesFor(need, importer)};
}

void DyldLoader::addPath(const std::string& path, const Instance& owner, SearchRule rule,
                         std::vector<Candidate>& places) const {
    using enum Candidate::Presence;
    const auto slash = std::min(path.find('/'), path.size());
    const auto first = std::string_view(path).substr(0, slash);
    const bool byFullName = rule == SearchRule::FullPath;
    if (first == "@loader_path" || first == "@executable_path") {
        const bool own = first == "@loader_path";
        const std::string& base = own ? owner.path : program().path;
        if (byFullName)
            rule = own ? SearchRule::LibraryFolder : SearchRule::ProgramFolder;
        places.push_back(base.empty()
                             ? Candidate{path, rule, AssumedAbsent}
                             : Candidate{lexicallyNormal(std::string(folderOf(files().realPath(base))) +
                                                         path.substr(slash)),
                                         rule});
    } else if (!path.starts_with('/')) {
        if (!hostSignature().ignoresEnvironment)
            places.push_back(inFolder(".", path, byFullName ? SearchRule::CurrentFolder : rule));
    } else if (const std::string normal = lexicallyNormal(path); isInSharedCache(normal, byFullName)) {
        places.push_back({normal, SearchRule::SharedCache, Assumed});
    } else {
        const auto located = target().locate(normal);
        places.push_back({located.value_or(normal), rule, located ? OnDisk : AssumedAbsent});
    }
}

void DyldLoader::addRpaths(std::string_view name, const Instance& importer,
                           std::vector<Candidate>& places) const {
    for (const Instance* owner : ancestryOf(importer))
        if (const MachOFile* file = sliceOf(owner->file))
            for (const auto rpath : file->rpaths())
                addPath(joinPath(rpath, name), *owner, SearchRule::Rpath, places);
}

std::vector<Loader::Candidate> DyldLoader::placesFor(const Need& need, const Instance& importer) const {
    std::vector<Candidate> places;
    const auto leaf = fileNameOf(need.name);
    // JavaCPP links what it has loaded beside each later library, so there the file name is enough.
    const bool byLeaf = process().unpacking.value_or(Unpacking{}).linksPreloads ||
                        process().host->supplies(leaf) ||
                        (!process().downloads.empty() && isListed(leaf, process().downloads));
    addPreloaded(byLeaf ? leaf : need.name, importer, places);
    const bool framework = contains(need.name, ".framework/");
    if (!framework && !hostSignature().ignoresEnvironment)
        for (const auto& folder : target().searchPath)
            places.push_back(inFolder(folder, leaf, SearchRule::DyldLibraryPath));
    if (need.name.starts_with(rpathPrefix))
        addRpaths(need.name.substr(rpathPrefix.size()), importer, places);
    else
        addPath(std::string(need.name), importer, SearchRule::FullPath, places);
    if (const MachOFile* file = sliceOf(importer.file);
        !framework && file != nullptr && file->sdkMajor() < firstSdkWithoutFallback)
        for (const auto* folder : {"/usr/local/lib", "/usr/lib"})
            addPath(joinPath(folder, leaf), importer, SearchRule::DefaultFolder, places);
    addFallbacks(leaf, places);
    return places;
}

std::optional<Refusal> DyldLoader::refuse(const Binary& file) const {
    // dyld goes on past any candidate that fails.
    const auto refusal = [](Outcome outcome, FindingCode code, std::string reason) {
        return Refusal{outcome, code, std::move(reason), true};
    };
    const auto byRule = [](DyldRule rule, FindingCode code, std::string reason) {
        return Refusal{.outcome = Outcome::Refused,
                       .code = code,
                       .reason = std::move(reason),
                       .skipped = true,
                       .dyldRule = rule};
    };
    if (file.machO.empty())
        return refusal(Outcome::Damaged, FindingCode::DamagedFile, whyUnusable(file, Format::MachO));
    const MachOFile* slice = sliceOf(&file);
    if (slice == nullptr) {
        std::vector<std::string> cpus;
        for (const MachOFile& other : file.machO)
            appendUnique(cpus, std::string(describe(other.platform().cpu)));
        return refusal(Outcome::WrongArchitecture, FindingCode::WrongArchitecture,
                       "is built for " + listOf(cpus));
    }
    if (slice->platform().os != Os::MacOs)
        return refusal(Outcome::Damaged, FindingCode::DamagedFile, "is built for iOS or its kin, not macOS");
    if (!slice->isLoadable())
        return refusal(Outcome::Damaged, FindingCode::DamagedFile, "holds object code or debug symbols only");
    if (const auto rpath = repeatedRpath(*slice); rpath && slice->sdkMajor() >= firstSdkWithUniqueRpaths)
        return byRule(DyldRule::DuplicateRpath, FindingCode::DamagedFile,
                      fmt::format("has the duplicate LC_RPATH {}", *rpath));
    const CodeSignature& own = slice->signature();
    const CodeSignature host = hostSignature();
    if (host.validatesLibraries && &file != process().host->file &&
        (own.team.empty() || own.team != host.team))
        return byRule(DyldRule::OtherTeam, FindingCode::BlockedByPolicy,
                      fmt::format("is not signed by the team of {}", process().host->name()));
    if (!own.present && target().platform.cpu == Cpu::Arm64)
        return byRule(DyldRule::Unsigned, FindingCode::BlockedByPolicy, "has no code signature");
    return std::nullopt;
}

bool DyldLoader::mayDefine(const Instance& library, std::string_view symbol) const {
    std::vector<const Instance*> reached = {&library};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const MachOFile* file = reached[next] != nullptr ? sliceOf(reached[next]->file) : nullptr;
        if (file == nullptr || !file->hasExportTable() || file->defines(symbol))
            return true;
        for (const Use& use : reached[next]->uses)
            if (use.need.kind != EdgeKind::RunTime && file->dependencies()[use.need.index].reexported)
                appendUnique(reached, use.target);
    }
    return false;
}

void DyldLoader::bindSymbols(Instance& module) {
    auto imports = sliceOf(module.file)->imports();
    std::ranges::sort(imports, {}, &MachOImport::library);
    for (Use& use : module.uses) {
        if (use.need.kind == EdgeKind::RunTime)
            continue;
        bool needed = false;
        std::set<std::string_view> missing;
        Link& link = graph().links[use.link];
        for (const MachOImport& symbol : std::ranges::equal_range(
                 imports, static_cast<int>(use.need.index) + 1, {}, &MachOImport::library)) {
            if (symbol.weak)
                continue;
            needed = true;
            if (use.target != nullptr && !mayDefine(*use.target, symbol.name)) {
                missing.insert(symbol.name);
                link.failsAtLoad = link.failsAtLoad || !symbol.lazy ||
                                   process().rules().binding == HostRules::Binding::AtLoad;
            }
        }
        if (use.need.kind == EdgeKind::Weak && use.target == nullptr && !needed)
            use.need.stake = Stake::Delayed;
        if (!missing.empty()) {
            link.missingSymbols.assign(missing.begin(), missing.end());
            findRivals(use, module);
        }
    }
}

void DyldLoader::bind(Instance& /*root*/, std::span<Instance* const> added) {
    for (Instance* module : added)
        if (sliceOf(module->file) != nullptr)
            bindSymbols(*module);
}

} // namespace loadlens
