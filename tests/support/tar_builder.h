#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loadlens::test {

enum class Codec : std::uint8_t { None, Gzip, Bzip2, Xz, Zstd };

/// Builds a tarball or a 7z archive in memory.
class TarBuilder {
public:
    TarBuilder& add(std::string name, std::string contents);
    TarBuilder& link(std::string name, std::string target);
    [[nodiscard]] std::string bytes(Codec codec = Codec::None) const;
    [[nodiscard]] std::string as7z() const;

    struct Entry {
        std::string name;
        std::string contents;
        bool isLink = false;
    };

private:
    std::vector<Entry> entries_;
};

/// One file, as gzip and its kin leave it.
std::string compressed(const std::string& contents, Codec codec);

/// A RAR 4 archive with one stored file.
std::string rarWith(const std::string& name, const std::string& contents);

} // namespace loadlens::test
