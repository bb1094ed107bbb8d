#include <loadlens/details.h>

#include "details/lief_child.h"
#include "gpu/cuda_libraries.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/inputs.h"
#include "system/child_folder.h"
#include "system/digest.h"
#include "system/disk_watch.h"

#include <loadlens/input_kind.h>

#include <fmt/format.h>

namespace loadlens {
namespace {

constexpr std::size_t longestText = std::size_t{64} << 10U;

void add(DetailGroup& group, const char* name, std::string_view value) {
    constexpr std::size_t longestValue = 4000;
    if (!value.empty())
        group.rows.push_back({name, printable(value.substr(0, longestValue))});
}

std::string kindOfBinary(const Binary& file) {
    const char* format = file.pe                 ? "PE"
                         : file.elf              ? "ELF"
                         : file.machO.size() > 1 ? "universal Mach-O"
                                                 : "Mach-O";
    if (!file.pe && !file.elf && file.machO.empty())
        return {};
    return fmt::format("{}{} ({})", file.pe && file.pe->isManaged() ? ".NET " : "",
                       file.isProgram() ? "program" : "library", format);
}

std::string toolsetOf(const PeFile& file) {
    const int major = file.linkerMajor();
    const int minor = file.linkerMinor();
    // LLVM's linker calls itself 14.0.
    const char* maker = major == 2 && minor >= 20   ? " (GNU ld)"
                        : major == 14 && minor == 0 ? " (Visual C++ 2015, or LLVM)"
                        : major >= 6 && major <= 14 ? " (Visual C++)"
                                                    : "";
    return fmt::format("linker {}.{}{}", major, minor, maker);
}

void addElfFacts(const ElfFile& file, DetailGroup& group) {
    std::vector<std::string> tools;
    for (const auto tool : split(file.section(".comment").slice(0, longestText).text(), {"\0", 1}))
        if (!tool.empty())
            appendUnique(tools, std::string(tool));
    std::map<std::string_view, std::string_view> newestOfFamily;
    for (const ElfVersion& version : file.versions())
        if (const auto digit = version.name.find_first_of("0123456789");
            !version.library.empty() && version.name != version.library && digit != std::string_view::npos)
            if (auto& newest = newestOfFamily[version.name.substr(0, digit)];
                newest.empty() || compareVersions(version.name, newest) > 0)
                newest = version.name;
    std::vector<std::string> versions;
    versions.reserve(newestOfFamily.size());
    for (const auto& [family, newest] : newestOfFamily)
        versions.emplace_back(newest);
    add(group, "Toolset", join(tools, "; "));
    add(group, "Needs at least", join(versions, ", "));
    add(group, "Soname", file.soname());
    add(group, "RPATH", file.rpath().value_or(""));
    add(group, "RUNPATH", file.runpath().value_or(""));
}

void addMachOFacts(const std::vector<MachOFile>& slices, DetailGroup& group) {
    std::vector<std::string> kits;
    std::vector<std::string> systems;
    for (const MachOFile& slice : slices) {
        if (leadingNumber(slice.sdk()) != 0)
            appendUnique(kits, fmt::format("SDK {}", leadingNumber(slice.sdk())));
        if (!slice.minimumOs().empty())
            systems.push_back(fmt::format("{} {} on {}", describe(slice.platform().os), slice.minimumOs(),
                                          describe(slice.platform().cpu)));
    }
    const MachOFile& first = slices.front();
    add(group, "Toolset", join(kits, ", "));
    add(group, "Needs at least", join(systems, ", "));
    add(group, "Install name", first.installName());
    add(group, "RPATH", join({first.rpaths().begin(), first.rpaths().end()}, ", "));
    add(group, "Team", first.signature().team);
}

DetailGroup summaryOf(const Binary& file, const FileDetails& details, const std::string& version) {
    std::vector<std::string> platforms;
    platforms.reserve(file.identity.platforms.size());
    for (const Platform& platform : file.identity.platforms)
        platforms.push_back(file.pe && file.pe->isAnyCpu() ? "any CPU" : describe(platform));
    DetailGroup group{"File"};
    add(group, "Path", details.path);
    add(group, "Kind", kindOfBinary(file));
    add(group, "Built for", join(platforms, ", "));
    add(group, "Version", version);
    if (file.pe)
        add(group, "Toolset", toolsetOf(*file.pe));
    else if (file.elf)
        addElfFacts(*file.elf, group);
    else if (!file.machO.empty())
        addMachOFacts(file.machO, group);
    add(group, "Size", countOf(details.size, "byte", "bytes"));
    add(group, "SHA-256", details.sha256);
    return group;
}

void addManifests(const PeFile& file, std::vector<DetailGroup>& groups) {
    for (const std::uint32_t id : {1U, 2U, 3U}) {
        const Bytes manifest = file.manifest(id);
        const std::string text = decodeText(manifest.slice(0, longestText).text());
        DetailGroup group{fmt::format("Manifest (resource {})", id)};
        for (const auto line : split(text, {"\r\n\0", 3}))
            if (!trim(line).empty())
                group.lines.push_back(printable(replaced(line, "\t", "  ")));
        if (manifest.size() > longestText)
            group.lines.emplace_back("...");
        if (!group.lines.empty())
            groups.push_back(std::move(group));
    }
}

/// Returns the gap that is left.
std::string lookDeeper(const Binary& file, bool unpacked, FileDetails& details, const std::stop_token& stop) {
    if (details.damaged)
        return printable("The file " + file.damage);
    if (!hasLief())
        return "Headers, sections, hardening and signatures need LIEF, which this Loadlens was built without";
    try {
        std::optional<ChildFolder> scratch;
        const std::string path = unpacked ? scratch.emplace().write("entry", file.bytes().text()) : file.path;
        addLiefDetails(path, details, stop);
        return {};
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        return fmt::format("Some details are lacking: {}", error.what());
    }
}

FileDetails detailsOf(const std::string& path, const std::stop_token& stop) {
    if (path.empty())
        throw Error("give a library or program");
    const std::string full = absolutePath(path);
    const std::string outermost = fileOnDisk(full);
    const std::string shown = displayPath(full);
    if (kindOf(outermost) == FileKind::Folder)
        throw Error(shown + " is a folder; give one library or program");
    Files files;
    const Inputs inputs = readInputs({outermost}, files, {{}, stop});
    const Binary* file = files.open(full).binary;
    if (file == nullptr || (outermost == full && !inputs.archives.empty() && !file->identity.isBinary()))
        throw Error(fmt::format(
            "{} {}; {}", shown,
            outermost == full ? "is an archive" : "is no library or program in that archive",
            inputs.libraries.empty() ? "it holds none to show"
                                     : "name one, such as " + displayPath(inputs.libraries.front().path)));
    FileDetails details{printable(shown), file->bytes().size(), sha256Of(file->bytes().span(), stop)};
    details.damaged = !file->damage.empty();
    const std::string cudnn = details.damaged ? "" : cudnnVersion(*file, full, files);
    details.groups.push_back(summaryOf(*file, details, cudnn.empty() ? files.versionOf(*file, full) : cudnn));
    details.gap = lookDeeper(*file, outermost != full, details, stop);
    if (file->pe)
        addManifests(*file->pe, details.groups);
    std::erase_if(details.groups,
                  [](const DetailGroup& group) { return group.rows.empty() && group.lines.empty(); });
    return details;
}

} // namespace

FileDetails readDetails(const std::string& path, const std::stop_token& stop) {
    return watchingReads([&] { return detailsOf(path, stop); });
}

} // namespace loadlens
