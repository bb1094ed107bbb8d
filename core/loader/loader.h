#pragma once

#include "loader/graph.h"

#include <span>

namespace loadlens {

/// One simulated process. It holds the walk that every loader shares; a subclass supplies the rules.
class Loader {
public:
    Loader(const Process& process, const Machine& target, Files& files, Graph& graph);
    Loader(const Loader&) = delete;
    Loader& operator=(const Loader&) = delete;
    virtual ~Loader() = default;

    /// Starts the host and makes the process's loads. Goes on after a failure, to find every cause at once.
    void run(const Progress& progress);
    /// It has taken far more work than a real process does.
    bool isLarge() const;

protected:
    struct Instance;

    /// A name that a module asks for.
    struct Need {
        std::string_view name;
        EdgeKind kind = EdgeKind::Required;
        /// Its place in the importer's own table.
        std::size_t index = 0;
        /// The most that its failure can matter.
        Stake stake = Stake::Essential;
    };

    /// What became of a need. `target` is null when it failed.
    struct Use {
        Need need;
        EdgeId link = none;
        Instance* target = nullptr;
    };

    /// A module in this process.
    struct Instance {
        ModuleId node = none;
        /// Null when it is known only by name.
        const Binary* file = nullptr;
        /// As opened; empty when its folder is unknown.
        std::string path = {};
        /// The module whose need brought it in.
        const Instance* parent = nullptr;
        SearchRule rule = SearchRule::FullPath;
        bool ofHost = false;
        Stake stake = Stake::None;
        std::vector<Use> uses = {};
        /// The parent, or the first above it, that may add other folders to a search than this module does.
        const Instance* unlikeAncestor = nullptr;
        /// Its needs, until the walk comes to it; only in Walk::LevelThenDepth.
        std::vector<Need> unwalked = {};
    };

    struct Candidate {
        /// Files of a clean machine, and of an assumed host, are known only by name.
        enum class Presence : std::uint8_t { OnDisk, Assumed, AssumedAbsent, UnknownFolder };

        std::string path;
        SearchRule rule = SearchRule::FullPath;
        Presence presence = Presence::OnDisk;
        const Objection* objection = nullptr;
        /// See LoadStep::isManaged.
        bool isManaged = false;
    };

    /// Where a name leads: to a module that is loaded already, else to the first usable candidate.
    struct Search {
        Instance* loaded = nullptr;
        /// Overrides AlreadyLoaded.
        std::optional<SearchRule> rule = {};
        std::vector<Candidate> candidates = {};
    };

    /// The order in which needs are met. The last meets all needs of one module, then follows each to its
    /// end.
    enum class Walk : std::uint8_t { BreadthFirst, DepthFirst, LevelThenDepth };

    virtual Walk walkOrder() const = 0;
    /// The name with what the loader implies, such as an extension.
    virtual std::string fullName(std::string_view requested) const { return std::string(requested); }
    /// Called once for each new module, which the loader can then find by name.
    virtual std::vector<Need> admit(Instance& module) = 0;
    virtual Search search(const Need& need, const Instance& importer) = 0;
    /// Every place where the need could be met, whatever is loaded.
    virtual std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const = 0;
    virtual Candidate placeOfFullPath(const std::string& path) const { return {path}; }
    virtual std::optional<Refusal> refuse(const Binary& file) const = 0;
    /// For a file that another names in its link tables, where more is asked of that.
    virtual std::optional<Refusal> refuseAsDependency(const Binary& file) const { return refuse(file); }
    virtual void resolved(const Use& use, const Instance& importer) = 0;
    /// Called after each load with the modules that it added.
    virtual void bind(Instance& root, std::span<Instance* const> added) = 0;
    /// Called once all loads are made.
    virtual void finish() {}

    /// Meets one need, and all that follow from it.
    Use require(const Need& need, Instance& importer);
    /// Records a need that cannot be searched for at all.
    Link& addUnmet(std::string_view name, Instance& importer);
    void findRivals(const Use& use, const Instance& importer);
    /// What the host, the class path or the framework provides ahead of any search.
    void addPreloaded(std::string_view name, const Instance& importer,
                      std::vector<Candidate>& candidates) const;
    void addFallbacks(std::string_view name, std::vector<Candidate>& candidates) const;
    Candidate inFolder(std::string_view folder, std::string_view name, SearchRule rule) const;

    /// The module, those that brought it in and add other folders, and last the program.
    std::vector<const Instance*> ancestryOf(const Instance& module) const;

    const Process& process() const { return process_; }
    const Machine& target() const { return target_; }
    Files& files() const { return files_; }
    Graph& graph() const { return graph_; }
    const Instance& program() const { return instances_.front(); }
    /// The load in progress, and its library; none while the program starts and for delayed needs.
    const LoadStep* step() const { return step_; }
    bool isStarting() const { return starting_; }

private:
    struct Pending {
        Need need;
        Instance* importer = nullptr;
    };

    /// A load that does not follow from another.
    struct Root {
        Use use;
        Stake stake = Stake::Essential;
        const LoadStep* step = nullptr;
    };

    void start();
    void load(const LoadStep& step);
    void loadByName(const LoadStep& named);
    void openByName(const std::string& name);
    void loadDelayed();
    void openRunTimeNeeds(Instance& module);
    void openQtPlatform(Instance& module);
    void open(const Opening& opening, Instance& opener);
    std::vector<Candidate> candidatesOf(const Opening& opening);
    bool hasFunction(const Instance& library, const Opening::Call& call) const;
    std::optional<Refusal> refusalOf(const Candidate& candidate, const Files::Found& found,
                                     const Link& link) const;
    bool canFind(std::string_view name, const Instance& importer);
    /// The libraries of a driver that only a text describes.
    void addGivenDriver(std::string_view name, std::vector<Candidate>& candidates) const;
    /// In a real process, the file that it has loaded under the name is the only candidate.
    void preferReallyLoaded(std::string_view name, Search& found) const;
    bool isReallyLoaded(const Binary* file) const;
    void loadRoot(Link link, const std::vector<Candidate>& candidates, Stake stake,
                  const LoadStep* planned = nullptr);
    Use resolve(const Need& need, Instance& importer);
    Instance* choose(const std::vector<Candidate>& candidates, Link& link, const Instance* importer);
    Instance& instantiate(Instance fresh);
    void walk();
    void walkFrom(Instance& module);
    void walkAndBind(Instance& root);
    void markStakes(const Root& root);
    std::string whyLoaded(const Instance& module) const;

    const Process& process_;
    const Machine& target_;
    Files& files_;
    Graph& graph_;
    const Progress* progress_ = nullptr;
    const LoadStep* step_ = nullptr;
    bool starting_ = true;
    std::size_t placesTried_ = 0;
    std::deque<Instance> instances_;
    std::unordered_map<ModuleId, Instance*> instanceOfNode_;
    std::deque<Pending> pending_;
    std::deque<Pending> delayed_;
    /// What the names of run-time needs point into.
    std::deque<std::string> runTimeNames_;
    std::vector<Instance*> unwalked_;
    std::vector<Instance*> unbound_;
    std::vector<Root> roots_;
    bool hasQtPlatform_ = false;
};

/// Adds a place to a count of those tried, and throws Error past the limit.
void countPlace(std::size_t& count, std::string_view path);

bool hasModelledLoader(Os os);

/// Runs every process of the plan on the target's loader. Raises the stakes that depend on the outcome.
Graph simulate(Plan& plan, const Machine& target, Files& files, const Progress& progress,
               const std::shared_ptr<MetImports>& met = std::make_shared<MetImports>());

} // namespace loadlens
