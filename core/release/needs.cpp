#include "release/needs.h"

#include "binary/jni_names.h"
#include "knowledge/suppliers.h"
#include "knowledge/tables.h"
#include "knowledge/windows_tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "release/wheel_tags.h"

#include <fmt/format.h>

namespace loadlens::release {
namespace {

using Kind = NeedKey::Kind;

/// {"GLIBCXX", "3.4.26"}. The level is empty for a version without a number.
std::pair<std::string_view, std::string_view> familyAndLevelOf(std::string_view version) {
    if (version == "GLIBC_ABI_DT_RELR")
        return {"GLIBC", "2.36"};
    for (std::size_t i = 1; i < version.size(); ++i)
        if (version[i - 1] == '_' && isDigit(version[i]))
            return {version.substr(0, i - 1), version.substr(i)};
    return {version, {}};
}

bool isForPython(const Part& part) {
    return part.isIn(ArchiveKind::Wheel) || part.file->exportsPrefix("PyInit_");
}

} // namespace

bool Need::exceeds(const Need& other) const {
    const int order = compareVersions(level, other.level);
    return order > 0 || (order == 0 && !isOptional && other.isOptional);
}

void Needs::add(const NeedKey& key, const Need& need) {
    if (const auto [place, fresh] = needs_.try_emplace(key, need); !fresh && need.exceeds(place->second))
        place->second = need;
}

void Needs::add(const Needs& other) {
    for (const auto& [key, need] : other.needs_)
        add(key, need);
}

void Needs::addImplied(const Platform& platform) {
    const auto first =
        valuesFor(toString(Platform{platform.os, platform.cpu, platform.musl}), "first-systems");
    for (const std::string_view level : first)
        add({Kind::System}, {.level = std::string(level)});
    const Need* system = find({Kind::System});
    if (platform.os != Os::Linux || platform.musl || system == nullptr)
        return;
    for (const std::string_view entry : nameList("glibc-companions"))
        if (const auto sides = split(entry, "="); compareVersions(sides.front(), system->level) <= 0) {
            const auto [family, level] = familyAndLevelOf(sides.back());
            add({Kind::SymbolVersion, std::string(family)}, {.level = std::string(level)});
        }
}

const Need* Needs::find(const NeedKey& key) const {
    const auto found = needs_.find(key);
    return found == needs_.end() ? nullptr : &found->second;
}

Bundle::Bundle(const std::vector<Part>& parts, const Platform& platform)
    : parts_(parts), platform_(platform) {
    for (const Part& part : parts) {
        const MachOFile* slice = part.file->sliceFor(platform.cpu);
        const std::string_view own = part.file->elf     ? part.file->elf->soname()
                                     : slice != nullptr ? slice->installName()
                                                        : "";
        for (const std::string& name : {part.name(), std::string(own)})
            appendUnique(partsNamed_[keyOf(name)], &part);
    }
    for (const Part& part : parts) {
        Needs& needs = links_[&part].needs;
        if (part.file->elf)
            readElf(part, *part.file->elf);
        if (part.file->pe)
            readPe(part, *part.file->pe);
        if (const MachOFile* slice = part.file->sliceFor(platform.cpu)) {
            for (const MachODependency& dependency : slice->dependencies())
                link(part, dependency.name, dependency.weak);
            if (!slice->minimumOs().empty())
                needs.add({Kind::System},
                          {.level = slice->minimumOs(), .by = part.name(), .reason = "is built for it"});
        }
    }
}

/// A full path leads outside the release, wherever a file of that name lies.
std::string Bundle::keyOf(std::string_view name) const {
    return platform_.os == Os::Windows ? lowerAscii(name)
                                       : std::string(isAbsolute(name) ? name : fileNameOf(name));
}

bool Bundle::comesWithSystemOrHost(const Part& part, std::string_view name) const {
    if (isListed(fileNameOf(name), "java-supplies") &&
        (part.isIn(ArchiveKind::Jar) || isJniLibrary(*part.file)))
        return true;
    // Only a wheel has a tag that tells its Python.
    if (isListed(fileNameOf(name), "python-supplies") && isForPython(part))
        return part.isIn(ArchiveKind::Wheel) || !contains(lowerAscii(name), "python");
    switch (platform_.os) {
    case Os::Windows:
        return (windowsDll(name) != nullptr && !isListed(name, "windows-private")) ||
               matchesPattern(name, "api-ms-*") || matchesPattern(name, "ext-ms-*");
    case Os::MacOs:
    case Os::Ios:
        return contains(name, "/") ? isInMacOs(name, true, {})
                                   : isInMacOs(joinPath("/usr/lib", name), false, {});
    case Os::Linux:
        return platform_.musl ? isListed(name, "musl-names") || isListed(name, "musl-base") ||
                                    name.starts_with("ld-musl-")
                              : isListed(name, "linux-base");
    // Every Unix has these parts of the C library.
    default: return isListed(name, "musl-names");
    }
}

bool Bundle::link(const Part& part, std::string_view name, bool isOptional) {
    Links& links = links_[&part];
    if (const auto found = partsNamed_.find(keyOf(name)); found != partsNamed_.end()) {
        const auto beside = std::ranges::find(found->second, folderOf(part.place),
                                              [](const Part* each) { return folderOf(each->place); });
        appendUnique(links.parts, beside != found->second.end() ? *beside : found->second.front());
        return true;
    }
    if (!comesWithSystemOrHost(part, name))
        links.needs.add({Kind::Library, keyOf(name)},
                        {.by = part.name(), .of = std::string(name), .isOptional = isOptional});
    return false;
}

void Bundle::readElf(const Part& part, const ElfFile& elf) {
    std::set<std::string_view> brought;
    for (const std::string_view name : elf.needed())
        if (link(part, name, false))
            brought.insert(name);
    std::map<const ElfVersion*, std::string_view> symbolOf;
    for (const ElfSymbol& symbol : elf.imports())
        symbolOf.try_emplace(symbol.version, symbol.name);
    Needs& needs = links_[&part].needs;
    // musl ignores symbol versions.
    for (const ElfVersion& version : elf.versions()) {
        const auto [family, level] = familyAndLevelOf(version.name);
        if (version.library.empty() || version.weak || level.empty() || platform_.musl ||
            brought.contains(version.library))
            continue;
        const Need need{.level = std::string(level),
                        .by = part.name(),
                        .of = std::string(version.library),
                        .reason = fmt::format("uses {}", symbolOf.contains(&version) ? symbolOf[&version]
                                                                                     : version.name)};
        // libgcc_s borrows glibc's name for one of its versions.
        if (family == "GLIBC" && platform_.os == Os::Linux && !version.library.starts_with("libgcc"))
            needs.add({Kind::System}, need);
        else if (family != "GLIBC")
            needs.add({Kind::SymbolVersion, std::string(family)}, need);
    }
    if (const int level = elf.neededX86Level(); level > 1)
        needs.add({Kind::CpuLevel},
                  {.level = std::to_string(level), .by = part.name(), .reason = "is marked so"});
}

void Bundle::readPe(const Part& part, const PeFile& pe) {
    Needs& needs = links_[&part].needs;
    const auto addBuild = [&](int build, std::string_view what) {
        if (build != 0)
            needs.add(
                {Kind::System},
                {.level = std::to_string(build), .by = part.name(), .reason = fmt::format("uses {}", what)});
    };
    for (const PeImport& import : pe.imports()) {
        if (import.symbols.empty())
            continue;
        const bool brought = link(part, import.library, import.delayed);
        if (import.delayed)
            continue;
        if (const auto first = firstWindowsBuildWith(import.library);
            first && !brought && !comesByWindowsUpdate(import.library)) {
            addBuild(*first, import.library);
            for (const PeSymbol& symbol : import.symbols)
                addBuild(firstWindowsBuildWithFunction(symbol.name), symbol.name);
        }
        constexpr int vcMajor = 14;
        const bool isCpp = !startsWithIgnoringCase(import.library, "vcruntime");
        // A JVM's own copy of the runtime wins over that of a jar. Only the tens count: linker 14.41 goes
        // with runtime 14.40.
        if (pe.linkerMajor() == vcMajor && supplierKindOf(import.library) == Supplier::Kind::Vc14 &&
            (!isForPython(part) || (isCpp && !brought)))
            needs.add({isCpp ? Kind::CppRuntime : Kind::CRuntime},
                      {.level = fmt::format("14.{}", pe.linkerMinor() / 10 * 10),
                       .by = part.name(),
                       .of = lowerAscii(import.library),
                       .reason = fmt::format("was linked by Visual C++ 14.{}", pe.linkerMinor()),
                       .isOptional = brought});
    }
}

std::set<const Part*> Bundle::reachedFrom(const Part& part) const {
    std::set<const Part*> reached = {&part};
    for (std::vector<const Part*> open = {&part}; !open.empty();) {
        const Links& links = links_.at(open.back());
        open.pop_back();
        for (const Part* next : links.parts)
            if (reached.insert(next).second)
                open.push_back(next);
    }
    return reached;
}

Needs Bundle::needsOf(const Part& part) const {
    const auto reached = reachedFrom(part);
    return needsOfAll([&](const Part& each) { return reached.contains(&each); });
}

Needs Bundle::needsOfAll(const std::function<bool(const Part&)>& isWanted) const {
    Needs needs;
    for (const auto& [part, links] : links_)
        if (isWanted(*part))
            needs.add(links.needs);
    return needs;
}

std::vector<const Part*> Bundle::roots() const {
    std::set<const Part*> needed;
    for (const auto& [part, links] : links_)
        needed.insert(links.parts.begin(), links.parts.end());
    std::vector<const Part*> roots;
    std::set<const Part*> reached;
    // The second pass finds libraries that only need each other.
    for (const bool unneededOnly : {true, false})
        for (const Part& part : parts_)
            if (unneededOnly ? !needed.contains(&part) || isJniLibrary(*part.file)
                             : !reached.contains(&part)) {
                roots.push_back(&part);
                reached.merge(reachedFrom(part));
            }
    return roots;
}

Needs needsOfWheelTags(const std::vector<Part>& parts, const Platform& platform) {
    std::optional<Need> lowest;
    for (const Part& part : parts) {
        const auto tags = wheelTagsOf(part.library->archive);
        if (!tags)
            return {};
        Need need{.level = tags->oldestSystemOn(platform).value_or(""),
                  .by = std::string(fileNameOf(part.library->archive->path())),
                  .reason = "is tagged so, and pip does not install it on an older system"};
        // Python itself needs Windows 8.1 from 3.9 on, and Windows 10 from 3.13.
        if (platform.os == Os::Windows && compareVersions(tags->python, "3.9") >= 0)
            need.level = compareVersions(tags->python, "3.13") >= 0 ? "10240" : "9600";
        if (!lowest || lowest->exceeds(need))
            lowest = need;
    }
    Needs needs;
    if (lowest && !lowest->level.empty())
        needs.add({Kind::System}, *lowest);
    return needs;
}

std::string describeNeed(const NeedKey& key, const Need& need, const Platform& platform) {
    switch (key.kind) {
    case Kind::Library: return need.of;
    case Kind::SymbolVersion: return fmt::format("{}_{}", key.name, need.level);
    case Kind::CppRuntime:
    case Kind::CRuntime: return "the Visual C++ runtime " + need.level;
    case Kind::CpuLevel: return "an x86-64-v" + need.level + " CPU";
    case Kind::System: break;
    }
    if (platform.os == Os::Linux)
        return (platform.musl ? "musl " : "glibc ") + need.level;
    return platform.os == Os::Windows ? describeWindowsBuild(leadingNumber(need.level))
                                      : fmt::format("{} {}", describe(platform.os), need.level);
}

} // namespace loadlens::release
