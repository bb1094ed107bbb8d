#pragma once

#include <span>
#include <string_view>

namespace loadlens::test {

/// Gives bytes to one parser, and then asks for everything that the product reads later.
struct FuzzTarget {
    std::string_view name;
    /// False when the parser refuses the bytes. Any exception is a fault.
    bool (*read)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzzTargets();

bool readBinary(std::string_view bytes);
bool readGpuCode(std::string_view bytes);
bool readClass(std::string_view bytes);
bool readLdCache(std::string_view bytes);
bool readApiSets(std::string_view bytes);
bool readArchive(std::string_view bytes);

} // namespace loadlens::test
