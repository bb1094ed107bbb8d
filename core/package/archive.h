#pragma once

#include "model/bytes.h"
#include "system/disk.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct zip;

namespace loadlens {

enum class ArchiveKind : std::uint8_t { Jar, Wheel, Zip };

/// The kind of archive that is named like this; none for other names.
std::optional<ArchiveKind> archiveKindOfName(std::string_view name);

/// An entry's bytes as the archive stores them. Any thread may unpack it.
struct PackedEntry {
    Mapping stored;
    bool deflated = false;
    std::uint64_t size = 0;
    std::uint32_t crc = 0;

    /// None when the data is corrupt. Throws Error when there is no room.
    std::optional<Mapping> unpack(bool inMemory) const;
};

/// A zip file over mapped bytes, for one thread at a time.
class Archive {
public:
    struct Entry {
        std::string name;
        std::uint64_t index = 0;
        std::uint64_t size = 0;
    };

    /// Throws Error when the bytes are no zip file.
    Archive(std::string path, ArchiveKind kind, Mapping contents);
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;
    ~Archive();

    const std::string& path() const { return path_; }
    ArchiveKind kind() const { return kind_; }
    /// Files only, with '/' between folders.
    const std::vector<Entry>& entries() const { return entries_; }
    std::string pathOf(const Entry& entry) const;

    /// At most `limit` bytes from the start; fewer when the data is corrupt.
    std::vector<std::uint8_t> read(const Entry& entry, std::size_t limit) const;
    bool isLink(const Entry& entry) const;

    /// Throws Error for an entry that is encrypted, too large or compressed in a rare way.
    PackedEntry packed(const Entry& entry) const;

private:
    struct Source;

    bool open(std::size_t start, std::string& error);
    void readDirectory();

    std::string path_;
    ArchiveKind kind_;
    Mapping contents_;
    std::unique_ptr<Source> source_;
    std::unique_ptr<zip, void (*)(zip*)> zip_;
    std::vector<Entry> entries_;
};

} // namespace loadlens
