#include "checks/blame.h"
#include "checks/glibc_rules.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/machine.h"

#include <fmt/format.h>

#include <array>

namespace loadlens {
namespace {

/// Files under /proc have no size, so they cannot be mapped.
std::string textOfFile(const std::string& path) {
    constexpr std::size_t longest = 1U << 22U;
    std::string text;
    std::array<std::uint8_t, 8192> buffer = {};
    const ReadAt read = kindOf(path) == FileKind::File ? openForReads(path) : ReadAt();
    for (std::size_t count = 0; read && text.size() < longest && (count = read(text.size(), buffer)) != 0;)
        text += Bytes(buffer).slice(0, count).text();
    return text;
}

/// The target's mount points, by its own paths.
class Mounts {
public:
    explicit Mounts(const Machine& target) {
        std::string table = textOfFile(target.root + "/proc/mounts");
        if (table.empty() && target.kind == MachineKind::Root)
            table = textOfFile(target.root + "/etc/fstab");
        for (const auto line : split(table, "\n")) {
            auto fields = split(line, " \t\r");
            std::erase(fields, "");
            if (fields.size() >= 4 && !fields[0].starts_with('#'))
                points_.emplace_back(replaced(fields[1], "\\040", " "),
                                     holds(split(fields[3], ","), "noexec"));
        }
    }

    /// The mount point that holds the path; empty unless it forbids execution.
    std::string noexecPointOf(std::string_view path) const {
        std::string_view holder;
        bool forbids = false;
        for (const auto& [point, noexec] : points_)
            // A later mount hides what was mounted at or below its point.
            if (point == "/" ? holder.size() <= 1 : isWithin(path, point)) {
                holder = point;
                forbids = noexec;
            }
        return std::string(forbids ? holder : "");
    }

private:
    std::vector<std::pair<std::string, bool>> points_;
};

/// The JVM ignores TMPDIR, but takes options from these variables; the last one counts.
std::string javaTempFolder(const Machine& target) {
    constexpr std::string_view option = "-Djava.io.tmpdir=";
    std::string folder = "/tmp";
    if (target.kind != MachineKind::This)
        return folder;
    for (const char* variable : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}) {
        const std::string options = environmentValue(variable);
        for (const auto word : split(options, " "))
            if (word.starts_with(option))
                folder = trim(word.substr(option.size()), "\"'");
    }
    return realPath(folder);
}

/// JavaCPP, DJL and JNA unpack into caches of their own.
bool isUnpackedToTemp(const Link& link) {
    return link.from == none && link.process->host->info.kind == HostKind::Java &&
           (link.process->framework == Framework::None || link.process->framework == Framework::OnnxRuntime);
}

} // namespace

void checkNoexecMounts(const Analysis& analysis, Findings& findings) {
    const Machine& target = analysis.target;
    if (target.isClean())
        return;
    // Read at the first need: a check of system libraries has none.
    std::optional<Mounts> mounts;
    const auto pointOfPath = [&](const std::string& path) {
        return (mounts ? *mounts : mounts.emplace(target)).noexecPointOf(path);
    };
    std::map<ModuleId, std::string> pointOfNode;
    const auto pointOf = [&](const Link& link) -> std::string {
        const Node& node = analysis.graph.nodes[link.to];
        if (node.file == nullptr || node.status != ModuleStatus::Found || link.refusal)
            return {};
        if (analysis.files.isMounted(node.path))
            return isUnpackedToTemp(link) ? pointOfPath(javaTempFolder(target)) : "";
        const auto [known, fresh] = pointOfNode.try_emplace(link.to);
        if (fresh && target.root.empty())
            known->second = pointOfPath(analysis.files.realPath(node.path));
        else if (fresh && isWithin(node.path, target.root))
            known->second = pointOfPath(node.path.substr(target.root.size()));
        return known->second;
    };
    for (const Blame& blame :
         blameLinks(analysis.graph, [&](const Link& link) { return !pointOf(link).empty(); })) {
        Finding finding = findingFor(analysis, blame, FindingCode::BlockedByPolicy);
        finding.cause = pointOf(blame.link) + " is mounted noexec";
        finding.evidence.emplace_back(R"(The loader says "failed to map segment from shared object".)");
        if (isInArchive(blame.node.path)) {
            finding.certainty = Certainty::Likely;
            finding.message =
                fmt::format("{} would be unpacked to a folder that is mounted noexec", blame.node.name);
            finding.evidence.push_back(
                fmt::format("Java's temp folder is {}, and {}.", javaTempFolder(target), finding.cause));
            finding.fixes = {
                {"Move java.io.tmpdir to a folder that allows execution",
                 R"(mkdir -p ~/tmp && export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djava.io.tmpdir=$HOME/tmp")"}};
        } else {
            finding.message = fmt::format("{} cannot be run: {}", blame.node.name, finding.cause);
            finding.fixes = {
                {"Move it to a folder that allows execution; if Java unpacked it, move java.io.tmpdir"}};
        }
        findings.push_back(std::move(finding));
    }
}

void checkBorrowedTls(const Analysis& analysis, Findings& findings) {
    const std::uint64_t reserve = analysis.target.glibc.settings.staticTlsReserve;
    const auto elfOf = [&](ModuleId id) {
        const Binary* file = id != none ? analysis.graph.nodes[id].file : nullptr;
        return file != nullptr && file->elf && !analysis.graph.nodes[id].loadsAtStart ? &*file->elf : nullptr;
    };
    // One initial-exec reference moves all of its provider's thread-local variables into the static block.
    const auto bytesOf = [&](const Link& link) -> std::uint64_t {
        const ElfFile* user = elfOf(link.from);
        const ElfFile* provider = link.refusal ? nullptr : elfOf(link.to);
        const auto* tls = provider != nullptr ? provider->header().find(ElfHeader::Tls) : nullptr;
        const auto isProvided = [&](std::string_view name) { return provider->defines(ElfQuery(name)); };
        return user != nullptr && tls != nullptr &&
                       tls->memorySize >= reserve + LoaderSettings::tlsBlockAlignment &&
                       std::ranges::any_of(user->initialExecImports(), isProvided)
                   ? tls->memorySize
                   : 0;
    };
    for (const Blame& blame :
         blameLinks(analysis.graph, [&](const Link& link) { return bytesOf(link) != 0; })) {
        Finding finding = findingFor(analysis, blame, FindingCode::StaticTls);
        finding.certainty = Certainty::Likely;
        finding.message = blame.node.name + " finds no room for its thread-local variables";
        finding.evidence = {fmt::format("{} reaches them at a fixed offset, which takes {} bytes of static "
                                        "thread-local storage; after "
                                        "a program's start glibc has about {}.",
                                        analysis.graph.nodes[blame.link.from].name, bytesOf(blame.link),
                                        reserve),
                            R"(The loader says "cannot allocate memory in static TLS block".)"};
        finding.fixes = fixesForStaticTls(blame.node, bytesOf(blame.link));
        findings.push_back(std::move(finding));
    }
}

void checkStaticTls(const Analysis& analysis, Findings& findings) {
    const std::uint64_t reserve = analysis.target.glibc.settings.staticTlsReserve;
    // Other libraries may have taken the optional part, as an optimisation.
    const std::uint64_t surelyFree = reserve - LoaderSettings::usualOptionalTls;
    const auto bytesOf = [&](const Link& link) -> std::uint64_t {
        const Node& node = analysis.graph.nodes[link.to];
        const bool loadedLater =
            (!link.process->judgesHost || link.openedByCode) && !link.refusal && !node.loadsAtStart;
        return loadedLater && node.file != nullptr && node.file->elf ? node.file->elf->staticTlsBytes() : 0;
    };
    const auto users = blameLinks(analysis.graph, [&](const Link& link) { return bytesOf(link) != 0; });
    std::map<const Process*, std::uint64_t> totals;
    for (const Blame& user : users)
        totals[user.link.process] += bytesOf(user.link);
    for (const Blame& user : users) {
        const auto isLarger = [&](const Blame& other) {
            return other.link.process == user.link.process && bytesOf(other.link) > bytesOf(user.link);
        };
        if (totals[user.link.process] <= surelyFree || std::ranges::any_of(users, isLarger))
            continue;
        Finding finding = findingFor(analysis, user, FindingCode::StaticTls);
        finding.severity = std::max(finding.severity, Severity::Warning);
        finding.certainty = Certainty::Possible;
        finding.message = user.node.name + " may find no room in static TLS";
        finding.cause = "Libraries may find no room in static TLS";
        finding.evidence = {
            fmt::format("{} needs {} bytes; glibc keeps about {} for all that load after start-up.",
                        user.node.name, bytesOf(user.link), reserve),
            R"(The loader then says "cannot allocate memory in static TLS block".)"};
        finding.fixes = fixesForStaticTls(user.node, totals[user.link.process]);
        findings.push_back(std::move(finding));
    }
}

} // namespace loadlens
