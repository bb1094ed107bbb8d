#include <loadlens/platform.h>

#include "model/text.h"

#include <fmt/format.h>

#include <array>

namespace loadlens {
namespace {

struct PlatformWords {
    /// The first is ours; the others are what Maven classifiers and wheel tags use.
    std::string_view spellings;
    std::string_view human;
};

// Each table is in the order of its enum.
constexpr auto osNames = std::to_array<PlatformWords>({
    {"unknown", "an unknown OS"},
    {"windows win win32", "Windows"},
    {"linux", "Linux"},
    {"macos macosx osx darwin", "macOS"},
    {"android", "Android"},
    {"ios", "iOS"},
    {"freebsd", "FreeBSD"},
    {"openbsd", "OpenBSD"},
    {"netbsd", "NetBSD"},
    {"dragonfly", "DragonFly BSD"},
    {"solaris sunos", "Solaris"},
    {"aix", "AIX"},
});

constexpr auto cpuNames = std::to_array<PlatformWords>({
    {"unknown", "unknown CPU"},
    {"x86_64 x64 amd64 x86-64", "x64"},
    {"arm64 aarch64", "ARM64"},
    {"x86 i386 i686", "x86"},
    {"arm armhf armv7", "ARM"},
    {"ppc64le", "ppc64le"},
    {"ppc64", "ppc64"},
    {"ppc", "ppc"},
    {"s390x", "s390x"},
    {"riscv64", "riscv64"},
    {"loongarch64", "loongarch64"},
    {"mips64 mips64el", "mips64"},
    {"mips", "mips"},
    {"sparc64 sparcv9", "sparc64"},
    {"sparc", "sparc"},
});

template <typename Enum, std::size_t Size>
Enum lookUp(std::string_view spelling, const std::array<PlatformWords, Size>& names) {
    for (std::size_t i = 0; i < Size; ++i)
        if (isOneOf(spelling, names[i].spellings))
            return static_cast<Enum>(i);
    return Enum::Unknown;
}

std::string_view ownSpelling(const PlatformWords& names) {
    return names.spellings.substr(0, names.spellings.find(' '));
}

} // namespace

std::optional<Platform> parsePlatform(std::string_view text) {
    const std::string lower = lowerAscii(text);
    std::string_view rest = lower;
    Platform platform;
    if (const auto at = rest.find('@'); at != std::string_view::npos) {
        platform.version = rest.substr(at + 1);
        rest = rest.substr(0, at);
        if (platform.version.empty() ||
            platform.version.find_first_not_of("0123456789.abcdefghijklmnopqrstuvwxyz") != std::string::npos)
            return std::nullopt;
    }
    const auto dash = rest.find('-');
    if (dash == std::string_view::npos)
        return std::nullopt;
    platform.os = lookUp<Os>(rest.substr(0, dash), osNames);
    rest.remove_prefix(dash + 1);
    constexpr std::string_view musl = "musl-";
    platform.musl = platform.os == Os::Linux && rest.starts_with(musl);
    platform.cpu = lookUp<Cpu>(rest.substr(platform.musl ? musl.size() : 0), cpuNames);
    if (platform.os == Os::Unknown || platform.cpu == Cpu::Unknown)
        return std::nullopt;
    return platform;
}

std::string toString(const Platform& platform) {
    return fmt::format("{}{}-{}{}{}", toString(platform.os), platform.musl ? "-musl" : "",
                       toString(platform.cpu), platform.version.empty() ? "" : "@", platform.version);
}

std::string_view toString(Os os) {
    return ownSpelling(osNames.at(static_cast<std::size_t>(os)));
}

std::string_view toString(Cpu cpu) {
    return ownSpelling(cpuNames.at(static_cast<std::size_t>(cpu)));
}

std::string describe(const Platform& platform) {
    return fmt::format("{}{} {}", describe(platform.os), platform.musl ? " (musl)" : "",
                       describe(platform.cpu));
}

std::string_view describe(Os os) {
    return osNames.at(static_cast<std::size_t>(os)).human;
}

std::string_view describe(Cpu cpu) {
    return cpuNames.at(static_cast<std::size_t>(cpu)).human;
}

} // namespace loadlens
