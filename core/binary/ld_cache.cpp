#include "binary/ld_cache.h"

#include "model/text.h"

namespace loadlens {
namespace {

constexpr std::uint64_t headerSize = 48;
constexpr std::uint64_t recordSize = 24;

bool suits(std::uint32_t flags, Cpu cpu) {
    switch (cpu) {
    case Cpu::X64: return flags == 0x303;
    case Cpu::Arm64: return flags == 0xA03;
    case Cpu::Ppc64:
    case Cpu::Ppc64le: return flags == 0x503;
    case Cpu::S390x: return flags == 0x403;
    case Cpu::X86: return flags == 3 || flags == 1;
    // The rest are not mixed on one machine, and the loader checks each header anyway.
    default: return flags != 0x303 && flags != 0xA03;
    }
}

/// ldconfig's order, in which runs of digits count as numbers and outrank other characters.
int compareNames(std::string_view a, std::string_view b) {
    while (!a.empty() && !b.empty()) {
        if (isDigit(a[0]) != isDigit(b[0]))
            return isDigit(a[0]) ? 1 : -1;
        if (!isDigit(a[0]) && a[0] != b[0])
            return a[0] - b[0];
        const auto step = [](std::string_view& text) {
            const auto length =
                isDigit(text[0]) ? std::min(text.find_first_not_of("0123456789"), text.size()) : 1;
            const auto taken = text.substr(0, length);
            text.remove_prefix(length);
            return taken;
        };
        const bool numbers = isDigit(a[0]);
        const auto x = step(a);
        const auto y = step(b);
        if (const int order = numbers ? compareVersions(x, y) : 0; order != 0)
            return order;
    }
    return a.empty() == b.empty() ? 0 : a.empty() ? -1 : 1;
}

} // namespace

LdCache::LdCache(Bytes file, Cpu cpu) : cpu_(cpu) {
    const bool bigEndian = cpu == Cpu::S390x || cpu == Cpu::Ppc64 || cpu == Cpu::Ppc || cpu == Cpu::Sparc64;
    file = file.withByteOrder(bigEndian);
    cache_ = file;
    if (file.text().starts_with("ld.so-1.7.0"))
        cache_ = file.slice((16 + std::uint64_t{12} * file.u32(12) + 7) & ~std::uint64_t{7});
    if (!cache_.text().starts_with("glibc-ld.so.cache1.1"))
        return;
    count_ = std::min<std::uint64_t>(cache_.u32(20), cache_.size() / recordSize);
    // Extension offsets count from the start of the file, string offsets from this header.
    const Bytes extension = file.slice(cache_.u32(32));
    if (extension.u32(0) != 0xEAA42174)
        return;
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(extension.u32(4), extension.size() / 16); ++i)
        if (const Bytes section = extension.slice(8 + 16 * i); section.u32(0) == 1)
            levels_ = file.slice(section.u32(8), section.u32(12));
}

std::string_view LdCache::nameAt(std::uint64_t index) const {
    return cache_.string(cache_.u32(headerSize + index * recordSize + 4));
}

void LdCache::collect(std::uint64_t index, std::vector<Entry>& entries) const {
    const Bytes record = cache_.slice(headerSize + index * recordSize, recordSize);
    if (!suits(record.u32(0), cpu_))
        return;
    const std::uint64_t hwcap = record.u64(16);
    const bool levelled = (hwcap >> 62U) == 1;
    entries.push_back({nameAt(index), cache_.string(record.u32(8)),
                       levelled ? cache_.string(levels_.u32((hwcap & 0xFFFFFFFFU) * 4)) : "",
                       hwcap != 0 && !levelled});
}

std::vector<LdCache::Entry> LdCache::find(std::string_view name) const {
    // Sorted downwards.
    std::uint64_t low = 0;
    for (std::uint64_t high = count_; low < high;) {
        const std::uint64_t middle = (low + high) / 2;
        if (compareNames(nameAt(middle), name) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    std::vector<Entry> found;
    for (; low < count_ && compareNames(nameAt(low), name) == 0; ++low)
        collect(low, found);
    return found;
}

std::vector<LdCache::Entry> LdCache::entries() const {
    std::vector<Entry> all;
    for (std::uint64_t index = 0; index < count_; ++index)
        collect(index, all);
    return all;
}

} // namespace loadlens
