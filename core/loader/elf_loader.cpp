#include "loader/elf_loader.h"

#include "knowledge/tables.h"
#include "model/text.h"

#include <unordered_set>

namespace loadlens {
namespace {

/// The release that brought a symbol version; "0" for a version that is not glibc's.
std::string_view firstGlibcWith(std::string_view version) {
    return version == "GLIBC_ABI_DT_RELR" ? "2.36" : matchesPattern(version, "GLIBC_#*") ? version : "0";
}

} // namespace

const ElfFile* ElfLoader::elfOf(const Binary* file) {
    return file != nullptr && file->elf ? &*file->elf : nullptr;
}

ElfQuery ElfLoader::queryOf(const ElfSymbol& symbol) const {
    return ElfQuery(symbol.name, symbol.version != nullptr ? symbol.version->name : "");
}

bool ElfLoader::isAvailable(const Need& need, const Instance& importer) {
    const Search found = search(need, importer);
    for (const Candidate& candidate : found.candidates) {
        if (candidate.presence == Candidate::Presence::Assumed)
            return true;
        const Binary* file =
            candidate.presence == Candidate::Presence::OnDisk ? files().open(candidate.path).binary : nullptr;
        if (const auto refusal = file != nullptr ? refuse(*file) : Refusal{.skipped = true};
            !refusal || !refusal->skipped)
            return !refusal;
    }
    return found.loaded != nullptr;
}

std::vector<Loader::Need> ElfLoader::preloadNeeds() {
    std::vector<Need> needs;
    for (const std::string& name : target().glibc.settings.preloads)
        if (isAvailable({name}, program()))
            needs.push_back({name});
    return needs;
}

ElfLoader::Scope ElfLoader::closureOf(const Instance& root) {
    Scope scope{{&root}};
    std::unordered_set<const Instance*> seen = {&root};
    for (std::size_t next = 0; next < scope.modules.size(); ++next)
        for (const Use& use : scope.modules[next]->uses) {
            if (use.need.kind == EdgeKind::RunTime)
                continue;
            scope.complete = scope.complete && use.target != nullptr;
            if (use.target != nullptr && seen.insert(use.target).second)
                scope.modules.push_back(use.target);
        }
    return scope;
}

void ElfLoader::bind(Instance& root, std::span<Instance* const> added) {
    const Scope own = closureOf(root);
    retryLazySymbols(own);
    // A library that is global but broken may be hiding symbols too.
    Scope scope{global_, own.complete && globalIsComplete_};
    for (const Instance* module : own.modules)
        if (!holds(global_, module))
            scope.modules.push_back(module);
    for (const Instance* module : scope.modules)
        if (module->file == nullptr && module != &program())
            scope.namedOnly.push_back(module);
    for (const Instance* module : added)
        if (elfOf(module->file) != nullptr) {
            if (honoursVersions())
                checkVersions(*module, scope);
            bindSymbols(*module, scope);
        }
    if (&root == &program() || (step() != nullptr && step()->global)) {
        global_ = std::move(scope.modules);
        globalIsComplete_ = scope.complete;
    }
}

const Loader::Use* ElfLoader::useOf(std::string_view name, const Instance& importer) {
    const auto found = std::ranges::find(importer.uses, name, [](const Use& use) { return use.need.name; });
    return found == importer.uses.end() ? nullptr : &*found;
}

bool ElfLoader::bindsVersionTo(const Instance& provider, const ElfVersion& version, const Instance& module,
                               const Scope& scope) const {
    return std::ranges::any_of(elfOf(module.file)->imports(), [&](const ElfSymbol& symbol) {
        if (symbol.version != &version)
            return false;
        const auto first =
            std::ranges::find_if(scope.modules, [query = queryOf(symbol)](const Instance* other) {
                return elfOf(other->file) != nullptr && elfOf(other->file)->defines(query);
            });
        return first != scope.modules.end() && *first == &provider;
    });
}

void ElfLoader::checkVersions(const Instance& module, const Scope& scope) {
    const LinuxSystem& system = target().glibc;
    for (const ElfVersion& version : elfOf(module.file)->versions()) {
        const Use* use = version.library.empty() || version.weak ? nullptr : useOf(version.library, module);
        if (use == nullptr || use->target == nullptr)
            continue;
        bool met = true;
        if (const ElfFile* provider = elfOf(use->target->file); provider == nullptr)
            met = system.version.empty() || system.isAtLeast(firstGlibcWith(version.name));
        else if (provider->hasVersionDefinitions())
            met = provider->definesVersion(version.name);
        else // Before 2.41, binding to a provider without any version table trips an assertion.
            met = provider->hasVersionTable() || system.isAtLeast("2.41") ||
                  !bindsVersionTo(*use->target, version, module, scope);
        if (!met) {
            appendUnique(graph().links[use->link].missingVersions, std::string(version.name));
            graph().links[use->link].failsAtLoad = true;
            findRivals(*use, module);
        }
    }
}

void ElfLoader::bindSymbols(const Instance& module, const Scope& scope) {
    auto& served = graph().met->servedBy;
    const auto inScope = [&](const Binary* file) {
        return std::ranges::find(scope.modules, file, &Instance::file) != scope.modules.end();
    };
    if (const auto known = served.find(module.file);
        known != served.end() && std::ranges::all_of(known->second, inScope))
        return;
    // A symbol that a missing library may owe is that library's fault, and not a second one.
    const auto mayBeOwed = [&](const ElfSymbol& symbol) {
        const Use* owner =
            honoursVersions() && symbol.version != nullptr ? useOf(symbol.version->library, module) : nullptr;
        return owner == nullptr || owner->target == nullptr || owner->target->file == nullptr;
    };
    std::vector<ElfSymbol> symbols = elfOf(module.file)->imports();
    std::erase_if(symbols, [](const ElfSymbol& symbol) { return symbol.weak; });
    const auto isInDoubt = [&](const ElfSymbol& symbol) {
        const auto mayHaveIt = [&](const Instance* library) { return mayDefine(*library, symbol); };
        return (!scope.complete || std::ranges::any_of(scope.namedOnly, mayHaveIt)) && mayBeOwed(symbol);
    };
    const bool judgesAll = std::erase_if(symbols, isInDoubt) == 0;
    std::vector<ElfQuery> queries;
    queries.reserve(symbols.size());
    std::vector<const ElfQuery*> open(symbols.size());
    std::ranges::transform(symbols, open.begin(),
                           [&](const ElfSymbol& symbol) { return &queries.emplace_back(queryOf(symbol)); });

    std::vector<const Binary*> servedBy;
    std::unordered_set<const Instance*> asked = {&module};
    const auto ask = [&](const Instance* provider) {
        const std::size_t before = open.size();
        if (before == 0 || provider == nullptr || elfOf(provider->file) == nullptr ||
            !asked.insert(provider).second)
            return;
        elfOf(provider->file)->eraseDefined(open);
        if (open.size() != before)
            servedBy.push_back(provider->file);
    };
    // Only whether a definition exists matters, not which one wins, so the likeliest providers come first.
    for (const ElfVersion& version : elfOf(module.file)->versions())
        if (const Use* use = version.library.empty() ? nullptr : useOf(version.library, module))
            ask(use->target);
    for (const Use& use : module.uses)
        ask(use.target);
    std::ranges::for_each(scope.modules, ask);

    std::vector<ElfSymbol> unresolved(open.size());
    std::ranges::transform(open, unresolved.begin(),
                           [&](const ElfQuery* query) { return symbols[query - queries.data()]; });
    if (!unresolved.empty())
        setAside(module, unresolved);
    else if (judgesAll)
        served[module.file] = std::move(servedBy);
}

const Loader::Use* ElfLoader::likelyProvider(const Instance& module, const ElfSymbol& symbol) const {
    if (honoursVersions() && symbol.version != nullptr)
        return useOf(symbol.version->library, module);
    const ElfQuery query = queryOf(symbol);
    const Use* only = nullptr;
    std::size_t candidates = 0;
    for (const Use& use : module.uses) {
        const Link& link = graph().links[use.link];
        if (std::ranges::any_of(link.rivals,
                                [&](const Rival& rival) { return elfOf(rival.file)->defines(query); }))
            return &use;
        if (graph().nodes[link.to].status != ModuleStatus::System) {
            only = &use;
            ++candidates;
        }
    }
    return candidates == 1 && !isListed(symbol.name, "plug-in-symbols") ? only : nullptr;
}

void ElfLoader::setAside(const Instance& module, const std::vector<ElfSymbol>& unresolved) {
    const auto uses = elfOf(module.file)->symbolUses();
    const HostProgram& host = *process().host;
    const bool bindsAtLoad = host.rules().binding == HostRules::Binding::AtLoad;
    std::vector<ElfSymbol> atLoad;
    std::vector<ElfSymbol> lazy;
    for (const ElfSymbol& symbol : unresolved) {
        const ElfUse use = symbol.index < uses.size() ? uses[symbol.index] : ElfUse::Unused;
        if (use != ElfUse::Unused && !host.suppliesSymbol(symbol.name))
            (use == ElfUse::AtLoad || bindsAtLoad ? atLoad : lazy).push_back(symbol);
    }
    for (const Use& use : module.uses)
        findRivals(use, module);
    blame(module, atLoad, true);
    if (!lazy.empty())
        lazy_.emplace_back(&module, std::move(lazy));
}

void ElfLoader::retryLazySymbols(const Scope& loaded) {
    if (process().rules().binding != HostRules::Binding::AtFirstCall)
        return;
    // A new library's scope is added to those of its dependencies that are loaded already.
    const bool global = step() != nullptr && step()->global;
    for (auto& [module, symbols] : lazy_)
        if (global || holds(loaded.modules, module))
            std::erase_if(symbols, [&](const ElfSymbol& symbol) {
                return std::ranges::any_of(loaded.modules, [query = queryOf(symbol)](const Instance* other) {
                    return elfOf(other->file) != nullptr && elfOf(other->file)->defines(query);
                });
            });
}

void ElfLoader::finish() {
    for (const auto& [module, symbols] : lazy_)
        blame(*module, symbols, false);
}

void ElfLoader::blame(const Instance& module, const std::vector<ElfSymbol>& unresolved, bool atLoad) {
    Node& node = graph().nodes[module.node];
    std::map<EdgeId, std::vector<std::string_view>> namesOfLink;
    for (const ElfSymbol& symbol : unresolved) {
        const Use* provider = likelyProvider(module, symbol);
        namesOfLink[provider != nullptr ? provider->link : none].push_back(symbol.name);
    }
    for (const auto& [link, names] : namesOfLink) {
        auto& missing = link != none ? graph().links[link].missingSymbols : node.missingSymbols;
        missing.insert(missing.end(), names.begin(), names.end());
        removeRepeats(missing);
        bool& failsAtLoad = link != none ? graph().links[link].failsAtLoad : node.failsAtLoad;
        failsAtLoad = failsAtLoad || atLoad;
    }
    if (namesOfLink.contains(none))
        node.process = &process();
}

} // namespace loadlens
