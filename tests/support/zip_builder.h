#pragma once

#include "class_builder.h"

#include <cstdint>
#include <string>
#include <vector>

namespace loadlens::test {

enum class Compression : std::uint8_t { Deflated, Stored };

/// Builds a jar, wheel or zip in memory. To nest one, add the bytes of another.
class ZipBuilder {
public:
    ZipBuilder& add(std::string name, std::string contents, Compression compression = Compression::Deflated);
    ZipBuilder& add(const ClassBuilder& javaClass) { return add(javaClass.entryName(), javaClass.bytes()); }

    [[nodiscard]] std::string bytes() const;

private:
    struct Entry {
        std::string name;
        std::string contents;
        Compression compression;
    };
    std::vector<Entry> entries_;
};

} // namespace loadlens::test
