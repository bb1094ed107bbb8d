#include "model/bytes.h"

#include <fmt/format.h>

namespace loadlens {

void requireBytes(Bytes file, std::uint64_t offset, std::uint64_t length) {
    if (!file.covers(offset, length))
        throw DamagedFile(fmt::format("is cut short (truncated): it has {} bytes, and its headers need {}",
                                      file.size(), std::max(offset, offset + length)));
}

} // namespace loadlens
