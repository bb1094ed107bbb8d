#include "expect.h"

#include "process.h"

#include <loadlens/error.h>

#include <QString>

#include <algorithm>
#include <functional>
#include <sstream>

namespace loadlens::test {
namespace {

QString normalised(const std::string& text) {
    return QString::fromStdString(text).toLower().replace('\\', '/');
}

bool isProblem(const Finding& finding) {
    return finding.severity != Severity::Note;
}

std::string summary(Severity severity, FindingCode code, const std::string& subject) {
    return std::string(toString(severity)) + ' ' + std::string(toString(code)) + ' ' + subject;
}

Check everyEdge(const Report& report, const std::string& name, const std::string& what,
                const std::function<bool(const Edge&)>& fits) {
    const bool allFit = std::ranges::all_of(
        report.edges, [&](const Edge& edge) { return !samePath(edge.name, name) || fits(edge); });
    return holdsIn(report, edgeNamed(report, name) != nullptr && allFit, name + " is not " + what);
}

Check occurrences(const std::string& text, const std::vector<std::string>& facts, bool wanted) {
    const QString haystack = normalised(text);
    const auto wrong = std::ranges::find_if(
        facts, [&](const std::string& fact) { return haystack.contains(normalised(fact)) != wanted; });
    if (wrong == facts.end())
        return {};
    return {'"' + *wrong + (wanted ? "\" is not in:\n" : "\" should not be in:\n") + text};
}

template <typename Item>
const Item* named(const std::vector<Item>& items, const std::string& name) {
    const auto found =
        std::ranges::find_if(items, [&](const Item& item) { return samePath(item.name, name); });
    return found == items.end() ? nullptr : &*found;
}

} // namespace

Check holdsIn(const Report& report, bool condition, const std::string& what) {
    return condition ? Check{} : Check{what + '\n' + dump(report)};
}

Check loads(const Report& report) {
    return holdsIn(report, report.verdict == Verdict::Loads, "it should load");
}

Check fails(const Report& report) {
    return holdsIn(report, report.verdict == Verdict::Fails && !report.findings.empty(), "it should fail");
}

Check isSilent(const Report& report) {
    return holdsIn(report, loads(report).passed() && std::ranges::none_of(report.findings, isProblem),
                   "it should load without a warning");
}

Check finds(const Report& report, const Expected& expected) {
    std::string failure = "no " + summary(expected.severity, expected.code, expected.subject);
    for (const Finding& finding : report.findings) {
        if (finding.code != expected.code || finding.severity != expected.severity ||
            !samePath(finding.subject, expected.subject))
            continue;
        failure = mentions(textOf(finding), expected.facts).failure;
        if (expected.windowsError != 0 && finding.windowsError != expected.windowsError)
            failure = "the Windows error should be " + std::to_string(expected.windowsError);
        if (failure.empty())
            return {};
    }
    return holdsIn(report, false, failure);
}

Check findsOnly(const Report& report, const Expected& expected) {
    if (Check found = finds(report, expected); !found.passed())
        return found;
    if (std::ranges::count_if(report.findings, isProblem) != (expected.severity == Severity::Note ? 0 : 1))
        return holdsIn(report, false, "there are other problems");
    return holdsIn(report,
                   report.verdict == (expected.severity == Severity::Error ? Verdict::Fails : Verdict::Loads),
                   "the verdict does not fit the finding");
}

Check leavesOpen(const Report& report, Expected expected) {
    expected.severity = Severity::Warning;
    if (Check found = finds(report, expected); !found.passed())
        return found;
    const Finding& first = report.findings.front();
    return holdsIn(report,
                   report.verdict == Verdict::Unknown && first.undecided && !first.guesses.empty() &&
                       !first.fixes.empty(),
                   "the verdict should be unknown, with its guess and a step that settles it");
}

Check resolves(const Report& report, const std::string& name, const std::string& path) {
    return everyEdge(report, name, path, [&](const Edge& edge) {
        return samePath(report.modules.at(edge.to).path.value_or(""), path);
    });
}

Check resolvesBy(const Report& report, const std::string& name, SearchRule rule) {
    return everyEdge(report, name, "found by " + std::string(toString(rule)),
                     [&](const Edge& edge) { return edge.rule == rule; });
}

Check mentions(const std::string& text, const std::vector<std::string>& facts) {
    return occurrences(text, facts, true);
}

Check omits(const std::string& text, const std::vector<std::string>& facts) {
    return occurrences(text, facts, false);
}

std::string errorOf(const std::function<void()>& job) {
    try {
        job();
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

const Module* moduleNamed(const Report& report, const std::string& name) {
    return named(report.modules, name);
}

const Edge* edgeNamed(const Report& report, const std::string& name) {
    return named(report.edges, name);
}

bool samePath(const std::string& a, const std::string& b) {
    return normalised(a) == normalised(b);
}

std::string textOf(const Finding& finding) {
    std::string text = "    " + finding.message + '\n';
    for (const auto& line : finding.evidence)
        text += "    " + line + '\n';
    for (const Fix& fix : finding.fixes)
        text += "    fix: " + fix.text + ' ' + fix.command + '\n';
    return text;
}

std::string dump(const Report& report) {
    constexpr std::size_t edgeLimit = 25;
    std::ostringstream out;
    out << toString(report.verdict) << ": " << report.headline << '\n';
    for (const Finding& finding : report.findings)
        out << "  " << summary(finding.severity, finding.code, finding.subject) << " (Windows error "
            << finding.windowsError << ")\n"
            << textOf(finding);
    for (std::size_t i = 0; i < std::min(report.edges.size(), edgeLimit); ++i) {
        const Edge& edge = report.edges[i];
        const Module& target = report.modules.at(edge.to);
        out << "  " << report.modules.at(edge.from).name << " -> " << edge.name << " = "
            << target.path.value_or("no file") << " (" << toString(edge.kind) << ", "
            << toString(target.status) << ", " << (edge.rule ? toString(*edge.rule) : "no rule") << ")\n";
    }
    return out.str();
}

void logLines(const std::string& text) {
    for (const auto& line : linesOf(text))
        qInfo("%s", line.c_str());
}

} // namespace loadlens::test
