// See node.h, node_api.h and node_binding.cc in Node's source.

#include "runtime/node/add_on.h"

#include "knowledge/tables.h"
#include "model/text.h"

#include <fmt/format.h>

#include <unordered_set>

namespace loadlens {
namespace {

constexpr std::string_view entryForAbi = "node_register_module_v";

/// Some linkers leave a pointer at zero in the file, and have the loader fill it in.
std::unordered_set<std::uint64_t> relocatedOffsetsOf(const Binary& file) {
    enum Tag : std::uint8_t { Rela = 7, RelaSize = 8 };
    constexpr std::uint64_t entrySize = 24;
    std::unordered_set<std::uint64_t> offsets;
    const auto address = file.elf && file.elf->header().wide ? file.elf->dynamicValue(Rela) : std::nullopt;
    const Bytes table =
        address ? file.elf->at(*address).slice(0, file.elf->dynamicValue(RelaSize).value_or(0)) : Bytes();
    for (std::uint64_t entry = 0; entry < table.size(); entry += entrySize)
        if (const Bytes place = file.elf->at(table.u64(entry)); !place.empty())
            offsets.insert(static_cast<std::uint64_t>(place.span().data() - file.bytes().span().data()));
    return offsets;
}

/// Looks for the add-on's `struct node_module` by its shape: the number and the flags; then, as pointers,
/// none, the source file, one of two functions, the name, and twice none.
int abiInRecord(const Binary& file) {
    constexpr std::uint32_t lowestAbi = 11;
    constexpr std::uint32_t highestAbi = 400;
    const Bytes bytes = file.bytes();
    const Cpu cpu = file.identity.platforms.front().cpu;
    const bool wide = cpu != Cpu::X86 && cpu != Cpu::Arm;
    const std::uint64_t word = wide ? 8 : 4;
    const auto relocated = relocatedOffsetsOf(file);
    std::set<std::uint32_t> numbers;
    for (std::uint64_t offset = 0; offset + 8 + (7 * word) <= bytes.size(); offset += word) {
        const std::uint32_t number = bytes.u32(offset);
        if (number < lowestAbi || number > highestAbi || bytes.u32(offset + 4) != 0)
            continue;
        std::string shape;
        for (std::uint64_t field = offset + 8; shape.size() < 7; field += word)
            shape += relocated.contains(field) || bytes.word(field, wide) > 0x400 ? 'p'
                     : bytes.word(field, wide) == 0                               ? '0'
                                                                                  : '?';
        if (shape == "0pp0p00" || shape == "0p0pp00")
            numbers.insert(number);
    }
    return numbers.size() == 1 ? static_cast<int>(*numbers.begin()) : 0;
}

/// What a function returns that only returns a small number; 0 when its code is another.
int constantReturnedBy(Bytes code, Cpu cpu) {
    constexpr std::uint32_t armMoveToW0 = 0x52800000;
    constexpr std::uint8_t intelMoveToEax = 0xB8;
    // Only a frame's set-up or a landing pad comes first.
    for (std::uint64_t at = 0; at <= 12; at += cpu == Cpu::Arm64 ? 4 : 1) {
        if (cpu == Cpu::Arm64 && (code.u32(at) & 0xFFFFE01FU) == armMoveToW0)
            return static_cast<int>((code.u32(at) >> 5U) & 0xFFU);
        if ((cpu == Cpu::X64 || cpu == Cpu::X86) && code.u8(at) == intelMoveToEax)
            return code.u32(at + 1) < 0x100 ? code.u8(at + 1) : 0;
    }
    return 0;
}

AddOn readRegistration(const Binary& file) {
    const Cpu cpu = file.identity.platforms.front().cpu;
    const auto mentions = [&](std::string_view name) { return contains(file.bytes().text(), name); };
    AddOn addOn{.registers = hasAddOnEntry(file)};
    if (file.exportsPrefix(entryForAbi)) {
        for (const std::string& name : file.exportedNames(cpu))
            if (name.starts_with(entryForAbi))
                addOn.abi = leadingNumber(name.substr(entryForAbi.size()));
    } else if (addOn.registers) {
        constexpr std::string_view name = "node_api_module_get_api_version_v1";
        addOn.apiLevel = constantReturnedBy(file.elf  ? file.elf->variable(name)
                                            : file.pe ? file.pe->variable(name)
                                                      : Bytes(),
                                            cpu);
    } else if (mentions("napi_module_register")) {
        addOn.registers = true;
    } else if (mentions("node_module_register")) {
        addOn = {.registers = true, .abi = abiInRecord(file)};
    }
    return addOn;
}

} // namespace

bool isNamedAsAddOn(std::string_view path) {
    return path.ends_with(".node");
}

bool hasAddOnEntry(const Binary& file) {
    return file.exports("napi_register_module_v1") || file.exportsPrefix(entryForAbi);
}

AddOn readAddOn(const Binary& file, Files& files) {
    if (!file.damage.empty() || !file.identity.isBinary())
        return {};
    // An older snapshot has no answer, and then nothing is held against the file.
    const auto read = files.disk().ask(
        {Question::Topic::AddOn, file.path}, [&] { return std::vector{readRegistration(file)}; }, false);
    return read.empty() ? AddOn{.registers = true} : read.front();
}

int abiOfRelease(bool isElectron, std::string_view version) {
    const auto numbers =
        valuesFor(std::to_string(leadingNumber(version)), isElectron ? "electron-abis" : "node-abis");
    return numbers.empty() ? 0 : leadingNumber(numbers.front());
}

std::string describeAbi(int abi) {
    for (const auto& [product, key] : {std::pair{"Node", "node-abis"}, {"Electron", "electron-abis"}})
        for (const auto entry : nameList(key))
            if (leadingNumber(entry.substr(entry.find('=') + 1)) == abi)
                return fmt::format("{} {} (ABI {})", product, leadingNumber(entry), abi);
    return fmt::format("a Node with ABI {}", abi);
}

} // namespace loadlens
