#include "binary/elf_file.h"

#include "binary/name_budget.h"

namespace loadlens {
namespace {

constexpr std::uint16_t hiddenVersion = 0x8000;
constexpr std::uint16_t versionMask = 0x7FFF;

std::uint32_t sysvHashOf(std::string_view name) {
    std::uint32_t hash = 0;
    for (const char c : name) {
        hash = (hash << 4U) + static_cast<std::uint8_t>(c);
        hash = (hash ^ ((hash & 0xF0000000U) >> 24U)) & 0x0FFFFFFFU;
    }
    return hash;
}

std::uint32_t copyRelocationOf(Cpu cpu) {
    switch (cpu) {
    case Cpu::X64:
    case Cpu::X86: return 5;
    case Cpu::Arm64: return 1024;
    case Cpu::Arm: return 20;
    case Cpu::S390x: return 9;
    case Cpu::Riscv64:
    case Cpu::LoongArch64: return 4;
    case Cpu::Mips:
    case Cpu::Mips64: return 126;
    default: return 19;
    }
}

/// The System V hash table has 32-bit entries on all but one platform.
class SysvHashTable {
public:
    SysvHashTable(Bytes table, Cpu cpu) : table_(table), wide_(cpu == Cpu::S390x) {}
    std::uint32_t operator[](std::uint64_t index) const {
        return static_cast<std::uint32_t>(table_.word(index * (wide_ ? 8 : 4), wide_));
    }

private:
    Bytes table_;
    bool wide_;
};

} // namespace

ElfQuery::ElfQuery(std::string_view symbol, std::string_view wantedVersion)
    : name(symbol), version(wantedVersion) {
    const auto byte = [&](std::size_t at) -> std::uint32_t { return static_cast<std::uint8_t>(symbol[at]); };
    std::uint32_t hash = gnuHash;
    std::size_t at = 0;
    // Four at a time, so that the multiplications need not wait for each other.
    for (; at + 4 <= symbol.size(); at += 4)
        hash = (hash * (33 * 33 * 33 * 33)) + (byte(at) * (33 * 33 * 33)) + (byte(at + 1) * (33 * 33)) +
               (byte(at + 2) * 33) + byte(at + 3);
    for (; at < symbol.size(); ++at)
        hash = (hash * 33) + byte(at);
    gnuHash = hash;
}

Bytes ElfFile::entryOf(std::uint32_t index) const {
    const std::uint64_t size = header_.wide ? 24 : 16;
    return symbols_.slice(index * size, size);
}

bool ElfFile::isUndefined(Bytes entry) const {
    const bool local = entry.u8(header_.wide ? 4 : 12) >> 4U == 0;
    return entry.u16(header_.wide ? 6 : 14) == 0 && !local && entry.u32(0) != 0;
}

bool ElfFile::isDefinition(Bytes entry) const {
    const bool wide = header_.wide;
    const unsigned info = entry.u8(wide ? 4 : 12);
    const unsigned visibility = entry.u8(wide ? 5 : 13) & 3U;
    const unsigned section = entry.u16(wide ? 6 : 14);
    const bool placed = entry.word(wide ? 8 : 4, wide) != 0 || section == 0xFFF1 || (info & 15U) == 6;
    return section != 0 && placed && info >> 4U != 0 && visibility != 1 && visibility != 2;
}

ElfSymbol ElfFile::symbolAt(std::uint32_t index) const {
    const Bytes entry = entryOf(index);
    const std::size_t version = versionIndexes_.u16(std::uint64_t{index} * 2) & versionMask;
    const bool versioned = version < versions_.size() && !versions_[version].name.empty();
    return {index, strings_.string(entry.u32(0)), versioned ? &versions_[version] : nullptr,
            entry.u8(header_.wide ? 4 : 12) >> 4U == 2};
}

template <typename Visit>
void ElfFile::forEachRelocation(Visit visit) const {
    const bool wide = header_.wide;
    // Little-endian MIPS64 stores the symbol in the low half.
    const bool swapped = header_.platform.cpu == Cpu::Mips64 && !header_.bigEndian;
    for (const auto& [table, entrySize, lazy] : relocations_)
        for (std::uint64_t offset = 0; offset + entrySize <= table.size(); offset += entrySize) {
            const std::uint64_t info = std::rotl(table.word(offset + (wide ? 8 : 4), wide), swapped ? 32 : 0);
            visit(static_cast<std::uint32_t>(info >> (wide ? 32U : 8U)),
                  static_cast<std::uint32_t>(wide ? info : info & 255U), lazy);
        }
}

std::uint32_t ElfFile::symbolCount() const {
    std::uint64_t count = SysvHashTable(sysvHash_, header_.platform.cpu)[1];
    if (sysvHash_.empty()) {
        std::uint64_t last = 0;
        for (std::uint64_t bucket = 0; bucket < gnuHash_.bucketCount; ++bucket)
            last = std::max<std::uint64_t>(last, gnuHash_.buckets.u32(4 * bucket));
        if (last != 0) {
            const auto chainOffset = [&] { return 4 * (last - gnuHash_.firstSymbol); };
            while (gnuHash_.chains.covers(chainOffset(), 4) && (gnuHash_.chains.u32(chainOffset()) & 1U) == 0)
                ++last;
        } else {
            // An empty GNU table says nothing about the undefined symbols.
            forEachRelocation([&](std::uint32_t symbol, std::uint32_t, bool) {
                last = std::max<std::uint64_t>(last, symbol);
            });
        }
        count = last + 1;
    }
    return static_cast<std::uint32_t>(std::min(count, symbols_.size() / (header_.wide ? 24 : 16)));
}

std::vector<ElfSymbol> ElfFile::imports() const {
    // A library's undefined symbols precede the hashed ones, which saves reading most of a large table.
    const bool sorted = gnuHash_.firstSymbol > 1 && !isExecutable();
    const std::uint64_t end =
        sorted ? std::min<std::uint64_t>(gnuHash_.firstSymbol, symbols_.size() / 16) : symbolCount();
    std::vector<ElfSymbol> imports;
    imports.reserve(std::min<std::uint64_t>(end, 4096));
    NameBudget budget(header_.bytes.size());
    for (std::uint32_t index = 1; index < end; ++index)
        if (isUndefined(entryOf(index)))
            budget.spend(imports.emplace_back(symbolAt(index)).name);
    if (isExecutable())
        forEachRelocation([&, copy = copyRelocationOf(header_.platform.cpu)](std::uint32_t symbol,
                                                                             std::uint32_t type, bool) {
            if (type == copy && symbol != 0)
                budget.spend(imports.emplace_back(symbolAt(symbol)).name);
        });
    return imports;
}

std::vector<ElfSymbol> ElfFile::exports() const {
    std::vector<ElfSymbol> exports;
    NameBudget budget(header_.bytes.size());
    for (std::uint32_t index = 1, end = symbolCount(); index < end; ++index)
        if (isDefinition(entryOf(index)))
            budget.spend(exports.emplace_back(symbolAt(index)).name);
    return exports;
}

bool ElfFile::exportsPrefix(std::string_view prefix) const {
    for (std::uint32_t index = 1, end = symbolCount(); index < end; ++index)
        if (const Bytes entry = entryOf(index);
            strings_.slice(entry.u32(0)).text().starts_with(prefix) && isDefinition(entry))
            return true;
    return false;
}

inline bool ElfFile::GnuHash::mayHold(std::uint32_t hash, bool wide) const {
    const unsigned shift = wide ? 6 : 5;
    const unsigned mask = (1U << shift) - 1;
    const std::uint64_t word = bloom.word(std::uint64_t{(hash >> shift) & bloomMask} << (shift - 3), wide);
    return ((word >> (hash & mask)) & (word >> ((hash >> bloomShift) & mask)) & 1U) != 0;
}

inline std::uint32_t ElfFile::GnuHash::firstOfChain(std::uint32_t hash) const {
    return buckets.u32(std::uint64_t{hash % bucketCount} * 4);
}

template <typename Visit>
bool ElfFile::anyInChain(const ElfQuery& query, Visit visit) const {
    if (gnuHash_.bucketCount != 0) {
        const std::uint32_t hash = query.gnuHash;
        if (!gnuHash_.mayHold(hash, header_.wide))
            return false;
        for (auto index = gnuHash_.firstOfChain(hash); index != 0; ++index) {
            const std::uint64_t offset = std::uint64_t{index - gnuHash_.firstSymbol} * 4;
            const std::uint32_t chained = gnuHash_.chains.u32(offset);
            if ((chained ^ hash) >> 1U == 0 && visit(index))
                return true;
            if ((chained & 1U) != 0 || !gnuHash_.chains.covers(offset, 4))
                break;
        }
        return false;
    }
    const SysvHashTable table(sysvHash_, header_.platform.cpu);
    const std::uint64_t buckets = table[0];
    if (buckets == 0)
        return false;
    // The step limit ends a chain that loops.
    std::uint64_t steps = std::min<std::uint64_t>(table[1], sysvHash_.size() / 4);
    for (auto index = table[2 + sysvHashOf(query.name) % buckets]; index != 0 && steps-- != 0;
         index = table[2 + buckets + index])
        if (visit(index))
            return true;
    return false;
}

bool ElfFile::defines(const ElfQuery& query) const {
    int visibleVersions = 0;
    const bool exact = anyInChain(query, [&](std::uint32_t index) {
        const Bytes entry = entryOf(index);
        const Bytes name = strings_.slice(entry.u32(0));
        if (!name.text().starts_with(query.name) || name.u8(query.name.size()) != 0 || !isDefinition(entry))
            return false;
        constexpr unsigned indirectFunction = 10;
        if (query.byMusl)
            return (entry.u8(header_.wide ? 4 : 12) & 15U) != indirectFunction &&
                   (versionIndexes_.u16(std::uint64_t{index} * 2) & hiddenVersion) == 0;
        if (!hasVersionTable())
            return true;
        const std::uint16_t raw = versionIndexes_.u16(std::uint64_t{index} * 2);
        const std::size_t slot = raw & versionMask;
        const bool hidden = (raw & hiddenVersion) != 0;
        if (!query.version.empty()) {
            const std::string_view version = slot < versions_.size() ? versions_[slot].name : "";
            return version == query.version || (version.empty() && !hidden);
        }
        // An unversioned reference takes the base or oldest version, else the only visible one.
        visibleVersions += hidden ? 0 : 1;
        return slot <= 2;
    });
    return exact || visibleVersions == 1;
}

void ElfFile::eraseDefined(std::vector<const ElfQuery*>& queries) const {
    if (gnuHash_.bucketCount == 0) {
        std::erase_if(queries, [&](const ElfQuery* query) { return defines(*query); });
        return;
    }
    struct Candidate {
        const ElfQuery** query = nullptr;
        std::uint32_t symbol = 0;
        std::uint32_t fetched = 0;
    };
    std::vector<Candidate> candidates;
    for (const ElfQuery*& query : queries)
        if (gnuHash_.mayHold(query->gnuHash, header_.wide))
            candidates.push_back({&query});
    // A lookup is five cache misses in a row. Taken a step at a time for many, the misses overlap.
    constexpr std::size_t batchSize = 64;
    for (std::size_t first = 0; first < candidates.size(); first += batchSize) {
        const auto batch =
            std::span(candidates).subspan(first, std::min(batchSize, candidates.size() - first));
        for (Candidate& each : batch)
            each.symbol = gnuHash_.firstOfChain((*each.query)->gnuHash);
        for (Candidate& each : batch)
            each.fetched = gnuHash_.chains.u32(std::uint64_t{each.symbol - gnuHash_.firstSymbol} * 4);
        for (Candidate& each : batch)
            if (!anyInChain(**each.query, [&](std::uint32_t index) { return (each.symbol = index) != 0; }))
                each.symbol = 0;
        for (Candidate& each : batch)
            each.fetched = entryOf(each.symbol).u32(0);
        for (Candidate& each : batch)
            each.fetched = strings_.u8(each.fetched) +
                           strings_.u8(each.fetched + (*each.query)->name.size()) +
                           versionIndexes_.u16(std::uint64_t{each.symbol} * 2);
        for (const Candidate& each : batch)
            if (each.symbol != 0 && defines(**each.query))
                *each.query = nullptr;
    }
    std::erase(queries, nullptr);
}

Bytes ElfFile::variable(std::string_view name) const {
    Bytes data;
    anyInChain(ElfQuery(name), [&](std::uint32_t index) {
        if (const Bytes entry = entryOf(index); strings_.string(entry.u32(0)) == name && isDefinition(entry))
            data = at(entry.word(header_.wide ? 8 : 4, header_.wide));
        return !data.empty();
    });
    return data;
}

template <typename Visit>
void ElfFile::forEachInitialExecSymbol(Visit visit) const {
    const Cpu cpu = header_.platform.cpu;
    const std::uint32_t threadOffset = cpu == Cpu::X64     ? 18
                                       : cpu == Cpu::Arm64 ? 1030
                                       : cpu == Cpu::X86   ? 14
                                                           : 0;
    if (threadOffset != 0)
        forEachRelocation([&](std::uint32_t symbol, std::uint32_t type, bool) {
            if (type == threadOffset)
                visit(symbol);
        });
}

bool ElfFile::hasInitialExecTls() const {
    bool found = false;
    forEachInitialExecSymbol([&](std::uint32_t symbol) { found = found || !isUndefined(entryOf(symbol)); });
    return found;
}

std::vector<std::string_view> ElfFile::initialExecImports() const {
    std::vector<std::string_view> names;
    if (usesStaticTls())
        forEachInitialExecSymbol([&](std::uint32_t symbol) {
            if (isUndefined(entryOf(symbol)))
                names.push_back(symbolAt(symbol).name);
        });
    return names;
}

std::vector<ElfUse> ElfFile::symbolUses() const {
    std::vector<ElfUse> uses(symbolCount(), ElfUse::Unused);
    forEachRelocation([&](std::uint32_t symbol, std::uint32_t, bool lazy) {
        if (symbol < uses.size())
            uses[symbol] = std::max(uses[symbol], lazy && !bindsNow() ? ElfUse::OnFirstCall : ElfUse::AtLoad);
    });
    return uses;
}

} // namespace loadlens
