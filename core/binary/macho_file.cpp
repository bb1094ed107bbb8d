#include "binary/macho_file.h"

#include "binary/name_budget.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

namespace load_command {
constexpr std::uint32_t segment = 0x1;
constexpr std::uint32_t loadDylib = 0xC;
constexpr std::uint32_t idDylib = 0xD;
constexpr std::uint32_t weakDylib = 0x18;
constexpr std::uint32_t segment64 = 0x19;
constexpr std::uint32_t uuid = 0x1B;
constexpr std::uint32_t rpath = 0x1C;
constexpr std::uint32_t codeSignature = 0x1D;
constexpr std::uint32_t splitSegments = 0x1E;
constexpr std::uint32_t reexportDylib = 0x1F;
constexpr std::uint32_t dyldInfo = 0x22;
constexpr std::uint32_t upwardDylib = 0x23;
constexpr std::uint32_t minimumMacOs = 0x24;
constexpr std::uint32_t minimumIos = 0x25;
constexpr std::uint32_t buildVersion = 0x32;
constexpr std::uint32_t exportsTrie = 0x33;
constexpr std::uint32_t chainedFixups = 0x34;
constexpr std::uint32_t requiredByDyld = 0x80000000;
} // namespace load_command

constexpr std::uint32_t wideMagic = 0xFEEDFACF;
constexpr std::uint32_t programType = 2;
constexpr std::uint32_t dylibType = 6;
constexpr std::uint32_t bundleType = 8;

Platform platformOfCpu(std::uint32_t cpuType) {
    switch (cpuType) {
    case 7: return {Os::MacOs, Cpu::X86};
    case 0x01000007: return {Os::MacOs, Cpu::X64};
    case 12: return {Os::Ios, Cpu::Arm};
    case 0x0100000C: return {Os::MacOs, Cpu::Arm64};
    case 18: return {Os::MacOs, Cpu::Ppc};
    case 0x01000012: return {Os::MacOs, Cpu::Ppc64};
    default: return {Os::MacOs};
    }
}

std::string spellVersion(std::uint32_t version) {
    return fmt::format("{}.{}", version >> 16U, (version >> 8U) & 255U);
}

bool isThin(Bytes file) {
    return (file.u32(0) | 1U) == wideMagic;
}

Bytes inOwnByteOrder(Bytes file) {
    return file.withByteOrder(!isThin(file.withByteOrder(false)));
}

struct SliceEntry {
    std::uint32_t cpuType = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

std::vector<SliceEntry> sliceEntries(Bytes file) {
    if (const Bytes thin = inOwnByteOrder(file); isThin(thin))
        return {{thin.u32(4), 0, file.size()}};
    const Bytes big = file.withByteOrder(true);
    constexpr std::uint32_t wideUniversal = 0xCAFEBABF;
    const bool wide = big.u32(0) == wideUniversal;
    std::vector<SliceEntry> entries;
    // Class files share the universal magic, but have a version of 45 or more where this count is.
    if ((big.u32(0) | 1U) == wideUniversal && big.u32(4) < 20)
        for (std::uint64_t i = 0; i < big.u32(4); ++i) {
            const Bytes entry = big.slice(8 + (i * (wide ? 32 : 20)));
            entries.push_back({entry.u32(0), entry.word(8, wide), entry.word(wide ? 16 : 12, wide)});
        }
    return entries;
}

MachODependency dependencyOf(Bytes command, std::uint32_t kind) {
    constexpr std::uint32_t hasFlags = 0x1A741800;
    const std::uint32_t flags = command.u32(8) == 28 && command.u32(12) == hasFlags ? command.u32(24) : 0;
    return {command.string(command.u32(8)), kind == load_command::weakDylib || (flags & 1U) != 0,
            kind == load_command::reexportDylib || (flags & 2U) != 0};
}

bool isEntitled(std::string_view entitlements, std::string_view right) {
    const std::string key = fmt::format("com.apple.security.cs.{}</key>", right);
    const auto at = entitlements.find(key);
    return at != std::string_view::npos && trim(entitlements.substr(at + key.size())).starts_with("<true");
}

CodeSignature signatureIn(Bytes blobs, Bytes slice) {
    constexpr std::uint32_t embeddedMagic = 0xFADE0CC0;
    constexpr std::uint32_t directoryMagic = 0xFADE0C02;
    constexpr std::uint32_t entitlementsMagic = 0xFADE7171;
    constexpr std::uint32_t firstVersionWithTeam = 0x20200;
    constexpr std::uint32_t libraryValidationFlag = 0x2000;
    constexpr std::uint32_t hardenedFlag = 0x10000;
    constexpr std::uint32_t mostBlobs = 64;
    constexpr std::uint8_t sha256Type = 2;
    CodeSignature signature;
    if (blobs.u32(0) != embeddedMagic)
        return signature;
    std::uint32_t flags = 0;
    std::string_view entitlements;
    for (std::uint64_t i = 0; i < std::min(blobs.u32(8), mostBlobs); ++i) {
        const Bytes blob = blobs.slice(blobs.u32(16 + (8 * i)));
        if (blob.u32(0) == entitlementsMagic)
            entitlements = blob.slice(0, blob.u32(4)).text();
        if (blob.u32(0) != directoryMagic)
            continue;
        signature.present = true;
        flags = blob.u32(12);
        if (const unsigned pageShift = blob.u8(39);
            blob.u8(37) == sha256Type && pageShift != 0 && pageShift < 32) {
            signature.firstPage = slice.slice(0, std::min(1U << pageShift, blob.u32(32)));
            signature.firstPageHash = blob.slice(blob.u32(16), blob.u8(36));
        }
        if (blob.u32(8) >= firstVersionWithTeam && blob.u32(48) != 0)
            signature.team = blob.string(blob.u32(48));
    }
    const bool hardened = (flags & hardenedFlag) != 0;
    signature.validatesLibraries = (flags & libraryValidationFlag) != 0 ||
                                   (hardened && !isEntitled(entitlements, "disable-library-validation"));
    signature.ignoresEnvironment = hardened && !isEntitled(entitlements, "allow-dyld-environment-variables");
    return signature;
}

} // namespace

MachOFile::MachOFile(Bytes slice) {
    slice = inOwnByteOrder(slice);
    if (!isThin(slice))
        throw DamagedFile(slice.text().starts_with("!<arch>")
                              ? "is a static library, which serves only at build time"
                              : "has a slice without a Mach-O header");
    platform_ = platformOfCpu(slice.u32(4));
    type_ = slice.u32(12);
    constexpr std::uint32_t arm64eSubtype = 2;
    constexpr std::uint32_t twoLevelFlag = 0x80;
    isArm64e_ = platform_.cpu == Cpu::Arm64 && (slice.u32(8) & 0xFFU) == arm64eSubtype;
    isTwoLevel_ = (slice.u32(24) & twoLevelFlag) != 0;
    const std::uint64_t headerSize = slice.u32(0) == wideMagic ? 32 : 28;
    requireBytes(slice, headerSize, slice.u32(20));
    Bytes commands = slice.slice(headerSize, slice.u32(20));
    for (std::uint32_t left = slice.u32(16); left != 0; --left) {
        const std::uint32_t size = commands.u32(4);
        if (size < 8 || size > commands.size())
            throw DamagedFile("has a load command of an impossible size");
        readCommand(commands.slice(0, size), slice);
        commands = commands.slice(size);
    }
    constexpr std::size_t mostPaths = 4096;
    if (std::max(dependencies_.size(), rpaths_.size()) > mostPaths ||
        std::ranges::any_of(dependencies_,
                            [](const auto& need) { return need.name.size() > longestLibraryPath; }))
        throw DamagedFile("has a corrupt list of needed libraries");
}

void MachOFile::readCommand(Bytes command, Bytes slice) {
    const auto tableAt = [&](std::uint64_t field) {
        if (command.u32(field + 4) != 0)
            requireBytes(slice, command.u32(field), command.u32(field + 4));
        return slice.slice(command.u32(field), command.u32(field + 4));
    };
    switch (const std::uint32_t kind = command.u32(0) & ~load_command::requiredByDyld) {
    case load_command::segment: requireBytes(slice, command.u32(32), command.u32(36)); break;
    case load_command::segment64:
        requireBytes(slice, command.u64(40), command.u64(48));
        if (constexpr std::uint32_t readOnlyFlag = 0x10; command.slice(8, 16).string(0) == "__DATA_CONST")
            hasWritableConstants_ = (command.u32(68) & readOnlyFlag) == 0;
        break;
    case load_command::uuid: hasUuid_ = true; break;
    case load_command::splitSegments: hasSplitSegments_ = command.u32(12) != 0; break;
    case load_command::loadDylib:
    case load_command::weakDylib:
    case load_command::reexportDylib:
    case load_command::upwardDylib: dependencies_.push_back(dependencyOf(command, kind)); break;
    case load_command::idDylib: installName_ = command.string(command.u32(8)); break;
    case load_command::rpath: rpaths_.push_back(command.string(command.u32(8))); break;
    case load_command::codeSignature: signature_ = signatureIn(tableAt(8).withByteOrder(true), slice); break;
    case load_command::chainedFixups: chainedFixups_ = tableAt(8); break;
    case load_command::dyldInfo:
        binds_ = tableAt(16);
        lazyBinds_ = tableAt(32);
        [[fallthrough]];
    case load_command::exportsTrie:
        exportTrie_ = tableAt(kind == load_command::dyldInfo ? 40 : 8);
        hasExportTable_ = true;
        break;
    case load_command::minimumIos: platform_.os = Os::Ios; [[fallthrough]];
    case load_command::minimumMacOs:
        minimumOs_ = command.u32(8);
        sdk_ = command.u32(12) != 0 ? command.u32(12) : minimumOs_;
        break;
    case load_command::buildVersion:
        // A library for both macOS and Mac Catalyst has two of these, and the one for macOS counts.
        if (const bool macOs = command.u32(8) == 1; macOs || minimumOs_ == 0) {
            platform_.os = macOs ? Os::MacOs : Os::Ios;
            minimumOs_ = command.u32(12);
            sdk_ = command.u32(16);
        }
        break;
    default: break;
    }
}

bool MachOFile::isProgram() const {
    return type_ == programType;
}

bool MachOFile::isLoadable() const {
    return type_ == programType || type_ == dylibType || type_ == bundleType;
}

std::string MachOFile::minimumOs() const {
    return minimumOs_ == 0 ? "" : spellVersion(minimumOs_);
}

std::string MachOFile::sdk() const {
    return sdk_ ? spellVersion(*sdk_) : "";
}

bool MachOFile::isBundle() const {
    return type_ == bundleType;
}

std::vector<Platform> machOPlatforms(Bytes head) {
    std::vector<Platform> platforms;
    for (const SliceEntry& entry : sliceEntries(head))
        appendUnique(platforms, platformOfCpu(entry.cpuType));
    return platforms;
}

std::vector<MachOFile> readMachOSlices(Bytes file) {
    std::vector<MachOFile> slices;
    for (const SliceEntry& entry : sliceEntries(file)) {
        requireBytes(file, entry.offset, entry.size);
        slices.emplace_back(file.slice(entry.offset, entry.size));
    }
    // An ordinary process takes the plain ARM64 slice, wherever it stands.
    std::ranges::stable_partition(slices, [](const MachOFile& slice) { return !slice.isArm64e(); });
    return slices;
}

} // namespace loadlens
