#pragma once

#include "model/bytes.h"
#include "model/progress.h"
#include "system/disk.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct libdeflate_decompressor;

namespace loadlens {

/// Who reads an archive: Java, pip, a person or tool that unpacks it first, or Android and its build tools.
enum class ArchiveKind : std::uint8_t { Jar, Wheel, Plain, Android };

/// The kind of archive that is named like this; none for other names.
std::optional<ArchiveKind> archiveKindOfName(std::string_view name);

/// The file may be sound, but Loadlens cannot read it; what() completes "The file ...".
class UnreadableArchive : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// These complete "The file ...".
constexpr std::string_view corruptEntry = "cannot be unpacked; the archive is corrupt";
constexpr std::string_view unknownWrapper = "is packed in a way that Loadlens does not read";

/// An entry's bytes as the archive stores them. Any thread may unpack it.
struct PackedEntry {
    Mapping stored;
    bool deflated = false;
    std::uint64_t size = 0;
    /// None where the data has been verified already.
    std::optional<std::uint32_t> crc = {};

    std::uint64_t bytesToInflate() const { return deflated ? size : 0; }
    /// None when the data is corrupt. Throws Error when there is no room.
    std::optional<Mapping> unpack(bool inMemory) const;
};

/// Counts all that one check unpacks, and keeps most of it out of memory.
class UnpackBudget {
public:
    /// Whether the bytes may go into memory. Throws Error past the limit.
    bool reserve(std::uint64_t size);
    /// A check of moderate size needs no disk at all. If this is one, all that is reserved goes into memory.
    bool takeAllIntoMemory();

private:
    std::uint64_t inMemory_ = 0;
    std::uint64_t inAll_ = 0;
};

/// A file that holds other files, for one thread at a time.
class Archive {
public:
    struct Entry {
        std::string name;
        std::uint64_t index = 0;
        std::uint64_t size = 0;
    };

    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;
    virtual ~Archive() = default;

    const std::string& path() const { return path_; }
    ArchiveKind kind() const { return kind_; }
    void setKind(ArchiveKind kind) { kind_ = kind; }
    /// Files only, with '/' between folders. Of several with one name it holds the last, which is the one
    /// that Java, pip and tar end up with.
    const std::vector<Entry>& entries() const { return entries_; }
    std::string pathOf(const Entry& entry) const;

    /// At most `limit` bytes from the start; fewer when the data is corrupt.
    virtual std::vector<std::uint8_t> read(const Entry& entry, std::size_t limit) const = 0;
    /// It was packed as a symbolic link, and its contents are the link's target.
    virtual bool isLink(const Entry& entry) const = 0;
    /// Its name was written with backslashes, which Java takes for ordinary letters.
    virtual bool hasBackslashes(const Entry& /*entry*/) const { return false; }
    /// Completes "The file ..." for an entry that Loadlens cannot unpack; empty for the others.
    virtual std::string obstacleTo(const Entry& /*entry*/) const { return {}; }
    /// Where the entry's bytes start in the file; none unless they are stored as they are.
    virtual std::optional<std::uint64_t> storedOffsetOf(const Entry& /*entry*/) const { return std::nullopt; }
    /// Throws Error for an entry that is too large.
    virtual PackedEntry packed(const Entry& entry) const = 0;

protected:
    Archive(std::string path, ArchiveKind kind) : path_(std::move(path)), kind_(kind) {}

    void setEntries(std::vector<Entry> entries);
    /// Throws Error for an entry past the limit.
    void requireModestSize(const Entry& entry) const;

private:
    std::string path_;
    ArchiveKind kind_;
    std::vector<Entry> entries_;
};

/// Reads many small entries in turn, faster than Archive::read() does. For one thread.
class EntryReader {
public:
    EntryReader();

    /// Valid until the next call. Empty when the entry is corrupt, or larger than `limit`.
    Bytes read(const Archive& archive, const Archive::Entry& entry, std::size_t limit);

private:
    std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
    std::vector<std::uint8_t> buffer_;
};

/// An attribute of the jar's manifest; empty when it has none.
std::string manifestValue(const Archive& jar, std::string_view name);

/// Where pip puts a wheel's entry below site-packages: "a/b.so" for "a-1.data/platlib/a/b.so".
std::string_view installedNameOf(std::string_view entry);

/// Whether a zip ends the file, whatever comes before it: a script, a launcher, a jmod's header.
bool endsWithZip(Bytes file);

/// Opens a zip, or a tar, 7z, RAR or compressed file, as its contents tell. Without a `kind`, its entries
/// tell that too. Throws DamagedFile or UnreadableArchive, and Error past a limit.
std::unique_ptr<Archive> openArchive(std::string path, std::optional<ArchiveKind> kind, Mapping contents,
                                     UnpackBudget& budget, const Progress& progress);

} // namespace loadlens
