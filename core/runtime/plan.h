#pragma once

#include "package/selection.h"
#include "runtime/hosts.h"

namespace loadlens {

/// How much a failure matters: not to us, only if a delayed call is made, to an optional part, or to the
/// whole.
enum class Stake : std::uint8_t { None, Delayed, Optional, Essential };

enum class Framework : std::uint8_t { None, JavaCpp, Djl, OnnxRuntime, Jna };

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

/// One call of dlopen or LoadLibraryEx on a full path.
struct LoadStep {
    std::string path;
    Stake stake = Stake::Essential;
    std::uint32_t flags = 0;
    /// RTLD_GLOBAL.
    bool global = false;
    /// A failed search is tried again without flags.
    bool retriesWithPath = false;
    /// Unpacked into a temp folder without its neighbours.
    bool alone = false;
};

/// Libraries that are loaded before whatever needs them, by the name that finds them.
using Preloads = std::unordered_map<std::string, std::vector<std::string>>;

/// What one process loads.
struct Process {
    const HostProgram* host = nullptr;
    /// The host is itself the input.
    bool judgesHost = false;
    Framework framework = Framework::None;
    std::vector<LoadStep> steps = {};
    /// The arguments of System.loadLibrary in the order of the calls, and where the JVM looks for them.
    std::vector<std::string> libraryNames = {};
    std::vector<std::string> javaLibraryPath = {};
    /// Bare names that the host passes to dlopen or LoadLibrary.
    std::vector<std::string> opens = {};
    /// AddDllDirectory.
    std::vector<std::string> dllFolders = {};
    std::shared_ptr<const Preloads> preloads = {};
    /// A package's own code loads from these folders what the loader would miss.
    std::vector<std::string> fallbackFolders = {};
    /// A key of name-lists.tsv: libraries that the framework downloads.
    std::string_view downloads = {};
    /// Its library was only found in a folder, and needs no process if a program there loads it.
    bool unlessProgramLoads = false;
};

/// The processes that stand for a request.
struct Plan {
    /// Those of the programs first.
    std::vector<Process> processes;
    /// Executables among the inputs, as their own hosts.
    std::deque<HostProgram> programs;
    std::vector<std::string> assumed;
    std::vector<std::string> notChecked;
};

/// What planning reads.
struct Context {
    const Request& request;
    const Machine& target;
    const Inputs& inputs;
    const Selection& selection;
    Hosts& hosts;
    Files& files;
};

/// An archive's plug-ins load last, and may fail: packages carry some for software that few users have.
/// For an installed package, `site` is the folder that holds it.
void demotePlugIns(Process& process, const Context& context, std::string_view site = {});

Plan planLoads(const Context& context);

} // namespace loadlens
