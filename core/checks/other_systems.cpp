#include "checks/other_systems.h"

#include "checks/proposals.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/commands.h"
#include "system/digest.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

constexpr std::string_view useMuslBuild =
    "Use the build for musl (Alpine), or run on a distribution or image with glibc, such as Debian";

/// "libomp" in /opt/homebrew/opt/libomp/lib. The name goes into a command, so it must be a plain one.
std::string_view formulaIn(std::string_view path) {
    for (const std::string_view prefix :
         {"/opt/homebrew/opt/", "/opt/homebrew/Cellar/", "/usr/local/opt/", "/usr/local/Cellar/"})
        if (const auto at = path.rfind(prefix); at != std::string_view::npos) {
            const auto rest = path.substr(at + prefix.size());
            const auto end = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789@+._-");
            if (end != std::string_view::npos && rest[end] == '/' && !rest.starts_with('-'))
                return rest.substr(0, end);
        }
    return {};
}

std::string_view formulaFor(const Link& link) {
    if (const auto formula = formulaIn(link.name); !formula.empty())
        return formula;
    // An rpath into a formula's folder tells only where the formula is named like the library.
    for (const Attempt& attempt : link.tried)
        if (const auto formula = formulaIn(attempt.path);
            !formula.empty() && contains(fileNameOf(link.name), formula.substr(0, formula.find('@'))))
            return formula;
    return {};
}

/// "11" stands for the last release of macOS 11.
bool isNewer(const std::string& minimum, const std::string& version) {
    return contains(version, ".") ? compareVersions(minimum, version) > 0
                                  : leadingNumber(minimum) > leadingNumber(version);
}

Fix fixToSign(const Node& node) {
    return node.isPacked() ? Fix{"The publisher should sign it before packing it (codesign --sign -)"}
                           : Fix{"Sign it ad hoc", commandToSign(displayPath(node.path))};
}

} // namespace

std::optional<Supplier> packageFor(const Link& link, const Machine& target) {
    const auto package = target.isMacOs() ? formulaFor(link) : std::string_view();
    if (package.empty())
        return std::nullopt;
    Supplier supplier;
    supplier.kind = Supplier::Kind::Prerequisite;
    supplier.product = fmt::format("Homebrew's {}", package);
    supplier.fixes = {{"Install it", fmt::format("brew install {}", package)}};
    return supplier;
}

void explainRefusalByDyld(const Blame& blame, const Refusal& refusal, Finding& finding) {
    finding.message = fmt::format("{} {}", blame.node.name, refusal.reason);
    finding.owner = Owner::Publisher;
    if (refusal.dyldRule == DyldRule::OtherTeam) {
        finding.certainty = Certainty::Likely;
        finding.cause = "The host loads only libraries that its own team has signed";
        finding.evidence.emplace_back("The host is hardened, and validates the libraries that it loads.");
        finding.fixes = {{"Sign the library with the host's identity, or give the host the entitlement "
                          "com.apple.security.cs.disable-library-validation"}};
    } else {
        finding.cause = "Libraries have no code signature";
        finding.evidence.emplace_back(
            "On Apple silicon all code must be signed; an ad hoc signature will do.");
        finding.fixes = {fixToSign(blame.node)};
    }
}

void explainRefusalByMusl(const Blame& blame, const Refusal& refusal, Finding& finding) {
    if (refusal.muslRule == MuslRule::InitialExecTls) {
        finding.message = blame.node.name + " uses a kind of thread-local storage that musl cannot load late";
        if (blame.node.isPacked())
            finding.fixes = {{"Unpack it, and have it loaded as the program starts"}};
        else if (canBePreloaded(blame.node.file))
            finding.fixes = {{.change = Change{.preloads = {blame.node.path}}}};
        finding.fixes.push_back({"The publisher should build it without -ftls-model=initial-exec"});
        return;
    }
    finding.message = fmt::format("{} is built for {}, not for musl", blame.node.name,
                                  refusal.muslRule == MuslRule::OtherOs
                                      ? describe(blame.node.file->identity.platforms.front().os)
                                      : "glibc");
    finding.cause = "Libraries are built for another C library";
    if (blame.link.process->rules().binding == HostRules::Binding::AtFirstCall &&
        refusal.muslRule == MuslRule::NeedsGlibcFunctions) {
        finding.certainty = Certainty::Likely;
        finding.evidence.emplace_back(
            "A JVM binds lazily: it may load, and die only at the first such call.");
    }
    finding.fixes = {{std::string(useMuslBuild)}};
}

void checkMinimumMacOs(const Analysis& analysis, Findings& findings) {
    const Platform& platform = analysis.target.platform;
    for (ModuleId id = 0; !platform.version.empty() && id < analysis.graph.nodes.size(); ++id) {
        const Node& node = analysis.graph.nodes[id];
        const MachOFile* file = node.file != nullptr ? node.file->sliceFor(platform.cpu) : nullptr;
        if (file == nullptr || node.status == ModuleStatus::Rejected ||
            !isNewer(file->minimumOs(), platform.version))
            continue;
        Finding& finding = findings.emplace_back(
            Finding{FindingCode::OsTooOld, Severity::Warning, Certainty::Likely, node.name});
        finding.message = fmt::format("{} is built for macOS {} or later", node.name, file->minimumOs());
        finding.cause = "Libraries are built for a newer macOS";
        finding.evidence = {
            fmt::format("This is macOS {}. It fails there if it uses anything newer.", platform.version)};
        finding.fixes = {{fmt::format("Use macOS {} or later, or an older release", file->minimumOs())},
                         {"Or, as the publisher, build with a lower MACOSX_DEPLOYMENT_TARGET"}};
        finding.chain = analysis.graph.chainTo(id);
    }
}

void checkEditedSignatures(const Analysis& analysis, Findings& findings) {
    for (ModuleId id = 0; analysis.target.platform.cpu == Cpu::Arm64 && id < analysis.graph.nodes.size();
         ++id) {
        const Node& node = analysis.graph.nodes[id];
        const MachOFile* file = node.file != nullptr ? node.file->sliceFor(Cpu::Arm64) : nullptr;
        if (file == nullptr || node.status == ModuleStatus::Rejected ||
            file->signature().firstPageHash.empty() ||
            sha256Of(file->signature().firstPage.span(), {}) ==
                hexDigits(file->signature().firstPageHash.span()))
            continue;
        Finding& finding = findings.emplace_back(
            Finding{FindingCode::BlockedByPolicy, severityOf(node.stake), Certainty::Likely, node.name});
        finding.message = node.name + " was edited after it was signed";
        finding.cause = editedAfterSigning;
        finding.evidence = {"On Apple silicon, a process that loads such a file is killed."};
        finding.fixes = {fixToSign(node)};
        finding.owner = node.isPacked() ? Owner::Publisher : Owner::User;
        finding.chain = analysis.graph.chainTo(id);
    }
}

void checkGlibcFilesOnMusl(const Analysis& analysis, Findings& findings) {
    for (ModuleId id = 0; id < analysis.graph.nodes.size(); ++id) {
        const Node& node = analysis.graph.nodes[id];
        if (node.file == nullptr || node.status == ModuleStatus::Rejected || !node.file->isForGlibc())
            continue;
        Finding& finding = findings.emplace_back(
            Finding{FindingCode::WrongLibc, Severity::Warning, Certainty::Possible, node.name});
        finding.message = node.name + " is built for glibc, not for musl";
        finding.cause = "Libraries for glibc run on musl only by luck";
        finding.evidence = {"musl accepts such a file when it has every symbol, but the two C libraries "
                            "differ in places, so it may crash later."};
        finding.fixes = {{std::string(useMuslBuild)}};
        finding.chain = analysis.graph.chainTo(id);
    }
}

} // namespace loadlens
