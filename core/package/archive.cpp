#include "package/archive.h"

#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"

#include <loadlens/error.h>

#include <fmt/format.h>
#include <libdeflate.h>
#include <zip.h>

#include <utility>

namespace loadlens {
namespace {

/// The most that deflate can achieve.
constexpr std::uint64_t highestRatio = 1032;

using ZipFile = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

} // namespace

/// Serves libzip from the mapping. Its position then tells where an entry's data lies, which libzip does not.
struct Archive::Source {
    Bytes bytes;
    std::uint64_t position = 0;
    /// libzip keeps the whole directory, in several times its size, before we can count the entries.
    std::uint64_t mayRead = limits::zipDirectoryMiB << 20U;
    zip_error_t error = {};

    static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        auto& source = *static_cast<Source*>(self);
        switch (command) {
        case ZIP_SOURCE_READ: {
            const auto part = source.bytes.slice(source.position, std::min(length, source.mayRead)).span();
            source.mayRead -= part.size();
            std::ranges::copy(part, static_cast<std::uint8_t*>(data));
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

std::optional<ArchiveKind> archiveKindOfName(std::string_view name) {
    const auto extension = extensionOf(name);
    if (isOneOf(extension, "jar war ear aar"))
        return ArchiveKind::Jar;
    if (isOneOf(extension, "whl"))
        return ArchiveKind::Wheel;
    return isOneOf(extension, "zip") ? std::optional(ArchiveKind::Zip) : std::nullopt;
}

std::optional<Mapping> PackedEntry::unpack(bool inMemory) const {
    Mapping result = stored;
    if (deflated && size != 0) {
        if (size / highestRatio > stored.size)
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
    if (result.size != size || libdeflate_crc32(0, result.data.get(), result.size) != crc)
        return std::nullopt;
    return result;
}

Archive::Archive(std::string path, ArchiveKind kind, Mapping contents)
    : path_(std::move(path)), kind_(kind), contents_(std::move(contents)), zip_(nullptr, zip_discard) {
    // An executable jar starts with a launch script, which its offsets may or may not count.
    constexpr std::size_t longestScript = 1U << 20U;
    const auto start = Bytes(contents_.span()).slice(0, longestScript).text().find("PK\3\4");
    const bool found = start != std::string_view::npos;
    std::string error;
    if (!(found && start != 0 && open(start, error)) && !open(0, error))
        throw Error(fmt::format("{} is a damaged archive, perhaps cut short by a failed download ({})",
                                displayPath(path_), error));
    readDirectory();
}

Archive::~Archive() = default;

bool Archive::open(std::size_t start, std::string& error) {
    source_ = std::make_unique<Source>();
    source_->bytes = Bytes(contents_.span()).slice(start);
    zip_error_t failure;
    zip_error_init(&failure);
    zip_source_t* source = zip_source_function_create(Source::serve, source_.get(), &failure);
    zip_.reset(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &failure) : nullptr);
    if (!zip_) {
        error = zip_error_strerror(&failure);
        zip_source_free(source);
    }
    zip_error_fini(&failure);
    if (std::exchange(source_->mayRead, UINT64_MAX) == 0)
        throw Error(fmt::format("{} has a list of entries that is larger than the limit of {} MiB",
                                displayPath(path_), limits::zipDirectoryMiB));
    return zip_ != nullptr;
}

void Archive::readDirectory() {
    const auto count = static_cast<std::uint64_t>(zip_get_num_entries(zip_.get(), 0));
    entries_.reserve(count);
    for (std::uint64_t index = 0; index < count; ++index) {
        zip_stat_t status;
        if (zip_stat_index(zip_.get(), index, 0, &status) != 0)
            continue;
        std::string name = status.name;
        // Windows PowerShell writes backslashes.
        std::ranges::replace(name, '\\', '/');
        if (!name.empty() && !name.ends_with('/'))
            entries_.push_back({std::move(name), index, status.size});
    }
}

std::string Archive::pathOf(const Entry& entry) const {
    // As in a jar: URL, so that no part of a name looks like a nested archive.
    std::string name = replaced(lexicallyNormal("/" + entry.name) + '/', archiveSeparator, "%21/");
    name.pop_back();
    return path_ + '!' + name;
}

std::vector<std::uint8_t> Archive::read(const Entry& entry, std::size_t limit) const {
    std::vector<std::uint8_t> bytes(std::min<std::uint64_t>(limit, entry.size));
    const ZipFile file(zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
    const auto length = file ? zip_fread(file.get(), bytes.data(), bytes.size()) : 0;
    bytes.resize(static_cast<std::size_t>(std::max<zip_int64_t>(length, 0)));
    return bytes;
}

bool Archive::isLink(const Entry& entry) const {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(zip_.get(), entry.index, 0, &system, &attributes);
    return system == ZIP_OPSYS_UNIX && attributes >> 28U == 0xA;
}

PackedEntry Archive::packed(const Entry& entry) const {
    zip_stat_t status;
    zip_stat_init(&status);
    zip_stat_index(zip_.get(), entry.index, 0, &status);
    const auto refusal = [&](std::string_view why) {
        return Error(fmt::format("{} {}", displayPath(pathOf(entry)), why));
    };
    if (status.encryption_method != ZIP_EM_NONE)
        throw refusal("is encrypted; unpack the archive first");
    if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE)
        throw refusal("is not compressed with deflate; unpack the archive first");
    if (entry.size > limits::entryGiB << 30U)
        throw refusal(fmt::format("is larger than the limit of {} GiB", limits::entryGiB));

    PackedEntry packed{{}, status.comp_method == ZIP_CM_DEFLATE, entry.size, status.crc};
    const ZipFile file(zip_fopen_index(zip_.get(), entry.index, ZIP_FL_COMPRESSED), zip_fclose);
    if (std::uint8_t first = 0; file && zip_fread(file.get(), &first, 1) == 1) {
        const auto stored = source_->bytes.slice(source_->position - 1, status.comp_size).span();
        packed.stored = {{contents_.data, contents_.data.get() + (stored.data() - contents_.data.get())},
                         stored.size()};
    }
    return packed;
}

} // namespace loadlens
