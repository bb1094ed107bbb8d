#include "package/stream_archive.h"

#include "binary/identify.h"
#include "model/limits.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/native_signs.h"
#include "system/utf8_locale.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

namespace loadlens {
namespace {

/// One pass over the file.
class StreamReader {
public:
    explicit StreamReader(Bytes contents) {
        // One by one, since libarchive's "all" runs other programs for the kinds that it lacks.
        for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                   archive_read_support_filter_xz, archive_read_support_filter_lzma,
                                   archive_read_support_filter_zstd, archive_read_support_format_tar,
                                   archive_read_support_format_7zip, archive_read_support_format_rar,
                                   archive_read_support_format_rar5, archive_read_support_format_raw,
                                   archive_read_support_format_empty})
            if (!reader_ || support(reader_.get()) != ARCHIVE_OK)
                throw UnreadableArchive(
                    "needs a libarchive that is built with zlib, bzip2, liblzma and zstd");
        if (archive_read_open_memory(reader_.get(), contents.span().data(), contents.size()) != ARCHIVE_OK)
            fail();
    }

    /// Null at the end.
    archive_entry* next() {
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(reader_.get(), &entry);
        if (status == ARCHIVE_EOF)
            return nullptr;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            fail();
        return entry;
    }

    /// Known once next() was called.
    bool isOneFile() const { return format() == ARCHIVE_FORMAT_RAW || format() == ARCHIVE_FORMAT_EMPTY; }

    /// Returns how many bytes there were.
    std::size_t fill(std::span<std::uint8_t> buffer, const Progress& progress) {
        constexpr std::size_t step = 1U << 22U;
        std::size_t filled = 0;
        while (filled < buffer.size()) {
            progress.throwIfStopped();
            const auto count =
                archive_read_data(reader_.get(), &buffer[filled], std::min(step, buffer.size() - filled));
            if (count < 0)
                fail();
            if (count == 0)
                break;
            filled += static_cast<std::size_t>(count);
        }
        return filled;
    }

    /// The size of the rest of the entry, or some number above `most`.
    std::uint64_t skipRest(std::uint64_t most, const Progress& progress) {
        std::vector<std::uint8_t> buffer(1U << 18U);
        std::uint64_t size = 0;
        for (std::size_t count = 1; count != 0 && size <= most; size += count)
            count = fill(buffer, progress);
        return size;
    }

private:
    int format() const { return archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK; }

    [[noreturn]] void fail() const {
        const char* words = archive_error_string(reader_.get());
        const std::string reason = words != nullptr ? fmt::format(" ({})", trim(words)) : "";
        // For these, libarchive reports a feature that it lacks just as it reports damage.
        if (holds(std::array{ARCHIVE_FORMAT_7ZIP, ARCHIVE_FORMAT_RAR, ARCHIVE_FORMAT_RAR_V5}, format()))
            throw UnreadableArchive("cannot be unpacked" + reason);
        throw DamagedFile("is cut short or corrupt" + reason);
    }

    /// libarchive spells names for the thread's locale.
    Utf8Locale locale_;
    std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
};

std::string textOr(const char* utf8, const char* asStored) {
    return utf8 != nullptr ? utf8 : asStored != nullptr ? asStored : "";
}

/// Empty unless the entry is a link. A tar's hard link names its target from the archive's top.
std::string linkTargetOf(archive_entry* entry, std::string_view name) {
    const std::string hard = textOr(archive_entry_hardlink_utf8(entry), archive_entry_hardlink(entry));
    if (hard.empty())
        return textOr(archive_entry_symlink_utf8(entry), archive_entry_symlink(entry));
    std::string toTop;
    for (auto depth = std::ranges::count(name, '/'); depth != 0; --depth)
        toTop += "../";
    return toTop + hard;
}

class StreamArchive final : public Archive {
public:
    StreamArchive(std::string path, Bytes contents, UnpackBudget& budget, const Progress& progress)
        : Archive(std::move(path), ArchiveKind::Plain) {
        StreamReader reader(contents);
        std::vector<Entry> kept;
        std::uint64_t bytesSeen = 0;
        std::size_t entriesSeen = 0;
        while (archive_entry* header = reader.next()) {
            Entry entry{nameOf(header, reader), kept.size(),
                        static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(header), 0))};
            requireModestSize(entry);
            // Even an entry that is of no interest has to be decompressed on the way to the next.
            bytesSeen += entry.size;
            if (bytesSeen > limits::unpackedGiB << 30U || ++entriesSeen > limits::entries)
                throw Error(fmt::format("{} holds more than the limit of {} GiB or {} entries",
                                        displayPath(this->path()), limits::unpackedGiB, limits::entries));
            progress.throwIfStopped();
            if (const std::string target = linkTargetOf(header, entry.name); !target.empty()) {
                entry.size = target.size();
                unpacked_.push_back({.linkTarget = target});
                kept.push_back(std::move(entry));
            } else if (archive_entry_filetype(header) == AE_IFREG &&
                       (!isSurelyData(entry.name) || describesLoading(entry.name)) &&
                       unpackIfNative(reader, contents, entry, budget, progress)) {
                kept.push_back(std::move(entry));
            }
        }
        setEntries(std::move(kept));
    }

    std::vector<std::uint8_t> read(const Entry& entry, std::size_t limit) const override {
        const Unpacked& own = unpacked_[entry.index];
        const auto bytes = (isLink(entry) ? Bytes(own.linkTarget) : Bytes(own.data.span())).slice(0, limit);
        return {bytes.span().begin(), bytes.span().end()};
    }

    bool isLink(const Entry& entry) const override { return !unpacked_[entry.index].linkTarget.empty(); }

    PackedEntry packed(const Entry& entry) const override {
        const Mapping& data = unpacked_[entry.index].data;
        return {.stored = data, .size = data.size};
    }

private:
    struct Unpacked {
        Mapping data = {};
        std::string linkTarget = {};
    };

    std::string nameOf(archive_entry* header, const StreamReader& reader) const {
        if (reader.isOneFile())
            return std::string(withoutCompressionSuffix(fileNameOf(path())));
        const std::string name = textOr(archive_entry_pathname_utf8(header), archive_entry_pathname(header));
        return lexicallyNormal('/' + replaced(name, "\\", "/")).substr(1);
    }

    bool unpackIfNative(StreamReader& reader, Bytes contents, Entry& entry, UnpackBudget& budget,
                        const Progress& progress) {
        std::vector<std::uint8_t> head(identifyBytes);
        head.resize(reader.fill(head, progress));
        if (!mayHoldNativeCode(entry.name, Bytes(head)))
            return false;
        // A compressed file does not state its size, so a pass of its own measures it.
        if (reader.isOneFile()) {
            StreamReader measurer(contents);
            measurer.next();
            entry.size = measurer.skipRest(limits::entryGiB << 30U, progress);
            requireModestSize(entry);
        }
        if (entry.size < head.size())
            throw DamagedFile("has a corrupt list of entries");
        if (unpacked_.size() > limits::files)
            throw Error(fmt::format("{} holds more than the limit of {} libraries", displayPath(path()),
                                    limits::files));
        Mapping data =
            budget.reserve(entry.size) ? allocateInMemory(entry.size) : allocateInTempFile(entry.size);
        std::ranges::copy(head, data.data.get());
        if (head.size() + reader.fill(data.span().subspan(head.size()), progress) != entry.size)
            throw DamagedFile("is cut short or corrupt");
        unpacked_.push_back({.data = std::move(data)});
        return true;
    }

    /// By the entries' indexes.
    std::vector<Unpacked> unpacked_;
};

} // namespace

std::unique_ptr<Archive> openStreamArchive(std::string path, Bytes contents, UnpackBudget& budget,
                                           const Progress& progress) {
    return std::make_unique<StreamArchive>(std::move(path), contents, budget, progress);
}

bool holdsManyFiles(Bytes contents) {
    StreamReader reader(contents);
    reader.next();
    return !reader.isOneFile();
}

} // namespace loadlens
