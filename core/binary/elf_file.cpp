#include "binary/elf_file.h"

#include "binary/name_budget.h"
#include "model/text.h"

#include <array>
#include <ranges>

namespace loadlens {
namespace {

enum Tag : std::uint32_t {
    Needed = 1,
    PltRelocationsSize = 2,
    SysvHash = 4,
    Strings = 5,
    Symbols = 6,
    Rela = 7,
    RelaSize = 8,
    StringsSize = 10,
    Soname = 14,
    Rpath = 15,
    Rel = 17,
    RelSize = 18,
    PltRelocationKind = 20,
    PltRelocations = 23,
    BindNow = 24,
    Runpath = 29,
    Flags = 30,
    PackedRelocations = 36,
    GnuHashTable = 0x6FFFFEF5,
    VersionIndexes = 0x6FFFFFF0,
    RelativeRelaCount = 0x6FFFFFF9,
    RelativeRelCount = 0x6FFFFFFA,
    Flags1 = 0x6FFFFFFB,
    VersionDefinitions = 0x6FFFFFFC,
    VersionNeeds = 0x6FFFFFFE,
    AuxiliaryFilter = 0x7FFFFFFD,
    Filter = 0x7FFFFFFF,
};

constexpr std::uint64_t flagBindNow = 0x8;
constexpr std::uint64_t flag1Now = 0x1;
constexpr std::uint64_t flag1NoOpen = 0x40;
constexpr std::uint64_t flag1NoDefaultLibraries = 0x800;
constexpr std::uint64_t flag1Pie = 0x8000000;
constexpr std::size_t mostDynamicEntries = 1U << 16U;
constexpr std::size_t mostVersions = 1U << 15U;

bool isMuslName(std::string_view name) {
    return name.starts_with("libc.musl-") || contains(name, "ld-musl-");
}

/// Each Unix numbers its C library, and places its loader, in its own way.
std::optional<Os> otherUnixOf(const std::vector<std::string_view>& needed, std::string_view interpreter) {
    struct Signs {
        Os os;
        std::string_view libc;
        std::string_view loaders;
    };
    constexpr auto systems = std::to_array<Signs>({
        {Os::FreeBsd, "libc.so.7", "/libexec/ld-elf.so.1"},
        {Os::DragonFly, "libc.so.8", "/libexec/ld-elf.so.2 /usr/libexec/ld-elf.so.2"},
        {Os::NetBsd, "libc.so.12", "/libexec/ld.elf_so /usr/libexec/ld.elf_so"},
        {Os::OpenBsd, "libc.so.#.#", "/usr/libexec/ld.so"},
        {Os::Solaris, "libc.so.1", "/usr/lib/amd64/ld.so.1 /usr/lib/sparcv9/ld.so.1"},
    });
    for (const Signs& signs : systems) {
        const auto isLibc = [&](std::string_view name) { return matchesPattern(name, signs.libc); };
        if (std::ranges::any_of(needed, isLibc) || isOneOf(interpreter, signs.loaders))
            return signs.os;
    }
    return std::nullopt;
}

} // namespace

/// The dynamic section, where the last entry of a tag counts.
struct ElfFile::Tags {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;

    std::optional<std::uint64_t> operator[](Tag tag) const {
        for (const auto& [own, value] : std::views::reverse(entries))
            if (own == tag)
                return value;
        return std::nullopt;
    }
};

ElfFile::ElfFile(Bytes file) : header_(file) {
    const bool wide = header_.wide;
    requireBytes(file, 0, wide ? 64 : 52);
    if ((file.u8(4) != 1 && !wide) || (file.u8(5) != 1 && !header_.bigEndian) || file.u8(6) != 1 ||
        header_.bytes.u32(20) != 1)
        throw DamagedFile("has a corrupt ELF header");
    if (header_.type != ElfHeader::Executable && header_.type != ElfHeader::Shared)
        throw DamagedFile("is an object file or core dump, not a linked library");
    checkSegments();
    if (const auto* segment = header_.find(ElfHeader::Interpreter))
        interpreter_ = file.slice(segment->offset, segment->fileSize).string(0);
    if (const auto* segment = header_.find(ElfHeader::Dynamic); segment != nullptr && segment->fileSize != 0)
        readDynamic(at(segment->address));
    else if (header_.type == ElfHeader::Shared)
        throw DamagedFile("has no dynamic section; it probably holds only debug information");
}

void ElfFile::checkSegments() const {
    const bool wide = header_.wide;
    const std::uint64_t entrySize = wide ? 56 : 32;
    if (header_.bytes.u16(wide ? 54 : 42) != entrySize)
        throw DamagedFile("has a corrupt ELF header; a text filter may have rewritten it");
    requireBytes(header_.bytes, header_.bytes.word(wide ? 32 : 28, wide),
                 header_.bytes.u16(wide ? 56 : 44) * entrySize);
    if (header_.find(ElfHeader::Load) == nullptr)
        throw DamagedFile("has no loadable segments");
    constexpr std::uint64_t smallestPage = 4096;
    for (const auto& segment : header_.segments) {
        if (segment.type != ElfHeader::Load)
            continue;
        if (segment.fileSize != 0)
            requireBytes(header_.bytes, segment.offset, segment.fileSize);
        if ((segment.address - segment.offset) % smallestPage != 0)
            throw DamagedFile("has a segment that is not page-aligned; strip or patchelf may have broken it");
    }
}

Bytes ElfFile::at(std::uint64_t address) const {
    // Later segments are mapped over earlier ones.
    for (const auto& segment : std::views::reverse(header_.segments)) {
        if (segment.type != ElfHeader::Load || address - segment.address >= segment.fileSize)
            continue;
        // patchelf may leave a table across segments that adjoin both in the file and in memory.
        std::uint64_t size = segment.fileSize;
        for (const auto& next : header_.segments)
            if (next.type == ElfHeader::Load && next.address == segment.address + size &&
                next.offset == segment.offset + size)
                size += next.fileSize;
        return header_.bytes.slice(segment.offset, size).slice(address - segment.address);
    }
    return {};
}

Bytes ElfFile::section(std::string_view name) const {
    const bool wide = header_.wide;
    const Bytes file = header_.bytes;
    const std::uint64_t entrySize = wide ? 64 : 40;
    const Bytes table = file.slice(file.word(wide ? 40 : 32, wide), file.u16(wide ? 60 : 48) * entrySize);
    const auto contents = [&](std::uint64_t entry) {
        return file.slice(table.word(entry + (wide ? 24 : 16), wide),
                          table.word(entry + (wide ? 32 : 20), wide));
    };
    const Bytes names = contents(file.u16(wide ? 62 : 50) * entrySize);
    for (std::uint64_t entry = 0; entry < table.size(); entry += entrySize)
        if (names.slice(table.u32(entry), name.size() + 1).string(0) == name)
            return contents(entry);
    return {};
}

std::optional<std::uint64_t> ElfFile::dynamicValue(std::uint64_t tag) const {
    const std::uint64_t wordSize = header_.wide ? 8 : 4;
    for (std::uint64_t offset = 0; offset < dynamic_.size(); offset += 2 * wordSize)
        if (dynamic_.word(offset, header_.wide) == tag)
            return dynamic_.word(offset + wordSize, header_.wide);
    return std::nullopt;
}

void ElfFile::readDynamic(Bytes section) {
    const bool wide = header_.wide;
    const std::uint64_t wordSize = wide ? 8 : 4;
    dynamic_ = section;
    Tags tags;
    tags.entries.reserve(48);
    for (; section.word(0, wide) != 0 && tags.entries.size() < mostDynamicEntries;
         section = section.slice(2 * wordSize))
        tags.entries.emplace_back(section.word(0, wide), section.word(wordSize, wide));
    const auto table = [&](Tag tag) {
        const auto address = tags[tag];
        return address ? at(*address) : Bytes();
    };
    const auto text = [&](Tag tag) {
        const auto offset = tags[tag];
        return offset ? std::optional(strings_.string(*offset)) : std::nullopt;
    };

    dynamic_ = dynamic_.slice(0, tags.entries.size() * 2 * wordSize);
    stringsSize_ = tags[StringsSize].value_or(0);
    strings_ = table(Strings);
    symbols_ = table(Symbols);
    if (strings_.empty() || symbols_.empty())
        throw DamagedFile("has a corrupt dynamic section");
    NameBudget budget(header_.bytes.size());
    for (const auto& [tag, value] : tags.entries) {
        if (tag != Needed && tag != Filter && tag != AuxiliaryFilter)
            continue;
        const auto name = strings_.string(value);
        if (value >= strings_.size() || name.size() > longestLibraryPath || !budget.allows(name))
            throw DamagedFile("has a corrupt list of needed libraries");
        if (tag == Needed)
            needed_.push_back(name);
        else
            filtees_.push_back({name, tag == AuxiliaryFilter});
    }
    soname_ = text(Soname).value_or("");
    rpath_ = text(Rpath);
    runpath_ = text(Runpath);
    flags_ = tags[Flags].value_or(0) | (tags[BindNow] ? flagBindNow : 0);
    flags1_ = tags[Flags1].value_or(0);
    hasPackedRelocations_ = tags[PackedRelocations].has_value();
    sysvHash_ = table(SysvHash);
    readGnuHash(table(GnuHashTable));
    versionIndexes_ = table(VersionIndexes);
    readVersions(table(VersionDefinitions), table(VersionNeeds));
    if (!std::ranges::all_of(versions_,
                             [&](const ElfVersion& version) { return budget.allows(version.name); }))
        throw DamagedFile("has corrupt symbol version tables");

    const auto addRelocations = [&](Tag start, Tag size, bool addends, std::uint64_t relative) {
        const std::uint64_t entrySize = (addends ? 3 : 2) * wordSize;
        relocations_.push_back({table(start).slice(0, tags[size].value_or(0)).slice(relative * entrySize),
                                entrySize, start == PltRelocations});
    };
    addRelocations(Rela, RelaSize, true, tags[RelativeRelaCount].value_or(0));
    addRelocations(Rel, RelSize, false, tags[RelativeRelCount].value_or(0));
    addRelocations(PltRelocations, PltRelocationsSize, tags[PltRelocationKind] == Rela, 0);
}

void ElfFile::readGnuHash(Bytes table) {
    const std::uint64_t bloomSize = std::uint64_t{table.u32(8)} * (header_.wide ? 8 : 4);
    const std::uint64_t bucketsSize = std::uint64_t{table.u32(0)} * 4;
    if (table.empty() || bucketsSize == 0)
        return;
    if (!table.covers(16, bloomSize + bucketsSize) || !std::has_single_bit(table.u32(8)))
        throw DamagedFile("has a corrupt symbol hash table");
    gnuHash_ = {table.slice(16, bloomSize),
                table.slice(16 + bloomSize, bucketsSize),
                table.slice(16 + bloomSize + bucketsSize),
                table.u32(0),
                table.u32(4),
                table.u32(8) - 1,
                table.u32(12) % 32,
                table.slice(0, 16)};
}

void ElfFile::readVersions(Bytes definitions, Bytes needs) {
    std::size_t records = 0;
    // Records are chained by relative offsets, and zero ends a chain.
    const auto next = [&](Bytes record, std::uint64_t field) {
        if (++records > 2 * mostVersions)
            throw DamagedFile("has corrupt symbol version tables");
        return record.u32(field) == 0 ? Bytes() : record.slice(record.u32(field));
    };
    versionDefinitions_ = definitions;
    versionNeeds_ = needs;
    hasUnknownVersionFormat_ = !needs.empty() && needs.u16(0) != 1;
    for (Bytes record = definitions; !record.empty(); record = next(record, 16))
        if (const bool base = (record.u16(2) & 1U) != 0; !base)
            addVersion(record.u16(4), {strings_.string(record.u32(record.u32(12))), {}, false});
    for (Bytes record = needs; !record.empty(); record = next(record, 12))
        for (Bytes version = record.slice(record.u32(8)); !version.empty(); version = next(version, 12))
            addVersion(version.u16(6), {strings_.string(version.u32(8)), strings_.string(record.u32(4)),
                                        (version.u16(4) & 2U) != 0});
}

void ElfFile::addVersion(std::uint16_t index, const ElfVersion& version) {
    const std::size_t slot = index % mostVersions;
    versions_.resize(std::max(versions_.size(), slot + 1));
    versions_[slot] = version;
}

bool ElfFile::definesVersion(std::string_view name) const {
    return name == soname_ || std::ranges::any_of(versions_, [&](const ElfVersion& version) {
               return version.library.empty() && version.name == name;
           });
}

Platform ElfFile::platform() const {
    Platform platform = header_.platform;
    if (platform.os != Os::Linux || holds(needed_, "libc.so.6"))
        return platform;
    const bool bionicVersions =
        std::ranges::any_of(versions_, [](const ElfVersion& version) { return version.name == "LIBC"; });
    if (holds(needed_, "libc.so") &&
        (bionicVersions || holds(needed_, "libdl.so") || holds(needed_, "liblog.so")))
        platform.os = Os::Android;
    else if (const auto os = otherUnixOf(needed_, interpreter_))
        platform.os = *os;
    else
        platform.musl =
            holds(needed_, "libc.so") || isMuslName(interpreter_) || std::ranges::any_of(needed_, isMuslName);
    return platform;
}

bool ElfFile::namesLibc() const {
    return std::ranges::any_of(needed_, [](std::string_view name) { return name.starts_with("libc."); }) ||
           std::ranges::any_of(versions_,
                               [](const ElfVersion& version) { return version.name.starts_with("GLIBC_"); });
}

bool ElfFile::isExecutable() const {
    return header_.type == ElfHeader::Executable || (flags1_ & flag1Pie) != 0;
}

bool ElfFile::wantsExecutableStack() const {
    const auto* stack = header_.find(ElfHeader::GnuStack);
    const Cpu cpu = header_.platform.cpu;
    return stack != nullptr ? (stack->flags & 1U) != 0 : cpu == Cpu::X64 || cpu == Cpu::X86;
}

bool ElfFile::skipsDefaultFolders() const {
    return (flags1_ & flag1NoDefaultLibraries) != 0;
}

bool ElfFile::usesStaticTls() const {
    constexpr std::uint64_t flagStaticTls = 0x10;
    return (flags_ & flagStaticTls) != 0;
}

std::uint64_t ElfFile::staticTlsBytes() const {
    const auto* segment = header_.find(ElfHeader::Tls);
    return segment != nullptr && usesStaticTls() ? segment->memorySize : 0;
}

bool ElfFile::forbidsDlopen() const {
    return (flags1_ & flag1NoOpen) != 0;
}

bool ElfFile::canBeMapped() const {
    const auto isLoad = [](const ElfHeader::Segment& segment) { return segment.type == ElfHeader::Load; };
    const auto& first = *std::ranges::find_if(header_.segments, isLoad);
    const auto& last = *std::find_if(header_.segments.rbegin(), header_.segments.rend(), isLoad);
    constexpr std::uint64_t addressSpace = std::uint64_t{1} << 48U;
    return last.address >= first.address && last.address - first.address < addressSpace &&
           last.memorySize < addressSpace;
}

// The note is described in the x86-64 psABI, under "Program Property".
int ElfFile::neededX86Level() const {
    constexpr std::uint32_t propertyNote = 5;
    constexpr std::uint32_t neededLevels = 0xC0008002;
    const std::uint64_t wordSize = header_.wide ? 8 : 4;
    const auto padded = [&](std::uint64_t size) { return (size + wordSize - 1) / wordSize * wordSize; };
    if (header_.platform.cpu != Cpu::X64 && header_.platform.cpu != Cpu::X86)
        return 0;
    for (const auto& segment : header_.segments) {
        const Bytes note = header_.bytes.slice(segment.offset, segment.fileSize);
        if (segment.type != ElfHeader::Note || segment.alignment != wordSize || note.u32(8) != propertyNote ||
            note.string(12) != "GNU")
            continue;
        for (Bytes property = note.slice(16, note.u32(4)); !property.empty();
             property = property.slice(8 + padded(property.u32(4))))
            if (property.u32(0) == neededLevels)
                return static_cast<int>(std::bit_width(property.u32(8)));
    }
    return 0;
}

bool ElfFile::bindsNow() const {
    return (flags_ & flagBindNow) != 0 || (flags1_ & flag1Now) != 0;
}

} // namespace loadlens
