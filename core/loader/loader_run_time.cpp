#include "loader/loader.h"

#include "knowledge/tables.h"
#include "model/text.h"
#include "runtime/qt.h"
#include "runtime/run_time_needs.h"

namespace loadlens {

void Loader::openByName(const std::string& name) {
    Instance& host = instances_.front();
    const Use use = resolve({name, EdgeKind::RunTime}, host);
    roots_.push_back({use});
    if (use.target != nullptr)
        walkAndBind(*use.target);
}

bool Loader::canFind(std::string_view name, const Instance& importer) {
    const Search found = search({name, EdgeKind::RunTime}, importer);
    return found.loaded != nullptr || std::ranges::any_of(found.candidates, [&](const Candidate& candidate) {
               return candidate.presence == Candidate::Presence::OnDisk &&
                      files_.open(candidate.path).binary != nullptr;
           });
}

void Loader::openRunTimeNeeds(Instance& module) {
    if (module.file == nullptr)
        return;
    const std::string& path = module.path.empty() ? module.file->path : module.path;
    const bool requested = module.parent == nullptr;
    const Binary* opener = requested ? nullptr : module.parent->file;
    for (const RunTimeNeed& need : runTimeNeedsOf(*module.file, path, requested, opener, target_, files_)) {
        const auto preferred = std::ranges::find_if(
            need.preferred, [&](const std::string& name) { return canFind(name, module); });
        const std::string& name =
            runTimeNames_.emplace_back(preferred != need.preferred.end() ? *preferred : need.name);
        const auto isImported = [&](const Use& use) {
            return use.need.kind != EdgeKind::Delayed && target_.keyOf(use.need.name) == target_.keyOf(name);
        };
        if (std::ranges::any_of(module.uses, isImported) || (need.onlyIfPresent && !canFind(name, module)))
            continue;
        const Use use = resolve({name, EdgeKind::RunTime, 0, need.stake}, module);
        graph_.links[use.link].openedByCode = true;
        if (use.target != nullptr)
            walkAndBind(*use.target);
    }
}

void Loader::openQtPlatform(Instance& module) {
    if (hasQtPlatform_ || module.file == nullptr || (module.ofHost && !process_.judgesHost))
        return;
    const auto core = std::ranges::find_if(module.uses, [](const Use& use) {
        return isQtCore(use.need.name) && use.target != nullptr && use.target->file != nullptr;
    });
    if (core == module.uses.end())
        return;
    const QtUser user{process_, *module.file, *core->target->file, core->target->path};
    if (auto opening = platformPlugInOf(user, target_, files_)) {
        hasQtPlatform_ = process_.judgesHost;
        open(*graph_.openings.emplace_back(std::make_shared<Opening>(std::move(*opening))), module);
    }
}

std::vector<Loader::Candidate> Loader::candidatesOf(const Opening& opening) {
    std::vector<Candidate> candidates;
    for (const auto& [path, objection, isForSystem] : opening.places) {
        if (!isForSystem) {
            candidates.push_back({.path = path,
                                  .rule = SearchRule::RuntimeFolder,
                                  .objection = objection ? &*objection : nullptr});
            continue;
        }
        Search found = search({path, EdgeKind::RunTime}, program());
        addGivenDriver(path, found.candidates);
        if (const Instance* loaded = found.loaded)
            candidates.push_back(loaded->file != nullptr
                                     ? Candidate{loaded->file->path, SearchRule::AlreadyLoaded}
                                     : Candidate{graph_.nodes[loaded->node].name, SearchRule::AlreadyLoaded,
                                                 Candidate::Presence::Assumed});
        candidates.insert(candidates.end(), found.candidates.begin(), found.candidates.end());
    }
    return candidates;
}

bool Loader::hasFunction(const Instance& library, const Opening::Call& call) const {
    // Outside Windows, the look-up also goes through what the library needs.
    std::vector<const Instance*> reached = {&library};
    for (std::size_t next = 0; !target_.isWindows() && next < reached.size(); ++next)
        for (const Use& use : reached[next]->uses)
            if (use.target != nullptr && use.need.kind != EdgeKind::RunTime)
                appendUnique(reached, use.target);
    return std::ranges::any_of(reached, [&](const Instance* module) {
        const Binary* file = module->file;
        // Wine lacks many functions that Windows has.
        if (file == nullptr || (file->pe && file->pe->isWineBuiltin()))
            return module == &library;
        return std::ranges::any_of(call.spellings, [&](const std::string& name) {
            return name.ends_with('@') ? file->exportsPrefix(name) : file->exports(name);
        });
    });
}

void Loader::open(const Opening& opening, Instance& opener) {
    Link link;
    link.from = opener.node;
    link.kind = EdgeKind::RunTime;
    link.name = opening.step.path;
    link.process = &process_;
    link.openedByCode = true;
    link.opening = &opening;
    // The system's search for a bare name knows nothing of the library's folder.
    LoadStep call{.flags = opening.step.flags & load_flag::anySearchFlag};
    step_ = &call;
    Instance* library = choose(candidatesOf(opening), link, &opener);
    const EdgeId id = graph_.add(std::move(link));
    opener.uses.push_back({{opening.step.path, EdgeKind::RunTime, 0, opening.step.stake}, id, library});
    if (library != nullptr) {
        if (library->rule == SearchRule::RuntimeFolder)
            call = {.path = library->path, .flags = opening.step.flags};
        walkAndBind(*library);
        for (const Opening::Call& function : opening.calls)
            if (!hasFunction(*library, function))
                appendUnique(graph_.links[id].missingSymbols, function.spellings.front());
    }
    step_ = nullptr;
}

void Loader::addGivenDriver(std::string_view name, std::vector<Candidate>& candidates) const {
    if (target_.givenGpu && target_.givenGpu->driver.state != DriverState::Absent &&
        isListed(name, "driver-libraries"))
        candidates.push_back({std::string(name),
                              target_.isWindows() ? SearchRule::SystemFolder : SearchRule::DefaultFolder,
                              Candidate::Presence::Assumed});
}

} // namespace loadlens
