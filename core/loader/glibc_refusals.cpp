// The files that glibc finds and still does not load. The tests of the header are those of open_verify() in
// elf/dl-load.c; the others are in _dl_map_object_from_fd(), and in what dl_open_worker() calls.

#include "loader/glibc_loader.h"

#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

bool isWide(Cpu cpu) {
    return cpu != Cpu::X86 && cpu != Cpu::Arm && cpu != Cpu::Ppc && cpu != Cpu::Mips && cpu != Cpu::Sparc;
}

bool isBigEndian(Cpu cpu) {
    return cpu == Cpu::S390x || cpu == Cpu::Ppc64 || cpu == Cpu::Ppc || cpu == Cpu::Sparc ||
           cpu == Cpu::Sparc64;
}

Refusal damaged(std::string reason) {
    return {Outcome::Damaged, FindingCode::DamagedFile, std::move(reason)};
}

Refusal against(GlibcRule rule, FindingCode code, std::string reason) {
    return {.outcome = Outcome::Refused, .code = code, .reason = std::move(reason), .glibcRule = rule};
}

/// The kernel, which maps a program, minds none of these.
std::optional<Refusal> refuseHeader(const ElfHeader& header) {
    constexpr std::uint8_t gnuAbi = 3;
    constexpr std::uint8_t armAbi = 64;
    const Cpu cpu = header.platform.cpu;
    if (header.osAbi != 0 && header.osAbi != gnuAbi && !(header.osAbi == armAbi && cpu == Cpu::Arm))
        return damaged("names an OS ABI that Linux does not know");
    // MIPS has more versions, and allows them under any ABI.
    constexpr std::uint8_t newestGnuVersion = 3;
    if (header.bytes.u8(8) > (header.osAbi == gnuAbi ? newestGnuVersion : 0) && cpu != Cpu::Mips &&
        cpu != Cpu::Mips64)
        return damaged("names an ABI version that glibc does not know");
    if (header.bytes.slice(9, 7).text().find_first_not_of('\0') != std::string_view::npos)
        return damaged("has a corrupt ELF header");
    return std::nullopt;
}

std::optional<Refusal> refuseTables(const ElfFile& elf, const LinuxSystem& system) {
    if (!elf.canBeMapped())
        return damaged("has segments that are out of order or impossibly large");
    if (elf.hasUnknownVersionFormat())
        return damaged("has corrupt symbol version tables");
    if (!elf.hasPackedRelocations())
        return std::nullopt;
    // With that version, an older glibc refuses the file too, and that is a missing version.
    const bool hasMark =
        std::ranges::find(elf.versions(), "GLIBC_ABI_DT_RELR", &ElfVersion::name) != elf.versions().end();
    const bool needsVersions = std::ranges::any_of(
        elf.versions(), [](const ElfVersion& version) { return !version.library.empty(); });
    const bool isTooOld = !system.version.empty() && !system.isAtLeast("2.36");
    if (!hasMark && (isTooOld || (needsVersions && holds(elf.needed(), "libc.so.6"))))
        return against(GlibcRule::PackedRelocations, FindingCode::BlockedByPolicy,
                       "has packed relocations (DT_RELR) in a form that this glibc does not accept");
    return std::nullopt;
}

std::optional<Refusal> refuseCpuLevel(const ElfFile& elf, const LinuxSystem& system) {
    const auto level = system.settings.x86Level;
    const int needed = elf.neededX86Level();
    if (!level || needed <= *level || !system.isAtLeast("2.33"))
        return std::nullopt;
    return against(
        GlibcRule::CpuLevel, FindingCode::WrongArchitecture,
        fmt::format("needs a CPU of level x86-64-v{}, and this one is x86-64-v{}", needed, *level));
}

bool isAsanRuntime(const ElfFile& elf) {
    return elf.soname().starts_with("libasan.so") || elf.soname().starts_with("libclang_rt.asan");
}

} // namespace

std::optional<Refusal> GlibcLoader::refuse(const Binary& file) const {
    const Platform& wanted = target().platform;
    if (file.identity.format != Format::Elf)
        return damaged(whyUnusable(file, Format::Elf));
    const Platform& own = file.identity.platforms.front();
    // The class and CPU are checked before the rest of the file, so a damaged foreign file is only skipped.
    if (own.cpu != wanted.cpu && file.bytes().size() >= (isWide(wanted.cpu) ? 64 : 52)) {
        const ElfHeader header(file.bytes());
        const bool skipped = header.wide != isWide(wanted.cpu) || header.bigEndian == isBigEndian(wanted.cpu);
        return Refusal{Outcome::WrongArchitecture, FindingCode::WrongArchitecture,
                       fmt::format("is built for {}", describe(own.cpu)), skipped};
    }
    if (!file.elf)
        return damaged(file.damage);
    if (own.os != Os::Linux || own.musl)
        return Refusal{Outcome::Refused, FindingCode::WrongLibc,
                       fmt::format("is built for {}", own.musl ? "musl" : describe(own.os))};
    const ElfFile& elf = *file.elf;
    if (&file == process().host->file)
        return elf.interpreter().empty() ? std::nullopt : refuseCpuLevel(elf, target().glibc);
    // What the process has already passed every test, or was allowed at its start.
    if (loadedFiles_.contains(&file))
        return std::nullopt;
    if (auto refusal = refuseHeader(elf.header()))
        return refusal;
    if (elf.isExecutable())
        return damaged("is a program, not a library");
    if (auto refusal = refuseTables(elf, target().glibc))
        return refusal;
    if (auto refusal = refuseCpuLevel(elf, target().glibc))
        return refusal;
    // This rule is the runtime's own: its start-up code ends the process.
    if (isAsanRuntime(elf) && target().glibc.settings.asanMustComeFirst && (hasLibrary_ || !isStarting()))
        return against(GlibcRule::AsanComesFirst, FindingCode::InitializationFailed,
                       "ends the process unless it is the program's very first library");
    return isStarting() ? std::nullopt : refuseAfterStart(elf);
}

std::optional<Refusal> GlibcLoader::refuseAfterStart(const ElfFile& elf) const {
    const LinuxSystem& system = target().glibc;
    if (elf.forbidsDlopen())
        return against(GlibcRule::NoDlopen, FindingCode::BlockedByPolicy,
                       "is marked to load only as a program starts (linked with -z nodlopen)");
    const ElfFile* host = elfOf(process().host->file);
    if (elf.wantsExecutableStack() && system.isAtLeast("2.41") && !system.settings.allowsExecutableStack &&
        !(host != nullptr && host->wantsExecutableStack()))
        return against(GlibcRule::ExecutableStack, FindingCode::BlockedByPolicy,
                       "asks for an executable stack, which glibc 2.41 and later refuse");

    const auto* tls = elf.header().find(ElfHeader::Tls);
    if (elf.staticTlsBytes() == 0 || tls == nullptr)
        return std::nullopt;
    const std::uint64_t alignment = std::max(LoaderSettings::tlsBlockAlignment, startUpTlsAlignment_);
    const std::uint64_t needed = staticTlsOfThisLoad_ + elf.staticTlsBytes();
    const bool isTooLarge = needed >= system.settings.staticTlsReserve + alignment;
    // The flag is also set in a library that only reaches another one's variables.
    if ((!isTooLarge && tls->alignment <= alignment) || !elf.hasInitialExecTls())
        return std::nullopt;
    return against(GlibcRule::StaticTlsRoom, FindingCode::StaticTls,
                   isTooLarge
                       ? fmt::format("brings this load to {} bytes of static thread-local storage; after a "
                                     "program's start glibc has about {}",
                                     needed, system.settings.staticTlsReserve)
                       : fmt::format("aligns its static thread-local storage to {} bytes, which glibc "
                                     "allows only at a program's start",
                                     tls->alignment));
}

void GlibcLoader::noteLoaded(const Instance& module, const ElfFile& elf) {
    loadedFiles_.insert(module.file);
    hasLibrary_ = hasLibrary_ || (&module != &program() && !elf.soname().starts_with("ld"));
    const auto* tls = elf.header().find(ElfHeader::Tls);
    if (tls != nullptr && isStarting())
        startUpTlsAlignment_ = std::max(startUpTlsAlignment_, tls->alignment);
    else if (elf.staticTlsBytes() != 0 && elf.hasInitialExecTls())
        staticTlsOfThisLoad_ += elf.staticTlsBytes();
}

} // namespace loadlens
