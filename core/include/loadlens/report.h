#pragma once

#include <loadlens/fix.h>
#include <loadlens/platform.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace loadlens {

/// Indexes into Report::modules and Report::edges.
using ModuleId = std::size_t;
using EdgeId = std::size_t;

/// Unknown: nothing could be judged, or the outcome hangs on a guess.
enum class Verdict : std::uint8_t { Loads, Fails, Unknown };
/// Unknown: a snapshot does not tell whether there is a file.
enum class ModuleStatus : std::uint8_t { Found, System, Missing, Rejected, Unknown };
enum class EdgeKind : std::uint8_t { Required, Delayed, Weak, Forwarded, RunTime };
enum class Severity : std::uint8_t { Error, Warning, Note };
enum class Certainty : std::uint8_t { Proven, Likely, Possible };
/// Who can remove a finding's cause.
enum class Owner : std::uint8_t { User, Publisher };
enum class HostKind : std::uint8_t { Generic, Java, Python, Program, Node, DotNet, Android };
/// Whose files a load is judged against: this machine's, those below a root, a fresh system's, or recorded
/// ones.
enum class MachineKind : std::uint8_t { This, Root, Clean, Snapshot };

/// Why a loader looks at a place.
enum class SearchRule : std::uint8_t {
    FullPath,
    AlreadyLoaded,
    Preloaded,
    SuppliedByHost,
    Rpath,
    LdLibraryPath,
    Runpath,
    LdCache,
    DefaultFolder,
    DotLocal,
    ApiSet,
    SideBySide,
    KnownDll,
    LibraryFolder,
    ProgramFolder,
    AddedFolder,
    SystemFolder,
    WindowsFolder,
    CurrentFolder,
    Path,
    JavaLibraryPath,
    DyldLibraryPath,
    SharedCache,
    /// Where .NET or Qt looks by itself.
    RuntimeFolder,
    /// lib/ABI of an Android package.
    AppPackage,
};

/// What a loader makes of one candidate. Outranked copies are usable, but come after the chosen one.
enum class Outcome : std::uint8_t {
    Chosen,
    Absent,
    Unreadable,
    WrongArchitecture,
    Damaged,
    Refused,
    Outranked,
    /// The snapshot does not tell what is there.
    Unrecorded,
};

enum class FindingCode : std::uint8_t {
    MissingLibrary,
    UnreachableLibrary,
    ShadowedLibrary,
    MissingSymbol,
    MissingVersion,
    WrongArchitecture,
    WrongLibc,
    DamagedFile,
    RuntimeTooOld,
    BuilderOnlyRuntime,
    OsTooOld,
    NoNativeForPlatform,
    BlockedByPolicy,
    NotOnLibraryPath,
    ManagedAssembly,
    BuildError,
    InitializationFailed,
    OutOfMemory,
    AlreadyLoaded,
    LoadFailed,
    PathOutsideCodePage,
    DriverTooOld,
    NoKernelImage,
    MixedInstall,
    NoGpu,
    JniMismatch,
    StaticTls,
    UnreadFile,
    WrongRelease,
    WrongOption,
    NeedsRun,
    NativeCrash,
    NotRecorded,
    PlatformLost,
    NewRequirement,
    FunctionGone,
    PathTooLong,
    PageAlignment,
};

/// What a real run showed of a module. Elsewhere: another file of its name was loaded.
enum class Observed : std::uint8_t { Unknown, Loaded, NotLoaded, Elsewhere, Unpredicted };

/// One file, or one name for which there is no file.
struct Module {
    std::string name = {};
    /// "a.jar!/dir/b.dll" inside an archive. None when missing, or known only by name as part of an OS or
    /// host.
    std::optional<std::string> path = {};
    ModuleStatus status = ModuleStatus::Found;
    std::string version = {};
    Cpu cpu = Cpu::Unknown;
    /// A load starts here. Roots may also need each other.
    bool root = false;
    Observed observed = Observed::Unknown;
    /// The file that was really loaded, where that is not `path`.
    std::string observedPath = {};
    /// Imports that no loaded library has, and that cannot be blamed on one of its edges.
    std::vector<std::string> missingSymbols = {};
};

/// One place a loader looked.
struct Attempt {
    std::string path = {};
    SearchRule rule = SearchRule::FullPath;
    Outcome outcome = Outcome::Absent;
    /// Why the candidate lost, where the outcome does not say it all.
    std::string reason = {};
};

/// One module's need for another. Edges can form cycles.
struct Edge {
    ModuleId from = 0;
    ModuleId to = 0;
    EdgeKind kind = EdgeKind::Required;
    /// The name as requested.
    std::string name = {};
    /// The rule that found the file; none when it is missing.
    std::optional<SearchRule> rule = {};
    std::vector<Attempt> tried = {};
    std::vector<std::string> missingSymbols = {};
    std::vector<std::string> missingVersions = {};
};

/// Another file of a finding's subject, or of another version of it.
struct OtherCopy {
    std::string path = {};
    std::string version = {};
};

struct Finding {
    FindingCode code = FindingCode::MissingLibrary;
    Severity severity = Severity::Error;
    Certainty certainty = Certainty::Proven;
    /// A library's file name.
    std::string subject = {};
    /// One short sentence.
    std::string message = {};
    std::vector<std::string> evidence = {};
    std::vector<Fix> fixes = {};
    /// Findings that one remedy cures share this sentence; see problems().
    std::string cause = {};
    /// From a root to the module at fault. Empty when no module is.
    std::vector<ModuleId> chain = {};
    /// The edges to blame. Where there are none, the last module of the chain is itself at fault.
    std::vector<EdgeId> edges = {};
    /// The error that Windows gives, such as 126; 0 elsewhere.
    int windowsError = 0;
    /// Set where the code alone does not tell; read it with ownerOf().
    std::optional<Owner> owner = {};
    /// The files that the evidence offers in place of the subject, the best first.
    std::vector<OtherCopy> copies = {};
    /// A real run failed in this way.
    bool observed = false;
    /// What Loadlens had to guess to reach it, a sentence each. A proven finding has none.
    std::vector<std::string> guesses = {};
    /// A warning that is an error if its guesses hold, so the verdict is unknown. Its first fix settles that.
    bool undecided = false;
    /// A warning that the request accepts, so it fails no strict verdict.
    bool accepted = false;
    /// Set where a report covers several platforms. Without it, the finding is about the report's own.
    std::optional<Platform> platform = {};
};

/// The program that does the loading.
struct Host {
    HostKind kind = HostKind::Generic;
    /// Empty when no such program was found and a typical one is assumed.
    std::string path = {};
    std::string version = {};
    Cpu cpu = Cpu::Unknown;
    /// For people: "java.exe (Zulu 17.0.8, x64)".
    std::string description = {};
};

/// A platform for which the inputs hold libraries.
struct PlatformCount {
    Platform platform = {};
    std::size_t libraries = 0;
    /// None when the platform was not judged; the rest is then empty.
    std::optional<Verdict> verdict = {};
    /// The oldest system that the files ask for, such as "glibc 2.17"; empty when they do not tell.
    std::string oldest = {};
    /// The libraries that a fresh system lacks and its user is expected to install.
    std::vector<std::string> prerequisites = {};
    /// The first problem that fails the verdict.
    std::string problem = {};
};

/// One thing that GPU code needs, beside what the target has.
struct GpuNeed {
    /// "CUDA", "driver", "cuDNN" or "GPU code".
    std::string what = {};
    std::string needed = {};
    std::string found = {};
    /// That of the worst finding about it; none when there is no such finding.
    std::optional<Severity> severity = {};
};

enum class RunKind : std::uint8_t { Try, Trace };
/// Loaded and Refused end a try; a traced program that ends by itself has Exited.
enum class RunEnding : std::uint8_t { Loaded, Refused, Exited, Crashed, TimedOut, Stopped };

/// A library that a running program asked for in vain.
struct FailedLoad {
    std::string name = {};
    /// The file that asked; empty when unknown.
    std::string requester = {};
    /// The loader's own words.
    std::string text = {};
};

/// What happened when the code really ran.
struct RealRun {
    RunKind kind = RunKind::Try;
    std::vector<std::string> command = {};
    RunEnding ending = RunEnding::Loaded;
    /// For people: "java.exe could not load it, as predicted".
    std::string summary = {};
    int exitStatus = 0;
    /// The system's error number; 0 when there is none.
    int error = 0;
    /// The host's own words, or its last ones.
    std::string errorText = {};
    /// Paths, in the order of loading.
    std::vector<std::string> loaded = {};
    std::vector<FailedLoad> failed = {};
};

/// A command whose trace would tell more than its files do.
struct TraceOffer {
    std::vector<std::string> command = {};
    std::string folder = {};
};

/// The answer to a Request. All text is valid UTF-8 without control characters, but may hold markup.
struct Report {
    std::vector<std::string> inputs = {};
    Verdict verdict = Verdict::Loads;
    /// What was judged: "foo.jar in java.exe (Zulu 17.0.8, x64) on a clean Windows x64".
    std::string headline = {};
    Platform platform = {};
    Host host = {};
    /// The target's OS and GPU, for people: "Debian 12, glibc 2.36". Empty where unknown or not asked for.
    std::string system = {};
    std::string gpu = {};
    /// The PATH or LD_LIBRARY_PATH that was used.
    std::vector<std::string> searchPath = {};
    std::vector<PlatformCount> platforms = {};
    std::vector<Module> modules = {};
    std::vector<Edge> edges = {};
    /// Errors first.
    std::vector<Finding> findings = {};
    /// Empty when nothing uses CUDA.
    std::vector<GpuNeed> gpuNeeds = {};
    std::vector<std::string> assumed = {};
    std::vector<std::string> notChecked = {};
    /// None when all is predicted.
    std::optional<RealRun> run = {};
    /// None when it is judged from a text alone, or when a saved report does not say.
    std::optional<MachineKind> machine = {};
    /// The inputs hold no native code and need none, so "loads" says little.
    bool noNativeCode = false;
    /// For a start script, a project or an application image.
    std::optional<TraceOffer> toTrace = {};
    /// Warnings count against the verdict, unless they are accepted.
    bool strict = false;
    /// `inputs` are an old and a new release, and a verdict says whether the new one loads where the old did.
    bool isComparison = false;
};

/// The findings as people read them: those with one cause are merged into one. Undecided ones follow the
/// errors.
std::vector<Finding> problems(const Report& report);

/// The problem on which an unknown verdict hangs; its first fix settles that. None for other verdicts.
std::optional<Finding> undecidedProblem(const Report& report);

/// It loads only because there is nothing to load, which is not shown as good news.
bool hasNothingToLoad(const Report& report);

/// The judged platforms, unless one of them repeats the report's own verdict. Inputs that hold nothing for
/// this machine fail here, and may load there.
std::vector<PlatformCount> verdictsElsewhere(const Report& report);

Owner ownerOf(const Finding& finding);

/// The spellings in JSON.
std::string_view toString(Owner owner);
std::string_view toString(Verdict verdict);
std::string_view toString(ModuleStatus status);
std::string_view toString(EdgeKind kind);
std::string_view toString(Severity severity);
std::string_view toString(Certainty certainty);
std::string_view toString(HostKind kind);
std::string_view toString(MachineKind kind);
std::string_view toString(SearchRule rule);
std::string_view toString(Outcome outcome);
std::string_view toString(FindingCode code);
std::string_view toString(Observed observed);
std::string_view toString(RunKind kind);
std::string_view toString(RunEnding ending);

/// For people: "the program's folder", "no such file".
std::string_view describe(SearchRule rule);
std::string_view describe(const Attempt& attempt);
/// "not loaded"; empty without a real run.
std::string_view describe(Observed observed);

} // namespace loadlens
