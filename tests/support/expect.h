#pragma once

#include <loadlens/report.h>

#include <functional>
#include <string>
#include <vector>

/// Ends the test with the reason, and the whole report, when a Check did not pass.
#define EXPECT(...)                                                                                          \
    do {                                                                                                     \
        const ::loadlens::test::Check expectedCheck = (__VA_ARGS__);                                         \
        if (!expectedCheck.passed()) {                                                                       \
            ::loadlens::test::logLines(expectedCheck.failure);                                               \
            QFAIL(#__VA_ARGS__);                                                                             \
        }                                                                                                    \
    } while (false)

namespace loadlens::test {

struct Check {
    /// Empty when it passed.
    std::string failure = {};

    [[nodiscard]] bool passed() const { return failure.empty(); }
};

/// A finding as a test describes it.
struct Expected {
    FindingCode code = FindingCode::MissingLibrary;
    std::string subject = {};
    /// Must occur in its message, evidence or fixes; see mentions().
    std::vector<std::string> facts = {};
    Severity severity = Severity::Error;
    /// 0 leaves it unchecked.
    int windowsError = 0;
};

/// It loads; warnings are allowed.
Check loads(const Report& report);
/// It fails, and a finding says why.
Check fails(const Report& report);
/// It loads, without an error or a warning.
Check isSilent(const Report& report);
/// It holds this finding.
Check finds(const Report& report, const Expected& expected);
/// It holds this finding and no other error or warning, and the verdict fits.
Check findsOnly(const Report& report, const Expected& expected);
/// The verdict is unknown because of this finding.
Check leavesOpen(const Report& report, Expected expected);
/// Every request for `name` leads to the file at `path`.
Check resolves(const Report& report, const std::string& name, const std::string& path);
/// Every request for `name` is met by this rule.
Check resolvesBy(const Report& report, const std::string& name, SearchRule rule);
/// Each fact occurs in the text. Case and the kind of slash do not matter.
Check mentions(const std::string& text, const std::vector<std::string>& facts);
Check omits(const std::string& text, const std::vector<std::string>& facts);
/// For a condition of a test's own; a failure shows the report.
Check holdsIn(const Report& report, bool condition, const std::string& what = "the condition is false");

/// The text of the Error that the job throws; empty when it throws none.
std::string errorOf(const std::function<void()>& job);

/// Null when there is none. Case does not matter.
const Module* moduleNamed(const Report& report, const std::string& name);
const Edge* edgeNamed(const Report& report, const std::string& name);

bool samePath(const std::string& a, const std::string& b);

/// The message, evidence and fixes.
std::string textOf(const Finding& finding);
/// Findings and edges, for a failure message.
std::string dump(const Report& report);
/// Qt Test cuts long messages short, so these go to its log one line at a time.
void logLines(const std::string& text);

} // namespace loadlens::test
