#include "loader/dyld_loader.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <array>

namespace loadlens {
namespace {

constexpr std::string_view rpathPrefix = "@rpath/";
constexpr int firstSdkWithoutFallback = 14;

/// "A.framework/Versions/1/A", which a search appends to its folders. Empty for a plain library, even one
/// that lies inside a framework.
std::string_view frameworkPartOf(std::string_view path) {
    const auto end = path.rfind(".framework/");
    if (end == std::string_view::npos || fileNameOf(path.substr(0, end)) != fileNameOf(path))
        return {};
    return path.substr(end - fileNameOf(path).size());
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
    images_.push_back(&module);
    const MachOFile* file = sliceOf(module.file);
    if (file == nullptr)
        return needs;
    // These names mean another file to each importer.
    if (const auto name = file->installName();
        !name.empty() && (!name.starts_with('@') || name.starts_with(rpathPrefix)))
        byInstallName_.emplace(name, &module);
    for (const MachODependency& dependency : file->dependencies())
        needs.push_back({dependency.name,
                         dependency.weak && !dependency.reexported ? EdgeKind::Weak : EdgeKind::Required,
                         needs.size()});
    return needs;
}

Loader::Search DyldLoader::search(const Need& need, const Instance& importer) {
    if (const auto loaded = byInstallName_.find(need.name); loaded != byInstallName_.end())
        return {loaded->second};
    std::vector<Candidate> places = placesFor(need, importer);
    // Each candidate is first compared with the install names of what is loaded, even if no file is there.
    for (const Candidate& place : places) {
        if (const auto loaded = byInstallName_.find(place.path); loaded != byInstallName_.end())
            return {loaded->second};
        if (place.presence == Candidate::Presence::OnDisk && files().isFile(place.path))
            break;
    }
    return {nullptr, std::nullopt, std::move(places)};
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
        if (!path.starts_with('@') && !hostSignature().ignoresEnvironment)
            places.push_back(inFolder(".", path, byFullName ? SearchRule::CurrentFolder : rule));
    } else if (const std::string normal = lexicallyNormal(path);
               isInMacOs(normal, byFullName, target().platform.version)) {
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
    const auto framework = frameworkPartOf(need.name);
    if (framework.empty() && !hostSignature().ignoresEnvironment)
        for (const auto& folder : target().searchPath)
            places.push_back(inFolder(folder, leaf, SearchRule::DyldLibraryPath));
    if (need.name.starts_with(rpathPrefix))
        addRpaths(need.name.substr(rpathPrefix.size()), importer, places);
    else
        addPath(std::string(need.name), importer, SearchRule::FullPath, places);
    if (const MachOFile* file = sliceOf(importer.file);
        file != nullptr && leadingNumber(file->sdk()) < firstSdkWithoutFallback)
        for (const auto* folder : framework.empty()
                                      ? std::array{"/usr/local/lib", "/usr/lib"}
                                      : std::array{"/Library/Frameworks", "/System/Library/Frameworks"})
            addPath(joinPath(folder, framework.empty() ? leaf : framework), importer,
                    SearchRule::DefaultFolder, places);
    addFallbacks(leaf, places);
    return places;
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
            const bool isBoundAtLoad =
                !symbol.lazy || process().rules().binding == HostRules::Binding::AtLoad;
            needed = needed || isBoundAtLoad;
            if (use.target != nullptr && !mayDefine(*use.target, symbol.name)) {
                missing.insert(symbol.name);
                link.failsAtLoad = link.failsAtLoad || isBoundAtLoad;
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
        if (sliceOf(module->file) != nullptr) {
            bindSymbols(*module);
            appendUnique(bound_, module);
        }
}

/// A symbol that the linker found in no library is looked up in all that is loaded. The system's libraries
/// are known only by name, but the linker would have named those that the file links.
void DyldLoader::finish() {
    const HostProgram& host = *process().host;
    const auto isOpaque = [&](const Instance* image) {
        const MachOFile* file = sliceOf(image->file);
        return (file != nullptr && !file->hasExportTable()) ||
               std::ranges::any_of(image->uses, [](const Use& use) {
                   return use.target == nullptr && use.need.kind == EdgeKind::Required;
               });
    };
    if (host.rules().isUnknownProgram || std::ranges::any_of(images_, isOpaque))
        return;
    // A framework brings in many others, any of which may have a function of C.
    const bool hasFrameworks = std::ranges::any_of(images_, [&](const Instance* image) {
        return image->file == nullptr && image != &program() &&
               !graph().nodes[image->node].name.ends_with(".dylib");
    });
    for (const Instance* module : bound_) {
        const MachOFile& file = *sliceOf(module->file);
        Node& node = graph().nodes[module->node];
        for (const MachOImport& symbol : file.isTwoLevel() ? file.imports() : std::vector<MachOImport>()) {
            const auto defines = [&](const Instance* image) {
                return sliceOf(image->file) != nullptr && sliceOf(image->file)->defines(symbol.name);
            };
            if (symbol.library != MachOImport::flat || symbol.weak ||
                (hasFrameworks && !symbol.name.starts_with("__Z")) ||
                (symbol.lazy && host.rules().binding != HostRules::Binding::AtLoad) ||
                host.suppliesSymbol(symbol.name.substr(symbol.name.empty() ? 0 : 1)) ||
                isListed(symbol.name, "macos-ambient-symbols") || std::ranges::any_of(images_, defines))
                continue;
            appendUnique(node.missingSymbols, std::string(symbol.name));
            node.failsAtLoad = true;
            node.process = &process();
        }
    }
}

} // namespace loadlens
