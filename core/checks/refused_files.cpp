#include "checks/blame.h"
#include "checks/damage.h"
#include "checks/glibc_rules.h"
#include "checks/other_systems.h"
#include "checks/proposals.h"
#include "checks/unreachable.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

void explainWrongCpu(const Analysis& analysis, const Blame& blame, const Refusal& refusal, Finding& finding) {
    const HostProgram& host = *blame.link.process->host;
    const auto wanted = describe(analysis.target.platform.cpu);
    const Cpu own = blame.node.file->identity.platforms.front().cpu;
    finding.message = fmt::format("{} {}", blame.node.name, refusal.reason);
    finding.cause = fmt::format("Libraries are built for {}, not {}", describe(own), wanted);
    if (blame.node.file != host.file)
        finding.evidence.push_back(fmt::format(
            "The process ({}) is {}, and so must be everything that it loads.", host.name(), wanted));
    finding.fixes.push_back({fmt::format("Use the {} build instead", wanted)});
    if (blame.link.from != none && !isLoadByName(blame.link))
        return;
    if (const auto note = host.rules().wrongCpuNoteOnWindows; !note.empty() && analysis.target.isWindows())
        finding.evidence.emplace_back(note);
    for (const HostProgram* other : analysis.hosts.all(*host.runtime))
        if (other->info.cpu == own && own != host.info.cpu) {
            finding.fixes.push_back(
                {.text = fmt::format("Run it with {}, which is {}", analysis.target.spelling(other->path),
                                     describe(own)),
                 .change = Change{.host = other->path}});
            break;
        }
}

void explainUnreadable(const std::string& name, int windowsError, Finding& finding) {
    if (windowsError != 0 && finding.windowsError != 0)
        finding.windowsError = windowsError;
    if (windowsError == windows_error::sharingViolation) {
        finding.message = name + " is locked by another program";
        finding.certainty = Certainty::Likely;
        finding.fixes = {{"End the program that has it open, or wait until it is written or scanned"}};
    } else if (windowsError == windows_error::virusFound || windowsError == windows_error::virusRemoved) {
        finding.message = "The virus scanner blocks " + name;
        finding.fixes = {
            {"Look into the scanner's history; get the file again from its publisher, or have it allowed"}};
    } else {
        finding.message = name + " cannot be read";
        finding.cause = "Libraries cannot be read";
        finding.fixes = {
            {windowsError == 0 || windowsError == windows_error::accessDenied
                 ? "Give the user who runs the program the right to read it"
                 : "Copy it to a local disk; in OneDrive, choose \"Always keep on this device\""}};
    }
}

void explainOtherRefusal(const Analysis& analysis, const Blame& blame, const Refusal& refusal,
                         Finding& finding) {
    const std::string& name = blame.node.name;
    const Binary* file = blame.node.file;
    if (refusal.code == FindingCode::WrongLibc) {
        finding.message = fmt::format("{} {}, not for glibc", name, refusal.reason);
        finding.cause = "Libraries are built for another C library";
        finding.fixes = {{"Use the build for Linux with glibc"}};
    } else if (refusal.outcome == Outcome::Unreadable) {
        explainUnreadable(name, refusal.windowsError, finding);
    } else if (file != nullptr && file->damage.empty()) {
        finding.message = fmt::format("{} {}", name, refusal.reason);
        finding.fixes = {{"Replace it with the library that is built for this platform"}};
    } else {
        explainDamage(blame, refusal, analysis.files, finding);
    }
}

} // namespace

void checkRefusedFiles(const Analysis& analysis, Copies& copies, Findings& findings) {
    for (const Blame& blame :
         blameLinks(analysis.graph, [](const Link& link) { return link.refusal.has_value(); })) {
        const Refusal refusal = blame.link.refusal.value_or(Refusal{});
        Finding finding = findingFor(analysis, blame, refusal.code,
                                     refusal.outcome == Outcome::Unreadable ? windows_error::accessDenied
                                                                            : windows_error::badImage);
        if (blame.link.from == none)
            finding.guesses.clear();
        finding.evidence.push_back(fmt::format("{} {}", displayPath(blame.node.path), refusal.reason));
        if (refusal.advice) {
            finding.message = fmt::format("{} {}", blame.node.name, refusal.reason);
            finding.windowsError = 0;
            addAdvice(*refusal.advice, finding);
            findings.push_back(std::move(finding));
            continue;
        }
        if (refusal.glibcRule)
            explainGlibcRule(*refusal.glibcRule, analysis.target, blame, finding);
        else if (refusal.code == FindingCode::WrongArchitecture)
            explainWrongCpu(analysis, blame, refusal, finding);
        else if (refusal.outcome == Outcome::Refused && analysis.target.isMacOs())
            explainRefusalByDyld(blame, refusal, finding);
        else if (refusal.outcome == Outcome::Refused && analysis.target.platform.musl)
            explainRefusalByMusl(blame, refusal, finding);
        else
            explainOtherRefusal(analysis, blame, refusal, finding);
        auto fitting =
            blame.link.from == none ? std::vector<Copies::Copy>() : copies.find(blame.link).fitting;
        std::erase_if(fitting, [&](const Copies::Copy& copy) { return copy.file == blame.node.file; });
        if (!fitting.empty()) {
            finding.evidence.push_back(fmt::format("{} would fit", describe(fitting.front())));
            std::vector<Fix> proposals = proposalsToReach(analysis, blame.link, fitting);
            // Moving a useless file is easier than changing a program.
            const auto needsCode = [](const Fix& fix) {
                return fix.change && !fix.change->loadedFirst.empty();
            };
            if (auto removal = proposalToRemove(analysis, blame.link); removal && !refusal.skipped)
                proposals.insert(std::ranges::find_if(proposals, needsCode), std::move(*removal));
            finding.fixes.insert(finding.fixes.begin(), proposals.begin(), proposals.end());
        }
        findings.push_back(std::move(finding));
    }
}

void checkManagedAssemblies(const Analysis& analysis, Findings& findings) {
    std::set<const Binary*> isRead;
    for (const Process& process : analysis.plan.processes)
        for (const LoadStep& step : process.steps)
            if (step.isManaged)
                isRead.insert(analysis.files.open(step.path).binary);
    for (ModuleId id = 0; id < analysis.graph.nodes.size(); ++id) {
        const Node& node = analysis.graph.nodes[id];
        if (!node.root || node.status == ModuleStatus::Rejected || node.file == nullptr || !node.file->pe ||
            !node.file->pe->isManaged() || isRead.contains(node.file))
            continue;
        Finding& finding = findings.emplace_back(
            Finding{FindingCode::ManagedAssembly, Severity::Note, Certainty::Proven, node.name});
        finding.message = node.name + " is a .NET assembly";
        finding.cause = "Some files are .NET assemblies";
        finding.evidence = {
            "Only its native imports were checked here; to follow its P/Invoke calls, check it on its own."};
        finding.chain = {id};
    }
}

} // namespace loadlens
