// The files that dyld turns away. See Policy.cpp and UnsafeHeader.cpp in its source.

#include "loader/dyld_loader.h"

#include "model/text.h"

#include <fmt/format.h>

#include <ranges>

namespace loadlens {
namespace {

Refusal flawOfBuild(FindingCode code, std::string reason, std::string_view cure) {
    return {.outcome = Outcome::Refused,
            .code = code,
            .reason = std::move(reason),
            .skipped = true,
            .advice =
                Advice{.fixes = {{fmt::format("The publisher should {}", cure)}}, .owner = Owner::Publisher}};
}

template <typename Names>
std::optional<std::string_view> firstRepeated(const Names& names) {
    std::set<std::string_view> seen;
    for (const std::string_view name : names)
        if (!seen.insert(name).second)
            return name;
    return std::nullopt;
}

} // namespace

/// Since macOS 15.4 dyld checks headers, but asks of each file only what held when its SDK came out.
std::optional<Refusal> DyldLoader::refuseHeader(const MachOFile& file) const {
    const std::string& version = target().platform.version;
    // "15" stands for its last release.
    const bool is15 =
        version == "15" || (leadingNumber(version) == 15 && compareVersions(version, "15.4") >= 0);
    if (file.isProgram() || (!is15 && !version.empty() && leadingNumber(version) <= 15))
        return std::nullopt;
    // dyld takes SDK 0 for one of the far future, and 16 is another name of 26.
    const auto isFrom = [sdk = file.sdk()](std::string_view first) {
        return sdk == "0.0" || (!sdk.empty() && compareVersions(sdk, first) >= 0);
    };
    constexpr auto damaged = FindingCode::DamagedFile;
    if (const auto rpath = firstRepeated(file.rpaths()); rpath && isFrom(is15 ? "15.4" : "16.0"))
        return flawOfBuild(damaged, fmt::format("has the duplicate LC_RPATH {}", *rpath),
                           "remove the duplicate (install_name_tool -delete_rpath)");
    if (const auto name = firstRepeated(file.dependencies() | std::views::transform(&MachODependency::name));
        name && isFrom(is15 ? "15.0" : "16.0"))
        return flawOfBuild(damaged, fmt::format("links {} twice", *name),
                           "link it again, naming that library once");
    if (!file.hasUuid() && isFrom("12.0"))
        return flawOfBuild(damaged, "has no LC_UUID load command", "link it again without -no_uuid");
    if (file.hasWritableConstants() && isFrom("16.0"))
        return flawOfBuild(damaged, "has a __DATA_CONST segment without the SG_READ_ONLY flag",
                           "link it again with a current linker");
    return std::nullopt;
}

std::optional<Refusal> DyldLoader::refuse(const Binary& file) const {
    // dyld goes on past any candidate that fails.
    const auto refusal = [](Outcome outcome, FindingCode code, std::string reason) {
        return Refusal{outcome, code, std::move(reason), true};
    };
    const auto byRule = [](DyldRule rule, FindingCode code, std::string reason) {
        return Refusal{.outcome = Outcome::Refused,
                       .code = code,
                       .reason = std::move(reason),
                       .skipped = true,
                       .dyldRule = rule};
    };
    if (file.machO.empty())
        return refusal(Outcome::Damaged, FindingCode::DamagedFile, whyUnusable(file, Format::MachO));
    const MachOFile* slice = sliceOf(&file);
    if (slice == nullptr) {
        std::vector<std::string> cpus;
        for (const MachOFile& other : file.machO)
            appendUnique(cpus, std::string(describe(other.platform().cpu)));
        return refusal(Outcome::WrongArchitecture, FindingCode::WrongArchitecture,
                       "is built for " + listOf(cpus));
    }
    if (slice->platform().os != Os::MacOs)
        return refusal(Outcome::Damaged, FindingCode::DamagedFile, "is built for iOS or its kin, not macOS");
    if (!slice->isLoadable())
        return refusal(Outcome::Damaged, FindingCode::DamagedFile, "holds object code or debug symbols only");
    if (const MachOFile* program = sliceOf(process().host->file);
        slice->isArm64e() && (program == nullptr || !program->isArm64e()))
        return flawOfBuild(FindingCode::WrongArchitecture,
                           "is built for arm64e, which only Apple's own programs use", "build it for arm64");
    if (auto flaw = refuseHeader(*slice))
        return flaw;
    const CodeSignature& own = slice->signature();
    const CodeSignature host = hostSignature();
    if (host.validatesLibraries && &file != process().host->file &&
        (own.team.empty() || own.team != host.team))
        return byRule(DyldRule::OtherTeam, FindingCode::BlockedByPolicy,
                      fmt::format("is not signed by the team of {}", process().host->name()));
    if (!own.present && target().platform.cpu == Cpu::Arm64)
        return byRule(DyldRule::Unsigned, FindingCode::BlockedByPolicy, "has no code signature");
    return std::nullopt;
}

std::optional<Refusal> DyldLoader::refuseAsDependency(const Binary& file) const {
    const MachOFile* slice = sliceOf(&file);
    if (slice == nullptr || !(slice->isBundle() || slice->isProgram()) ||
        holds(images_ | std::views::transform(&Instance::file), &file))
        return refuse(file);
    return flawOfBuild(
        FindingCode::DamagedFile,
        fmt::format("is a {}, which no library can link", slice->isBundle() ? "bundle" : "program"),
        "build it with -dynamiclib");
}

} // namespace loadlens
