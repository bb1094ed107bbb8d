// See NativeLibraryHelper and PackageAbiHelperImpl in Android's source.

#include "runtime/android/coverage.h"

#include "binary/jni_names.h"
#include "model/paths.h"
#include "model/snippets.h"
#include "model/text.h"

#include <fmt/format.h>

#include <ranges>

namespace loadlens {
namespace {

bool hasNamed(const std::vector<const Library*>& libraries, std::string_view name) {
    return std::ranges::any_of(libraries,
                               [&](const Library* each) { return fileNameOf(each->path) == name; });
}

/// Qt and some packers put the ABI into a library's name.
bool isNamedForAbi(std::string_view name) {
    return std::ranges::any_of(split(name, "_-."), [](std::string_view word) {
        return isOneOf(word, "arm arm64 armeabi aarch64 x86 x64 a64 32 64 neon v7a v8a") ||
               word.ends_with("64");
    });
}

Fix fixToFilter(const AndroidPackage& package, std::string_view name) {
    std::vector<std::string> abis;
    for (const auto& [abi, libraries] : package.libraries)
        if (hasNamed(libraries, name))
            abis.push_back(fmt::format("\"{}\"", abi));
    return fixInGradle("Or pack only the ABIs that have it, which leaves out the other devices",
                       fmt::format("android.defaultConfig.ndk.abiFilters.addAll([{}])", join(abis, ", ")));
}

void findAbsentLibraries(const Context& context, const AndroidPackage& package, const AndroidAbi& abi,
                         Plan& plan) {
    const auto& own = package.libraries.at(abi.name);
    std::set<std::string_view> seen;
    for (const AndroidAbi& other : androidAbis) {
        const auto theirs = package.libraries.find(other.name);
        for (const Library* library :
             theirs != package.libraries.end() ? theirs->second : std::vector<const Library*>()) {
            const auto name = fileNameOf(library->path);
            // One that is no JNI library is missed, if at all, by the library that needs it.
            if (hasNamed(own, name) || isNamedForAbi(name) || !seen.insert(name).second ||
                !isJniLibrary(*context.files.open(library->path).binary))
                continue;
            // A publisher who builds the rest for this ABI has left this one out on purpose.
            const bool isDeliberate = package.app.isPart && library->archive != nullptr &&
                                      holds(own | std::views::transform(&Library::archive), library->archive);
            plan.findings.push_back(
                {.code = FindingCode::NoNativeForPlatform,
                 .severity = isDeliberate ? Severity::Warning : Severity::Error,
                 .certainty = Certainty::Likely,
                 .subject = std::string(name),
                 .message = fmt::format("{} is there for {}, but not for {}", name, other.name, abi.name),
                 .evidence = {fmt::format(
                     "Since {} has other libraries for {}, such a device takes only those. "
                     "System.loadLibrary then throws UnsatisfiedLinkError.",
                     package.title, abi.name)},
                 .fixes = {{fmt::format(
                               "Build it for {} too, or use a release of its package that has that ABI",
                               abi.name)},
                           fixToFilter(package, name)},
                 .cause = fmt::format("Libraries are missing for {}", abi.name)});
        }
    }
}

} // namespace

Fix fixInGradle(std::string text, std::string line) {
    Fix fix{std::move(text)};
    setSnippets(fix, {{Dialect::Gradle, {std::move(line)}}});
    return fix;
}

void findAbsentAbis(const Context& context, const AndroidPackage& package, bool isOneOfSeveral, Plan& plan) {
    const Platform& device = context.target.platform;
    const AndroidAbi* abi = package.abiFor(device.cpu);
    if (abi != nullptr)
        findAbsentLibraries(context, package, *abi, plan);
    const bool lacks64Bit =
        device.cpu == Cpu::Arm && package.abiFor(Cpu::Arm64) == nullptr && !package.archives.empty();
    if (package.libraries.empty() || (abi != nullptr && !lacks64Bit))
        return;
    std::vector<std::string> present;
    present.reserve(package.libraries.size());
    for (const auto& [name, libraries] : package.libraries)
        present.emplace_back(name);
    const auto wanted =
        std::ranges::find(androidAbis, abi != nullptr ? Cpu::Arm64 : device.cpu, &AndroidAbi::cpu);
    const auto name = wanted != androidAbis.end() ? wanted->name : describe(device.cpu);
    plan.findings.push_back(
        {.code = FindingCode::NoNativeForPlatform,
         .severity = abi != nullptr   ? Severity::Warning
                     : isOneOfSeveral ? Severity::Note
                                      : Severity::Error,
         .subject = package.title,
         .message = fmt::format("{} has nothing for {}", package.title, name),
         .evidence = {fmt::format(
             "It has libraries for {}. A device that runs none of these refuses the app with "
             "INSTALL_FAILED_NO_MATCHING_ABIS; many new phones run only 64-bit code.",
             listOf(present, 6))},
         .fixes = {{fmt::format(
             "Build the libraries for {} too, and add it to abiFilters if your build has that list",
             name)}}});
}

void findBadlyPacked(const Context& context, const AndroidPackage& package, Plan& plan) {
    const Platform& device = context.target.platform;
    const AndroidAbi* abi = package.abiFor(device.cpu);
    if (abi == nullptr || package.app.isPart || package.app.extractsLibraries)
        return;
    constexpr std::uint64_t smallPage = 4096;
    constexpr std::uint64_t largePage = 16384;
    const Fix extract = fixInGradle("Or have the installer unpack the libraries",
                                    "android.packaging.jniLibs.useLegacyPackaging = true");
    for (const Library* library : package.libraries.at(abi->name)) {
        const Archive& apk = *library->archive;
        const auto entry = std::ranges::find(apk.entries(), entryOf(*library), &Archive::Entry::name);
        // A bundle is packed anew for each device.
        if (entry == apk.entries().end() || !entry->name.starts_with("lib/"))
            continue;
        const auto offset = apk.storedOffsetOf(*entry);
        const bool failsEverywhere = !offset || *offset % smallPage != 0;
        if (!failsEverywhere && (*offset % largePage == 0 || !mayHaveLargePages(device)))
            continue;
        const std::string name(fileNameOf(library->path));
        const auto flaw = !offset ? "compressed" : failsEverywhere ? "not aligned" : "not aligned to 16 KB";
        plan.findings.push_back(
            {.code = FindingCode::PageAlignment,
             .severity = failsEverywhere || device.version == "16k" ? Severity::Error : Severity::Warning,
             .subject = name,
             .message = fmt::format("{} is {} in the APK", name, flaw),
             .evidence = {fmt::format(
                 "The manifest has extractNativeLibs=\"false\", so Android loads it straight from the "
                 "APK. {} the installer fails with \"Failed to extract native libraries, res=-2\".",
                 failsEverywhere ? "For such an entry" : "On Android 15 with 16 KB pages")},
             .fixes = {{offset
                            ? "Build with Android Gradle Plugin 8.5.1 or later. If you pack it yourself, run "
                              "zipalign -P 16 -f 4 before apksigner"
                            : "Store the libraries without compression, then run zipalign -P 16 -f 4 and "
                              "apksigner"},
                       extract},
             .cause = fmt::format("Libraries are {} in the APK", flaw)});
    }
}

} // namespace loadlens
