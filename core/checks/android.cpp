#include "checks/android.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/android/coverage.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// The newest thing that a library needs of Android.
struct NewestNeed {
    int level = 0;
    std::string what = {};

    void raise(int wanted, std::string_view thing) {
        if (wanted > level)
            *this = {wanted, std::string(thing)};
    }
};

/// What the NDK was told to build for, from the note that it leaves; 0 without one. Android does not enforce
/// it.
int levelBuiltFor(const ElfFile& elf) {
    constexpr std::string_view header("\1\0\0\0Android\0", 12);
    for (const ElfHeader::Segment& segment : elf.header().segments)
        if (const Bytes notes = elf.header().bytes.slice(segment.offset, segment.fileSize);
            segment.type == ElfHeader::Note)
            if (const auto at = notes.text().find(header); at != std::string_view::npos)
                return static_cast<int>(notes.u16(at + header.size()));
    return 0;
}

NewestNeed newestNeedOf(const Graph& graph, ModuleId id) {
    enum Tag : std::uint32_t {
        Hash = 4,
        Relr = 36,
        PackedRel = 0x6000000F,
        PackedRela = 0x60000011,
        OldRelr = 0x6FFFE000
    };
    const ElfFile& elf = *graph.nodes[id].file->elf;
    NewestNeed newest;
    for (const Link& link : graph.links)
        if (link.from == id && graph.nodes[link.to].status == ModuleStatus::System)
            newest.raise(firstLevelWithLibrary(link.name).value_or(0), link.name);
    // Another of the app's libraries may stand in for a function that is not tied to a version of the
    // system's.
    const auto isInApp = [&](const ElfSymbol& symbol) {
        return symbol.version == nullptr && std::ranges::any_of(graph.nodes, [&](const Node& node) {
                   return node.file != nullptr && node.file->exports(symbol.name);
               });
    };
    for (const ElfSymbol& symbol : elf.imports())
        if (const int level = symbol.weak ? 0 : androidLevelOf(symbol.name);
            level > newest.level && !isInApp(symbol))
            newest.raise(level, fmt::format("the symbol {}", symbol.name));
    newest.raise(elf.dynamicValue(Hash) ? 0 : 23, "GNU hash tables");
    newest.raise(elf.dynamicValue(PackedRel) || elf.dynamicValue(PackedRela) ? 23 : 0, "packed relocations");
    newest.raise(elf.dynamicValue(Relr) ? 30 : elf.dynamicValue(OldRelr) ? 28 : 0, "RELR relocations");
    newest.raise(elf.header().find(ElfHeader::Tls) != nullptr ? 29 : 0, "ELF thread-local storage");
    return newest;
}

Fix fixToRaiseMinimum(int level) {
    return fixInGradle("Leave out the older devices",
                       fmt::format("android.defaultConfig.minSdk = {}", level));
}

Finding findingOnLibrary(const Analysis& analysis, ModuleId id, FindingCode code, bool isAskedAbout) {
    const Node& node = analysis.graph.nodes[id];
    return {.code = code,
            .severity = isAskedAbout ? severityOf(node.stake) : Severity::Warning,
            .subject = node.name,
            .chain = analysis.graph.chainTo(id),
            .owner = Owner::Publisher};
}

void checkLevel(const Analysis& analysis, ModuleId id, const AndroidApp& app, Findings& findings) {
    const Node& node = analysis.graph.nodes[id];
    const int device = apiLevelOf(analysis.target.platform);
    // The table of functions starts there, and so do 64-bit devices.
    constexpr int oldestJudged = 21;
    const int oldest = device != 0 ? device : std::max(app.minSdk, oldestJudged);
    NewestNeed newest = newestNeedOf(analysis.graph, id);
    const bool isProven = newest.level > oldest;
    if (!isProven)
        newest = {levelBuiltFor(*node.file->elf)};
    if (newest.level <= std::max(oldest, oldestJudged) && !isProven)
        return;
    Finding& finding =
        findings.emplace_back(findingOnLibrary(analysis, id, FindingCode::OsTooOld, device != 0 && isProven));
    if (device == 0 && (app.minSdk == 0 || !isProven))
        finding.severity = Severity::Note;
    finding.certainty = isProven ? Certainty::Proven : Certainty::Possible;
    finding.message =
        fmt::format("{} {} API level {}", node.name, isProven ? "needs" : "is built for", newest.level);
    finding.cause =
        fmt::format("Libraries {} API level {}", isProven ? "need" : "are built for", newest.level);
    finding.evidence = {
        isProven ? fmt::format("It uses {}, which older devices lack.", newest.what)
                 : "It needs no newer library, and no newer function of the C library. Other functions "
                   "were not compared."};
    if (device == 0 && app.minSdk != 0)
        finding.evidence.push_back(fmt::format("The manifest allows devices from level {}.", app.minSdk));
    finding.fixes = {
        fixToRaiseMinimum(newest.level),
        {fmt::format("Or build it, and all that is linked into it, with -DANDROID_PLATFORM=android-{}",
                     oldest)}};
}

void checkPages(const Analysis& analysis, ModuleId id, Findings& findings) {
    constexpr std::uint64_t largePage = 16384;
    const Node& node = analysis.graph.nodes[id];
    std::uint64_t alignment = largePage;
    for (const ElfHeader::Segment& segment : node.file->elf->header().segments)
        if (segment.type == ElfHeader::Load && segment.alignment > 1)
            alignment = std::min(alignment, segment.alignment);
    const Platform& device = analysis.target.platform;
    if (alignment == largePage || !mayHaveLargePages(device))
        return;
    Finding& finding = findings.emplace_back(
        findingOnLibrary(analysis, id, FindingCode::PageAlignment, device.version == "16k"));
    finding.message = node.name + " does not load on devices with 16 KB pages";
    finding.cause = "Libraries do not load on devices with 16 KB pages";
    finding.evidence = {
        fmt::format("Its segments are aligned to {} bytes. Such a device refuses it on Android 15, and "
                    "needs a compatibility mode for it from Android 16.",
                    alignment)};
    finding.fixes = {{"Build it with NDK r28 or later, or add this to CMakeLists.txt before its target",
                      "add_link_options(-Wl,-z,max-page-size=16384)"},
                     {"Or, if it comes with a dependency, update that"}};
}

} // namespace

Finding explainAbsentOnAndroid(const Analysis& analysis, const Blame& blame) {
    const AndroidApp& app = *blame.link.process->app;
    const std::string& name = blame.node.name;
    const std::string importers = importersOf(analysis.graph, blame);
    Finding finding = findingFor(analysis, blame, FindingCode::MissingLibrary);
    finding.guesses.clear();
    finding.message = app.isPart ? name + " must come with the app" : name + " is missing from the app";
    const auto copy = std::ranges::find_if(
        analysis.inputs.libraries, [&](const Library& library) { return fileNameOf(library.path) == name; });
    if (const auto level = firstLevelWithLibrary(blame.link.name)) {
        finding.code = FindingCode::OsTooOld;
        finding.message = fmt::format("{} came with API level {}", name, *level);
        finding.fixes = {fixToRaiseMinimum(*level),
                         {"Or open it with dlopen where it is there, instead of linking it"}};
    } else if (contains(blame.link.name, "/") || !name.ends_with(".so") ||
               (!app.installs(name) && copy != analysis.inputs.libraries.end())) {
        finding.message = fmt::format("{} asks for {}, a name that no library of an app can have", importers,
                                      blame.link.name);
        finding.evidence.emplace_back(
            "Android installs only libraries that are named libNAME.so, and follows no path.");
        finding.owner = Owner::Publisher;
        finding.fixes = {{fmt::format(
            "Build it under such a name, with -Wl,-soname,libNAME.so and without CMake's VERSION "
            "and SOVERSION; then link {} again",
            importers)}};
    } else if (isListed(name, "android-vendors") || holds(app.vendorLibraries, name)) {
        finding.message = name + " is only on some devices";
        finding.evidence.emplace_back(
            "A device's maker may offer it. From target level 31, an app gets it only if it asks.");
        if (!holds(app.vendorLibraries, name) && isPlainName(name))
            finding.fixes.push_back(
                {"Ask for it inside <application> in AndroidManifest.xml",
                 fmt::format(R"(<uses-native-library android:name="{}" android:required="false"/>)", name)});
        finding.fixes.push_back(
            {fmt::format("On devices without it, catch the UnsatisfiedLinkError of {}", importers)});
    } else if (copy == analysis.inputs.libraries.end() &&
               (isListed(name, "android-exempt") || isListed(name, "android-private"))) {
        finding.code = FindingCode::BlockedByPolicy;
        finding.message = name + " is private to Android";
        finding.evidence.emplace_back(
            "Since Android 7, apps get only the NDK's public libraries of the system.");
        finding.fixes = {{fmt::format(
            "Pack a build of your own, or build {} against the NDK's libraries alone", importers)}};
        if (blame.link.stake == Stake::Optional && app.isPart)
            finding.evidence.emplace_back(
                "It loads only if another part of the app brings a library of this name.");
    } else {
        if (copy != analysis.inputs.libraries.end())
            finding.evidence.push_back(fmt::format(
                "{} is not in this ABI's folder, where alone Android looks.", displayPath(copy->path)));
        finding.cause =
            app.isPart ? "Libraries must come with the app" : "Libraries are missing from the app";
        if (name == "libc++_shared.so")
            finding.fixes.push_back(fixInGradle(
                "If the app builds C++ with CMake, have Gradle pack the NDK's C++ runtime; else copy that "
                "from the NDK into src/main/jniLibs",
                R"(android.defaultConfig.externalNativeBuild.cmake.arguments.add("-DANDROID_STL=c++_shared"))"));
        else
            finding.fixes.push_back(
                {"Add the aar that holds it to the app's dependencies, or put it into src/main/jniLibs, "
                 "in the folder of each ABI"});
    }
    return finding;
}

void checkAndroidDevices(const Analysis& analysis, Findings& findings) {
    std::map<ModuleId, const AndroidApp*> appOf;
    for (const Link& link : analysis.graph.links)
        if (const Node& node = analysis.graph.nodes[link.to];
            node.status == ModuleStatus::Found && node.file != nullptr)
            appOf.emplace(link.to, link.process->app.get());
    for (const auto& [id, app] : appOf) {
        checkLevel(analysis, id, *app, findings);
        checkPages(analysis, id, findings);
    }
}

} // namespace loadlens
