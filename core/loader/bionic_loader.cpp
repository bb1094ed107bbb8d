#include "loader/bionic_loader.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/android/app.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

Refusal refusalOfBionic(FindingCode code, std::string reason, std::string words, std::string cure) {
    return {.outcome = code == FindingCode::WrongArchitecture ? Outcome::WrongArchitecture : Outcome::Refused,
            .code = code,
            .reason = std::move(reason),
            .advice = Advice{
                .evidence = {std::move(words)}, .fixes = {{std::move(cure)}}, .owner = Owner::Publisher}};
}

bool hasTextRelocations(const ElfFile& elf) {
    constexpr std::uint64_t textRelocationsTag = 22;
    constexpr std::uint64_t flagsTag = 30;
    constexpr std::uint64_t textRelocationsFlag = 4;
    return elf.dynamicValue(textRelocationsTag) ||
           (elf.dynamicValue(flagsTag).value_or(0) & textRelocationsFlag) != 0;
}

bool hasWritableCode(const ElfFile& elf) {
    constexpr std::uint32_t writeAndRun = 3;
    return std::ranges::any_of(elf.header().segments, [](const ElfHeader::Segment& segment) {
        return segment.type == ElfHeader::Load && segment.fileSize != 0 &&
               (segment.flags & writeAndRun) == writeAndRun;
    });
}

} // namespace

bool BionicLoader::targets(int level) const {
    const int device = apiLevelOf(target().platform);
    const AndroidApp& app = *process().app;
    return (device == 0 || device >= level) && (app.isPart || app.targetSdk == 0 || app.targetSdk >= level);
}

bool BionicLoader::isOfSystem(std::string_view name) const {
    const int device = apiLevelOf(target().platform);
    if (const auto level = firstLevelWithLibrary(name); level && (device == 0 || device >= *level))
        return true;
    // Before Android 7 an app could load anything of the system.
    constexpr int firstWithNamespaces = 24;
    return (!targets(firstWithNamespaces) && isListed(name, "android-exempt")) ||
           (device != 0 && device < firstWithNamespaces && isListed(name, "android-private"));
}

std::vector<Loader::Need> BionicLoader::admit(Instance& module) {
    std::vector<Need> needs;
    const ElfFile* elf = elfOf(module.file);
    if (elf == nullptr)
        return needs;
    if (!elf->soname().empty())
        bySoname_.emplace(elf->soname(), &module);
    const AndroidApp& app = *process().app;
    for (const auto name : elf->needed()) {
        const bool isAbsent = !firstLevelWithLibrary(name) && !isAvailable({name}, module);
        // A declared library of a vendor is on every device that the app can be installed on, or is optional.
        const bool mayBeThere =
            isListed(name, "android-vendors") || holds(app.vendorLibraries, name)
                ? app.isPart || holds(app.vendorLibraries, name) || !targets(31)
                : app.isPart && name.ends_with(".so") && !contains(name, "/") &&
                      (isListed(name, "android-often-packed") ||
                       (!isListed(name, "android-exempt") && !isListed(name, "android-private")));
        needs.push_back({.name = name, .stake = isAbsent && mayBeThere ? Stake::Optional : Stake::Essential});
    }
    return needs;
}

Loader::Search BionicLoader::search(const Need& need, const Instance& importer) {
    if (const auto loaded = bySoname_.find(need.name); loaded != bySoname_.end() && !isOfSystem(need.name))
        return {loaded->second};
    return {nullptr, std::nullopt, placesFor(need, importer)};
}

std::vector<Loader::Candidate> BionicLoader::placesFor(const Need& need, const Instance& /*importer*/) const {
    using enum Candidate::Presence;
    // Old apps keep an old rule, by which only the file's name counts.
    const bool isNarrow = target().platform.cpu == Cpu::Arm || target().platform.cpu == Cpu::X86;
    const auto name = isNarrow && !targets(23) ? fileNameOf(need.name) : need.name;
    if (contains(name, "/"))
        return {{std::string(name), SearchRule::FullPath,
                 name.starts_with("/system/lib") && isOfSystem(fileNameOf(name)) ? Assumed : AssumedAbsent}};
    const Candidate ofSystem{std::string(name), SearchRule::DefaultFolder,
                             isOfSystem(name) ? Assumed : AssumedAbsent};
    // The public libraries are loaded before the app starts, so they beat its own copies.
    if (ofSystem.presence == Assumed && firstLevelWithLibrary(name))
        return {ofSystem};
    std::vector<Candidate> places;
    for (const std::string& folder : process().app->folders)
        places.push_back(
            {joinPath(folder, name), SearchRule::AppPackage,
             process().app->installs(name) || !files().isMounted(folder + '/') ? OnDisk : AssumedAbsent});
    places.push_back(ofSystem);
    return places;
}

bool BionicLoader::mayDefine(const Instance& /*library*/, const ElfSymbol& symbol) const {
    // The public libraries are C, but for a few functions of the C++ runtime, such as operator new.
    const bool isCpp = symbol.name.starts_with("_Z") && !symbol.name.starts_with("_Zn") &&
                       !symbol.name.starts_with("_Zd") && symbol.name != "_ZSt7nothrow" &&
                       !contains(symbol.name, "type_info");
    return !(isCpp && targets(24)) && !symbol.name.starts_with("__emutls_");
}

std::optional<Refusal> BionicLoader::refuseBuild(const ElfFile& elf) const {
    constexpr auto damaged = FindingCode::DamagedFile;
    const ElfHeader& header = elf.header();
    if (header.type != ElfHeader::Shared)
        return refusalOfBionic(damaged, "is a program, not a library",
                               R"(Android says "has unexpected e_type".)",
                               "Build it with add_library(NAME SHARED ...) in CMakeLists.txt");
    if (header.bytes.u16(header.wide ? 60 : 48) == 0 &&
        (apiLevelOf(target().platform) == 0 || apiLevelOf(target().platform) >= 24))
        return refusalOfBionic(
            damaged, "has no section headers", "Android has required them since version 7.",
            "Build it again, and strip it with the NDK's llvm-strip instead of sstrip or a packer");
    if (hasWritableCode(elf) && targets(26))
        return refusalOfBionic(
            FindingCode::BlockedByPolicy, "has code that is also writable",
            "Android refuses that in apps that target API level 26 or later.",
            "Link it again with a current NDK, without -N or --omagic, and use no packer on it");
    if (hasTextRelocations(elf) && (header.wide || targets(23)))
        return refusalOfBionic(
            FindingCode::BlockedByPolicy, "has text relocations",
            "Android refuses them in 64-bit code, and in apps that target API level 23 or later.",
            "Build all of it as position-independent code: set(CMAKE_POSITION_INDEPENDENT_CODE ON) in "
            "CMakeLists.txt. Hand-written assembly, as in FFmpeg for x86, may have to be switched off");
    if (elf.hasInitialExecTls())
        return refusalOfBionic(
            FindingCode::StaticTls, "uses a kind of thread-local storage that an app's library cannot have",
            R"(Android says "using IE access model".)", "Build it without -ftls-model=initial-exec");
    return std::nullopt;
}

std::optional<Refusal> BionicLoader::refuse(const Binary& file) const {
    if (!file.elf)
        return Refusal{Outcome::Damaged, FindingCode::DamagedFile, whyUnusable(file, Format::Elf)};
    const Platform& own = file.identity.platforms.front();
    if (own.cpu != target().platform.cpu)
        return refusalOfBionic(
            FindingCode::WrongArchitecture, fmt::format("is built for {}", describe(own.cpu)),
            fmt::format("It lies among the libraries for {}.", describe(target().platform.cpu)),
            "Put the build for each ABI into the folder of that name, below src/main/jniLibs");
    if (file.isForGlibc() ||
        std::ranges::any_of(file.elf->needed(), [](auto name) { return name.starts_with("libc.musl"); }))
        return refusalOfBionic(
            FindingCode::WrongLibc, "is built for desktop Linux, not for Android",
            "Android has a C library of its own, and none of the name that this file asks for.",
            "Build it with the NDK, through Gradle's externalNativeBuild or with "
            "-DCMAKE_TOOLCHAIN_FILE=$ANDROID_NDK/build/cmake/android.toolchain.cmake");
    return refuseBuild(*file.elf);
}

} // namespace loadlens
