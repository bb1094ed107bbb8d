#include "package/archive_walk.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/android_abi.h"
#include "package/native_signs.h"
#include "package/zip_archive.h"
#include "system/parallel.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

Cpu cpuNamedIn(std::string_view folder) {
    const auto parts = split(folder, "/-");
    for (std::size_t i = parts.size(); i-- != 0;) {
        const bool dashed = i + 1 < parts.size() && parts[i + 1] == "64";
        if (const auto platform = parsePlatform(fmt::format("linux-{}{}", parts[i], dashed ? "-64" : "")))
            return platform->cpu;
    }
    return Cpu::Unknown;
}

/// Where web servers and Spring Boot take a class path from.
bool isOnNestedClassPath(std::string_view entryName) {
    return isOneOf(folderOf(entryName), "WEB-INF/lib BOOT-INF/lib") && entryName.ends_with(".jar");
}

} // namespace

void requireWithin(std::uint64_t count, std::uint64_t most, std::string_view what) {
    if (count > most)
        throw Error(fmt::format("the inputs hold more than the limit of {} {}", most, what));
}

void addLibrary(Library library, Inputs& inputs) {
    if (library.platforms.empty())
        library.platforms = {
            {osOfLibraryName(fileNameOf(library.path)).value_or(Os::Unknown),
             library.archive == nullptr
                 ? Cpu::Unknown
                 : cpuNamedIn(folderOf(library.path.substr(library.archive->path().size())))}};
    inputs.libraries.push_back(std::move(library));
    requireWithin(inputs.libraries.size(), limits::files, "libraries");
}

std::unique_ptr<Archive> ArchiveWalk::open(const std::string& path, Mapping contents, bool isNeeded) {
    using enum UnjudgedFile::Why;
    if (auto opened = ahead_.extract(path); opened && opened.mapped())
        return std::move(opened.mapped());
    try {
        return openArchive(path, archiveKindOfName(path), std::move(contents), files_.budget(), progress_);
    } catch (const DamagedFile& damage) {
        // Data may only look compressed, or be a test's damaged sample.
        const auto why = isNeeded ? DamagedAndNeeded : isNamedForCode(fileNameOf(path)) ? Damaged : LeftAside;
        inputs_.unjudged.push_back({path, why, damage.what()});
    } catch (const UnreadableArchive& obstacle) {
        inputs_.unjudged.push_back({path, Unreadable, obstacle.what()});
    }
    return nullptr;
}

void ArchiveWalk::openAhead(const std::vector<std::string>& paths) {
    std::vector<std::pair<const Files::Found*, std::unique_ptr<Archive>*>> jars;
    for (const std::string& path : paths)
        if (const Files::Found* found = path.ends_with(".jar") ? &files_.open(path) : nullptr;
            found != nullptr && found->binary != nullptr && found->binary->identity.format == Format::Zip)
            if (const auto [place, fresh] = ahead_.try_emplace(found->path); fresh)
                jars.emplace_back(found, &place->second);
    std::atomic<std::size_t> entries = 0;
    inParallel(jars.size(), progress_, [&](std::size_t i, bool /*onCallersThread*/) {
        const auto [found, place] = jars[i];
        try {
            if (entries <= limits::entries) {
                *place = openZipArchive(found->path, ArchiveKind::Jar, found->binary->mapping);
                entries += (*place)->entries().size();
            }
        } catch (const DamagedFile&) {
            // open() meets the damage again, and reports it in its turn.
            place->reset();
        }
    });
}

void ArchiveWalk::add(std::unique_ptr<Archive> opened, int depth) {
    if (!opened)
        return;
    const Archive& archive = *inputs_.archives.emplace_back(std::move(opened));
    if (depth > limits::archiveNesting)
        throw Error(fmt::format("{} is nested deeper than the limit of {} archives",
                                displayPath(archive.path()), limits::archiveNesting));
    requireWithin(entriesSeen_ += archive.entries().size(), limits::entries, "entries in archives");
    requireRoomForNested(archive);
    for (const auto& entry : archive.entries()) {
        progress_.throwIfStopped();
        if (!isSurelyData(entry.name)) {
            readEntry(archive, entry, depth);
        } else if (archive.kind() == ArchiveKind::Plain && describesLoading(entry.name) &&
                   archive.obstacleTo(entry).empty()) {
            files_.mount(archive, entry);
            if (fileNameOf(entry.name) == "package.json")
                inputs_.nodePackages.emplace(folderOf(archive.pathOf(entry)));
        }
    }
}

/// By their stated sizes, so that the refusal comes before the unpacking.
void ArchiveWalk::requireRoomForNested(const Archive& archive) {
    constexpr std::uint64_t gibibyte = 1U << 30U;
    for (const auto& entry : archive.entries())
        if (archiveKindOfName(entry.name))
            nestedBytes_ += std::min(entry.size, limits::entryGiB * gibibyte);
    requireWithin((nestedBytes_ + gibibyte - 1) / gibibyte, limits::unpackedGiB,
                  "GiB of archives within archives");
}

void ArchiveWalk::readEntry(const Archive& archive, const Archive::Entry& entry, int depth) {
    using enum UnjudgedFile::Why;
    const auto name = fileNameOf(entry.name);
    const bool hasLibraryName = osOfLibraryName(name).has_value();
    const bool hasArchiveName = archiveKindOfName(name).has_value();
    constexpr std::uint64_t smallestCompressedBinary = 128;
    // NumPy's wheels have an empty entry that is named as a wheel.
    const bool shouldBeArchive = hasArchiveName && (entry.size != 0 || isOnNestedClassPath(entry.name));
    if (entry.size < smallestCompressedBinary && !hasLibraryName && !shouldBeArchive)
        return;
    if (const std::string obstacle = archive.obstacleTo(entry); !obstacle.empty()) {
        inputs_.unjudged.push_back({archive.pathOf(entry), Unreadable, obstacle});
        return;
    }
    // What a link leads to is an entry of its own.
    if (archive.isLink(entry)) {
        if (hasLibraryName)
            files_.mount(archive, entry);
        return;
    }
    const auto headBytes = archive.read(entry, identifyBytes);
    const Bytes head(headBytes);
    if (hasLibraryName) {
        readLibrary(archive, entry, head);
    } else if (hasArchiveName || identify(head).isArchive()) {
        readNested(archive, entry, depth, false);
    } else if (head.size() < std::min<std::uint64_t>(entry.size, identifyBytes)) {
        inputs_.unjudged.push_back({archive.pathOf(entry), Damaged, std::string(corruptEntry)});
    } else if (isUnknownWrapper(name)) {
        inputs_.unjudged.push_back({archive.pathOf(entry), Unreadable, std::string(unknownWrapper)});
    } else {
        readLibrary(archive, entry, head);
        // A download may hold an application whose jar lies behind its launcher. The programs in a jar or
        // wheel are only its tools.
        if (archive.kind() == ArchiveKind::Plain && mayBeLauncher(head) &&
            !head.text().starts_with("\177ELF"))
            readNested(archive, entry, depth, true);
    }
}

void ArchiveWalk::readNested(const Archive& archive, const Archive::Entry& entry, int depth,
                             bool onlyIfZipEndsIt) {
    using enum UnjudgedFile::Why;
    const std::string path = archive.pathOf(entry);
    const bool isNeeded = isOnNestedClassPath(entry.name);
    const auto contents = files_.unpackEntry(archive, entry);
    if (!contents) {
        inputs_.unjudged.push_back({path, isNeeded ? DamagedAndNeeded : Damaged, std::string(corruptEntry)});
    } else if (!onlyIfZipEndsIt || endsWithZip(Bytes(contents->span()))) {
        requireWithin(++nestedSeen_, limits::files, "archives within archives");
        auto nested = open(path, *contents, isNeeded);
        if (nested && endsWithIgnoringCase(path, ".zip") && archive.kind() != ArchiveKind::Android)
            nested->setKind(archive.kind());
        if (nested && nested->kind() == ArchiveKind::Android && archive.kind() != ArchiveKind::Plain)
            inputs_.unjudged.push_back(
                {path, Carried, "is an Android package that is only carried along; check it by itself"});
        else
            add(std::move(nested), depth + 1);
    }
}

void ArchiveWalk::readLibrary(const Archive& archive, const Archive::Entry& entry, Bytes head) {
    const auto name = fileNameOf(entry.name);
    Identity identity = identify(head);
    constexpr std::uint64_t smallestBinary = 512;
    // Two bytes of magic also start many data files.
    const bool doubtful = identity.format == Format::Xcoff || (identity.format == Format::Pe && !peCpu(head));
    if (!isLibrary(name, identity) ||
        (!osOfLibraryName(name) && (entry.size < smallestBinary || (doubtful && !name.ends_with(".a")))))
        return;
    // A universal static library starts as a universal dylib does.
    if (identity.format == Format::MachO && name.ends_with(".a"))
        return;
    files_.mount(archive, entry);
    if (archive.kind() == ArchiveKind::Jar && archive.hasBackslashes(entry))
        inputs_.misnamed.push_back(archive.pathOf(entry));
    // A header cannot tell musl and Android builds apart; the link tables correct this for those unpacked.
    const std::string folder = lowerAscii(folderOf(entry.name));
    // Android goes by the folder, whatever the file holds.
    if (const AndroidAbi* abi = androidAbiNamed(fileNameOf(folder));
        abi != nullptr && archive.kind() == ArchiveKind::Android) {
        identity.platforms = {{Os::Android, abi->cpu}};
    } else if (identity.format == Format::Elf && identity.platforms[0].os == Os::Linux) {
        identity.platforms[0].musl = contains(folder, "musl") || contains(folder, "alpine");
        // A header may not tell Solaris either. Such a name is a reason to read on, and stands only if the
        // file names no C library.
        if (contains(folder, "sunos") || contains(folder, "solaris")) {
            const Binary file(archive.pathOf(entry), files_.unpackEntry(archive, entry).value_or(Mapping{}));
            identity.platforms[0] = file.elf && file.elf->namesLibc()
                                        ? file.elf->platform()
                                        : Platform{Os::Solaris, identity.platforms[0].cpu};
        }
    }
    addLibrary({archive.pathOf(entry), std::move(identity.platforms), &archive}, inputs_);
}

} // namespace loadlens
