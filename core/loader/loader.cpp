#include "loader/loader.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"

#include <ranges>
#include <utility>

namespace loadlens {
namespace {

bool haveSameElfPaths(const Binary* a, const Binary* b) {
    return a != nullptr && b != nullptr && a->elf && b->elf && a->elf->rpath() == b->elf->rpath() &&
           a->elf->runpath() == b->elf->runpath();
}

} // namespace

Loader::Loader(const Process& process, const Machine& target, Files& files, Graph& graph)
    : process_(process), target_(target), files_(files), graph_(graph) {}

void Loader::run(const Progress& progress) {
    progress_ = &progress;
    start();
    for (const auto& step : process_.steps)
        load(step);
    for (const auto& named : process_.namedLoads)
        loadByName(named);
    for (const auto& name : process_.opens)
        openByName(name);
    // Last, so that a library that comes later never wins a name from one that is loaded for certain.
    loadDelayed();
    for (std::size_t next = 0; next != instances_.size(); loadDelayed()) {
        openRunTimeNeeds(instances_[next]);
        openQtPlatform(instances_[next++]);
    }
    finish();
    for (const Root& root : roots_)
        markStakes(root);
}

bool Loader::isLarge() const {
    return instances_.size() > limits::librariesOfLargeProcess || placesTried_ > limits::placesOfLargeProcess;
}

void Loader::loadDelayed() {
    for (; !delayed_.empty(); delayed_.pop_front()) {
        const auto [need, importer] = delayed_.front();
        if (!importer->ofHost || process_.judgesHost) {
            resolve(need, *importer);
            unbound_.push_back(importer);
            walkAndBind(*importer);
        }
    }
}

void Loader::start() {
    const HostProgram& host = *process_.host;
    const ModuleId node = host.file != nullptr
                              ? graph_.nodeOfFile(*host.file, host.path, ModuleStatus::Found)
                              : graph_.nodeOfName(host.name(), host.name(), ModuleStatus::Found);
    Link link;
    link.from = none;
    link.to = node;
    link.process = &process_;
    link.name = host.name();
    link.refusal = process_.judgesHost ? refuse(*host.file) : std::nullopt;
    if (link.refusal) {
        graph_.nodes[node].status = ModuleStatus::Rejected;
        roots_.push_back({{{}, graph_.add(std::move(link)), nullptr}, Stake::Essential});
        instantiate({node});
        walk();
        return;
    }
    Instance& program = instantiate({node, host.file, host.path});
    walk();
    const auto failed = [](const Use& use) {
        return use.target == nullptr && use.need.kind != EdgeKind::Weak;
    };
    const bool cannotStart =
        host.rules().isUsersProgram && std::ranges::any_of(instances_, [&](const Instance& module) {
            return std::ranges::any_of(module.uses, failed);
        });
    if (process_.judgesHost || cannotStart || !process_.namedLoads.empty() || !process_.opens.empty())
        roots_.push_back(
            {{{}, graph_.add(std::move(link)), process_.judgesHost || cannotStart ? &program : nullptr},
             Stake::Essential});
    const auto isRedirected = [&](const Instance& module) {
        return std::ranges::any_of(module.uses, [&](const Use& use) {
            return graph_.links[use.link].rule == SearchRule::LdLibraryPath;
        });
    };
    if (!process_.judgesHost &&
        !(process_.mayBeRedirected &&
          (!target_.glibc.settings.preloads.empty() || std::ranges::any_of(instances_, isRedirected))))
        unbound_.clear();
    walkAndBind(program);
    for (const auto& path : host.startupLibraries) {
        const LoadStep startup{.path = path, .stake = Stake::None, .global = path == host.globalLibrary};
        load(startup);
    }
    starting_ = false;
}

void Loader::load(const LoadStep& step) {
    step_ = &step;
    Link link;
    link.from = none;
    link.name = fileNameOf(step.path);
    Candidate place = placeOfFullPath(step.path);
    place.objection = step.objection ? &*step.objection : nullptr;
    place.isManaged = step.isManaged;
    loadRoot(std::move(link), {place}, step.stake, &step);
    step_ = nullptr;
    if (Instance* opener = step.stake == Stake::None ? nullptr : roots_.back().use.target)
        for (auto [each, end] = process_.openings.equal_range(step.path); each != end; ++each)
            open(each->second, *opener);
}

void Loader::loadByName(const LoadStep& named) {
    const std::string& name = named.path;
    Link link;
    link.from = program().node;
    link.kind = EdgeKind::RunTime;
    link.name = target_.libraryFileName(name);
    // The JVM settles for the first file that exists, even one that then fails.
    LoadStep chosen;
    for (const auto& folder : process_.javaLibraryPath) {
        Candidate candidate = inFolder(folder, link.name, SearchRule::JavaLibraryPath);
        if (const auto older = inFolder(folder, "lib" + name + ".jnilib", candidate.rule);
            target_.isMacOs() && !files_.isFile(candidate.path) && files_.isFile(older.path))
            candidate = older;
        const auto& found = files_.open(candidate.path);
        // A folder that the user may not enter says nothing about this name.
        const bool exists =
            found.binary != nullptr || (!found.error.empty() && files_.isFile(candidate.path));
        if (candidate.presence == Candidate::Presence::UnknownFolder)
            link.skippedCurrentFolder = true;
        else if (!exists && chosen.path.empty())
            link.tried.push_back({candidate.path, candidate.rule,
                                  found.unrecorded      ? Outcome::Unrecorded
                                  : found.error.empty() ? Outcome::Absent
                                                        : Outcome::Unreadable});
        else if (exists && chosen.path.empty())
            chosen.path = target_.isWindows() ? found.path : files_.realPath(found.path);
        else if (found.binary != nullptr && found.binary != files_.open(chosen.path).binary &&
                 !refuse(*found.binary))
            link.rivals.push_back({found.binary, found.path, candidate.rule});
    }
    step_ = &chosen;
    std::vector<Candidate> candidates;
    if (!chosen.path.empty())
        candidates.push_back({chosen.path, SearchRule::JavaLibraryPath});
    link.winsBecause = "first on java.library.path";
    loadRoot(std::move(link), candidates, named.stake, &named);
    step_ = nullptr;
}

void Loader::loadRoot(Link link, const std::vector<Candidate>& candidates, Stake stake,
                      const LoadStep* planned) {
    link.process = &process_;
    Instance* root = choose(candidates, link, nullptr);
    if (stake != Stake::None)
        roots_.push_back({{{}, graph_.add(std::move(link)), root}, stake, planned});
    if (root == nullptr)
        return;
    walk();
    // The host's own libraries are taken to work; only their place in the process matters.
    if (stake == Stake::None)
        unbound_.clear();
    else if (root->ofHost && !isReallyLoaded(root->file))
        unbound_.push_back(root);
    walkAndBind(*root);
}

void Loader::walk() {
    while (!pending_.empty()) {
        progress_->throwIfStopped();
        const Pending next = pending_.front();
        pending_.pop_front();
        resolve(next.need, *next.importer);
    }
    for (Instance* module : std::exchange(unwalked_, {}))
        walkFrom(*module);
    unwalked_.clear();
}

void Loader::walkFrom(Instance& module) {
    std::vector<std::pair<Instance*, const Instance*>> open = {{&module, module.parent}};
    while (!open.empty()) {
        progress_->throwIfStopped();
        const auto [next, walker] = open.back();
        open.pop_back();
        if (next->unwalked.empty())
            continue;
        // It searches the folders of whoever leads the walk to it, who need not be the first to have found
        // it.
        if (next->rule != SearchRule::Preloaded)
            next->parent = next->unlikeAncestor = walker;
        for (const Need& need : std::exchange(next->unwalked, {}))
            resolve(need, *next);
        for (const Use& use : std::views::reverse(next->uses))
            if (use.target != nullptr)
                open.emplace_back(use.target, next);
    }
}

void Loader::walkAndBind(Instance& root) {
    // Binding a forwarded export can load more.
    do {
        walk();
        bind(root, std::exchange(unbound_, {}));
    } while (!unbound_.empty());
}

Loader::Use Loader::require(const Need& need, Instance& importer) {
    const Use use = resolve(need, importer);
    walk();
    return use;
}

Loader::Instance& Loader::instantiate(Instance fresh) {
    Instance& module = instances_.emplace_back(std::move(fresh));
    module.ofHost = starting_;
    graph_.nodes[module.node].loadsAtStart |= starting_;
    // Otherwise each library of a long chain would search the same folders once for each of those above it.
    const Instance* parent = module.parent;
    const bool alike = parent != nullptr && haveSameElfPaths(module.file, parent->file) &&
                       folderOf(module.path) == folderOf(parent->path);
    module.unlikeAncestor = alike ? parent->unlikeAncestor : parent;
    instanceOfNode_[module.node] = &module;
    if (!isReallyLoaded(module.file))
        unbound_.push_back(&module);
    std::vector<Pending> now;
    for (const Need& need : admit(module))
        if (need.kind == EdgeKind::Delayed)
            delayed_.push_back({need, &module});
        else if (walkOrder() == Walk::LevelThenDepth)
            module.unwalked.push_back(need);
        else
            now.push_back({need, &module});
    if (!module.unwalked.empty())
        unwalked_.push_back(&module);
    pending_.insert(walkOrder() == Walk::DepthFirst ? pending_.begin() : pending_.end(), now.begin(),
                    now.end());
    return module;
}

void Loader::markStakes(const Root& root) {
    std::vector<std::tuple<const Use*, Stake, const LoadStep*>> open = {{&root.use, root.stake, root.step}};
    while (!open.empty()) {
        auto [use, inherited, step] = open.back();
        open.pop_back();
        const Stake own =
            std::min(inherited, use->need.kind == EdgeKind::Delayed ? Stake::Delayed : use->need.stake);
        Link& link = graph_.links[use->link];
        if (link.opening != nullptr && link.opening->step.stake <= inherited)
            step = &link.opening->step;
        if (own > link.stake) {
            link.process = &process_;
            link.step = step;
            link.stake = own;
        }
        if (Node& node = graph_.nodes[link.to]; own > node.stake) {
            node.step = step;
            node.stake = own;
        }
        if (use->target == nullptr || use->target->stake >= own)
            continue;
        use->target->stake = own;
        for (const Use& next : use->target->uses)
            open.emplace_back(&next, own, step);
    }
}

} // namespace loadlens
