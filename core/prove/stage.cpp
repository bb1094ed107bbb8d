#include "prove/stage.h"

#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

#include <utility>

namespace loadlens::prove {

std::string confinedName(std::string_view entry) {
    std::vector<std::string> parts;
    const std::string normal = lexicallyNormal(trim(replaced(entry, "\\", "/"), "/"));
    for (const std::string_view piece : split(normal, "/")) {
        std::string part(piece);
        // A colon names a drive or a stream, and Windows drops the dots and spaces at a name's end.
        std::ranges::replace_if(part, [](char c) { return c == '\0' || contains(":<>\"|?*", {&c, 1}); }, '_');
        if (part.ends_with('.') || part.ends_with(' '))
            part += '_';
        if (const auto stem = trim(piece.substr(0, piece.find('.')));
            isOneOf(stem, "con prn aux nul conin$ conout$") || matchesPattern(stem, "com#") ||
            matchesPattern(stem, "lpt#"))
            part.insert(0, caseSensitiveDisk ? "" : "_");
        if (!part.empty())
            parts.push_back(std::move(part));
    }
    return join(parts, "/");
}

std::string Stage::nameFor(const std::string& path) const {
    const std::size_t end = archiveTopOf(path).size() - 1;
    const auto& archives = inputs_.archives;
    const auto archive = std::ranges::find(archives, path.substr(0, end), &Archive::path);
    // Wheels are installed into one folder.
    const bool wheel = archive != archives.end() && (*archive)->kind() == ArchiveKind::Wheel;
    const std::string name = confinedName(path.substr(end + 1));
    return wheel ? joinPath("site", installedNameOf(name))
                 : joinPath(std::to_string(archive - archives.begin()), name);
}

std::string Stage::write(const std::string& path, const std::string& name, Bytes bytes) {
    std::string placed = joinPath(folder_.path(), name);
    const auto [known, fresh] = origins_.try_emplace(caseSensitiveDisk ? placed : lowerAscii(placed), path);
    if (fresh)
        return folder_.write(name, bytes.text());
    // Two entries may be confined to one name.
    if (files_.open(known->second).binary != files_.open(path).binary)
        return write(path, "other/" + name, bytes);
    return placed;
}

std::string Stage::copy(const std::string& path, const std::string& name) {
    const Binary* file = files_.open(path).binary;
    if (file != nullptr)
        return write(path, name, file->bytes());
    // The loader will name the place where a lost file should be.
    adopt(joinPath(folder_.path(), name), path);
    return joinPath(folder_.path(), name);
}

std::string Stage::place(const std::string& path) {
    return isInArchive(path) ? copy(path, nameFor(path)) : path;
}

std::string Stage::placeAs(const std::string& path, std::string_view name) {
    if (place(path) == path)
        return path;
    return copy(path, joinPath(folderOf(nameFor(path)), confinedName(fileNameOf(name))));
}

void Stage::linkBeside(const std::string& neighbour, const std::string& path, std::string_view name) {
    const std::string placed = place(path);
    if (placed == path || place(neighbour) == neighbour)
        return;
    const std::string link = joinPath(folderOf(nameFor(neighbour)), confinedName(fileNameOf(name)));
    if (origins_.try_emplace(joinPath(folder_.path(), link), path).second)
        folder_.link(link, placed);
}

std::string Stage::placeAlone(const std::string& path) {
    return place(path) == path
               ? path
               : copy(path, fmt::format("alone{}/{}", origins_.size(), fileNameOf(nameFor(path))));
}

std::string Stage::placeFolder(const std::string& path) {
    return isInArchive(path) ? folder_.makeFolder(nameFor(path)) : path;
}

std::vector<std::string> Stage::classPath() {
    if (classPath_)
        return *classPath_;
    std::vector<std::string>& jars = classPath_.emplace();
    for (const auto& [input, files] : inputs_.classFiles)
        jars.emplace_back(files_.isFolder(input) ? input : folderOf(input));
    for (const auto& archive : inputs_.archives) {
        if (archive->kind() == ArchiveKind::Wheel)
            continue;
        if (kindOf(archive->path()) == FileKind::File)
            jars.push_back(archive->path());
        const std::string classes = fmt::format("classes{}", jars.size());
        for (const Archive::Entry& entry : archive->entries())
            // A launcher or a server puts these on the class path.
            for (const std::string_view root : {"BOOT-INF/classes/", "WEB-INF/classes/"})
                if (const std::string name = confinedName(entry.name); name.starts_with(root))
                    if (const auto contents = files_.unpackEntry(*archive, entry)) {
                        folder_.write(joinPath(classes, name.substr(root.size())),
                                      Bytes(contents->span()).text());
                        appendUnique(jars, joinPath(folder_.path(), classes));
                    }
        for (const Archive::Entry& entry : archive->entries())
            if (archiveKindOfName(fileNameOf(entry.name)) == ArchiveKind::Jar)
                if (const auto nested = files_.unpackEntry(*archive, entry))
                    jars.push_back(
                        folder_.write(fmt::format("jars/{}.jar", jars.size()), Bytes(nested->span()).text()));
    }
    return jars;
}

std::string Stage::installWheels(const Selection& selection) {
    if (std::exchange(hasWheels_, true))
        return joinPath(folder_.path(), "site");
    // The first to have a file keeps it, so those for this platform come first.
    std::vector<const Archive*> archives;
    for (const Library* library : selection.libraries)
        if (library->archive != nullptr && library->archive->kind() == ArchiveKind::Wheel) {
            appendUnique(archives, library->archive);
            place(library->path);
        }
    for (const auto& archive : inputs_.archives)
        if (archive->kind() == ArchiveKind::Wheel)
            appendUnique(archives, archive.get());
    for (const Archive* archive : archives) {
        for (const Archive::Entry& entry : archive->entries()) {
            const std::string name = joinPath("site", installedNameOf(confinedName(entry.name)));
            if (kindOf(joinPath(folder_.path(), name)) == FileKind::Absent &&
                archive->obstacleTo(entry).empty())
                if (const auto contents = files_.unpackEntry(*archive, entry))
                    adopt(folder_.write(name, Bytes(contents->span()).text()), archive->pathOf(entry));
        }
    }
    return folder_.makeFolder("site");
}

std::string Stage::makeScratchFolder() {
    return folder_.makeFolder(fmt::format("temp{}", ++scratchFolders_));
}

void Stage::adopt(const std::string& copy, const std::string& path) {
    const std::string normal = lexicallyNormal(copy);
    origins_.try_emplace(caseSensitiveDisk ? normal : lowerAscii(normal), path);
}

std::string Stage::relocatedClass(const std::string& name) const {
    constexpr std::string_view suffix = ".class";
    const std::string tail = fmt::format("/{}{}", name, suffix);
    // Without a package, a name says too little.
    if (!contains(name, "/"))
        return {};
    for (const auto& archive : inputs_.archives)
        for (const Archive::Entry& entry : archive->entries())
            // BOOT-INF/classes and its like are roots of a class path, and no packages.
            if (entry.name.ends_with(tail) && !contains(entry.name, "-INF/") &&
                !entry.name.ends_with("classes" + tail))
                return entry.name.substr(0, entry.name.size() - suffix.size());
    return {};
}

std::string Stage::originOf(const std::string& placed) const {
    const std::string path = lexicallyNormal(placed);
    const auto known = origins_.find(caseSensitiveDisk ? path : lowerAscii(path));
    return known != origins_.end() ? known->second : placed;
}

std::string Stage::withOrigins(std::string text) const {
    const std::string top = displayPath(folder_.path());
    for (std::size_t at = text.find(top); at != std::string::npos; at = text.find(top, at + 1)) {
        const std::size_t end = std::min(text.find_first_of(":)\"'\n", at + top.size()), text.size());
        const std::string placed =
            folder_.path() + replaced(text.substr(at + top.size(), end - at - top.size()), "\\", "/");
        text.replace(at, end - at, displayPath(originOf(placed)));
    }
    return text;
}

} // namespace loadlens::prove
