#include "details/cures.h"

#include "checks/copies.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"
#include "system/drafts.h"

#include <map>

namespace loadlens {
namespace {

constexpr std::string_view rpathPrefix = "@rpath/";

/// Several policies share one code, so the file tells which of them refused it.
bool isAboutStack(const Finding& finding, const Report& report) {
    if (finding.code != FindingCode::BlockedByPolicy || finding.chain.empty())
        return false;
    const Module& module = report.modules[finding.chain.back()];
    if (module.status != ModuleStatus::Rejected || !module.path)
        return false;
    const Binary file(*module.path, openFile(*module.path).mapping);
    return file.elf && file.elf->wantsExecutableStack() && !file.elf->forbidsDlopen();
}

/// "libz.so.1" for "libz-a147dcb0.so.1", the name under which auditwheel bundles it.
std::string withoutHash(std::string_view name) {
    constexpr std::size_t tagLength = 9;
    const auto end = std::min(name.find('.'), name.size());
    const auto tag = name.substr(end - std::min(end, tagLength), std::min(end, tagLength));
    const bool hashed = end > tagLength && tag.starts_with('-') && contains(name, ".so") &&
                        tag.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
    return hashed ? withoutHash(std::string(name).erase(end - tagLength, tagLength)) : std::string(name);
}

/// The edges of a finding that ask in vain for a library, of which there may be a copy.
std::vector<const Edge*> missesOf(const Finding& finding, const Report& report) {
    std::vector<const Edge*> misses;
    if (finding.severity != Severity::Note &&
        (finding.code == FindingCode::UnreachableLibrary || finding.code == FindingCode::MissingLibrary))
        for (const EdgeId id : finding.edges)
            if (const Edge& edge = report.edges[id];
                edge.kind != EdgeKind::RunTime &&
                (!finding.copies.empty() || withoutHash(edge.name) != edge.name))
                misses.push_back(&edge);
    return misses;
}

/// `name` is `soname`, or one of its longer forms: libz.so.1.2.13 for libz.so.1, but not libssl.so.1.1 for
/// libssl.so.1.0.0.
bool isFormOf(std::string_view name, const std::string& soname) {
    return name == soname || (contains(soname, ".so.") && name.starts_with(soname + '.'));
}

struct Candidate {
    std::string path;
    /// What the file calls itself; its file name when it does not say.
    std::string ownName;
};

std::vector<Candidate> candidatesOf(const Finding& finding, Cpu cpu) {
    std::vector<Candidate> candidates;
    for (const OtherCopy& copy : finding.copies) {
        const Binary file(copy.path, openFile(copy.path).mapping);
        const MachOFile* slice = file.sliceFor(cpu);
        if (!file.damage.empty() || (slice == nullptr && !(file.elf && file.elf->platform().cpu == cpu)))
            continue;
        const auto own = fileNameOf(file.elf ? file.elf->soname() : slice->installName());
        candidates.push_back({copy.path, std::string(own.empty() ? file.name() : own)});
    }
    return candidates;
}

/// The copy that is the very library that `name` stands for, and never another major version of it.
const Candidate* realLibrary(const std::string& name, const std::vector<Candidate>& candidates) {
    const bool namesNoVersion = name.ends_with(".so");
    for (const Candidate& each : candidates) {
        const bool otherVersion = contains(name, ".so.") && contains(each.ownName, ".so.") &&
                                  stemOfLibrary(name) == stemOfLibrary(each.ownName) &&
                                  !isFormOf(name, each.ownName);
        if (fileNameOf(each.path) == name && !otherVersion)
            return &each;
    }
    for (const Candidate& each : candidates)
        if (isFormOf(name, each.ownName))
            return &each;
    const auto isOnlyVersion = [&](const Candidate& each) {
        return each.ownName == candidates.front().ownName && each.ownName.starts_with(name + '.');
    };
    return namesNoVersion && !candidates.empty() && std::ranges::all_of(candidates, isOnlyVersion)
               ? &candidates.front()
               : nullptr;
}

/// Other versions of a library are among a finding's copies too, and cure nothing. Goes by file names alone.
bool seemsCurable(const Edge& edge, const Finding& finding) {
    const std::string name(fileNameOf(edge.name));
    std::vector<Candidate> candidates;
    candidates.reserve(finding.copies.size());
    for (const OtherCopy& copy : finding.copies)
        candidates.push_back({copy.path, std::string(fileNameOf(copy.path))});
    return finding.code == FindingCode::UnreachableLibrary || withoutHash(name) != name ||
           realLibrary(name, candidates) != nullptr;
}

class CureFinder {
public:
    CureFinder(const Report& report, const std::string& path, const Binary& original)
        : report_(report), path_(path), original_(original) {}

    bool isTheFile(ModuleId id) const {
        const auto& path = report_.modules[id].path;
        return path && (*path == printable(path_) || realPath(*path) == realPath(path_));
    }

    /// One step at a time: under its new name, a library may be found without a search path.
    std::optional<Cure> cureFor(const Edge& edge, const Finding& finding) const {
        const bool own = isTheFile(edge.from);
        const std::string name(fileNameOf(edge.name));
        const auto candidates = candidatesOf(finding, report_.platform.cpu);
        const Candidate* library = realLibrary(name, candidates);
        if (library == nullptr)
            return own && withoutHash(name) != name
                       ? std::optional(Cure{CureKind::DependencyName, edge.name, withoutHash(name)})
                       : std::nullopt;
        const std::string wanted = std::string(original_.elf ? "" : rpathPrefix) += fileNameOf(library->path);
        if (edge.name != wanted)
            return own ? std::optional(Cure{CureKind::DependencyName, edge.name, wanted}) : std::nullopt;
        return own || inheritsSearchPath(edge) ? searchPathTo(std::string(folderOf(library->path)))
                                               : std::nullopt;
    }

private:
    /// With glibc, a RUNPATH serves its own file alone, and makes that file ignore the others' paths.
    bool inheritsSearchPath(const Edge& edge) const {
        return !original_.elf || report_.platform.musl ||
               (!original_.elf->runpath() &&
                std::ranges::find(edge.tried, SearchRule::Runpath, &Attempt::rule) == edge.tried.end());
    }

    std::optional<Cure> searchPathTo(const std::string& folder) const {
        const std::string relative = relativePath(folder, std::string(folderOf(path_)));
        // An ELF search path has no way to quote these.
        if (relative.empty() || (original_.elf && relative.find_first_of(":$") != std::string::npos))
            return std::nullopt;
        const std::string origin = original_.elf ? "$ORIGIN" : "@loader_path";
        return Cure{CureKind::SearchPath, {}, relative == "." ? origin : joinPath(origin, relative)};
    }

    const Report& report_;
    const std::string& path_;
    const Binary& original_;
};

} // namespace

std::vector<Repairable> repairables(const Report& report) {
    std::map<ModuleId, std::vector<std::size_t>> findingsOf;
    for (std::size_t i = 0; i < report.findings.size() && report.platform.os != Os::Windows; ++i) {
        if (isAboutStack(report.findings[i], report))
            findingsOf[report.findings[i].chain.back()].push_back(i);
        for (const Edge* edge : missesOf(report.findings[i], report))
            if (seemsCurable(*edge, report.findings[i]))
                appendUnique(findingsOf[edge->from], i);
    }
    std::vector<Repairable> found;
    for (auto& [module, findings] : findingsOf)
        if (const auto& path = report.modules[module].path; path && !isInArchive(*path))
            found.push_back({module, std::move(findings)});
    return found;
}

bool addCures(const Report& report, const std::string& path, const Binary& original,
              std::vector<Cure>& cures) {
    const std::vector<Cure> before = cures;
    const CureFinder finder(report, path, original);
    for (const Finding& finding : report.findings) {
        if (isAboutStack(finding, report) && finder.isTheFile(finding.chain.back()))
            appendUnique(cures, {CureKind::ExecutableStack});
        for (const Edge* edge : missesOf(finding, report)) {
            const auto cure = finder.cureFor(*edge, finding);
            if (!cure)
                continue;
            const auto earlier = std::ranges::find(cures, cure->from, &Cure::to);
            if (cure->kind == CureKind::DependencyName && earlier != cures.end())
                earlier->to = cure->to;
            else
                appendUnique(cures, *cure);
        }
    }
    return cures != before;
}

bool dropVainNames(const Report& report, std::vector<Cure>& cures) {
    return std::erase_if(cures, [&](const Cure& cure) {
               return cure.kind == CureKind::DependencyName &&
                      std::ranges::any_of(report.edges, [&](const Edge& edge) {
                          return edge.name == cure.to &&
                                 report.modules[edge.to].status == ModuleStatus::Missing;
                      });
           }) != 0;
}

} // namespace loadlens
