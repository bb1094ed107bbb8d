#include "tar_builder.h"

#include "byte_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <stdexcept>

namespace loadlens::test {
namespace {

std::string written(const std::vector<TarBuilder::Entry>& entries, int (*format)(archive*), Codec codec) {
    constexpr std::array filters = {archive_write_add_filter_none, archive_write_add_filter_gzip,
                                    archive_write_add_filter_bzip2, archive_write_add_filter_xz,
                                    archive_write_add_filter_zstd};
    const auto append = [](archive*, void* text, const void* bytes, std::size_t size) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
        return static_cast<la_ssize_t>(size);
    };
    std::string result;
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    bool sound = format(writer.get()) == ARCHIVE_OK &&
                 filters.at(static_cast<std::size_t>(codec))(writer.get()) == ARCHIVE_OK &&
                 archive_write_set_bytes_in_last_block(writer.get(), 1) == ARCHIVE_OK &&
                 archive_write_open(writer.get(), &result, nullptr, append, nullptr) == ARCHIVE_OK;
    for (const TarBuilder::Entry& entry : entries) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                              archive_entry_free);
        archive_entry_set_pathname(header.get(), entry.name.c_str());
        archive_entry_set_mode(header.get(), (entry.isLink ? AE_IFLNK : AE_IFREG) | 0755);
        if (entry.isLink)
            archive_entry_set_symlink(header.get(), entry.contents.c_str());
        else
            archive_entry_set_size(header.get(), static_cast<la_int64_t>(entry.contents.size()));
        sound = sound && archive_write_header(writer.get(), header.get()) == ARCHIVE_OK &&
                (entry.isLink ||
                 archive_write_data(writer.get(), entry.contents.data(), entry.contents.size()) >= 0);
    }
    if (!sound || archive_write_close(writer.get()) != ARCHIVE_OK)
        throw std::runtime_error("libarchive could not write a fixture");
    return result;
}

std::uint32_t checksumOf(const std::string& bytes) {
    return crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), static_cast<uInt>(bytes.size()));
}

/// Each of RAR's blocks starts with a checksum of its header.
std::string rarBlock(const ByteWriter& header) {
    return ByteWriter().u16(checksumOf(header.data()) & 0xFFFFU).append(header.data()).data();
}

} // namespace

TarBuilder& TarBuilder::add(std::string name, std::string contents) {
    entries_.push_back({std::move(name), std::move(contents)});
    return *this;
}

TarBuilder& TarBuilder::link(std::string name, std::string target) {
    entries_.push_back({std::move(name), std::move(target), true});
    return *this;
}

std::string TarBuilder::bytes(Codec codec) const {
    return written(entries_, archive_write_set_format_gnutar, codec);
}

std::string TarBuilder::as7z() const {
    return written(entries_, archive_write_set_format_7zip, Codec::None);
}

std::string compressed(const std::string& contents, Codec codec) {
    return written({{"data", contents}}, archive_write_set_format_raw, codec);
}

std::string rarWith(const std::string& name, const std::string& contents) {
    ByteWriter main;
    main.number(0x73, 1).u16(0).u16(13).zeros(6);
    ByteWriter file;
    file.number(0x74, 1).u16(0x8000).u16(32 + name.size()).u32(contents.size()).u32(contents.size());
    // Made on Unix, unpacked by version 2.0, stored.
    file.number(3, 1).u32(checksumOf(contents)).u32(0).number(20, 1).number(0x30, 1).u16(name.size());
    file.u32(0100644).append(name);
    ByteWriter end;
    end.number(0x7B, 1).u16(0x4000).u16(7);
    return std::string("Rar!\x1A\x07\0", 7) + rarBlock(main) + rarBlock(file) + contents + rarBlock(end);
}

} // namespace loadlens::test
