#include "package/inputs.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

#include <unordered_set>

namespace loadlens {
namespace {

void requireWithin(std::uint64_t count, std::uint64_t most, std::string_view what) {
    if (count > most)
        throw Error(fmt::format("the inputs hold more than the limit of {} {}", most, what));
}

std::string whyUnlisted(const std::string& folder) {
    const std::string error = openFile(folder).error;
    return fmt::format("{} cannot be read{}{}", displayPath(folder), error.empty() ? "" : ": ", error);
}

/// Most entries of most archives; reading the header of each would cost more than the check.
bool isSurelyData(std::string_view name) {
    // macOS stores a file's attributes under its name with this prefix.
    if (name.starts_with("._"))
        return true;
    return isOneOf(extensionOf(name),
                   "class py pyc pyi h hpp cuh c cpp java js ts json xml txt md html css properties "
                   "png svg gif jpg cmake mf mo gz o obj lib exp pdb debug ko sys mui");
}

Cpu cpuNamedIn(std::string_view folder) {
    const auto parts = split(folder, "/-");
    for (std::size_t i = parts.size(); i-- != 0;) {
        const bool dashed = i + 1 < parts.size() && parts[i + 1] == "64";
        if (const auto platform = parsePlatform(fmt::format("linux-{}{}", parts[i], dashed ? "-64" : "")))
            return platform->cpu;
    }
    return Cpu::Unknown;
}

class InputReader {
public:
    InputReader(Files& files, const Progress& progress) : files_(files), progress_(progress) {}

    void readNamed(const std::string& path) {
        if (files_.isFolder(path)) {
            readFolder(path, 0);
            return;
        }
        const auto& found = files_.open(path);
        const std::string shown = displayPath(path);
        if (found.binary == nullptr)
            throw Error(found.error.empty() ? shown + ": no such file or folder"
                                            : fmt::format("{}: {}", shown, found.error));
        const Binary& file = *found.binary;
        const auto name = fileNameOf(path);
        const auto kind = archiveKindOfName(name);
        if (!files_.isFile(path))
            throw Error(fmt::format("{} {}, not a file", shown, file.damage));
        if (file.identity.isBinary() || osOfLibraryName(name))
            addLoose(found, true);
        else if (file.identity.format == Format::Zip || (kind && contains(file.bytes().text(), "PK\5\6")))
            readLooseArchive(found, kind);
        else
            throw Error(fmt::format("{} is no {}: it {}", shown,
                                    kind ? "archive" : "library, program or archive", file.damage));
    }

    Inputs take() { return std::move(inputs_); }

private:
    void readFolder(const std::string& folder, int depth) {
        requireWithin(depth, limits::folderNesting, "folders within each other");
        const auto& entries = files_.list(folder);
        if (entries.empty() && !listFolder(folder)) {
            if (depth == 0)
                throw Error(whyUnlisted(folder));
            inputs_.skipped.push_back(whyUnlisted(folder));
        }
        for (const auto& entry : entries) {
            progress_.throwIfStopped();
            requireWithin(++filesSeen_, limits::filesInFolders, "files in folders");
            if (entry.folder)
                readFolder(joinPath(folder, entry.name), depth + 1);
            else if (!isSurelyData(entry.name) && !matchesPattern(fileNameOf(folder), "man#"))
                readFileInFolder(joinPath(folder, entry.name));
        }
    }

    void readFileInFolder(const std::string& path) {
        const auto name = fileNameOf(path);
        const auto kind = archiveKindOfName(name);
        const bool libraryName = osOfLibraryName(name).has_value();
        // Looked at apart from `files_`, which would keep every data file mapped.
        const OpenedFile file = openFile(path);
        if (file.kind == FileKind::Unreadable && (kind || libraryName))
            inputs_.skipped.push_back(fmt::format("{}: {}", displayPath(path), file.error));
        if (file.kind != FileKind::File)
            return;
        const Identity identity = identify(Bytes(file.mapping.span()));
        if (kind ? *kind == ArchiveKind::Zip : !isLibrary(name, identity))
            return;
        const auto& found = files_.open(path);
        if (found.binary != nullptr && kind)
            skipIfDamaged([&] { readLooseArchive(found, kind); });
        else if (found.binary != nullptr && (libraryName || found.binary->damage.empty()))
            addLoose(found, false);
    }

    static bool isLibrary(std::string_view name, const Identity& identity) {
        return identity.isBinary() || (osOfLibraryName(name) && identity.format != Format::LinkerScript);
    }

    template <typename Read>
    void skipIfDamaged(Read read) {
        const auto archivesBefore = inputs_.archives.size();
        try {
            read();
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            // Once it has opened, an error is a limit, which ends the whole check.
            if (inputs_.archives.size() != archivesBefore)
                throw;
            inputs_.skipped.emplace_back(error.what());
        }
    }

    void addLoose(const Files::Found& found, bool named) {
        if (seen_.insert(found.binary).second)
            add({found.path, found.binary->identity.platforms, nullptr, named});
    }

    void add(Library library) {
        if (library.platforms.empty())
            library.platforms = {
                {osOfLibraryName(fileNameOf(library.path)).value_or(Os::Unknown),
                 library.archive == nullptr
                     ? Cpu::Unknown
                     : cpuNamedIn(folderOf(library.path.substr(library.archive->path().size())))}};
        inputs_.libraries.push_back(std::move(library));
        requireWithin(inputs_.libraries.size(), limits::files, "libraries");
    }

    void readLooseArchive(const Files::Found& found, std::optional<ArchiveKind> kind) {
        if (seen_.insert(found.binary).second)
            readArchive(found.path, kind.value_or(ArchiveKind::Zip), found.binary->mapping, 1);
    }

    void readArchive(const std::string& path, ArchiveKind kind, Mapping contents, int depth) {
        const Archive& archive =
            *inputs_.archives.emplace_back(std::make_unique<Archive>(path, kind, std::move(contents)));
        if (depth > limits::archiveNesting)
            throw Error(fmt::format("{} is nested deeper than the limit of {} archives", displayPath(path),
                                    limits::archiveNesting));
        requireWithin(entriesSeen_ += archive.entries().size(), limits::entries, "entries in archives");
        requireRoomForNested(archive);
        for (const auto& entry : archive.entries()) {
            progress_.throwIfStopped();
            const auto name = fileNameOf(entry.name);
            if (isSurelyData(name) || contains(entry.name, ".dSYM/"))
                continue;
            if (const auto nestedKind = archiveKindOfName(name))
                readNested(archive, entry, *nestedKind, depth);
            else
                readEntry(archive, entry);
        }
    }

    /// By their stated sizes, so that the refusal comes before the unpacking.
    void requireRoomForNested(const Archive& archive) {
        constexpr std::uint64_t gibibyte = 1U << 30U;
        for (const auto& entry : archive.entries())
            if (archiveKindOfName(entry.name)) {
                requireWithin(++nestedSeen_, limits::files, "archives within archives");
                nestedBytes_ += std::min(entry.size, limits::entryGiB * gibibyte);
            }
        requireWithin((nestedBytes_ + gibibyte - 1) / gibibyte, limits::unpackedGiB,
                      "GiB of archives within archives");
    }

    void readNested(const Archive& archive, const Archive::Entry& entry, ArchiveKind kind, int depth) {
        const std::string path = archive.pathOf(entry);
        auto contents = files_.unpackEntry(archive, entry);
        if (!contents)
            inputs_.skipped.push_back(displayPath(path) + " cannot be unpacked; the archive is corrupt");
        else
            skipIfDamaged([&] {
                readArchive(path, kind == ArchiveKind::Zip ? archive.kind() : kind, *contents, depth + 1);
            });
    }

    void readEntry(const Archive& archive, const Archive::Entry& entry) {
        const auto name = fileNameOf(entry.name);
        constexpr std::uint64_t smallestBinary = 512;
        if (entry.size < smallestBinary && !osOfLibraryName(name))
            return;
        const auto head = archive.read(entry, identifyBytes);
        Identity identity = identify(Bytes(head));
        // Two bytes of magic also start many data files.
        const bool doubtful =
            identity.format == Format::Xcoff || (identity.format == Format::Pe && !peCpu(Bytes(head)));
        if (!isLibrary(name, identity) || (doubtful && !osOfLibraryName(name) && !name.ends_with(".a")))
            return;
        // A universal static library starts as a universal dylib does.
        if (identity.format == Format::MachO && name.ends_with(".a"))
            return;
        files_.mount(archive, entry);
        if (archive.isLink(entry))
            return;
        // A header cannot tell musl and Android builds apart; the link tables correct this for those
        // unpacked.
        const std::string folder = lowerAscii(folderOf(entry.name));
        if (identity.format == Format::Elf && identity.platforms[0].os == Os::Linux) {
            identity.platforms[0].musl = contains(folder, "musl") || contains(folder, "alpine");
            if (contains(folder, "sunos") || contains(folder, "solaris"))
                identity.platforms[0].os = Os::Solaris;
        }
        add({archive.pathOf(entry), std::move(identity.platforms), &archive, false});
    }

    Files& files_;
    const Progress& progress_;
    Inputs inputs_;
    std::unordered_set<const Binary*> seen_;
    std::size_t filesSeen_ = 0;
    std::size_t entriesSeen_ = 0;
    std::size_t nestedSeen_ = 0;
    std::uint64_t nestedBytes_ = 0;
};

} // namespace

Inputs readInputs(const std::vector<std::string>& paths, Files& files, const Progress& progress) {
    InputReader reader(files, progress);
    for (std::size_t i = 0; i < paths.size(); ++i) {
        progress.report("Reading", i, paths.size());
        if (paths[i].empty())
            throw Error("an input's name is empty");
        reader.readNamed(absolutePath(paths[i]));
    }
    return reader.take();
}

} // namespace loadlens
