#include "package/archive.h"

#include "binary/identify.h"
#include "model/limits.h"
#include "model/name_index.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/jimage.h"
#include "package/stream_archive.h"
#include "package/zip_archive.h"

#include <fmt/format.h>
#include <libdeflate.h>

namespace loadlens {
namespace {

/// Memory is faster than a temp file, but must not grow with the input.
constexpr std::uint64_t memoryBudget = std::uint64_t{256} << 20U;

} // namespace

std::optional<ArchiveKind> archiveKindOfName(std::string_view name) {
    const auto extension = extensionOf(name);
    if (isOneOf(extension, "jar war ear"))
        return ArchiveKind::Jar;
    if (isOneOf(extension, "apk aab aar"))
        return ArchiveKind::Android;
    if (isOneOf(extension, "whl"))
        return ArchiveKind::Wheel;
    return isOneOf(extension, "zip nupkg apks xapk") ? std::optional(ArchiveKind::Plain) : std::nullopt;
}

std::optional<Mapping> PackedEntry::unpack(bool inMemory) const {
    Mapping result = stored;
    if (deflated && size != 0) {
        constexpr std::uint64_t highestRatioOfDeflate = 1032;
        if (size / highestRatioOfDeflate > stored.size)
            return std::nullopt;
        result = inMemory ? allocateInMemory(size) : allocateInTempFile(size);
        const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!inflater ||
            libdeflate_deflate_decompress(inflater.get(), stored.data.get(), stored.size, result.data.get(),
                                          result.size, nullptr) != LIBDEFLATE_SUCCESS)
            return std::nullopt;
    }
    if (size == 0)
        return Mapping{};
    if (result.size != size || (crc && libdeflate_crc32(0, result.data.get(), result.size) != *crc))
        return std::nullopt;
    return result;
}

EntryReader::EntryReader() : inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {}

Bytes EntryReader::read(const Archive& archive, const Archive::Entry& entry, std::size_t limit) {
    if (entry.size > limit || !inflater_ || !archive.obstacleTo(entry).empty())
        return {};
    const PackedEntry packed = archive.packed(entry);
    if (!packed.deflated)
        return Bytes(packed.stored.span());
    buffer_.resize(std::max<std::size_t>(buffer_.size(), entry.size));
    const auto result = libdeflate_deflate_decompress(
        inflater_.get(), packed.stored.data.get(), packed.stored.size, buffer_.data(), entry.size, nullptr);
    return result == LIBDEFLATE_SUCCESS ? Bytes(buffer_).slice(0, entry.size) : Bytes();
}

std::string manifestValue(const Archive& jar, std::string_view name) {
    // Some tools put a whole class path into it.
    constexpr std::size_t longestHeader = 1U << 20U;
    const auto entry = std::ranges::find(jar.entries(), "META-INF/MANIFEST.MF", &Archive::Entry::name);
    if (entry == jar.entries().end())
        return {};
    // A line that starts with a space continues the one before it.
    EntryReader reader;
    const std::string_view all = reader.read(jar, *entry, longestHeader).text();
    if (!contains(all, name))
        return {};
    const std::string text = replaced(replaced(all, "\r", ""), "\n ", "");
    for (const auto line : split(text, "\n"))
        if (line.starts_with(name) && line.substr(name.size()).starts_with(':'))
            return std::string(trim(line.substr(name.size() + 1)));
    return {};
}

std::string_view installedNameOf(std::string_view entry) {
    const auto slash = std::min(entry.find('/'), entry.size());
    if (entry.substr(0, slash).ends_with(".data"))
        for (const std::string_view scheme :
             {"/platlib/", "/purelib/", "/data/lib/site-packages/", "/data/Lib/site-packages/"})
            if (entry.substr(slash).starts_with(scheme))
                return entry.substr(slash + scheme.size());
    return entry;
}

bool UnpackBudget::reserve(std::uint64_t size) {
    inAll_ += size;
    if (inAll_ > limits::unpackedGiB << 30U)
        throw Error(fmt::format("the archives unpack to more than the limit of {} GiB", limits::unpackedGiB));
    const bool fits = inMemory_ + size <= memoryBudget;
    inMemory_ += fits ? size : 0;
    return fits;
}

bool UnpackBudget::takeAllIntoMemory() {
    if (inAll_ > 2 * memoryBudget)
        return false;
    inMemory_ = inAll_;
    return true;
}

std::string Archive::pathOf(const Entry& entry) const {
    // As in a jar: URL, so that no part of a name looks like a nested archive.
    std::string name = replaced(lexicallyNormal("/" + entry.name) + '/', archiveSeparator, "%21/");
    name.pop_back();
    return path_ + '!' + name;
}

void Archive::setEntries(std::vector<Entry> entries) {
    std::vector<bool> isLast(entries.size());
    NameIndex later(entries.size());
    for (std::size_t i = entries.size(); i-- != 0;)
        isLast[i] = later.add(entries[i].name, NameIndex::hashOf(entries[i].name));
    entries_.reserve(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i)
        if (isLast[i])
            entries_.push_back(std::move(entries[i]));
}

void Archive::requireModestSize(const Entry& entry) const {
    if (entry.size > limits::entryGiB << 30U)
        throw Error(fmt::format("{} is larger than the limit of {} GiB", displayPath(pathOf(entry)),
                                limits::entryGiB));
}

std::unique_ptr<Archive> openArchive(std::string path, std::optional<ArchiveKind> kind, Mapping contents,
                                     UnpackBudget& budget, const Progress& progress) {
    const Bytes bytes(contents.span());
    const Format format = identify(bytes).format;
    if (isJimage(bytes))
        return openJimage(std::move(path), std::move(contents));
    // Neither Java nor pip opens anything but a zip. Alpine's packages are tarballs that are named as
    // Android's.
    if (format == Format::Stream && kind != ArchiveKind::Jar && kind != ArchiveKind::Wheel)
        return openStreamArchive(std::move(path), bytes, budget, progress);
    if (format == Format::Zip || endsWithZip(bytes))
        return openZipArchive(std::move(path), kind, std::move(contents));
    throw DamagedFile(format == Format::Stream ? "is compressed once more, or is another kind of archive"
                                               : "is no archive: it " + describeImpostor(bytes));
}

} // namespace loadlens
