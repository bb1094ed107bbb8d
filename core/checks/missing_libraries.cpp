#include "checks/android.h"
#include "checks/blame.h"
#include "checks/direction.h"
#include "checks/other_systems.h"
#include "checks/proposals.h"
#include "checks/required_wheels.h"
#include "checks/unreachable.h"
#include "checks/windows_parts.h"
#include "knowledge/suppliers.h"
#include "knowledge/tables.h"
#include "knowledge/windows_tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/commands.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// "apt" or "dnf"; empty when the target's distribution is unknown or another one.
std::string_view packageManagerOf(const Machine& target, Files& files) {
    const std::string family =
        fmt::format("{} {}", target.osRelease("ID", files), target.osRelease("ID_LIKE", files));
    return contains(family, "debian")                               ? "apt"
           : contains(family, "fedora") || contains(family, "rhel") ? "dnf"
                                                                    : "";
}

std::string capitalized(std::string text) {
    // "cuDNN" and "zlib" are spelled so.
    if (text.starts_with("the ") || text.starts_with("a ") || text.starts_with("another "))
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

class MissingLibraries {
public:
    MissingLibraries(const Analysis& analysis, Copies& copies)
        : analysis_(analysis), target_(analysis.target), copies_(copies) {
        for (const Node& node : analysis.graph.nodes)
            cudaMajor_ = std::max(cudaMajor_, cudaMajorOf(node.name));
    }

    std::optional<Finding> judge(const Blame& blame) {
        const std::string& name = blame.node.name;
        if (target_.isAndroid())
            return explainAbsentOnAndroid(analysis_, blame);
        if (const Opening* opening = blame.link.opening; opening != nullptr && opening->whenAbsent) {
            Finding finding = findingFor(analysis_, blame, FindingCode::MissingLibrary);
            finding.message = name + " is missing";
            addAdvice(*opening->whenAbsent, finding);
            return finding;
        }
        const bool ofWindows = target_.isWindows() && (firstWindowsBuildWith(name) || isApiSetName(name));
        // Programs delay-load such a DLL so that they can run without it.
        if (ofWindows && blame.link.stake == Stake::Delayed)
            return std::nullopt;
        if (auto finding = ofWindows ? explainAbsentPartOfWindows(analysis_, blame) : std::nullopt)
            return finding;
        const auto package = packageFor(blame.link, target_);
        const auto supplier = package ? package
                                      : supplierOf(name, target_.platform,
                                                   cudaMajorOf(name) != 0 ? cudaMajorOf(name) : cudaMajor_,
                                                   blame.link.process->host->runtime->name(),
                                                   packageManagerOf(target_, analysis_.files));
        Finding finding =
            findingFor(analysis_, blame, FindingCode::MissingLibrary, windows_error::moduleNotFound);
        if (explainLostFile(blame, finding) || explainCpuLevel(blame, finding) ||
            explainRequiredWheel(analysis_, blame, finding))
            return finding;
        if (blame.link.assemblyCpu) {
            explainAssemblyOfOtherCpu(blame, *blame.link.assemblyCpu, finding);
            return finding;
        }
        if (blame.link.assembly) {
            explainAssembly(blame, finding);
        } else if (const auto found = copies_.find(blame.link); isReachable(found, supplier)) {
            finding.code = FindingCode::UnreachableLibrary;
            explainUnreachable(analysis_, blame.link, found.fitting, finding);
            return finding;
        } else if (explainMissingLink(found, finding) ||
                   explainForeignNeighbour(blame, found, supplier, finding)) {
            return finding;
        } else {
            finding.message = name + " is missing";
            finding.cause = "Libraries are missing";
            addNearMisses(found, supplier, finding);
            // A supplier knows better how to install it.
            if (const auto& others = found.otherVersions;
                !others.empty() &&
                (!supplier || (others.front().file->isPacked && supplier->kind == Supplier::Kind::Ordinary)))
                finding.fixes = fixesForOtherVersion(analysis_, blame, others.front());
        }
        if (supplier)
            addSupplier(*supplier, finding);
        addHostAdvice(blame, finding);
        if (finding.fixes.empty())
            finding.fixes.push_back({ofWindows ? "It is a part of Windows that this edition lacks; add the "
                                                 "feature, or use a full edition"
                                               : generalFix(blame)});
        return finding;
    }

private:
    bool explainLostFile(const Blame& blame, Finding& finding) const {
        const LostFile* lost = blame.link.process->lostFile(blame.node.name, target_);
        if (lost == nullptr)
            return blame.link.from == none;
        finding.message = fmt::format("{} is missing from {}", blame.node.name, lost->package);
        finding.cause = "Files are missing from " + lost->package;
        finding.evidence.push_back(lost->evidence);
        finding.fixes = {lost->fix};
        return true;
    }

    /// The only copies are for CPUs of some level, and the target's CPU is unknown.
    bool explainCpuLevel(const Blame& blame, Finding& finding) const {
        if (target_.platform.os != Os::Linux || target_.platform.musl || target_.glibc.settings.x86Level)
            return false;
        for (const Attempt& attempt : blame.link.tried) {
            const std::string folder = joinPath(folderOf(attempt.path), "glibc-hwcaps");
            const auto copies = analysis_.files.expand(joinPath(folder, "*/" + blame.node.name));
            if (copies.empty() || !isAbsolute(attempt.path))
                continue;
            const auto level = fileNameOf(folderOf(copies.front()));
            finding.message = fmt::format("{} is there only for CPUs of level {}", blame.node.name, level);
            finding.guesses.push_back(fmt::format("The machine's CPU is below {}", level));
            finding.undecided = true;
            finding.fixes = {
                {"On that machine, see whether the level is listed as supported", "ld.so --help"}};
            return true;
        }
        return false;
    }

    /// Some program's private copy of a redistributable or of Python is no cure.
    bool isReachable(const Copies::Found& found, const std::optional<Supplier>& supplier) const {
        return !found.fitting.empty() && !(target_.isWindows() && isPrerequisite(supplier)) &&
               !isListed(fileNameOf(found.fitting.front().path), "python-only");
    }

    /// The library is installed, but not under its soname.
    bool explainMissingLink(const Copies::Found& found, Finding& finding) const {
        const auto real = std::ranges::find_if(found.otherVersions, [&](const Copies::Copy& copy) {
            return copy.file->elf && copy.file->elf->soname() == finding.subject && !copy.file->isPacked;
        });
        if (real == found.otherVersions.end())
            return false;
        const std::string folder = target_.spelling(std::string(folderOf(real->path)));
        finding.code = FindingCode::UnreachableLibrary;
        finding.message = fmt::format("The link {} is missing or broken", finding.subject);
        finding.cause = "Links to libraries are missing or broken";
        finding.evidence.push_back(fmt::format("{} is {}, but the loader looks only for that very name",
                                               displayPath(real->path), finding.subject));
        addCopy(*real, finding);
        finding.fixes = {{"Make the links in its folder", commandToMakeLinks(folder)}};
        return true;
    }

    /// The copy that was shipped with the importer is for another CPU.
    bool explainForeignNeighbour(const Blame& blame, const Copies::Found& found,
                                 const std::optional<Supplier>& supplier, Finding& finding) const {
        const auto home = folderOf(analysis_.graph.nodes[blame.link.from].path);
        if (found.foreign.empty() || folderOf(found.foreign.front().path) != home || isPrerequisite(supplier))
            return false;
        const auto own = describe(found.foreign.front().file->identity.platforms.front());
        finding.code = FindingCode::WrongArchitecture;
        finding.message = fmt::format("The only {} is built for {}", finding.subject, own);
        finding.evidence.push_back(
            fmt::format("{} is built for {}", displayPath(found.foreign.front().path), own));
        finding.fixes = {{fmt::format("Use the build for {} instead, in a folder that the loader searches",
                                      describe(target_.platform))}};
        return true;
    }

    void explainAssemblyOfOtherCpu(const Blame& blame, Cpu cpu, Finding& finding) const {
        finding.code = FindingCode::WrongArchitecture;
        finding.windowsError = finding.windowsError != 0 ? windows_error::badImage : 0;
        finding.message = fmt::format("The manifest of {} asks for the {} build of {}",
                                      importersOf(analysis_.graph, blame), describe(cpu), blame.node.name);
        finding.evidence.push_back(
            fmt::format("The process is {}, so that build cannot load.", describe(target_.platform.cpu)));
        finding.owner = Owner::Publisher;
        finding.fixes = {{R"(The publisher should write processorArchitecture="*" in the manifest)"}};
    }

    void explainAssembly(const Blame& blame, Finding& finding) const {
        finding.windowsError = finding.windowsError != 0 ? windows_error::sideBySide : 0;
        const std::string importer = importersOf(analysis_.graph, blame);
        if (blame.link.missingVersions.empty()) {
            finding.code = FindingCode::DamagedFile;
            finding.subject = analysis_.graph.nodes[blame.link.from].name;
            finding.message = fmt::format("The manifest of {} is not valid", importer);
            finding.owner = Owner::Publisher;
            finding.fixes = {{"The publisher should correct the manifest"}};
            return;
        }
        finding.message = fmt::format("The side-by-side assembly {} is missing", blame.node.name);
        finding.evidence.push_back(
            fmt::format("The manifest of {} asks for version {}. A DLL on PATH cannot stand in for it.",
                        importer, blame.link.missingVersions.front()));
    }

    static void addNearMisses(const Copies::Found& found, const std::optional<Supplier>& supplier,
                              Finding& finding) {
        constexpr std::size_t mostShown = 2;
        const std::string& name = finding.subject;
        // The parts of a C++ runtime differ only in their digits.
        const bool versioned = !supplier || supplier->kind == Supplier::Kind::Ordinary;
        if (!found.fitting.empty())
            addCopy(found.fitting.front(), finding);
        for (std::size_t i = 0; versioned && i < std::min(found.otherVersions.size(), mostShown); ++i) {
            finding.evidence.push_back(
                fmt::format("needs {}; found {}", name, describe(found.otherVersions[i])));
            addCopy(found.otherVersions[i], finding);
        }
        if (versioned && !found.otherVersions.empty())
            finding.evidence.emplace_back(versionsDiffer);
        if (!found.fitting.empty())
            finding.evidence.push_back(
                fmt::format("{} is not where the loader looks", describe(found.fitting.front())));
        if (!found.foreign.empty())
            finding.evidence.push_back(
                fmt::format("{} is built for {}", displayPath(found.foreign.front().path),
                            describe(found.foreign.front().file->identity.platforms.front())));
    }

    void addSupplier(const Supplier& supplier, Finding& finding) const {
        finding.cause = capitalized(supplier.product) + " is missing";
        finding.owner = supplier.owner;
        finding.fixes.insert(finding.fixes.end(), supplier.fixes.begin(), supplier.fixes.end());
        const Binary* installed =
            supplier.kind == Supplier::Kind::Vc14 && !target_.isClean()
                ? analysis_.files.open(joinPath(target_.windows.systemFolder, "vcruntime140.dll")).binary
                : nullptr;
        if (installed != nullptr && installed->pe) {
            finding.cause = capitalized(supplier.product) + " is too old or incomplete";
            finding.evidence.push_back(
                fmt::format("It comes with {}. The installed one ({} {}) is too old or incomplete.",
                            supplier.product, describe(target_.platform.cpu), installed->pe->fileVersion()));
        } else if (finding.windowsError != windows_error::sideBySide || supplier.note.empty()) {
            finding.message += fmt::format(" (part of {})", supplier.product);
        }
        if (!supplier.note.empty())
            finding.evidence.push_back(supplier.note);
        if (target_.isClean() && isPrerequisite(supplier) && finding.severity == Severity::Error) {
            finding.severity = Severity::Warning;
            finding.message = fmt::format("{} must be installed with {}", finding.subject, supplier.product);
            finding.cause = capitalized(supplier.product) + " must be installed";
            finding.evidence.push_back(
                fmt::format("A fresh {} lacks it; many machines have it.",
                            target_.platform.musl ? "Alpine" : describe(target_.platform.os)));
        }
    }

    void addHostAdvice(const Blame& blame, Finding& finding) const {
        const Process& process = *blame.link.process;
        process.host->runtime->adviseOnMissing(*process.host, finding);
        if (mayComeWithJdk(blame) && !target_.isClean())
            finding.evidence.emplace_back(unknownJdkNote);
        if (process.unpacking && process.unpacking->adviseOnMissing != nullptr)
            process.unpacking->adviseOnMissing(
                target_, blame.link.openedByCode ? "" : analysis_.graph.nodes[finding.chain.front()].name,
                finding);
    }

    std::string generalFix(const Blame& blame) const {
        const auto variable = searchVariableOf(target_.platform.os);
        const Process& process = *blame.link.process;
        if (blame.link.assembly)
            return "Install the product that supplies the assembly, or put its folder beside the library";
        if (blame.link.opening != nullptr)
            return fmt::format("Copy it beside {}, or install the package that supplies it",
                               analysis_.graph.nodes[blame.link.from].name);
        if (process.unpacking)
            return fmt::format(
                "Add the jar that holds it to the class path, or install it and add its folder to {}",
                variable);
        if (needsAddedFolder(blame.link) && target_.isWindows())
            return "Install the package that supplies it, or pass its folder to os.add_dll_directory";
        return fmt::format("Install the package that supplies it, or add its folder to {}", variable);
    }

    const Analysis& analysis_;
    const Machine& target_;
    Copies& copies_;
    int cudaMajor_ = 0;
};

} // namespace

void checkMissingLibraries(const Analysis& analysis, Copies& copies, Findings& findings) {
    const auto blames = blameLinks(analysis.graph, [&](const Link& link) {
        return analysis.graph.nodes[link.to].status == ModuleStatus::Missing && !isLoadByName(link);
    });
    if (blames.empty())
        return;
    MissingLibraries check(analysis, copies);
    for (const Blame& blame : blames)
        if (auto finding = check.judge(blame))
            findings.push_back(std::move(*finding));
}

} // namespace loadlens
