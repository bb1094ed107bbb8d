#include "../../app/cli/command.h"
#include "model/problems.h"
#include "prove/failures.h"
#include "samples.h"
#include "support/suite.h"

#include <loadlens/share.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

std::vector<std::string> inWords(const Report& report) {
    return {renderText(report), renderText(report, {.verbose = true}), renderTree(report),
            render(report, ReportFormat::Markdown), render(report, ReportFormat::Html)};
}

int statusOfSaved(const Report& report) {
    TempFolder folder;
    return run({LOADLENS_CLI, {"show", folder.write("report.json", renderJson(report))}}).status;
}

} // namespace

/// What decides the three verdicts, and how each format shows them.
class VerdictsTest : public QObject {
    Q_OBJECT

private slots:
    void aCertainFailureOutweighsAnUndecidedFinding() {
        const Finding warning = unknownReport().findings[0];
        const Finding undecided = unknownReport().findings[1];
        QVERIFY(verdictOf({warning}, false) == Verdict::Loads);
        QVERIFY(verdictOf({warning, undecided}, false) == Verdict::Unknown);
        QVERIFY(verdictOf({undecided}, true) == Verdict::Unknown);
        QVERIFY(verdictOf({undecided, warning}, true) == Verdict::Fails);
        QVERIFY(verdictOf({undecided, Finding{}}, false) == Verdict::Fails);
    }

    void unknownHasItsOwnExitStatus() {
        QCOMPARE(statusOfSaved(unknownReport()), 3);
        QVERIFY(cli::exitStatusOf(Verdict::Unknown, true) == cli::Fails);
        QVERIFY(cli::exitStatusOf(Verdict::Loads, true) == cli::Succeeds);
    }

    void mergingKeepsGuessesAndSetsUndecidedFindingsApart() {
        Report report = unknownReport();
        report.findings.push_back(report.findings[1]);
        report.findings[2].guesses.emplace_back("Another guess");
        for (Finding& finding : report.findings)
            finding.cause = "One cause";
        const auto merged = problems(report);
        QCOMPARE(merged.size(), 2U);
        QVERIFY(merged[0].undecided && !merged[1].undecided);
        QCOMPARE(merged[0].guesses, report.findings[2].guesses);
    }

    void unknownLeadsWithTheStepThatSettlesIt() {
        const Report report = parseReport(renderJson(unknownReport()));
        for (const std::string& text : inWords(report)) {
            EXPECT(mentions(text, {"settle", "loadlens try voice.jar"}));
            QVERIFY(text.find("UNKNOWN") < text.find("libnear.so"));
            QVERIFY(text.find("Load it for real") < text.find("libold.so"));
        }
        for (const auto format : {ReportFormat::Text, ReportFormat::Markdown, ReportFormat::Html})
            EXPECT(mentions(render(report, format), {"guess", "The jar unpacks only one file"}));
        EXPECT(mentions(renderText(report, {.colour = true}), {"[35mUNKNOWN"}));
    }

    void noNativeCodeIsNoGoodNews() {
        const Report report = parseReport(renderJson(Report{.noNativeCode = true}));
        QVERIFY(report.verdict == Verdict::Loads);
        QCOMPARE(statusOfSaved(report), 0);
        for (const std::string& text : inWords(report))
            QVERIFY(text.find("NO NATIVE CODE") != std::string::npos &&
                    text.find("LOADS") == std::string::npos);
        EXPECT(omits(renderText(report, {.colour = true}), {"[32m"}));
    }

    void theInputsOwnPlatformIsShownBesideAFailureHere() {
        for (const std::string& text : inWords(reportForAnotherPlatform()))
            EXPECT(mentions(text, {"FAILS", "windows", "loads"}));
        EXPECT(mentions(renderText(reportForAnotherPlatform()), {"judged  windows-x86_64"}));
    }

    void aRealFailureSettlesAnUndecidedFinding() {
        Finding finding = unknownReport().findings[1];
        const auto missing = [](const std::string& name) {
            return prove::Failure("/tmp/libvoice.so", 0,
                                  name + ": cannot open shared object file: No such file or directory");
        };
        QVERIFY(!missing("libother.so").confirms(finding));
        QVERIFY(missing("libnear.so").confirms(finding));
        missing("libnear.so").prove(finding);
        QVERIFY(finding.severity == Severity::Error && !finding.undecided && finding.guesses.empty());
    }

    void aWindowsErrorIsToldByItsNumberInAnyLanguage() {
        const prove::Failure failure("C:/my app/a.dll", 126, "Unbekannte Worte");
        QCOMPARE(failure.finding().message, std::string("a.dll, or a DLL that it needs, was not found"));
        QVERIFY(failure.confirms({.windowsError = 126}) && !failure.confirms({.windowsError = 193}));
        const Finding oldRuntime = {.code = FindingCode::RuntimeTooOld, .severity = Severity::Warning};
        QVERIFY(prove::Failure("a.dll", 998, "").confirms(oldRuntime) && !failure.confirms(oldRuntime));
    }

    void namesGoFromEveryText() {
        Report report = fullReport();
        report.modules[0].version = report.platforms[0].oldest = "/home/annak/x";
        EXPECT(omits(renderJson(withoutNames(report, {})), {"annak"}));
    }
};

LOADLENS_TEST(VerdictsTest)
#include "verdicts_test.moc"
