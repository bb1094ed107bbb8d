#pragma once

#include "runtime/plan.h"

#include <tuple>

namespace loadlens {

constexpr std::size_t none = SIZE_MAX;

/// The rules by which glibc turns away a file that is sound and built for its platform.
enum class GlibcRule : std::uint8_t {
    ExecutableStack,
    NoDlopen,
    CpuLevel,
    StaticTlsRoom,
    AsanComesFirst,
    PackedRelocations
};

/// The same for musl. A missing function, unlike a missing library, may go unnoticed until its first call.
enum class MuslRule : std::uint8_t { OtherOs, NeedsGlibcLibraries, NeedsGlibcFunctions, InitialExecTls };

/// The same for the rules of dyld that are about signatures.
enum class DyldRule : std::uint8_t { OtherTeam, Unsigned };

/// Why a loader will not use a file that it found.
struct Refusal {
    Outcome outcome = Outcome::Damaged;
    FindingCode code = FindingCode::DamagedFile;
    /// Completes "The file ...". It is for people; code asks the rules below.
    std::string reason = {};
    /// The search goes on past it.
    bool skipped = false;
    std::optional<GlibcRule> glibcRule = {};
    std::optional<MuslRule> muslRule = {};
    std::optional<DyldRule> dyldRule = {};
    /// Why Windows would not open the file.
    int windowsError = 0;
    /// Set where whoever refuses it also knows the cure.
    std::optional<Advice> advice = {};
};

/// A usable file of the same name that the loader would have reached later.
struct Rival {
    const Binary* file = nullptr;
    std::string path;
    /// None for a copy that the search never reaches.
    std::optional<SearchRule> rule;
};

struct Node {
    std::string name = {};
    std::string path = {};
    /// Null when missing, unreadable or known only by name.
    const Binary* file = nullptr;
    ModuleStatus status = ModuleStatus::Found;
    Stake stake = Stake::None;
    bool root = false;
    /// Some program has it from its start.
    bool loadsAtStart = false;
    /// The link by which a root reaches it first.
    EdgeId reachedBy = none;
    /// A process in which it has symbols that no particular library is known to owe it.
    const Process* process = nullptr;
    /// The load that gives it its stake; null for one that the host makes.
    const LoadStep* step = nullptr;
    std::vector<std::string> missingSymbols = {};
    bool failsAtLoad = false;

    bool isPacked() const { return file != nullptr && file->isPacked; }
};

/// An edge, with what the checks need to know about it. `from` is none for a load by full path.
struct Link : Edge {
    const Process* process = nullptr;
    Stake stake = Stake::None;
    /// The load that gives it its stake; null for one that the host makes.
    const LoadStep* step = nullptr;
    std::optional<Refusal> refusal = {};
    std::vector<Rival> rivals = {};
    /// Why the file won: "java.exe loads it first".
    std::string winsBecause = {};
    /// Its missing symbols stop the load, and not only a later call.
    bool failsAtLoad = false;
    /// The importer's code opens it at its first use.
    bool openedByCode = false;
    /// Null unless the importer searches for it by itself.
    const Opening* opening = nullptr;
    /// It names a side-by-side assembly.
    bool assembly = false;
    /// The other CPU for which the manifest asks.
    std::optional<Cpu> assemblyCpu = {};
    /// The search includes the current folder, which is unknown.
    bool skippedCurrentFolder = false;
};

/// Imports that were found to be met. That holds in any process, so later simulations can build on it.
struct MetImports {
    /// A PE file's import table, by its index, and a file that has all of it.
    using Import = std::tuple<const Binary*, std::size_t, const Binary*>;
    std::set<Import> tables;
    /// The files that served an ELF file. It binds wherever they all are in scope.
    std::unordered_map<const Binary*, std::vector<const Binary*>> servedBy;
};

/// What all simulated processes loaded: one node for each file, or for each name that has none.
class Graph {
public:
    ModuleId nodeOfFile(const Binary& file, const std::string& path, ModuleStatus status);
    ModuleId nodeOfName(const std::string& key, std::string_view name, ModuleStatus status);
    /// An equal link from another process is reused.
    EdgeId add(Link link);

    /// Drops what only the hosts use, and renumbers: roots first, and links without an importer last.
    void finish();

    /// From a root to the node.
    std::vector<ModuleId> chainTo(ModuleId node) const;

    std::deque<Node> nodes;
    std::deque<Link> links;
    /// Those that only show once their module is loaded.
    std::vector<std::shared_ptr<const Opening>> openings;
    std::shared_ptr<MetImports> met;
    /// The hosts' own needs that were not met. No report shows them, but no fix may add one.
    std::size_t hostFailures = 0;
    /// Libraries that are known only by name, so that their exports went unchecked.
    bool hasAssumedLibraries = false;

private:
    std::vector<ModuleId> orderFromRoots();

    std::unordered_map<const Binary*, ModuleId> nodeOfFile_;
    std::map<std::pair<std::string, ModuleStatus>, ModuleId> nodeOfName_;
    std::map<std::tuple<ModuleId, ModuleId, EdgeKind, std::string, bool>, EdgeId> linkOfKey_;
};

} // namespace loadlens
