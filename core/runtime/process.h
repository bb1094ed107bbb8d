#pragma once

#include "runtime/host_program.h"

#include <memory>

// What a runtime plans, and all that loaders and checks know of the program.
namespace loadlens {

class LoadedFiles;
struct AndroidApp;

/// How much a failure matters.
enum class Stake : std::uint8_t {
    /// Not at all: it is the host's own business.
    None,
    /// Only a call that needs it would fail.
    Delayed,
    /// A part that only some use would fail.
    Optional,
    /// The whole would fail, if a guess holds.
    Undecided,
    Essential,
};

/// Flags of LoadLibraryEx.
namespace load_flag {
constexpr std::uint32_t alteredSearchPath = 0x8;
constexpr std::uint32_t libraryFolder = 0x100;
constexpr std::uint32_t programFolder = 0x200;
constexpr std::uint32_t addedFolders = 0x400;
constexpr std::uint32_t systemFolder = 0x800;
constexpr std::uint32_t defaultFolders = 0x1000;
constexpr std::uint32_t anySearchFlag = 0x1F00;
} // namespace load_flag

/// What a runtime or a loader knows about a fault, beyond what the graph shows.
struct Advice {
    /// As in Finding.
    std::string cause = {};
    std::vector<std::string> evidence = {};
    std::vector<Fix> fixes = {};
    std::optional<Owner> owner = {};
};

/// Why a host turns a file away, whatever the system's loader makes of it.
struct Objection {
    FindingCode code = FindingCode::WrongRelease;
    /// Completes "The file ...".
    std::string reason = {};
    Advice advice = {};
    /// It shows only once the file is loaded, so no other is tried.
    bool endsSearch = false;
};

/// One call of dlopen or LoadLibraryEx on a full path.
struct LoadStep {
    std::string path = {};
    Stake stake = Stake::Essential;
    std::uint32_t flags = 0;
    /// RTLD_GLOBAL.
    bool global = false;
    /// A failed search is tried again without flags.
    bool retriesWithPath = false;
    /// Unpacked into a temp folder without its neighbours.
    bool alone = false;
    /// Another library opens it, and it crashes when anything else does.
    bool onlyForItsLibrary = false;
    /// Why it has this stake, for people: "Only the module a.b needs it."
    std::string role = {};
    /// What had to be guessed to give it this stake.
    std::string guess = {};
    /// Steps with the same name here are alternatives. If none of them loads, the first is essential.
    std::string choice = {};
    /// Its stake if it fails for lack of a file that its package should hold; see Process::lost.
    Stake stakeIfIncomplete = Stake::None;
    /// The release of the host that alone looks for this file, where the host is another.
    std::string builtForRelease = {};
    std::optional<Objection> objection = {};
    /// The host reads it itself, as .NET does an assembly, so the system's loader has no say.
    bool isManaged = false;
    /// Its publisher built it for this host. Such files have leftovers that call functions which nothing has.
    bool isPrebuilt = false;
    /// Only in an Opening: what the program prints when it fails, as a sentence of evidence.
    std::string symptom = {};
};

/// A library that a module's code opens by a search of its own: a P/Invoke of .NET, or Qt's platform plug-in.
struct Opening {
    /// A function that the module looks up.
    struct Call {
        /// Any of them will do. One that ends in '@' is the start of a name.
        std::vector<std::string> spellings = {};
        /// How much its absence matters.
        Stake stake = Stake::Essential;
    };

    struct Place {
        std::string path = {};
        std::optional<Objection> objection = {};
        /// The path is a name that the system's loader searches for.
        bool isForSystem = false;
    };

    /// Its path is the file name for people. It has the stake, the flags and the guess.
    LoadStep step = {};
    /// In order. The search goes on past a file that cannot be used.
    std::vector<Place> places = {};
    std::vector<Call> calls = {};
    /// Without it, the usual search for copies explains an absent library.
    std::optional<Advice> whenAbsent = {};
};

/// A way into a package, which a real host can be told to take.
struct EntryPoint {
    enum class Kind : std::uint8_t { ImportModule, InitialiseClass, CallMethod, RequirePackage };

    Kind kind = Kind::ImportModule;
    /// "a.b", "org.example.A", or "org.example.A.load" for a static method without parameters; or a package's
    /// folder.
    std::string name = {};

    bool operator==(const EntryPoint&) const = default;
};

/// A file that a package should hold, and does not.
struct LostFile {
    std::string name = {};
    /// The wheel, jar or installed distribution.
    std::string package = {};
    /// What tells that it belongs there.
    std::string evidence = {};
    Fix fix = {};
};

/// How the libraries of an archive reach the disk.
struct Unpacking {
    enum class Place : std::uint8_t { TempFolder, HomeFolder, OwnCache };

    Place place = Place::TempFolder;
    /// Only what is preloaded is unpacked, and it is linked beside each library that needs it.
    bool linksPreloads = false;
    /// The host is bypassed, so its code page does not matter.
    bool opensByUnicodeName = false;
    /// Why a library stays in the archive.
    std::string_view whyLeftBehind = "Nothing in the package loads it first or points the loader to it.";
    /// Where on Windows a folder of unpacked libraries can be named; empty for PATH.
    std::string_view folderProperty = {};
    /// Adds what is known about a missing library, which `root` needs.
    void (*adviseOnMissing)(const Machine& target, std::string_view root, Finding& finding) = nullptr;
};

/// Libraries that are loaded before whatever needs them, by the name that finds them.
using Preloads = std::unordered_map<std::string, std::vector<std::string>>;

/// What one process loads.
struct Process {
    const HostProgram* host = nullptr;
    /// The host is itself the input.
    bool judgesHost = false;
    /// A fix may have given the host other libraries, so their symbols are bound even if it is not judged.
    bool mayBeRedirected = false;
    std::vector<LoadStep> steps = {};
    /// The calls of System.loadLibrary in their order, each with its argument as the path, and where the JVM
    /// looks.
    std::vector<LoadStep> namedLoads = {};
    std::vector<std::string> javaLibraryPath = {};
    /// Bare names that the host passes to dlopen or LoadLibrary.
    std::vector<std::string> opens = {};
    /// By the path of the step whose code makes them.
    std::multimap<std::string, Opening> openings = {};
    /// Null unless the target is Android.
    std::shared_ptr<const AndroidApp> app = {};
    /// AddDllDirectory.
    std::vector<std::string> dllFolders = {};
    std::shared_ptr<const Preloads> preloads = {};
    /// Null unless it is a real process.
    std::shared_ptr<const LoadedFiles> loaded = {};
    /// A package's own code loads from these folders what the loader would miss.
    std::vector<std::string> fallbackFolders = {};
    /// A key of name-lists.tsv: libraries that the framework downloads.
    std::string_view downloads = {};
    /// Its library was only found in a folder, and needs no process if a program there loads it.
    bool unlessProgramLoads = false;
    /// None where an installer has unpacked the files, or they were never packed.
    std::optional<Unpacking> unpacking = {};
    /// What was guessed about the search for libraries. Every finding in this process rests on it.
    std::vector<std::string> guesses = {};
    std::vector<LostFile> lost = {};
    /// What makes the package's own code take these steps; empty where that is not known.
    std::vector<EntryPoint> entryPoints = {};
    /// The folder that the package is installed in; empty while it is packed.
    std::string site = {};

    const HostRules& rules() const { return host->rules(); }
    bool loadsByName(std::string_view name) const {
        return std::ranges::find(namedLoads, name, &LoadStep::path) != namedLoads.end();
    }
    /// Null unless a file of this name is lost.
    const LostFile* lostFile(std::string_view name, const Machine& target) const;
};

} // namespace loadlens
