#include "package/selection.h"

#include "model/text.h"

#include <tuple>

namespace loadlens {
namespace {

bool isElfOs(Os os) {
    return os != Os::Windows && os != Os::MacOs && os != Os::Ios && os != Os::Aix && os != Os::Unknown;
}

/// Its header leaves open whether it suits the platform.
bool maySuit(const Library& library, const Platform& platform) {
    const Platform& own = library.platforms.front();
    if (own.os == Os::Windows && platform.os == Os::Windows && own.cpu == Cpu::X86)
        return library.archive != nullptr &&
               library.archive->kind() == ArchiveKind::Plain; // May be .NET for any CPU.
    return own.os == Os::Linux && platform.os == Os::Linux && own.cpu == platform.cpu;
}

/// Settles by the link tables which of an archive's libraries suit the platform.
std::vector<const Library*> librariesFor(Inputs& inputs, const Platform& platform, Files& files,
                                         const Progress& progress) {
    std::vector<Library*> candidates;
    std::vector<std::string> paths;
    for (auto& library : inputs.libraries)
        if (library.archive != nullptr && (suits(library, platform) || maySuit(library, platform))) {
            candidates.push_back(&library);
            paths.push_back(library.path);
        }
    files.unpack(paths, progress);
    for (Library* library : candidates) {
        if (library->archive->kind() == ArchiveKind::Android)
            continue;
        const Binary& file = *files.open(library->path).binary;
        // Where an ELF file tells nothing of its own, the guess from its folder's name stands.
        if (file.pe || !file.machO.empty() ||
            (file.elf && (file.elf->namesLibc() || file.identity.platforms.front().os != Os::Linux)))
            library->platforms = file.identity.platforms;
    }

    std::set<const Archive*> served;
    for (const Library* library : candidates)
        if (suits(*library, platform))
            served.insert(library->archive);

    std::vector<const Library*> selected;
    for (const auto& library : inputs.libraries) {
        const Platform& own = library.platforms.front();
        // Whoever names a loose ELF file of this CPU wants to hear that its C library is the wrong one.
        const bool namedElf =
            library.named && platform.os == Os::Linux && isElfOs(own.os) && own.cpu == platform.cpu;
        // A named file that is no binary at all is wrong on every platform.
        const bool impostor = library.named && !files.open(library.path).binary->identity.isBinary();
        // On musl, an archive without a build for it hands over the one for glibc.
        const bool standsIn = platform.musl && library.archive != nullptr &&
                              !served.contains(library.archive) && maySuit(library, platform);
        if (suits(library, platform) || standsIn || namedElf || impostor)
            selected.push_back(&library);
    }
    return selected;
}

auto rankOf(const Platform& platform) {
    return std::tuple(platform.os == Os::Unknown, platform.os, platform.musl, platform.cpu == Cpu::Unknown,
                      platform.cpu);
}

/// The first, except that a stray universal file does not make a package for ARM Macs one for Intel's.
Platform mainPlatformOf(const std::vector<PlatformCount>& counts) {
    const PlatformCount* best = &counts.front();
    for (const PlatformCount& count : counts)
        if (best->platform.os == Os::MacOs && count.platform.os == Os::MacOs &&
            count.libraries > best->libraries)
            best = &count;
    return best->platform;
}

} // namespace

bool suits(const Library& library, const Platform& platform) {
    return std::ranges::any_of(library.platforms, [&](const Platform& own) {
        // Whoever names an ELF file of a CPU that we do not know wants to hear that it is the wrong one.
        if (own.os == Os::Unknown)
            return library.named && platform.os == Os::Linux;
        return own.os == platform.os && own.musl == platform.musl &&
               (own.cpu == platform.cpu || own.cpu == Cpu::Unknown);
    });
}

std::vector<const Library*> allLibraries(const Inputs& inputs) {
    std::vector<const Library*> all;
    all.reserve(inputs.libraries.size());
    for (const auto& library : inputs.libraries)
        all.push_back(&library);
    return all;
}

std::vector<PlatformCount> countPlatforms(const std::vector<const Library*>& libraries) {
    std::vector<PlatformCount> counts;
    for (const Library* library : libraries)
        for (const auto& platform : library->platforms) {
            if (platform.cpu == Cpu::Unknown)
                continue;
            auto count = std::ranges::find(counts, platform, &PlatformCount::platform);
            if (count == counts.end())
                count = counts.insert(count, {platform, 0});
            ++count->libraries;
        }
    std::ranges::sort(counts, {}, [](const PlatformCount& count) { return rankOf(count.platform); });
    return counts;
}

std::string describePlatforms(const std::vector<const Library*>& libraries) {
    std::vector<std::string> names;
    for (const PlatformCount& count : countPlatforms(libraries))
        names.push_back(describe(count.platform));
    if (!names.empty())
        return listOf(names, 12);
    const Os os = libraries.front()->platforms.front().os;
    return os == Os::Unknown ? "an unknown CPU" : std::string(describe(os));
}

Selection selectLibraries(Inputs& inputs, const std::optional<Platform>& wanted, const Platform& here,
                          Files& files, const Progress& progress) {
    Selection selection{wanted.value_or(here), wanted.has_value(), {}};
    selection.libraries = librariesFor(inputs, selection.platform, files, progress);
    const auto isReal = [&](const Library* library) {
        return library->archive != nullptr || files.open(library->path).binary->identity.isBinary();
    };
    if (!wanted && std::ranges::none_of(selection.libraries, isReal) && !inputs.libraries.empty()) {
        const auto counts = countPlatforms(allLibraries(inputs));
        const Os named = inputs.libraries.front().platforms.front().os;
        const Os os = named == Os::Windows || named == Os::Linux ? named : here.os;
        selection.platform =
            counts.empty() ? Platform{os, os == here.os ? here.cpu : Cpu::X64} : mainPlatformOf(counts);
        selection.libraries = librariesFor(inputs, selection.platform, files, progress);
    }
    // A file that the user names and pairs with a platform is judged there, to be refused for its CPU.
    for (const auto& library : inputs.libraries)
        if (const Platform& own = library.platforms.front();
            wanted && library.named && own.os == wanted->os && own.cpu != wanted->cpu &&
            own.cpu != Cpu::Unknown && !suits(library, *wanted))
            selection.libraries.push_back(&library);
    return selection;
}

} // namespace loadlens
