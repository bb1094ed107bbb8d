#include "binary/elf_header.h"

namespace loadlens {
namespace {

Cpu cpuOf(const ElfHeader& header) {
    const auto byClass = [&](Cpu wide, Cpu narrow) { return header.wide ? wide : narrow; };
    switch (header.machine) {
    case 2:
    case 18: return Cpu::Sparc;
    case 3: return byClass(Cpu::Unknown, Cpu::X86);
    case 8: return byClass(Cpu::Mips64, Cpu::Mips);
    case 20: return Cpu::Ppc;
    case 21: return header.bigEndian ? Cpu::Ppc64 : Cpu::Ppc64le;
    case 22: return byClass(Cpu::S390x, Cpu::Unknown);
    case 40: return byClass(Cpu::Unknown, Cpu::Arm);
    case 43: return Cpu::Sparc64;
    case 62: return byClass(Cpu::X64, Cpu::Unknown);
    case 183: return byClass(Cpu::Arm64, Cpu::Unknown);
    case 243: return byClass(Cpu::Riscv64, Cpu::Unknown);
    case 258: return Cpu::LoongArch64;
    default: return Cpu::Unknown;
    }
}

Os osOfNotes(Bytes notes) {
    const auto padded = [](std::uint64_t size) { return (size + 3) & ~std::uint64_t{3}; };
    for (; notes.size() >= 12; notes = notes.slice(12 + padded(notes.u32(0)) + padded(notes.u32(4)))) {
        const auto owner = notes.slice(12, notes.u32(0)).string(0);
        for (const auto& [name, os] : {std::pair{"Android", Os::Android},
                                       {"FreeBSD", Os::FreeBsd},
                                       {"OpenBSD", Os::OpenBsd},
                                       {"NetBSD", Os::NetBsd},
                                       {"DragonFly", Os::DragonFly}})
            if (owner == name)
                return os;
    }
    return Os::Linux;
}

Os osOf(const ElfHeader& header) {
    switch (header.osAbi) {
    case 2: return Os::NetBsd;
    case 6: return Os::Solaris;
    case 9: return Os::FreeBsd;
    case 12: return Os::OpenBsd;
    default: break;
    }
    // Solaris often leaves the ABI at zero.
    if (header.find(ElfHeader::SunUnwind) != nullptr)
        return Os::Solaris;
    if (header.find(ElfHeader::OpenBsdRandomData) != nullptr)
        return Os::OpenBsd;
    constexpr std::uint64_t noteBytesRead = 1024;
    for (const auto& segment : header.segments)
        if (segment.type == ElfHeader::Note)
            if (const Os os =
                    osOfNotes(header.bytes.slice(segment.offset, std::min(segment.fileSize, noteBytesRead)));
                os != Os::Linux)
                return os;
    return Os::Linux;
}

} // namespace

ElfHeader::ElfHeader(Bytes head)
    : bytes(head.withByteOrder(head.u8(5) == 2)), wide(head.u8(4) == 2), bigEndian(head.u8(5) == 2),
      osAbi(head.u8(7)), type(bytes.u16(16)), machine(bytes.u16(18)) {
    const Bytes table = bytes.slice(bytes.word(wide ? 32 : 28, wide));
    const std::uint64_t entrySize = wide ? 56 : 32;
    const std::uint64_t count = bytes.u16(wide ? 56 : 44);
    complete = bytes.covers(0, wide ? 64 : 52) && table.covers(0, count * entrySize);
    for (std::uint64_t i = 0; i < std::min(count, table.size() / entrySize); ++i) {
        const Bytes entry = table.slice(i * entrySize);
        segments.push_back(wide ? Segment{entry.u32(0), entry.u32(4), entry.u64(8), entry.u64(16),
                                          entry.u64(32), entry.u64(40), entry.u64(48)}
                                : Segment{entry.u32(0), entry.u32(24), entry.u32(4), entry.u32(8),
                                          entry.u32(16), entry.u32(20), entry.u32(28)});
    }
    platform = {osOf(*this), cpuOf(*this)};
    // Beside a known OS, an unknown CPU stands for any, which is right only for a damaged header.
    if (const bool isSound = bytes.u32(20) == 1; isSound && platform.cpu == Cpu::Unknown)
        platform.os = Os::Unknown;
}

const ElfHeader::Segment* ElfHeader::find(SegmentType wanted) const {
    const auto found = std::ranges::find(segments, wanted, &Segment::type);
    return found == segments.end() ? nullptr : &*found;
}

} // namespace loadlens
