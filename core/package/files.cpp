#include "package/files.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"

#include <utility>

namespace loadlens {
namespace {

bool lessIgnoringCase(std::string_view a, std::string_view b) {
    return std::ranges::lexicographical_compare(
        a, b, [](char x, char y) { return std::char_traits<char>::lt(lowerAscii(x), lowerAscii(y)); });
}

/// In the order of lessIgnoringCase. Each name is lowered once, since a system folder holds thousands.
std::vector<FolderEntry> sorted(std::vector<FolderEntry> entries) {
    std::vector<std::string> lower(entries.size());
    std::vector<std::pair<std::string_view, std::size_t>> order(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
        lower[i] = lowerAscii(entries[i].name);
        order[i] = {lower[i], i};
    }
    std::ranges::sort(order);
    std::vector<FolderEntry> result(entries.size());
    std::ranges::transform(order, result.begin(),
                           [&](const auto& each) { return std::move(entries[each.second]); });
    return result;
}

} // namespace

void Files::ignoreCase(bool ignores) {
    if (std::exchange(ignoreCase_, ignores) == ignores)
        return;
    std::erase_if(opened_, [](const auto& opened) { return opened.second.binary == nullptr; });
}

void Files::confineLinksTo(std::string root) {
    linkRoot_ = std::move(root);
}

void Files::avoidSilent(const std::vector<std::string>& folders) {
    for (const std::string& folder : disk_.silentAmong(folders))
        appendUnique(silent_, folder);
}

bool Files::isSilent(std::string_view path) const {
    return std::ranges::any_of(silent_, [&](const std::string& folder) { return isWithin(path, folder); });
}

/// On Windows each look at a file is slow and wakes the virus scanner, and each DLL is looked for in each
/// folder of PATH. So a folder that is asked more than once is listed.
bool Files::isAbsentByListing(const std::string& path) {
    if (isSilent(path))
        return true;
    const auto name = fileNameOf(path);
    // A listing has no short names, and Windows ignores the case of more letters than we do.
    const auto isPlain = [](char c) { return c > ' ' && c < '~' && c != ':'; };
    if (!ignoreCase_ || !osOfLibraryName(name) || !std::ranges::all_of(name, isPlain) ||
        name.ends_with('.') || isMounted(path) || disk_.isRecording() || disk_.isReplayed(path))
        return false;
    const std::string folder(folderOf(path));
    if (!listings_.contains(folder) && looksInto_[folder]++ == 0)
        return false;
    const auto& entries = list(folder);
    // One may be allowed to open the files of a folder without being allowed to list it.
    if (unlisted_.contains(folder))
        return kind(folder) == FileKind::Absent;
    return !std::ranges::binary_search(entries, name, lessIgnoringCase, &FolderEntry::name);
}

const Files::Found& Files::open(const std::string& path) {
    static const Found absent;
    auto known = opened_.find(path);
    if (known == opened_.end()) {
        if (isAbsentByListing(path))
            return absent;
        if (binaries_.size() > limits::files)
            throw Error("the check reads more than the limit of " + std::to_string(limits::files) + " files");
        const std::string located = locate(path);
        Found found =
            isMounted(located) ? openMounted(located) : openOnDisk(ignoreCase_ ? located : path, located);
        known = opened_.emplace(path, std::move(found)).first;
    }
    return holds(hidden_, known->second.path) ? absent : known->second;
}

Files::Found Files::openOnDisk(const std::string& path, const std::string& located) {
    OpenedFile file = disk_.open(located);
    if (file.kind == FileKind::Absent || file.kind == FileKind::Unrecorded)
        return {.unrecorded = file.kind == FileKind::Unrecorded};
    if (file.kind == FileKind::Unreadable)
        return {.path = path, .error = file.error, .windowsError = file.windowsError};
    // ".." cannot be removed by hand, because a link before it gives it another meaning.
    const std::string shown = isMounted(path) ? located
                              : contains(path, "/..")
                                  ? joinPath(realPath(std::string(folderOf(path))), fileNameOf(path))
                              : contains(path, "/./") || contains(path, "//") ? lexicallyNormal(path)
                                                                              : path;
    if (file.kind != FileKind::File) {
        Binary& other = binaries_.emplace_back(shown, Mapping{});
        other.damage = file.kind == FileKind::Folder ? "is a folder" : "is a device or pipe";
        return {&other, shown};
    }
    const Binary*& binary = binaryOfId_[file.id];
    if (binary == nullptr)
        binary = &addBinary(shown, std::move(file.mapping));
    return {binary, shown};
}

Binary& Files::addBinary(std::string path, Mapping contents) {
    Binary& file = binaries_.emplace_back(std::move(path), std::move(contents));
    if (!file.damage.empty()) {
        Defect defect = disk_.ask({Question::Topic::Defect, file.path},
                                  [&] { return Defect{file.identity, file.damage, file.impostor}; });
        if (!defect.damage.empty())
            std::tie(file.identity, file.damage, file.impostor) =
                std::tie(defect.identity, defect.damage, defect.impostor);
    }
    return file;
}

FileKind Files::kindOnDisk(const std::string& path) {
    if (!ignoreCase_)
        return disk_.kind(path);
    // Only on Windows does a listing tell all: there, what is no folder and no link is an ordinary file.
    if (const auto listed = listings_.find(std::string(folderOf(path)));
        listed != listings_.end() && !disk_.isCaseSensitive() && !disk_.isRecording() &&
        !disk_.isReplayed(path))
        if (const auto entry = std::ranges::lower_bound(listed->second, fileNameOf(path), lessIgnoringCase,
                                                        &FolderEntry::name);
            entry != listed->second.end() && entry->name == fileNameOf(path) && !entry->link)
            return entry->folder ? FileKind::Folder : FileKind::File;
    const auto known = kinds_.find(path);
    return known != kinds_.end() ? known->second : kinds_.emplace(path, disk_.kind(path)).first->second;
}

FileKind Files::kind(const std::string& path) {
    if (isAbsentByListing(path))
        return FileKind::Absent;
    const std::string located = locate(path);
    if (!isMounted(located))
        return holds(hidden_, located) ? FileKind::Absent : kindOnDisk(located);
    return mounted_.contains(located) ? FileKind::File
           : list(located).empty()    ? FileKind::Absent
                                      : FileKind::Folder;
}

const std::vector<FolderEntry>& Files::list(const std::string& folder) {
    if (const auto known = listings_.find(folder); known != listings_.end())
        return known->second;
    if (isSilent(folder))
        return listings_[folder];
    // Most names are in the right case already.
    const bool triesAsSpelled = ignoreCase_ && !isMounted(folder);
    if (auto listed = triesAsSpelled ? disk_.list(folder) : std::nullopt)
        return listings_.insert_or_assign(folder, sorted(std::move(*listed))).first->second;
    const std::string located = locate(folder);
    std::vector<FolderEntry> entries;
    if (isMounted(located)) {
        const std::string prefix = joinPath(located, "");
        for (auto next = mounted_.lower_bound(prefix);
             next != mounted_.end() && next->first.starts_with(prefix); ++next) {
            const auto rest = std::string_view(next->first).substr(prefix.size());
            if (const auto name = rest.substr(0, rest.find('/'));
                entries.empty() || entries.back().name != name)
                entries.push_back({std::string(name), name.size() != rest.size()});
        }
    } else if (auto listed = triesAsSpelled && located == folder ? std::nullopt : disk_.list(located)) {
        entries = std::move(*listed);
    } else {
        unlisted_.insert(folder);
    }
    return listings_.insert_or_assign(folder, sorted(std::move(entries))).first->second;
}

std::vector<std::string> Files::expand(const std::string& pattern) {
    const auto star = pattern.rfind('*');
    if (star == std::string::npos)
        return exists(kind(pattern)) ? std::vector{pattern} : std::vector<std::string>();
    const auto end = std::min(pattern.find('/', star), pattern.size());
    const std::string head = pattern.substr(0, end);
    std::vector<std::string> paths;
    for (const auto& folder : expand(std::string(folderOf(head))))
        for (const auto& entry : list(folder))
            if (matchesPattern(entry.name, fileNameOf(head)))
                if (auto path = joinPath(folder, entry.name) + pattern.substr(end); exists(kind(path)))
                    paths.push_back(std::move(path));
    return paths;
}

std::string Files::realPath(const std::string& path) {
    std::string located = locate(path);
    return isMounted(located) || isWithin(located, linkRoot_) ? located : disk_.real(located);
}

std::string_view Files::text(const std::string& path) {
    constexpr std::size_t longest = 1U << 20U;
    const Binary* file = open(path).binary;
    return file != nullptr ? file->bytes().slice(0, longest).text() : "";
}

std::string_view Files::settings(const std::string& path) {
    const Binary* file = open(path).binary;
    if (file == nullptr)
        return {};
    const auto [known, fresh] = texts_.try_emplace(file);
    if (fresh)
        known->second =
            disk_.ask({Question::Topic::Text, file->path}, [&] { return std::string(text(path)); });
    return known->second;
}

bool Files::spells(const Binary& file, const std::string& text) {
    return disk_.ask({Question::Topic::Mentions, file.path, text},
                     [&] { return contains(file.bytes().text(), text); });
}

std::string Files::versionOf(const Binary& file, const std::string& path) {
    if (file.pe)
        return file.pe->fileVersion();
    const std::string real = file.isPacked ? path : disk_.linkTarget(path).value_or(path);
    const auto name = fileNameOf(real);
    const auto suffix = name.find(".so.");
    return suffix == std::string_view::npos ? "" : std::string(name.substr(suffix + 4));
}

ReadAt Files::sparseReader(const Binary& file) {
    // What was unpacked is resident already.
    if (ReadAt read = isMounted(file.path) ? ReadAt() : openForReads(locate(file.path)))
        return read;
    return [bytes = file.bytes()](std::uint64_t offset, std::span<std::uint8_t> buffer) {
        const auto piece = bytes.slice(offset, buffer.size()).span();
        std::ranges::copy(piece, buffer.begin());
        return piece.size();
    };
}

const CudaMarks& Files::cudaMarks(const Binary& file) {
    const auto [known, fresh] = cudaMarks_.try_emplace(&file);
    if (fresh)
        known->second = disk_.ask({Question::Topic::CudaMarks, file.path},
                                  [&] { return readCudaMarks(file, sparseReader(file)); });
    return known->second;
}

const Assembly* Files::assembly(const std::string& path) {
    const Binary* file = open(path).binary;
    if (file == nullptr || !file->pe || !file->pe->isManaged())
        return nullptr;
    const auto read = [&] {
        const auto found = readAssembly(*file->pe);
        return found ? std::vector{*found} : std::vector<Assembly>();
    };
    const auto [known, fresh] = assemblies_.try_emplace(file);
    if (fresh)
        known->second = disk_.ask({Question::Topic::Assembly, file->path}, read, false);
    return known->second.empty() ? nullptr : &known->second.front();
}

const Fatbin& Files::fatbin(const Binary& file) {
    const auto [known, fresh] = fatbins_.try_emplace(&file);
    if (fresh && hasFatbin(file))
        known->second = disk_.ask({Question::Topic::Fatbin, file.path},
                                  [&] { return readFatbin(file, sparseReader(file)); });
    return known->second;
}

std::string Files::locate(const std::string& path) {
    if (isMounted(path))
        return locateInArchives(path);
    if (isWithin(path, linkRoot_))
        return followLinks(path, linkRoot_, [&](const std::string& each) { return disk_.linkTarget(each); });
    return ignoreCase_ && disk_.isCaseSensitive() && !exists(kindOnDisk(path)) ? matchCase(path) : path;
}

std::string Files::matchCase(const std::string& path) {
    const std::string parent(folderOf(path));
    // A name from a file may have thousands of parts, and each is a level of recursion.
    if (parent.empty() || std::ranges::count(parent, '/') > limits::folderNesting)
        return path;
    const std::string folder = locate(parent);
    const auto& entries = list(folder);
    const auto name = fileNameOf(path);
    const auto match = std::ranges::lower_bound(entries, name, lessIgnoringCase, &FolderEntry::name);
    return joinPath(folder,
                    match != entries.end() && equalsIgnoringCase(match->name, name) ? match->name : name);
}

} // namespace loadlens
