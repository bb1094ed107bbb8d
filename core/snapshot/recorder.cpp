#include "snapshot/recorder.h"

#include "model/paths.h"
#include "model/text.h"
#include "model/windows_error.h"
#include "runtime/python/site.h"

#include <ranges>
#include <utility>

namespace loadlens::snapshot {
namespace {

/// What a loader reads of the file. Nothing for a file that is no sound binary: its Defect tells what it is.
std::vector<Bytes> partsToKeep(const Binary& file) {
    if (file.elf)
        return file.elf->linkTables();
    if (file.pe)
        return file.pe->linkTables();
    if (file.name() == "ld.so.cache" || isOneOf(extensionOf(file.name()), "manifest"))
        return {file.bytes()};
    // glibc reads the CPU even of a damaged file.
    return {file.bytes().slice(0, file.identity.format == Format::Elf ? 64 : 0)};
}

std::size_t addSkeleton(const Binary& file, Snapshot& snapshot) {
    const std::uint8_t* const first = file.bytes().span().data();
    std::vector<std::pair<std::uint64_t, std::uint64_t>> extents;
    for (const Bytes part : partsToKeep(file))
        if (!part.empty())
            extents.emplace_back(part.span().data() - first, part.span().data() - first + part.size());
    std::ranges::sort(extents);

    Skeleton skeleton{.start = snapshot.tables.size()};
    // Between two names lie a zero, padding and a hint. Those are kept, to save a piece.
    constexpr std::uint64_t smallGap = 4;
    for (std::size_t i = 0; i < extents.size();) {
        auto [begin, end] = extents[i];
        for (; i < extents.size() && extents[i].first <= end + smallGap; ++i)
            end = std::max(end, extents[i].second);
        skeleton.pieces.insert(skeleton.pieces.end(), {begin, end - begin});
        snapshot.tables += file.bytes().slice(begin, end - begin).text();
        skeleton.size = file.damage.empty() ? file.bytes().size() : end;
    }
    snapshot.skeletons.push_back(std::move(skeleton));
    return snapshot.skeletons.size() - 1;
}

/// Builds the places. A path is taken apart, so that a link on its way serves other paths too.
class Places {
public:
    /// The place that the path leads to; null below one that is no folder.
    Place* add(const std::string& path) {
        if (!isAbsolute(path))
            return nullptr;
        if (!caseSensitiveDisk)
            return addPlain(lexicallyNormal(path));
        const std::string plain = followLinks(path, "/", [&](const std::string& each) {
            const Place* place = addPlain(each);
            return place != nullptr && !place->link.empty() ? std::optional(place->link) : std::nullopt;
        });
        return plain.empty() ? nullptr : addPlain(plain);
    }

    /// Saves a look at the disk for each of a system folder's thousands.
    void addListed(const Place& folder, const FolderEntry& entry) {
        const std::string path = joinPath(folder.path, entry.name);
        if (entry.link)
            add(path);
        else
            places_.try_emplace(keyOf(path), Place{.kind = entry.folder ? FileKind::Folder : FileKind::File})
                .first->second.path = path;
    }

    /// A look at it, or at the folders above it, would hang.
    void addSilent(const std::string& folder) {
        const std::string path = lexicallyNormal(folder);
        places_.try_emplace(keyOf(path), Place{.path = path, .windowsError = windows_error::timedOut});
    }

    bool has(const std::string& path) const { return places_.contains(keyOf(path)); }

    /// Without the absent ones that a listing implies.
    std::vector<Place> take() {
        std::vector<Place> all;
        for (const auto& [key, place] : places_) {
            const auto folder = places_.find(std::string(folderOf(key)));
            if (place.kind != FileKind::Absent || place.windowsError != 0 || folder == places_.end() ||
                !folder->second.isListed || holds(folder->second.hidden, hashOfName(fileNameOf(key))))
                all.push_back(place);
        }
        return all;
    }

private:
    static std::string keyOf(const std::string& path) { return caseSensitiveDisk ? path : lowerAscii(path); }

    Place* addPlain(const std::string& path) {
        if (const auto known = places_.find(keyOf(path)); known != places_.end())
            return &known->second;
        // A share's server is no folder.
        const std::string parent(folderOf(path));
        if (!parent.empty() && !(parent.starts_with("//") && parent.find('/', 2) == std::string::npos))
            if (const Place* folder = addPlain(parent); folder == nullptr || folder->kind == FileKind::Absent)
                return nullptr;
        Place place{.path = path, .link = readLink(path).value_or("")};
        place.kind = place.link.empty() ? kindOf(path) : FileKind::File;
        return &places_.emplace(keyOf(path), std::move(place)).first->second;
    }

    std::map<std::string, Place> places_;
};

/// Libraries, the shared assemblies that are not Windows' own, and what tells the packages of a Python or of
/// conda.
bool isWorthNaming(const FolderEntry& entry, const std::string& folder, bool isSite) {
    return osOfLibraryName(entry.name) || entry.name.ends_with(".node") ||
           entry.name.ends_with(".deps.json") ||
           (isSite && (entry.folder || python::bearsOnLoading(entry.name))) ||
           (equalsIgnoringCase(fileNameOf(folder), "WinSxS") &&
            !contains(entry.name, "_31bf3856ad364e35_")) ||
           (fileNameOf(folder) == "conda-meta" && contains(entry.name, "cud"));
}

RecordedInputs recordInputs(const Inputs& inputs, Files& files, Snapshot& snapshot) {
    RecordedInputs recorded{.unjudged = inputs.unjudged,
                            .misnamed = inputs.misnamed,
                            .sites = {inputs.sites.begin(), inputs.sites.end()},
                            .nodePackages = {inputs.nodePackages.begin(), inputs.nodePackages.end()}};
    for (const auto& [folder, classes] : inputs.classFiles)
        recorded.classFolders.push_back(folder);
    std::map<const Archive::Entry*, const Binary*> mounted;
    files.forEachMounted(
        [&](const Archive::Entry& entry, const Binary* file) { mounted.emplace(&entry, file); });
    std::map<const Archive*, std::size_t> indexOfArchive;
    for (const auto& archive : inputs.archives) {
        indexOfArchive.emplace(archive.get(), recorded.archives.size());
        ArchivePlace& place = recorded.archives.emplace_back(ArchivePlace{archive->path(), archive->kind()});
        for (const Archive::Entry& entry : archive->entries()) {
            const auto found = mounted.find(&entry);
            if (found == mounted.end()) {
                if (archive->kind() == ArchiveKind::Wheel &&
                    python::bearsOnLoading(installedNameOf(entry.name)))
                    place.entries.push_back({entry.name});
                continue;
            }
            PackedPlace& packed = place.entries.emplace_back(PackedPlace{entry.name, entry.size, true});
            if (archive->kind() == ArchiveKind::Plain && archive->isLink(entry))
                packed.link = Bytes(archive->read(entry, identifyBytes)).text();
            else if (found->second != nullptr && found->second->machO.empty())
                packed.skeleton = addSkeleton(*found->second, snapshot);
        }
    }
    for (const Library& library : inputs.libraries)
        recorded.libraries.push_back(
            {library.path, library.platforms,
             library.archive != nullptr ? std::optional(indexOfArchive.at(library.archive)) : std::nullopt,
             library.named, library.bystander});
    return recorded;
}

} // namespace

OpenedFile Recorder::open(const std::string& path) {
    asked_.insert(path);
    OpenedFile file = openFile(path);
    if (file.kind != FileKind::Absent)
        opened_.insert_or_assign(path, file);
    return file;
}

FileKind Recorder::kind(const std::string& path) {
    asked_.insert(path);
    return kindOf(path);
}

std::optional<std::vector<FolderEntry>> Recorder::list(const std::string& path) {
    auto entries = listFolder(path);
    if (entries)
        listings_.insert_or_assign(path, *entries);
    else
        asked_.insert(path);
    return entries;
}

std::string Recorder::real(const std::string& path) {
    asked_.insert(path);
    resolved_.insert(path);
    return realPath(path);
}

std::optional<std::string> Recorder::linkTarget(const std::string& path) {
    asked_.insert(path);
    return readLink(path);
}

void Recorder::keep(const Question& question, const std::any& answer) {
    const std::scoped_lock lock(answersMutex_);
    answers_.try_emplace(question, answer);
}

void Recorder::writeInto(Snapshot& snapshot, const Inputs& inputs, Files& files) {
    Places places;
    for (const std::string& folder : files.silentFolders())
        places.addSilent(folder);
    for (const std::string& path : asked_)
        places.add(path);
    for (const std::string& path : caseSensitiveDisk ? std::set<std::string>() : resolved_)
        if (Place* place = places.add(path); place != nullptr && exists(place->kind) && place->link.empty())
            place->link = realPath(path);

    std::map<FileId, std::size_t> skeletonOfFile;
    for (const auto& [path, opened] : opened_) {
        Place* place = places.add(path);
        if (place == nullptr)
            continue;
        place->error = opened.error;
        place->windowsError = opened.windowsError;
        if (opened.kind != FileKind::File)
            continue;
        const auto [known, fresh] = skeletonOfFile.try_emplace(opened.id);
        const Binary file(path, fresh ? opened.mapping : Mapping{});
        if (fresh)
            known->second = addSkeleton(file, snapshot);
        if (fresh && file.damage.empty() && !file.elf && !file.pe)
            keep({Question::Topic::Defect, path},
                 Files::Defect{file.identity, "is for a system that snapshots do not cover"});
        place->skeleton = known->second;
    }

    // A search for libraries looks into every subfolder. Those in which it found nothing stay unnamed.
    std::vector<std::pair<Place*, const std::vector<FolderEntry>*>> listed;
    const auto isOnlyPassed = [&](const std::string& folder) {
        return listings_.contains(std::string(folderOf(folder)));
    };
    for (const auto& [folder, entries] : std::views::reverse(listings_)) {
        const bool isSite = std::ranges::any_of(
            entries, [](const FolderEntry& entry) { return entry.name.ends_with(".dist-info"); });
        const auto isNamed = [&](const FolderEntry& entry) { return isWorthNaming(entry, folder, isSite); };
        if (isOnlyPassed(folder) && !places.has(caseSensitiveDisk ? realPath(folder) : folder) &&
            std::ranges::none_of(entries, isNamed))
            continue;
        Place* place = places.add(folder);
        if (place == nullptr || std::exchange(place->isListed, true))
            continue;
        listed.emplace_back(place, &entries);
        for (const FolderEntry& entry : entries)
            if (isNamed(entry))
                places.addListed(*place, entry);
    }
    for (const auto& [place, entries] : listed) {
        for (const FolderEntry& entry : *entries)
            if (places.has(joinPath(place->path, entry.name)))
                places.addListed(*place, entry);
            else
                place->hidden.push_back(hashOfName(entry.name));
        std::ranges::sort(place->hidden);
    }
    snapshot.places = places.take();
    snapshot.inputs = recordInputs(inputs, files, snapshot);

    // Under the file's real name too, by which a check that came another way finds it.
    snapshot.answers = answers_;
    for (const auto& [question, answer] : answers_)
        if (caseSensitiveDisk && opened_.contains(question.path))
            snapshot.answers.try_emplace({question.topic, realPath(question.path), question.detail}, answer);
}

} // namespace loadlens::snapshot
