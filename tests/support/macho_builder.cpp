#include "macho_builder.h"

#include "byte_writer.h"

namespace loadlens::test {
namespace {

constexpr std::uint32_t tablesOffset = 4096;

std::string bigEndian(const std::vector<std::uint64_t>& words) {
    std::string bytes;
    for (const std::uint64_t word : words)
        for (const unsigned shift : {24U, 16U, 8U, 0U})
            bytes += static_cast<char>(word >> shift);
    return bytes;
}

std::uint32_t cpuTypeOf(const MachOBuilder& file) {
    return file.cpu == Cpu::Arm64 ? 0x0100000C : 0x01000007;
}

std::string signatureOf(const MachOBuilder& file) {
    const std::string directory = bigEndian({0xFADE0C02, 0, 0x20200, file.hardened ? 0x10000U : 0U, 0, 0, 0,
                                             0, 0, 0, 0, 0, file.team.empty() ? 0U : 52U}) +
                                  file.team + '\0';
    const std::string rights = "<key>com.apple.security.cs." + file.entitlement + "</key>\n\t<true/>";
    return bigEndian({0xFADE0CC0, 0, 2, 0, 28, 5, 28 + directory.size()}) + directory +
           bigEndian({0xFADE7171, 8 + rights.size()}) + rights;
}

/// Every name hangs off the root, and they share one leaf.
std::string trieOf(const MachOBuilder& file) {
    std::size_t leaf = 2;
    for (const auto& name : file.exports)
        leaf += name.size() + 3;
    ByteWriter trie;
    trie.zeros(1).number(file.exports.size(), 1);
    for (const auto& name : file.exports)
        trie.append(name).zeros(1).number(leaf | 0x80U, 1).number(leaf >> 7U, 1);
    trie.zeros(1).number(1, 1).zeros(1).number((leaf + 5) | 0x80U, 1).number((leaf + 5) >> 7U, 1);
    return trie.number(2, 1).zeros(3).data();
}

std::string importsOf(const MachOBuilder& file) {
    ByteWriter binds;
    ByteWriter entries;
    ByteWriter names;
    const auto add = [&](const std::string& symbol, std::size_t bindOpcode, std::size_t ordinal) {
        const bool weak = symbol.ends_with('?');
        const std::string name = symbol.substr(0, symbol.find('?'));
        binds.number(bindOpcode, 1).number(weak ? 0x41 : 0x40, 1).append(name).zeros(1).u16(0x90);
        entries.u32(ordinal | (weak ? 0x100U : 0U) | (names.addString(name) << 9U));
    };
    for (std::size_t library = 1; library <= file.needs.size(); ++library)
        for (const auto& symbol : file.needs[library - 1].symbols)
            add(symbol, 0x10U | library, library);
    for (const auto& symbol : file.flatSymbols)
        add(symbol, 0x3E, 0xFE);
    if (!file.chainedFixups)
        return binds.data();
    ByteWriter fixups;
    fixups.zeros(8).u32(28).u32(28 + entries.size()).u32(entries.size() / 4).u32(1).u32(0);
    return fixups.append(entries.data()).append(names.data()).data();
}

} // namespace

std::string MachOBuilder::bytes() const {
    ByteWriter commands;
    ByteWriter tables(tablesOffset);
    std::uint32_t count = 0;
    const auto add = [&](std::uint32_t kind, ByteWriter& body) {
        commands.u32(kind).u32(8 + body.align(8).size()).append(body.data());
        ++count;
    };
    const auto addName = [&](std::uint32_t kind, std::size_t otherFields, const std::string& name) {
        add(kind, ByteWriter().u32(12 + otherFields).zeros(otherFields).append(name).zeros(1));
    };
    const auto place = [&](const std::string& table) {
        std::string where = ByteWriter().u32(tables.here()).u32(table.size()).data();
        tables.append(table).align(8);
        return where;
    };
    if (!installName.empty())
        addName(0xD, 12, installName);
    for (const Need& need : needs)
        addName(need.linkage == Linkage::Plain    ? 0xC
                : need.linkage == Linkage::Weak   ? 0x80000018
                : need.linkage == Linkage::Upward ? 0x80000023
                                                  : 0x8000001F,
                12, need.name);
    for (const auto& rpath : rpaths)
        addName(0x8000001C, 0, rpath);
    add(0x32, ByteWriter().u32(1).u32(minimumOs << 16U).u32((sdk << 16U) | (sdkMinor << 8U)).u32(0));
    if (hasUuid)
        add(0x1B, ByteWriter().zeros(16));
    if (constantsFlags)
        add(0x19, ByteWriter().append("__DATA_CONST").zeros(48).u32(*constantsFlags));
    const std::string imports = place(importsOf(*this));
    const std::string trie = place(trieOf(*this));
    if (chainedFixups) {
        add(0x80000034, ByteWriter().append(imports));
        add(0x80000033, ByteWriter().append(trie));
    } else {
        add(0x80000022, ByteWriter().zeros(24).append(imports).append(trie));
    }
    if (isSigned)
        add(0x1D, ByteWriter().append(place(signatureOf(*this))));
    ByteWriter file;
    file.u32(0xFEEDFACF)
        .u32(cpuTypeOf(*this))
        .u32(arm64e ? 2 : 0)
        .u32(program  ? 2
             : bundle ? 8
                      : 6)
        .u32(count)
        .u32(commands.size());
    constexpr std::uint32_t twoLevel = 0x80;
    return file.u32(twoLevel)
        .zeros(4)
        .append(commands.data())
        .align(tablesOffset)
        .append(tables.data())
        .data();
}

std::string universal(const std::vector<MachOBuilder>& slices) {
    ByteWriter header;
    ByteWriter contents(tablesOffset);
    header.append(bigEndian({0xCAFEBABE, slices.size()}));
    for (const MachOBuilder& slice : slices) {
        const std::string bytes = slice.bytes();
        header.append(
            bigEndian({cpuTypeOf(slice), 0, contents.align(tablesOffset).here(), bytes.size(), 12}));
        contents.append(bytes);
    }
    return header.align(tablesOffset).append(contents.data()).data();
}

} // namespace loadlens::test
