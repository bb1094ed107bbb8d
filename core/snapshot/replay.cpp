#include "snapshot/replay.h"

#include "model/paths.h"
#include "model/text.h"
#include "model/windows_error.h"

#include <loadlens/input_kind.h>

#include <utility>

namespace loadlens::snapshot {
namespace {

class ReplayedArchive final : public Archive {
public:
    ReplayedArchive(const ArchivePlace& place, Replay& replay)
        : Archive(place.path, place.kind), place_(place), replay_(replay) {
        std::vector<Entry> all;
        all.reserve(place.entries.size());
        for (const PackedPlace& entry : place.entries)
            all.push_back({entry.name, all.size(), entry.size});
        setEntries(std::move(all));
    }

    const PackedPlace& placeOf(const Entry& entry) const { return place_.entries[entry.index]; }

    std::vector<std::uint8_t> read(const Entry& entry, std::size_t /*limit*/) const override {
        return {placeOf(entry).link.begin(), placeOf(entry).link.end()};
    }

    bool isLink(const Entry& entry) const override { return !placeOf(entry).link.empty(); }

    PackedEntry packed(const Entry& entry) const override {
        const auto& skeleton = placeOf(entry).skeleton;
        if (!skeleton)
            replay_.noteUnanswered(pathOf(entry));
        Mapping contents = skeleton ? replay_.contentsOf(*skeleton) : Mapping{};
        return {.stored = contents, .size = contents.size};
    }

private:
    const ArchivePlace& place_;
    Replay& replay_;
};

bool isSnapshotFile(const std::string& typed) {
    return startsAsSnapshot(Bytes(openFile(absolutePath(typed)).mapping.span()).text());
}

} // namespace

Replay::Replay(Snapshot snapshot)
    : snapshot_(std::move(snapshot)), isWindows_(snapshot_.computer.platform.os == Os::Windows) {
    for (const Place& place : snapshot_.places)
        places_.emplace(keyOf(place.path), &place);
}

void Replay::addOurs(const std::string& path) {
    for (const std::string& name : {path, realPath(path)}) {
        const std::string onDisk = fileOnDisk(name);
        const std::string folder(folderOf(onDisk));
        const bool bringsFolder = kindOf(onDisk) != FileKind::Folder && !folderOf(folder).empty() &&
                                  find(folder).kind != FileKind::Folder;
        appendUnique(ours_, bringsFolder ? folder : onDisk);
    }
}

Inputs Replay::inputs(Files& files) {
    const RecordedInputs& recorded = snapshot_.inputs;
    Inputs inputs;
    inputs.unjudged = recorded.unjudged;
    inputs.misnamed = recorded.misnamed;
    inputs.sites = {recorded.sites.begin(), recorded.sites.end()};
    inputs.nodePackages = {recorded.nodePackages.begin(), recorded.nodePackages.end()};
    for (const std::string& folder : recorded.classFolders)
        inputs.classFiles[folder];
    std::set<std::string> mounted;
    for (const ArchivePlace& place : recorded.archives) {
        auto archive = std::make_unique<ReplayedArchive>(place, *this);
        for (const Archive::Entry& entry : archive->entries())
            if (archive->placeOf(entry).isMounted && !archive->isLink(entry))
                mounted.insert(archive->pathOf(entry));
        for (const Archive::Entry& entry : archive->entries())
            if (archive->placeOf(entry).isMounted)
                files.mount(*archive, entry);
        inputs.archives.push_back(std::move(archive));
    }
    for (const InputLibrary& library : recorded.libraries) {
        const Archive* archive = library.archive ? inputs.archives[*library.archive].get() : nullptr;
        const bool isThere =
            archive != nullptr
                ? mounted.contains(library.path) && archiveTopOf(library.path) == archive->path() + '!' &&
                      files.realPath(library.path) == library.path
                : !files.isMounted(library.path) && files.open(library.path).binary != nullptr;
        if (!isThere)
            throw Error("the snapshot is damaged: it lacks " + printable(library.path));
        inputs.libraries.push_back(
            {library.path, library.platforms, archive, library.named, library.bystander});
    }
    return inputs;
}

std::string Replay::absolute(std::string_view path) const {
    if (isWindows_ && (hasDriveLetter(path) || path.find_first_not_of("/\\") == 2))
        return lexicallyNormal(replaced(path, "\\", "/"));
    if (!isWindows_ && path.starts_with('/'))
        return contains(path, "/..") ? std::string(path) : lexicallyNormal(path);
    return absolutePath(path);
}

bool Replay::isReplayed(const std::string& path) const {
    return std::ranges::none_of(
        ours_, [&](const std::string& own) { return isWithin(path, own) || isWithin(path, own + '!'); });
}

std::string Replay::keyOf(std::string_view path) const {
    return isWindows_ ? lowerAscii(path) : std::string(path);
}

const Place* Replay::placeAt(std::string_view path) const {
    const auto found = places_.find(keyOf(path));
    return found != places_.end() ? found->second : nullptr;
}

std::string Replay::followed(const std::string& path) const {
    if (isWindows_ || !path.starts_with('/'))
        return lexicallyNormal(path);
    return followLinks(path, "/", [&](const std::string& each) {
        const Place* place = placeAt(each);
        return place != nullptr && !place->link.empty() ? std::optional(place->link) : std::nullopt;
    });
}

Replay::Found Replay::find(const std::string& path) const {
    const std::string plain = followed(path);
    if (plain.empty())
        return {FileKind::Absent};
    if (const Place* place = placeAt(plain))
        return {place->kind, place};
    for (std::string_view below = plain; !folderOf(below).empty(); below = folderOf(below)) {
        const Place* folder = placeAt(folderOf(below));
        if (folder == nullptr)
            continue;
        const auto name = fileNameOf(below);
        const bool mayBeHidden = !osOfLibraryName(name) && holds(folder->hidden, hashOfName(name));
        if (folder->kind == FileKind::Unreadable)
            return {folder->kind, folder};
        return {folder->kind != FileKind::Folder || (folder->isListed && !mayBeHidden)
                    ? FileKind::Absent
                    : FileKind::Unrecorded};
    }
    return {};
}

OpenedFile Replay::open(const std::string& path) {
    if (!isReplayed(path))
        return openFile(path);
    const auto [kind, place] = find(path);
    if (place != nullptr && !place->error.empty())
        return {.kind = FileKind::Unreadable, .error = place->error, .windowsError = place->windowsError};
    if (kind != FileKind::File)
        return {kind};
    if (!place->skeleton)
        return {FileKind::Unrecorded};
    // No disk has this number.
    return {kind, {}, {UINT64_MAX, *place->skeleton}, contentsOf(*place->skeleton)};
}

FileKind Replay::kind(const std::string& path) {
    return isReplayed(path) ? find(path).kind : kindOf(path);
}

std::optional<std::vector<FolderEntry>> Replay::list(const std::string& path) {
    if (!isReplayed(path))
        return listFolder(path);
    const Place* folder = find(path).place;
    if (folder == nullptr || !folder->isListed)
        return std::nullopt;
    const std::string prefix = keyOf(joinPath(folder->path, ""));
    std::vector<FolderEntry> entries;
    for (auto next = places_.upper_bound(prefix); next != places_.end() && next->first.starts_with(prefix);
         ++next)
        if (const Place& place = *next->second;
            next->first.find('/', prefix.size()) == std::string::npos && place.kind != FileKind::Absent) {
            const bool isLink = !isWindows_ && !place.link.empty();
            entries.push_back(
                {std::string(fileNameOf(place.path)), place.kind == FileKind::Folder && !isLink, isLink});
        }
    return entries;
}

std::string Replay::real(const std::string& path) {
    if (!isReplayed(path))
        return realPath(path);
    const auto [kind, place] = find(path);
    return place == nullptr || !exists(kind) ? path : place->link.empty() ? place->path : place->link;
}

std::optional<std::string> Replay::linkTarget(const std::string& path) {
    if (!isReplayed(path))
        return readLink(path);
    const Place* place = placeAt(joinPath(followed(std::string(folderOf(path))), fileNameOf(path)));
    // On Windows only an app's alias, which cannot be opened, counts as a link.
    return place != nullptr && !place->link.empty() && (!isWindows_ || !place->error.empty())
               ? std::optional(place->link)
               : std::nullopt;
}

std::vector<std::string> Replay::silentAmong(const std::vector<std::string>& folders) {
    std::vector<std::string> silent;
    std::ranges::copy_if(folders, std::back_inserter(silent), [&](const std::string& folder) {
        const Place* place = placeAt(lexicallyNormal(folder));
        return place != nullptr && place->windowsError == windows_error::timedOut;
    });
    return silent;
}

Mapping Replay::contentsOf(std::size_t skeleton) const {
    const Skeleton& kept = snapshot_.skeletons[skeleton];
    if (kept.pieces.empty())
        return {};
    // A file that ends in zeros looks like a download that was cut off.
    constexpr std::size_t tail = 8;
    const bool isWhole = kept.pieces.size() == 2 && kept.pieces[1] == kept.size;
    Mapping contents = allocateZeros(kept.size + (isWhole ? 0 : tail));
    std::ranges::fill(contents.span().subspan(kept.size), UINT8_MAX);
    std::uint64_t next = kept.start;
    for (std::size_t i = 0; i + 1 < kept.pieces.size(); next += kept.pieces[i + 1], i += 2)
        std::ranges::copy(Bytes(snapshot_.tables).slice(next, kept.pieces[i + 1]).span(),
                          contents.data.get() + kept.pieces[i]);
    return contents;
}

const std::any* Replay::answerTo(const Question& question, bool isNeeded) {
    Question recorded = question;
    // A file may be reached by another of its names than it was then.
    if (!snapshot_.answers.contains(recorded))
        recorded.path = real(question.path);
    const auto found = snapshot_.answers.find(recorded);
    if (found != snapshot_.answers.end())
        return &found->second;
    if (isNeeded)
        noteUnanswered(question.path);
    return nullptr;
}

void Replay::noteUnanswered(const std::string& path) {
    const std::scoped_lock lock(unansweredMutex_);
    unanswered_.push_back(path);
}

std::vector<std::string> Replay::takeUnanswered() {
    const std::scoped_lock lock(unansweredMutex_);
    return std::exchange(unanswered_, {});
}

std::string snapshotNamedBy(const Request& request) {
    if (!request.root.empty())
        return endsWithIgnoringCase(request.root, ".llsnap") || isSnapshotFile(request.root) ? request.root
                                                                                             : "";
    const auto named = std::ranges::find_if(
        request.inputs, [](const std::string& input) { return endsWithIgnoringCase(input, ".llsnap"); });
    return named != request.inputs.end() ? *named : "";
}

} // namespace loadlens::snapshot
