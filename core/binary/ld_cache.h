#pragma once

#include "model/bytes.h"

#include <loadlens/platform.h>

#include <vector>

namespace loadlens {

/// glibc's /etc/ld.so.cache. A file in no known format is an empty cache, as it is to the loader.
class LdCache {
public:
    struct Entry {
        std::string_view name;
        std::string_view path;
        /// The folder under glibc-hwcaps that holds it, if any.
        std::string_view level;
        /// It lies in a hwcap folder of the kind that glibc 2.37 dropped.
        bool legacyHwcap = false;
    };

    LdCache() = default;
    LdCache(Bytes file, Cpu cpu);

    /// This CPU's entries for the name, in the cache's order.
    std::vector<Entry> find(std::string_view name) const;
    std::vector<Entry> entries() const;

private:
    std::string_view nameAt(std::uint64_t index) const;
    void collect(std::uint64_t index, std::vector<Entry>& entries) const;

    Bytes cache_;
    Bytes levels_;
    std::uint64_t count_ = 0;
    Cpu cpu_ = Cpu::Unknown;
};

} // namespace loadlens
