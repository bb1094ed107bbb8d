#pragma once

#include "package/inputs.h"
#include "runtime/launch.h"

// A snapshot holds what a check has read of a computer, so that the same check can run on it anywhere.
// docs/snapshots.md describes the file.
namespace loadlens::snapshot {

/// A file of which only the link tables are kept. The rest of it reads as zeros.
struct Skeleton {
    std::uint64_t size = 0;
    /// Pairs of an offset and a length.
    std::vector<std::uint64_t> pieces = {};
    /// Where the pieces' bytes lie in Snapshot::tables, one after the other.
    std::uint64_t start = 0;
};

/// What the disk has under one name. Every link in its folder's path is followed already.
struct Place {
    std::string path = {};
    FileKind kind = FileKind::Absent;
    /// A symbolic link's target; on Windows, the real path.
    std::string link = {};
    std::string error = {};
    std::optional<std::size_t> skeleton = {};
    /// Each entry of the folder has a Place, or a number in `hidden`.
    bool isListed = false;
    /// hashOfName() of the entries that have nothing to do with loading, sorted.
    std::vector<std::uint16_t> hidden = {};
    int windowsError = 0;
};

struct PackedPlace {
    std::string name = {};
    std::uint64_t size = 0;
    bool isMounted = false;
    std::string link = {};
    std::optional<std::size_t> skeleton = {};
};

struct ArchivePlace {
    std::string path = {};
    ArchiveKind kind = ArchiveKind::Jar;
    /// The libraries, and a wheel's modules.
    std::vector<PackedPlace> entries = {};
};

struct InputLibrary {
    std::string path = {};
    std::vector<Platform> platforms = {};
    std::optional<std::size_t> archive = {};
    bool named = false;
    bool bystander = false;
};

/// `Inputs` as plain values.
struct RecordedInputs {
    std::vector<ArchivePlace> archives = {};
    std::vector<InputLibrary> libraries = {};
    std::vector<UnjudgedFile> unjudged = {};
    std::vector<std::string> misnamed = {};
    std::vector<std::string> classFolders = {};
    std::vector<std::string> sites = {};
    std::vector<std::string> nodePackages = {};
};

/// The options of the request that say which machine it is about.
struct Target {
    std::optional<Platform> platform = {};
    std::string root = {};
    bool clean = false;
    std::optional<std::vector<std::string>> searchPath = {};
    std::string currentFolder = {};
};

struct Snapshot {
    /// The release that wrote it.
    std::string writer = {};
    /// For people: "FAILS: app.jar in java.exe on this Windows x64".
    std::string summary = {};
    Computer computer = {};
    Target target = {};
    Launch launch = {};
    RecordedInputs inputs = {};
    std::vector<Place> places = {};
    std::vector<Skeleton> skeletons = {};
    std::map<Question, std::any> answers = {};
    std::string tables = {};
};

/// Sixteen bits of the name in lower case: enough to tell that most names are not in a folder, and too few to
/// tell which are.
std::uint16_t hashOfName(std::string_view name);

/// Rewrites a text, such as a path, and never makes it longer.
using Renaming = std::function<std::string(const std::string& text)>;
/// Makes the renaming from all of a snapshot's texts.
using MakeRenaming = std::function<Renaming(const std::vector<const std::string*>& texts)>;

/// The file's bytes. Throws Error past a limit.
std::string write(const Snapshot& snapshot, const MakeRenaming& makeRenaming = {});
/// Throws Error, which names what is wrong.
Snapshot read(std::string_view bytes);
/// The same for a file that the user named.
Snapshot readFile(const std::string& path);

/// From the index and the tables to the file's bytes, and back.
std::string pack(std::string_view contents);
Mapping unpack(std::string_view bytes);

bool startsAsSnapshot(std::string_view bytes);

} // namespace loadlens::snapshot
