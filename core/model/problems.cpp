#include "model/problems.h"

#include "model/text.h"

#include <set>
#include <unordered_map>

namespace loadlens {
namespace {

Finding merge(const std::vector<const Finding*>& members) {
    Finding merged = *members.front();
    if (members.size() == 1)
        return merged;
    merged.message = merged.cause;
    constexpr std::size_t mostParticularLines = 3;
    std::vector<std::string> subjects;
    std::vector<std::string> particular;
    std::set<std::pair<std::string_view, std::string_view>> fixesSeen;
    merged.fixes.clear();
    for (const Finding* member : members) {
        subjects.push_back(member->subject);
        for (const auto& line : member->evidence) {
            // Evidence about one member would mislead under the shared heading, unless it names that member.
            if (contains(line, member->subject) && particular.size() < mostParticularLines)
                appendUnique(particular, line);
        }
        std::erase_if(merged.evidence,
                      [&](const std::string& line) { return !holds(member->evidence, line); });
        for (const Fix& fix : member->fixes)
            if (fixesSeen.emplace(fix.text, fix.command).second)
                merged.fixes.push_back(fix);
        if (member != members.front())
            merged.edges.insert(merged.edges.end(), member->edges.begin(), member->edges.end());
    }
    std::erase_if(particular, [&](const std::string& line) { return holds(merged.evidence, line); });
    removeRepeats(subjects);
    particular.insert(particular.begin(), listOf(subjects, subjects.size() > 8 ? 2 : 8));
    merged.evidence.insert(merged.evidence.begin(), particular.begin(), particular.end());
    return merged;
}

} // namespace

Owner ownerOf(const Finding& finding) {
    const bool builtWrongly =
        finding.code == FindingCode::BuilderOnlyRuntime || finding.code == FindingCode::JniMismatch;
    return finding.owner.value_or(builtWrongly ? Owner::Publisher : Owner::User);
}

bool isFailure(const Finding& finding, bool strict) {
    return finding.severity <= (strict ? Severity::Warning : Severity::Error);
}

Verdict verdictOf(const std::vector<Finding>& findings, bool strict) {
    const auto fails = [&](const Finding& finding) { return isFailure(finding, strict); };
    return std::ranges::any_of(findings, fails) ? Verdict::Fails : Verdict::Loads;
}

std::vector<std::size_t> problemOfEach(const std::vector<Finding>& findings) {
    std::vector<std::size_t> indexes;
    std::unordered_map<std::string, std::size_t> problemOfCause;
    std::size_t count = 0;
    for (const Finding& finding : findings) {
        std::size_t problem = count;
        if (!finding.cause.empty())
            problem =
                problemOfCause.try_emplace(finding.cause + std::string(toString(finding.severity)), count)
                    .first->second;
        count = std::max(count, problem + 1);
        indexes.push_back(problem);
    }
    return indexes;
}

std::vector<Finding> problems(const Report& report) {
    const auto indexes = problemOfEach(report.findings);
    std::vector<std::vector<const Finding*>> groups;
    for (std::size_t i = 0; i < indexes.size(); ++i) {
        groups.resize(std::max(groups.size(), indexes[i] + 1));
        groups[indexes[i]].push_back(&report.findings[i]);
    }
    std::vector<Finding> result;
    result.reserve(groups.size());
    for (const auto& members : groups)
        result.push_back(merge(members));
    return result;
}

} // namespace loadlens
