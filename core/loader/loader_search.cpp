#include "loader/loader.h"

#include "knowledge/tables.h"
#include "knowledge/windows_tables.h"
#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/loaded_files.h"

#include <fmt/format.h>

namespace loadlens {

void countPlace(std::size_t& count, std::string_view path) {
    constexpr std::size_t longPath = 256;
    count += 1 + (path.size() / longPath);
    if (count > limits::placesTried)
        throw Error(fmt::format("the search for libraries tries more than the limit of {} places",
                                limits::placesTried));
}

bool Loader::isReallyLoaded(const Binary* file) const {
    return process_.loaded && process_.loaded->has(file);
}

void Loader::preferReallyLoaded(std::string_view name, Search& found) const {
    const LoadedFiles::File* file = process_.loaded ? process_.loaded->named(name) : nullptr;
    if (file == nullptr || found.rule || (found.loaded != nullptr && isReallyLoaded(found.loaded->file)))
        return;
    // A process may have two files of one name, and the search tells the rule that found one.
    const auto reached = std::ranges::find_if(found.candidates, [&](const Candidate& candidate) {
        return candidate.presence == Candidate::Presence::OnDisk &&
               isReallyLoaded(files_.open(candidate.path).binary) &&
               (candidate.rule == SearchRule::SideBySide ||
                files_.open(candidate.path).binary == file->binary);
    });
    const auto presence =
        file->binary != nullptr ? Candidate::Presence::OnDisk : Candidate::Presence::Assumed;
    found = {.candidates = {reached != found.candidates.end()
                                ? *reached
                                : Candidate{file->path, SearchRule::AlreadyLoaded, presence}}};
}

Loader::Use Loader::resolve(const Need& need, Instance& importer) {
    Link link;
    link.from = importer.node;
    link.kind = need.kind;
    link.name = fullName(need.name);
    link.process = &process_;
    Search found = search(need, importer);
    addGivenDriver(link.name, found.candidates);
    preferReallyLoaded(link.name, found);
    // Something has met it, even if no file now tells what.
    if (need.kind == EdgeKind::Required && isReallyLoaded(importer.file))
        found.candidates.push_back({link.name, SearchRule::AlreadyLoaded, Candidate::Presence::Assumed});
    Instance* module = found.loaded;
    if (module != nullptr) {
        link.to = module->node;
        // What the host has loaded from the usual places is best explained by the rule that found it there.
        const bool ordinary = module->ofHost && graph_.nodes[module->node].status == ModuleStatus::System;
        link.rule = ordinary ? module->rule : SearchRule::AlreadyLoaded;
        link.tried.push_back({module->path.empty() ? link.name : module->path, *link.rule, Outcome::Chosen});
    } else {
        module = choose(found.candidates, link, &importer);
    }
    if (module != nullptr && found.rule)
        link.rule = found.rule;
    const Use use{need, graph_.add(std::move(link)), module};
    importer.uses.push_back(use);
    if (module != nullptr)
        resolved(use, importer);
    return use;
}

std::optional<Refusal> Loader::refusalOf(const Candidate& candidate, const Files::Found& found,
                                         const Link& link) const {
    if (isReallyLoaded(found.binary))
        return std::nullopt;
    std::optional<Refusal> refusal;
    if (found.binary == nullptr)
        refusal = {.outcome = Outcome::Unreadable,
                   .code = FindingCode::BlockedByPolicy,
                   .reason = "cannot be read: " + found.error,
                   .skipped = !target_.isWindows(),
                   .windowsError = found.windowsError};
    else if (const Objection* objection = candidate.objection)
        refusal = {.outcome = Outcome::Refused,
                   .code = objection->code,
                   .reason = objection->reason,
                   .advice = objection->advice};
    else if (link.from != none && link.kind != EdgeKind::RunTime)
        refusal = refuseAsDependency(*found.binary);
    else if (!candidate.isManaged)
        refusal = refuse(*found.binary);
    if (refusal && link.opening != nullptr)
        refusal->skipped = candidate.objection == nullptr || !candidate.objection->endsSearch;
    return refusal;
}

Loader::Instance* Loader::choose(const std::vector<Candidate>& candidates, Link& link,
                                 const Instance* importer) {
    using enum Candidate::Presence;
    const auto accept = [&](const Candidate& candidate, ModuleId node, const Binary* file,
                            const std::string& path) {
        link.to = node;
        link.rule = candidate.rule;
        link.refusal.reset();
        link.tried.push_back({file != nullptr ? path : candidate.path, candidate.rule, Outcome::Chosen});
        if (const auto loaded = instanceOfNode_.find(node); loaded != instanceOfNode_.end())
            return loaded->second;
        const bool alone = importer == nullptr && step_ != nullptr && step_->alone;
        const bool ownLoad = candidate.rule == SearchRule::Preloaded || link.opening != nullptr;
        return &instantiate({node, file, alone ? "" : path, ownLoad ? nullptr : importer, candidate.rule});
    };
    for (const Candidate& candidate : candidates)
        countPlace(placesTried_, candidate.path);
    std::set<std::string_view> missed;
    for (const Candidate& candidate : candidates) {
        if (candidate.presence == Assumed) {
            const auto name = candidate.path.substr(candidate.path.find_last_of("/\\") + 1);
            return accept(candidate, graph_.nodeOfName(target_.keyOf(name), name, ModuleStatus::System),
                          nullptr, {});
        }
        link.skippedCurrentFolder = link.skippedCurrentFolder || candidate.presence == UnknownFolder;
        if (candidate.presence == UnknownFolder)
            continue;
        static const Files::Found absent;
        const auto& found = candidate.presence == OnDisk ? files_.open(candidate.path) : absent;
        // A snapshot names all of Windows' own DLLs, and has the tables of few.
        if (const auto name = fileNameOf(candidate.path);
            found.unrecorded && target_.isWindows() && target_.isSystemFile(candidate.path) &&
            windowsDll(name) != nullptr && files_.isFile(candidate.path))
            return accept(candidate, graph_.nodeOfName(target_.keyOf(name), name, ModuleStatus::System),
                          nullptr, {});
        if (found.binary == nullptr && found.error.empty()) {
            // A search that is tried again without flags meets some places twice.
            if (step_ != nullptr && step_->retriesWithPath && !missed.insert(candidate.path).second)
                continue;
            const bool unlisted =
                candidate.rule == SearchRule::LdCache && candidate.presence == AssumedAbsent;
            link.tried.push_back({candidate.path, candidate.rule,
                                  found.unrecorded ? Outcome::Unrecorded : Outcome::Absent,
                                  unlisted ? "not listed" : ""});
            continue;
        }
        const auto refusal = refusalOf(candidate, found, link);
        if (!refusal) {
            const auto status = target_.isSystemFile(found.path) ? ModuleStatus::System : ModuleStatus::Found;
            return accept(candidate, graph_.nodeOfFile(*found.binary, found.path, status), found.binary,
                          found.path);
        }
        link.tried.push_back({found.path, candidate.rule, refusal->outcome, refusal->reason});
        // A folder that we may not enter says nothing about this name.
        const bool exists = found.binary != nullptr || files_.isFile(candidate.path);
        if (exists && (!link.refusal || !refusal->skipped)) {
            link.refusal = refusal;
            link.to = found.binary != nullptr
                          ? graph_.nodeOfFile(*found.binary, found.path, ModuleStatus::Rejected)
                          : graph_.nodeOfName(found.path, fileNameOf(found.path), ModuleStatus::Rejected);
            graph_.nodes[link.to].path = found.path;
        }
        if (exists && !refusal->skipped)
            break;
    }
    const bool isKnown =
        std::ranges::find(link.tried, Outcome::Unrecorded, &Attempt::outcome) == link.tried.end();
    if (!link.refusal)
        link.to = graph_.nodeOfName(target_.keyOf(link.name), fileNameOf(link.name),
                                    isKnown ? ModuleStatus::Missing : ModuleStatus::Unknown);
    return nullptr;
}

Link& Loader::addUnmet(std::string_view name, Instance& importer) {
    Link link;
    link.from = importer.node;
    link.name = name;
    link.process = &process_;
    choose({}, link, &importer);
    importer.uses.push_back({{}, graph_.add(std::move(link)), nullptr});
    return graph_.links[importer.uses.back().link];
}

std::string Loader::whyLoaded(const Instance& module) const {
    const std::string through =
        module.rule == SearchRule::FullPath ? "" : fmt::format(", through {}", describe(module.rule));
    if (module.ofHost)
        return fmt::format("{} loads it first{}", process_.host->name(), through);
    if (isReallyLoaded(module.file))
        return "the process has loaded it" + through;
    return module.parent != nullptr
               ? fmt::format("{} loads it first{}", graph_.nodes[module.parent->node].name, through)
               : "it is loaded first";
}

void Loader::findRivals(const Use& use, const Instance& importer) {
    Link& link = graph_.links[use.link];
    if (use.target == nullptr || !link.winsBecause.empty() ||
        (use.target->file == nullptr && link.rule != SearchRule::SystemFolder))
        return;
    link.winsBecause =
        link.rule == SearchRule::AlreadyLoaded || (use.target->ofHost && !starting_) ? whyLoaded(*use.target)
        : link.rule == SearchRule::Path
            ? "first on PATH"
            : fmt::format("found first, through {}", describe(link.rule.value_or(use.target->rule)));
    for (const Candidate& candidate : placesFor(use.need, importer)) {
        if (candidate.presence != Candidate::Presence::OnDisk)
            continue;
        const auto& found = files_.open(candidate.path);
        if (found.binary != nullptr && found.binary != use.target->file && !refuse(*found.binary) &&
            std::ranges::find(link.rivals, found.binary, &Rival::file) == link.rivals.end())
            link.rivals.push_back({found.binary, found.path, candidate.rule});
    }
}

void Loader::addPreloaded(std::string_view name, const Instance& importer,
                          std::vector<Candidate>& candidates) const {
    if (process_.host->supplies(name))
        candidates.push_back({std::string(name), SearchRule::SuppliedByHost, Candidate::Presence::Assumed});
    if (starting_)
        return;
    if (process_.preloads)
        if (const auto copies = process_.preloads->find(target_.keyOf(name));
            copies != process_.preloads->end()) {
            // Of several builds in one jar, the one beside the importer is meant.
            const auto beside = std::ranges::find(copies->second, folderOf(importer.path),
                                                  [](const std::string& path) { return folderOf(path); });
            candidates.push_back(
                {beside != copies->second.end() ? *beside : copies->second.front(), SearchRule::Preloaded});
        }
    if (!process_.downloads.empty() && isListed(name, process_.downloads))
        candidates.push_back({std::string(name), SearchRule::SuppliedByHost, Candidate::Presence::Assumed});
}

void Loader::addFallbacks(std::string_view name, std::vector<Candidate>& candidates) const {
    for (const auto& folder : process_.fallbackFolders)
        if (std::string path = joinPath(folder, name); !starting_ && files_.isFile(path))
            candidates.push_back({std::move(path), SearchRule::Preloaded});
}

std::vector<const Loader::Instance*> Loader::ancestryOf(const Instance& module) const {
    std::vector<const Instance*> ancestry;
    for (const Instance* each = &module; each != nullptr; each = each->unlikeAncestor)
        ancestry.push_back(each);
    appendUnique(ancestry, &program());
    return ancestry;
}

Loader::Candidate Loader::inFolder(std::string_view folder, std::string_view name, SearchRule rule) const {
    if (isAbsolute(folder))
        return {joinPath(folder, name), rule};
    if (target_.currentFolder.empty())
        return {{}, rule, Candidate::Presence::UnknownFolder};
    const bool itself = folder.empty() || folder == ".";
    return {joinPath(itself ? target_.currentFolder : joinPath(target_.currentFolder, folder), name), rule};
}

} // namespace loadlens
