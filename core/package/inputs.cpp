#include "package/inputs.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/archive_walk.h"
#include "package/jimage.h"
#include "package/native_signs.h"
#include "package/selection.h"
#include "package/stream_archive.h"
#include "package/typed_inputs.h"

#include <loadlens/input_kind.h>

#include <fmt/format.h>

#include <unordered_set>
#include <utility>

namespace loadlens {
namespace {

std::string whyUnlisted(const std::string& folder) {
    const std::string error = openFile(folder).error;
    return error.empty() ? "cannot be read" : "cannot be read: " + error;
}

bool liesIn(std::string_view path, const std::string& fileOrFolder) {
    return isWithin(path, fileOrFolder) || isWithin(path, fileOrFolder + '!');
}

class InputReader {
public:
    InputReader(Files& files, const Progress& progress, bool isClassPath)
        : files_(files), progress_(progress), isClassPath_(isClassPath), archives_(inputs_, files, progress) {
    }

    void read(const std::vector<std::string>& paths) {
        for (const std::string& path : paths)
            named_.push_back(absolutePath(path));
        archives_.openAhead(named_);
        for (std::size_t i = 0; i < named_.size(); ++i) {
            progress_.report("Reading", i, named_.size());
            readNamed(fileOnDisk(named_[i]));
        }
        if (std::ranges::any_of(named_, [](const std::string& path) { return isInArchive(path); }))
            narrowToNamedEntries();
    }

    Inputs take() { return std::move(inputs_); }

private:
    using Why = UnjudgedFile::Why;

    void readNamed(const std::string& path) {
        current_ = path;
        if (files_.isSilent(path))
            throw Error(displayPath(path) + ": its network drive does not answer");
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
        if (!files_.isFile(path))
            throw Error(fmt::format("{} {}, not a file", shown, file.damage));
        const bool hasArchiveName = archiveKindOfName(name).has_value();
        if (name.ends_with(".class"))
            inputs_.classFiles[path].push_back(path);
        else if (!hasArchiveName && (file.identity.isBinary() || osOfLibraryName(name)))
            addBinary(found, true);
        else if (hasArchiveName || file.identity.isArchive() || isJimage(file.bytes()) ||
                 endsWithZip(file.bytes()))
            addNamedArchive(found);
        else if (isClassPath_)
            leaveAside(path, "is on the class path, but is no jar");
        else
            throw Error(isUnknownWrapper(name)
                            ? fmt::format("{} {}; unpack it first", shown, unknownWrapper)
                            : fmt::format("{} is no library, program or archive: it {}", shown, file.damage));
    }

    void readFolder(const std::string& folder, int depth) {
        requireWithin(depth, limits::folderNesting, "folders within each other");
        const auto& entries = files_.list(folder);
        if (entries.empty() && !listFolder(folder)) {
            if (depth == 0)
                throw Error(displayPath(folder) + ' ' + whyUnlisted(folder));
            leaveAside(folder, whyUnlisted(folder));
        }
        for (const auto& entry : entries) {
            progress_.throwIfStopped();
            requireWithin(++filesSeen_, limits::filesInFolders, "files in folders");
            const std::string path = joinPath(folder, entry.name);
            if (entry.name == "RECORD" && folder.ends_with(".dist-info") && depth > 0 && !isClassPath_)
                inputs_.sites.emplace(folderOf(folder));
            // Packages also have such files in their examples and tests.
            if (entry.name == "package.json" && !isClassPath_ &&
                (depth == 0 || isInNodeModules(folder) ||
                 (!contains(folder, "/node_modules/") && files_.isFolder(joinPath(folder, "node_modules")))))
                inputs_.nodePackages.insert(folder);
            if (entry.inCloud)
                noteCloudFile(path, entry);
            else if (entry.folder && !(isClassPath_ && entry.name.starts_with('.')))
                readFolder(path, depth + 1);
            else if (entry.name.ends_with(".class"))
                inputs_.classFiles[current_].push_back(path);
            else if (isClassPath_ ? !entry.folder && osOfLibraryName(entry.name)
                                  : !isSurelyData(entry.name) && !matchesPattern(fileNameOf(folder), "man#"))
                readFileInFolder(path);
        }
    }

    /// Reading a synchronised folder must not download it.
    void noteCloudFile(const std::string& path, const FolderEntry& entry) {
        if (entry.folder || !isSurelyData(entry.name))
            leaveAside(path, "is only in the cloud; name it, or keep it on this device, to have it checked");
    }

    void readFileInFolder(const std::string& path) {
        const auto name = fileNameOf(path);
        const auto kind = archiveKindOfName(name);
        // Looked at apart from `files_`, which would keep every data file mapped.
        const OpenedFile file = openFile(path);
        if (file.kind != FileKind::File) {
            noteOddFile(path, file);
            return;
        }
        const Bytes bytes(file.mapping.span());
        const Identity identity = identify(bytes);
        if (!kind && isLibrary(name, identity))
            addBinary(files_.open(path), false);
        else if (kind.value_or(ArchiveKind::Plain) != ArchiveKind::Plain)
            addArchive(files_.open(path), true);
        else if (kind || identity.isArchive() || (mayBeLauncher(bytes) && endsWithZip(bytes)))
            readOtherArchive(path, file.mapping, identity.format);
        else if (isUnknownWrapper(name))
            leaveAside(path, std::string(unknownWrapper));
    }

    /// What is no ordinary, readable file.
    void noteOddFile(const std::string& path, const OpenedFile& file) {
        const bool hasTellingName = archiveKindOfName(path) || osOfLibraryName(fileNameOf(path));
        if (file.kind == FileKind::Folder && !isBelowAnInput(realPath(path)))
            leaveAside(path, "is a link to another folder; name it to have it checked");
        else if (file.kind == FileKind::Absent && hasTellingName)
            leaveAside(path, "is a link to a file that is not there");
        else if (file.kind == FileKind::Unreadable)
            leaveAside(path, "cannot be read: " + file.error);
    }

    bool isBelowAnInput(const std::string& folder) const {
        return std::ranges::any_of(
            named_, [&](const std::string& input) { return isWithin(folder, realPath(input)); });
    }

    /// A zip, tarball or jmod in a folder is a download or a backup. No program loads from it, so its files
    /// must neither fail the verdict nor stand in for missing ones. A jar under another name is in use, and
    /// so may be one compressed library.
    void readOtherArchive(const std::string& path, const Mapping& contents, Format format) {
        constexpr std::string_view reason =
            "is an archive from which nothing loads; name it to have it checked";
        if (holds(named_, path))
            return;
        if (format == Format::Stream && mayHoldManyFiles(contents)) {
            leaveAside(path, std::string(reason));
            return;
        }
        auto archive = archives_.open(path, contents, false);
        if (!archive)
            return;
        const auto mayBeNative = [](const Archive::Entry& entry) { return !isSurelyData(entry.name); };
        if (format == Format::Stream || (archive->kind() == ArchiveKind::Jar && !path.ends_with(".jmod"))) {
            if (!archive->entries().empty() && seen_.insert(files_.open(path).binary).second)
                archives_.add(std::move(archive));
        } else if (std::ranges::any_of(archive->entries(), mayBeNative)) {
            leaveAside(path, std::string(reason));
        }
    }

    static bool mayHoldManyFiles(const Mapping& contents) {
        try {
            return holdsManyFiles(Bytes(contents.span()));
        } catch (const DamagedFile&) {
            return false;
        } catch (const UnreadableArchive&) {
            return true;
        }
    }

    void addBinary(const Files::Found& found, bool named) {
        if (found.binary == nullptr || !seen_.insert(found.binary).second)
            return;
        const Binary& file = *found.binary;
        if (!named && !file.damage.empty() && !osOfLibraryName(fileNameOf(found.path))) {
            leaveAside(found.path, file.damage);
            return;
        }
        // A launcher with its jar behind it, as launch4j makes them. It starts a JVM of any CPU.
        const bool isLauncher = file.isProgram() && endsWithZip(file.bytes());
        addLibrary({found.path, file.identity.platforms, nullptr, named && !isLauncher}, inputs_);
        if (isLauncher)
            archives_.add(archives_.open(found.path, file.mapping, false));
    }

    void addArchive(const Files::Found& found, bool isNeeded) {
        if (found.binary != nullptr && seen_.insert(found.binary).second)
            archives_.add(archives_.open(found.path, found.binary->mapping, isNeeded));
    }

    /// With the jars and folders that its manifest adds to the class path, each relative to the jar that
    /// names it.
    void addNamedArchive(const Files::Found& found) {
        const std::size_t first = inputs_.archives.size();
        addArchive(found, true);
        if (first == inputs_.archives.size() || inputs_.archives[first]->kind() != ArchiveKind::Jar)
            return;
        const Archive& jar = *inputs_.archives[first];
        const std::string list = manifestValue(jar, "Class-Path");
        // Many libraries list jars that nobody has. Only a program's list is worth a word, and without a
        // command only it is followed.
        const bool isProgram =
            !list.empty() && !manifestValue(jar, "Main-Class").empty() && (first == 0 || named_.size() == 1);
        for (const auto url :
             split(isProgram || isClassPath_ ? std::string_view(list) : std::string_view(), " ")) {
            const std::string path = url.empty() ? "" : pathOfUrl(url, folderOf(files_.realPath(found.path)));
            if (path.empty() || holds(named_, path) || !listed_.insert(path).second)
                continue;
            if (files_.isFile(path) || (url.ends_with('/') && files_.isFolder(path))) {
                requireWithin(++manifestDepth_, limits::folderNesting, "manifests that lead to each other");
                const bool wasClassPath = std::exchange(isClassPath_, true);
                if (files_.isFile(path) || wasClassPath)
                    readNamed(path);
                isClassPath_ = wasClassPath;
                --manifestDepth_;
            } else if (isProgram && url.ends_with(".jar")) {
                inputs_.unjudged.push_back(
                    {path, Why::Unreadable,
                     fmt::format("is on the Class-Path of {}, but is not there", fileNameOf(found.path))});
            }
        }
    }

    void leaveAside(const std::string& path, std::string reason) {
        inputs_.unjudged.push_back({path, Why::LeftAside, std::move(reason)});
    }

    /// A path into an archive asks about that part. The rest stays only as what the part may need.
    void narrowToNamedEntries() {
        const auto isNamedPart = [&](const std::string& path) {
            return !isInArchive(path) ||
                   std::ranges::any_of(named_, [&](const std::string& input) { return liesIn(path, input); });
        };
        std::vector<const Library*> asked;
        for (Library& library : inputs_.libraries) {
            library.named = library.named || (library.archive != nullptr && holds(named_, library.path));
            library.bystander = !isNamedPart(library.path);
            if (!library.bystander)
                asked.push_back(&library);
        }
        for (const std::string& input : named_)
            if (isInArchive(input))
                requireEntry(input);
        const std::vector<PlatformCount> platforms = countPlatforms(asked);
        std::erase_if(inputs_.libraries, [&](const Library& library) {
            return library.bystander && std::ranges::none_of(platforms, [&](const PlatformCount& count) {
                       return suits(library, count.platform);
                   });
        });
        std::erase_if(inputs_.unjudged, [&](const UnjudgedFile& file) {
            const auto holdsInput = [&](const std::string& input) { return liesIn(input, file.path); };
            return !isNamedPart(file.path) && std::ranges::none_of(named_, holdsInput);
        });
    }

    void requireEntry(const std::string& input) const {
        const auto isPart = [&](const auto& file) { return liesIn(file.path, input); };
        const auto isPartOrHolder = [&](const UnjudgedFile& file) {
            return isPart(file) || liesIn(input, file.path);
        };
        if (std::ranges::any_of(inputs_.libraries, isPart) ||
            std::ranges::any_of(inputs_.unjudged, isPartOrHolder))
            return;
        const auto namesake = std::ranges::find_if(inputs_.libraries, [&](const Library& library) {
            return equalsIgnoringCase(fileNameOf(library.path), fileNameOf(input));
        });
        throw Error(fmt::format(
            "{}: the archive holds no library there{}", displayPath(input),
            namesake != inputs_.libraries.end() ? "; it has " + displayPath(namesake->path) : ""));
    }

    Files& files_;
    const Progress& progress_;
    bool isClassPath_;
    Inputs inputs_;
    ArchiveWalk archives_;
    /// The user's paths, made absolute.
    std::vector<std::string> named_;
    /// The one of them that is being read.
    std::string current_;
    std::unordered_set<const Binary*> seen_;
    /// What manifests have named.
    std::unordered_set<std::string> listed_;
    int manifestDepth_ = 0;
    std::size_t filesSeen_ = 0;
};

} // namespace

std::string UnjudgedFile::describe() const {
    return displayPath(path) + ' ' + reason;
}

Inputs readInputs(const std::vector<std::string>& paths, Files& files, const Progress& progress,
                  bool isClassPath) {
    InputReader reader(files, progress, isClassPath);
    reader.read(paths);
    return reader.take();
}

} // namespace loadlens
