#include "report/platform_table.h"

#include "checks/windows_parts.h"
#include "knowledge/suppliers.h"
#include "knowledge/windows_tables.h"
#include "loader/loader.h"
#include "model/problems.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

bool isRowOf(const PlatformCount& row, Platform platform) {
    platform.version.clear();
    return row.platform == platform;
}

std::string oldestSystemOf(const Analysis& analysis) {
    constexpr std::string_view glibcPrefix = "GLIBC_";
    std::string_view glibc;
    std::string macOs;
    int build = 0;
    for (const Link& link : analysis.graph.links) {
        const Node& node = analysis.graph.nodes[link.to];
        if (link.stake <= Stake::Optional)
            continue;
        if (analysis.target.isWindows() && node.status != ModuleStatus::Found)
            build = std::max({build, firstWindowsBuildWith(link.name).value_or(0),
                              newestWindowsImport(analysis.graph, link).build});
        if (node.file == nullptr || !analysis.files.isMounted(node.path))
            continue;
        if (const MachOFile* slice = node.file->sliceFor(analysis.target.platform.cpu);
            slice != nullptr && compareVersions(slice->minimumOs(), macOs) > 0)
            macOs = slice->minimumOs();
        if (!node.file->elf)
            continue;
        for (const ElfVersion& version : node.file->elf->versions())
            if (!version.library.empty() && !version.weak && matchesPattern(version.name, "GLIBC_#*") &&
                compareVersions(version.name, glibc) > 0)
                glibc = version.name;
    }
    if (!macOs.empty())
        return "macOS " + macOs;
    if (!glibc.empty())
        return fmt::format("glibc {}", glibc.substr(glibcPrefix.size()));
    return build > firstWindows10Build ? describeWindowsBuild(build) : "";
}

std::vector<std::string> prerequisitesOf(const Analysis& analysis) {
    std::vector<std::string> products;
    for (const Link& link : analysis.graph.links) {
        if (link.from == none || link.stake <= Stake::Optional ||
            analysis.graph.nodes[link.to].status != ModuleStatus::Missing)
            continue;
        if (const auto supplier = supplierOf(link.name, analysis.target.platform); isPrerequisite(supplier))
            appendUnique(products, supplier.value_or(Supplier{}).product);
    }
    return products;
}

/// Without what points into the other report's graph.
Finding seenFromElsewhere(const Platform& platform, Finding finding) {
    const std::string where = fmt::format("On {}{}: ", describe(platform),
                                          platform.version.empty() ? "" : " (" + platform.version + ')');
    finding.message.insert(0, where);
    finding.platform = platform;
    // What one remedy cures is merged within its platform only.
    if (!finding.cause.empty())
        finding.cause.insert(0, where);
    finding.chain.clear();
    finding.edges.clear();
    finding.evidence.push_back(fmt::format("--platform {} alone shows more.", toString(platform)));
    return finding;
}

/// A jar that lacks a platform which only its neighbours serve was not meant for it.
void forgiveAbsentNatives(Report& report) {
    std::erase_if(report.findings,
                  [](const Finding& each) { return each.code == FindingCode::NoNativeForPlatform; });
    report.verdict = verdictOf(report.findings, report.strict);
}

void addAsWarnings(const Report& there, Report& report) {
    for (const Finding& problem : problems(there))
        if (predictsFailure(problem)) {
            Finding& warning = report.findings.emplace_back(seenFromElsewhere(there.platform, problem));
            warning.severity = Severity::Warning;
            warning.undecided = false;
        }
    sortFindings(report.findings);
}

/// The first report with the worst verdict, and the errors and warnings of the others.
Report ledByWorst(std::vector<Report> reports) {
    const auto lead = std::ranges::min_element(reports, {}, [](const Report& report) {
        // An error tells more than a warning that fails a strict verdict.
        return std::tuple(verdictOf(report.findings, false) != Verdict::Fails,
                          report.verdict != Verdict::Fails, report.verdict != Verdict::Unknown);
    });
    for (const Report& other : reports) {
        if (&other == &*lead)
            continue;
        for (const Finding& finding : other.findings)
            if (finding.severity != Severity::Note)
                lead->findings.push_back(seenFromElsewhere(other.platform, finding));
        for (const std::string& gap : other.notChecked)
            appendUnique(lead->notChecked, gap);
        lead->noNativeCode = lead->noNativeCode && other.noNativeCode;
    }
    sortFindings(lead->findings);
    return std::move(*lead);
}

} // namespace

void addOwnPlatformRow(const Analysis& analysis, Report& report) {
    if (analysis.inputs.archives.empty())
        return;
    for (PlatformCount& row : report.platforms)
        if (isRowOf(row, report.platform)) {
            row.verdict = report.verdict;
            row.oldest = printable(oldestSystemOf(analysis));
            row.problem = decidingMessage(report.findings, report.strict);
            if (analysis.target.isClean())
                row.prerequisites = prerequisitesOf(analysis);
        }
}

void addVerdictOfThisMachine(const Report& here, Report& report) {
    std::erase_if(report.findings, [](const Finding& finding) {
        return finding.code == FindingCode::NoNativeForPlatform && finding.severity == Severity::Warning &&
               finding.chain.empty();
    });
    const std::string own =
        fmt::format("The rest of this report is about {}, which it is built for.", describe(report.platform));
    std::vector<Finding> errors;
    for (const Finding& finding : here.findings)
        if (finding.severity == Severity::Error) {
            Finding& error = errors.emplace_back(finding);
            error.message += error.code == FindingCode::NoNativeForPlatform ? ", this machine" : "";
            error.evidence.push_back(own);
            error.platform = here.platform;
            error.chain.clear();
            error.edges.clear();
        }
    report.findings.insert(report.findings.begin(), errors.begin(), errors.end());
    report.verdict = Verdict::Fails;
    report.headline = here.headline;
}

void addOtherPlatformRows(const Request& request, const std::function<Report(const Request&)>& judge,
                          Report& report) {
    std::vector<PlatformCount> rows;
    std::vector<Report> reports;
    for (const PlatformCount& row : report.platforms) {
        // A jar's builds for Android load only from an app, which has to pack them first.
        if (row.verdict || !hasModelledLoader(row.platform.os) || row.platform.os == Os::Android) {
            rows.push_back(row);
            continue;
        }
        Request other = request;
        other.platform = row.platform;
        Report there;
        try {
            there = judge(other);
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            const std::string reason = fmt::format("{}: {}", describe(row.platform), error.what());
            // A strict verdict speaks for every platform.
            if (request.strict)
                throw Error("cannot judge " + reason);
            report.notChecked.push_back(printable(reason));
            rows.push_back(row);
            continue;
        }
        // The row is gone if unpacking showed that its files are for another C library.
        const auto judged = std::ranges::find(there.platforms, row.platform, &PlatformCount::platform);
        if (judged == there.platforms.end())
            continue;
        rows.push_back(*judged);
        forgiveAbsentNatives(there);
        reports.push_back(std::move(there));
    }
    if (request.strict) {
        reports.insert(reports.begin(), std::move(report));
        report = ledByWorst(std::move(reports));
    } else {
        for (const Report& there : reports)
            addAsWarnings(there, report);
    }
    report.platforms = std::move(rows);
}

Report joinPlatforms(std::vector<Report> reports) {
    std::vector<PlatformCount> rows;
    for (const Report& report : reports) {
        const auto own = std::ranges::find_if(
            report.platforms, [&](const PlatformCount& row) { return isRowOf(row, report.platform); });
        PlatformCount& row = rows.emplace_back(own != report.platforms.end() ? *own : PlatformCount{});
        row.platform = report.platform;
        row.verdict = report.verdict;
        row.problem = decidingMessage(report.findings, report.strict);
    }
    for (const PlatformCount& held : reports.front().platforms)
        if (std::ranges::none_of(reports,
                                 [&](const Report& report) { return isRowOf(held, report.platform); }))
            rows.push_back(held);
    Report joined = ledByWorst(std::move(reports));
    joined.platforms = std::move(rows);
    return joined;
}

} // namespace loadlens
