// A zip is read from its end: a last record tells the size of the directory before it, and the directory
// tells where each entry lies. So anything may come first, such as a launch script. The format is PKWARE's
// APPNOTE.TXT; where readers differ, this follows java.util.zip.ZipFile and Python's zipfile.

#include "package/zip_archive.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>
#include <zip.h>

#include <utility>

namespace loadlens {
namespace {

/// The part of the file from which the zip's offsets count, up to the end of its last record.
std::optional<Bytes> zipIn(Bytes file) {
    constexpr std::uint64_t recordBytes = 22;
    constexpr std::uint64_t longestComment = 0xFFFF;
    constexpr std::uint64_t zip64Bytes = 56 + 20;
    const std::uint64_t tailStart = file.size() - std::min(file.size(), recordBytes + longestComment);
    const std::string_view tail = file.slice(tailStart).text();
    for (auto at = tail.rfind("PK\5\6"); at != std::string_view::npos;
         at = at == 0 ? std::string_view::npos : tail.rfind("PK\5\6", at - 1)) {
        const std::uint64_t record = tailStart + at;
        const std::uint64_t end = record + recordBytes + file.u16(record + 20);
        const bool zip64 = record >= zip64Bytes && file.slice(record - zip64Bytes, 4).text() == "PK\6\6";
        const std::uint64_t directoryEnd = zip64 ? record - zip64Bytes : record;
        const std::uint64_t size = zip64 ? file.u64(directoryEnd + 40) : file.u32(record + 12);
        const std::uint64_t offset = zip64 ? file.u64(directoryEnd + 48) : file.u32(record + 16);
        if (end > file.size() || size > directoryEnd || offset > directoryEnd - size)
            continue;
        if (size == 0 ? end == file.size() : file.slice(directoryEnd - size, 4).text() == "PK\1\2")
            return file.slice(0, end).slice(directoryEnd - size - offset);
    }
    return std::nullopt;
}

ArchiveKind kindOfEntries(const std::vector<Archive::Entry>& entries) {
    const auto isManifest = [](const Archive::Entry& entry) {
        return entry.name == "AndroidManifest.xml" || entry.name == "base/manifest/AndroidManifest.xml";
    };
    if (std::ranges::any_of(entries, isManifest))
        return ArchiveKind::Android;
    for (const Archive::Entry& entry : entries) {
        if (entry.name == "META-INF/MANIFEST.MF" || entry.name == "META-INF/ra.xml" ||
            entry.name.ends_with(".class"))
            return ArchiveKind::Jar;
        if (entry.name.ends_with(".dist-info/WHEEL") && std::ranges::count(entry.name, '/') == 1)
            return ArchiveKind::Wheel;
    }
    return ArchiveKind::Plain;
}

/// Serves libzip from the mapping. Its position then tells where an entry's data lies, which libzip does not.
struct MappedSource {
    Bytes bytes;
    std::uint64_t position = 0;
    /// libzip keeps the whole directory, in several times its size, before we can count the entries.
    std::uint64_t mayRead = limits::zipDirectoryMiB << 20U;
    zip_error_t error = {};

    static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        auto& source = *static_cast<MappedSource*>(self);
        switch (command) {
        case ZIP_SOURCE_READ: {
            const auto part = source.bytes.slice(source.position, std::min(length, source.mayRead)).span();
            source.mayRead -= part.size();
            std::copy_n(part.data(), part.size(), static_cast<std::uint8_t*>(data));
            source.position += part.size();
            return static_cast<zip_int64_t>(part.size());
        }
        case ZIP_SOURCE_SEEK: {
            const auto target = zip_source_seek_compute_offset(source.position, source.bytes.size(), data,
                                                               length, &source.error);
            source.position = target < 0 ? source.position : static_cast<std::uint64_t>(target);
            return target < 0 ? -1 : 0;
        }
        case ZIP_SOURCE_STAT:
            static_cast<zip_stat_t*>(data)->size = source.bytes.size();
            static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(source.position);
        case ZIP_SOURCE_ERROR: return zip_error_to_data(&source.error, data, length);
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        default: return 0;
        }
    }
};

class ZipArchive final : public Archive {
public:
    ZipArchive(std::string path, std::optional<ArchiveKind> kind, Mapping contents)
        : Archive(std::move(path), kind.value_or(ArchiveKind::Plain)), contents_(std::move(contents)) {
        open();
        readDirectory();
        // The services of Apache Axis are jars that are named *.aar.
        if (!kind || kind == ArchiveKind::Android)
            setKind(kindOfEntries(entries()));
        requireUsableByItsReader();
    }

    std::vector<std::uint8_t> read(const Entry& entry, std::size_t limit) const override {
        std::vector<std::uint8_t> bytes(std::min<std::uint64_t>(limit, entry.size));
        const OpenEntry file(zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
        const auto length = file ? zip_fread(file.get(), bytes.data(), bytes.size()) : 0;
        bytes.resize(static_cast<std::size_t>(std::max<zip_int64_t>(length, 0)));
        return bytes;
    }

    bool isLink(const Entry& entry) const override {
        zip_uint8_t system = 0;
        zip_uint32_t attributes = 0;
        zip_file_get_external_attributes(zip_.get(), entry.index, 0, &system, &attributes);
        return system == ZIP_OPSYS_UNIX && attributes >> 28U == 0xA;
    }

    bool hasBackslashes(const Entry& entry) const override {
        return contains(zip_get_name(zip_.get(), entry.index, 0), "\\");
    }

    std::string obstacleTo(const Entry& entry) const override {
        if (oddEntries_.empty() || !std::ranges::binary_search(oddEntries_, entry.index))
            return {};
        const zip_stat_t status = statusOf(entry.index);
        return status.encryption_method != ZIP_EM_NONE  ? "is encrypted"
               : status.comp_method == ZIP_CM_DEFLATE64 ? "is compressed with Deflate64"
               : status.comp_method == ZIP_CM_BZIP2     ? "is compressed with bzip2"
               : status.comp_method == ZIP_CM_LZMA      ? "is compressed with LZMA"
                                                        : "is compressed in a rare way";
    }

    std::optional<std::uint64_t> storedOffsetOf(const Entry& entry) const override {
        const PackedEntry data = packed(entry);
        if (data.deflated || data.stored.size == 0)
            return std::nullopt;
        return static_cast<std::uint64_t>(data.stored.data.get() - contents_.data.get());
    }

    PackedEntry packed(const Entry& entry) const override {
        requireModestSize(entry);
        const zip_stat_t status = statusOf(entry.index);
        PackedEntry packed{{}, status.comp_method == ZIP_CM_DEFLATE, entry.size, status.crc};
        const OpenEntry file(zip_fopen_index(zip_.get(), entry.index, ZIP_FL_COMPRESSED), zip_fclose);
        if (std::uint8_t first = 0; file && zip_fread(file.get(), &first, 1) == 1) {
            const auto stored = source_.bytes.slice(source_.position - 1, status.comp_size).span();
            packed.stored = {{contents_.data, contents_.data.get() + (stored.data() - contents_.data.get())},
                             stored.size()};
        }
        return packed;
    }

private:
    using OpenEntry = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

    void open() {
        const auto zip = zipIn(Bytes(contents_.span()));
        if (!zip)
            throw DamagedFile(
                "is cut short: its list of entries is missing; a download or copy probably failed");
        source_.bytes = *zip;
        zip_error_t failure;
        zip_error_init(&failure);
        zip_source_t* source = zip_source_function_create(MappedSource::serve, &source_, &failure);
        zip_.reset(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &failure) : nullptr);
        const std::string reason = zip_ ? "" : zip_error_strerror(&failure);
        if (!zip_)
            zip_source_free(source);
        zip_error_fini(&failure);
        if (std::exchange(source_.mayRead, UINT64_MAX) == 0)
            throw Error(fmt::format("{} has a list of entries that is larger than the limit of {} MiB",
                                    displayPath(path()), limits::zipDirectoryMiB));
        if (!zip_)
            throw DamagedFile(fmt::format("has a corrupt list of entries ({})", reason));
    }

    zip_stat_t statusOf(std::uint64_t index) const {
        zip_stat_t status;
        zip_stat_init(&status);
        zip_stat_index(zip_.get(), index, 0, &status);
        return status;
    }

    void readDirectory() {
        const auto count = static_cast<std::uint64_t>(zip_get_num_entries(zip_.get(), 0));
        std::vector<Entry> files;
        files.reserve(count);
        for (std::uint64_t index = 0; index < count; ++index) {
            const zip_stat_t status = statusOf(index);
            if (status.name == nullptr)
                throw DamagedFile("has a corrupt list of entries");
            std::string name = status.name;
            // Windows PowerShell writes backslashes.
            if (name.find('\\') != std::string::npos)
                std::ranges::replace(name, '\\', '/');
            if (name.empty() || name.ends_with('/'))
                continue;
            files.push_back({std::move(name), index, status.size});
            if (status.encryption_method != ZIP_EM_NONE ||
                (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE))
                oddEntries_.push_back(index);
        }
        setEntries(std::move(files));
    }

    /// One entry that Java cannot unpack makes it refuse the whole jar. pip installs all or nothing.
    void requireUsableByItsReader() const {
        if (kind() != ArchiveKind::Jar && kind() != ArchiveKind::Wheel)
            return;
        constexpr std::uint16_t zstd = 93;
        for (const std::uint64_t index : oddEntries_) {
            const zip_stat_t status = statusOf(index);
            const bool pythonUnpacks =
                status.encryption_method == ZIP_EM_NONE &&
                holds(std::array<std::uint16_t, 3>{ZIP_CM_BZIP2, ZIP_CM_LZMA, zstd}, status.comp_method);
            if (kind() == ArchiveKind::Jar || !pythonUnpacks)
                throw DamagedFile(fmt::format("cannot be opened by {}: its entry {} {}",
                                              kind() == ArchiveKind::Jar ? "Java" : "pip", status.name,
                                              obstacleTo({.name = {}, .index = index})));
        }
    }

    Mapping contents_;
    MappedSource source_;
    std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
    /// The indexes of those that are encrypted, or neither stored nor deflated.
    std::vector<std::uint64_t> oddEntries_;
};

} // namespace

bool endsWithZip(Bytes file) {
    return zipIn(file).has_value();
}

std::unique_ptr<Archive> openZipArchive(std::string path, std::optional<ArchiveKind> kind, Mapping contents) {
    return std::make_unique<ZipArchive>(std::move(path), kind, std::move(contents));
}

} // namespace loadlens
