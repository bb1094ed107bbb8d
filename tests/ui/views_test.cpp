#include "sample_reports.h"
#include "window_driver.h"

#include "graph/node_item.h"
#include "support/expect.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QGraphicsView>
#include <QLabel>
#include <QScopeGuard>
#include <QTest>
#include <QTextBlock>
#include <QTextEdit>

using namespace loadlens;
using namespace loadlens::test;
using ui::Tone;

namespace {

/// A window that shows a report made by hand.
struct Showing : WindowDriver {
    explicit Showing(Report report = mixedReport()) : WindowDriver(answering(std::move(report))) {
        open("sample.jar");
    }

    Check says(const QString& view, const std::vector<std::string>& facts) const {
        return mentions(text(view).toStdString(), facts);
    }

    bool sees(const QString& name) const {
        return graph()->viewport()->rect().contains(
            graph()->mapFromScene(node(name)->sceneBoundingRect()).boundingRect());
    }
};

int rowsBelow(const QAbstractItemModel& model, const QModelIndex& parent = {}) {
    int count = model.rowCount(parent);
    for (int row = 0; row < model.rowCount(parent); ++row)
        count += rowsBelow(model, model.index(row, 0, parent));
    return count;
}

QString asShown(const QString& richText) {
    QTextDocument document;
    document.setHtml(richText);
    return document.toPlainText();
}

} // namespace

/// How the window presents a report, whatever the core would say.
class ViewsTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstProblemIsShownInFull() {
        const Showing ui;
        QCOMPARE(ui.text("verdict"), "Fails");
        QCOMPARE(ui.text("headline"), "sample.jar in a JVM");
        EXPECT(
            ui.says("Problem details", {"gone.dll is missing", "Error", "proven", "Windows error 126",
                                        "jni.dll → core.dll → gone.dll", "Gone SDK.", "Ask its publisher"}));
        EXPECT(ui.says("Search trail", {"Needed by  core.dll", "jni.dll\n→ core.dll\n→ gone.dll",
                                        "1. the program's folder: not there\nC:\\jdk\\bin\\\n",
                                        "2. PATH\nC:\\x86\\gone.dll\nbuilt for another CPU"}));
        ui.click("Copy the command");
        QCOMPARE(QApplication::clipboard()->text(), "winget install \"Gone SDK\"");
    }

    void anUnknownVerdictLeadsWithTheStepThatSettlesIt() {
        Report report = {.inputs = {"sample.jar"}, .verdict = Verdict::Unknown};
        report.findings = {{.severity = Severity::Warning, .message = "a.dll is old"},
                           {.severity = Severity::Warning,
                            .message = "b.dll may not be unpacked",
                            .fixes = {{"Try it"}},
                            .guesses = {"Only one file is unpacked"},
                            .undecided = true}};
        const Showing ui(report);
        QCOMPARE(ui.text("verdict"), "Unknown");
        QCOMPARE(ui.text("lead"), "b.dll may not be unpacked\nTo settle it: Try it");
        EXPECT(ui.says("Problem details", {"b.dll", "Unknown", "Only one file is unpacked", "To settle it"}));
    }

    void noNativeCodeIsNotShownAsLoads() {
        const Showing ui(Report{.inputs = {"sample.jar"}, .noNativeCode = true});
        QCOMPARE(ui.text("verdict"), "No native code");
    }

    void theInputsOwnPlatformIsShownBesideAFailureHere() {
        const Showing ui(
            Report{.inputs = {"sample.jar"},
                   .verdict = Verdict::Fails,
                   .platform = {Os::Linux, Cpu::X64},
                   .platforms = {{.platform = {Os::Windows, Cpu::X64}, .verdict = Verdict::Loads}}});
        QCOMPARE(ui.text("lead"), "Loads on Windows x64");
        ui.click("1 platform");
        EXPECT(ui.says("Assumed and not checked", {"Loads  Windows x64"}));
    }

    void caveatsAppearOnRequest() {
        const Showing ui;
        QCOMPARE(ui.text("Assumed and not checked"), "");
        ui.click("1 assumption, 1 not checked");
        EXPECT(ui.says("Assumed and not checked", {"Files keep their names.", "Windows' own DLLs"}));
    }

    void onlyErrorsLookLikeErrors() {
        const Showing ui;
        QCOMPARE(ui.node("gone.dll")->tone(), Tone::Error);
        QCOMPARE(ui.node("gone.dll")->trouble(), "missing");
        QCOMPARE(ui.node("runtime.dll")->tone(), Tone::Warning);
        QCOMPARE(ui.node("extra.dll")->tone(), Tone::Plain);
        QCOMPARE(ui.node("extra.dll")->trouble(), "missing, optional");
        QCOMPARE(ui.node("shared.dll")->tone(), Tone::Plain);
        QCOMPARE(ui.node("shared.dll")->trouble(), "lacks symbols");

        const ui::Diagnosis& diagnosis = *ui.window.session().diagnosis();
        QStringList red;
        for (EdgeId id = 0; id < diagnosis.edges.size(); ++id)
            if (const Edge& edge = diagnosis.report.edges[id]; diagnosis.edges[id].path == Tone::Error)
                red << QString::fromStdString(diagnosis.report.modules[edge.from].name + '>' + edge.name);
        QCOMPARE(red, QStringList({"jni.dll>core.dll", "core.dll>gone.dll", "core.dll>shared.dll"}));
    }

    void warningsAloneStillLoad() {
        Report report = mixedReport();
        report.verdict = Verdict::Loads;
        report.findings = {report.findings.back()};
        QCOMPARE(Showing(report).text("verdict"), "Loads, with 1 warning");
        const Showing empty(Report{});
        QCOMPARE(empty.text("verdict"), "Loads");
        QVERIFY(!empty.find<QAbstractItemView>("Problems")->isVisible());
    }

    void oneSelectionServesAllViews() {
        Showing ui;
        ui.clickRow("Problems", "lacks");
        QCOMPARE(ui.currentNode(), "shared.dll");
        QCOMPARE(ui.selectedRow("Dependency tree"), "shared.dll");
        EXPECT(ui.says("Search trail", {"Needed by  core.dll", "newFunction", "Also needed by\njni.dll"}));

        ui.clickNode("runtime.dll");
        QCOMPARE(ui.selectedRow("Problems"), "runtime.dll may be absent");
        QCOMPARE(ui.selectedRow("Dependency tree"), "runtime.dll");
        EXPECT(ui.says("Problem details", {"Warning", "likely"}));

        ui.press(Qt::Key_2, Qt::ControlModifier);
        ui.clickRow("Dependency tree", "gone.dll");
        QCOMPARE(ui.currentNode(), "gone.dll");
        QCOMPARE(ui.selectedRow("Problems"), "gone.dll is missing");

        ui.clickRow("Dependency tree", "kernel32.dll");
        QCOMPARE(ui.currentNode(), "kernel32.dll");
        QCOMPARE(ui.selectedRow("Problems"), "");
    }

    void aMergedProblemOwnsAllItsLibraries() {
        Report report = mixedReport();
        report.findings[2].severity = Severity::Error;
        report.findings[0].cause = report.findings[2].cause = "The SDK is not installed";
        const Showing ui(report);
        ui.clickNode("shared.dll");
        ui.clickNode("runtime.dll");
        QCOMPARE(ui.selectedRow("Problems"), "The SDK is not installed");
        QCOMPARE(ui.currentNode(), "runtime.dll");
    }

    void theTrailIsThatOfTheChainsImporter() {
        Report report = mixedReport();
        // Both imports of shared.dll are blamed, and the chain goes through the second.
        report.findings[1].edges.insert(report.findings[1].edges.begin(), 1);
        const Showing ui(report);
        ui.clickRow("Problems", "lacks");
        EXPECT(ui.says("Search trail", {"Needed by  core.dll"}));
    }

    void systemLibrariesFoldAndUnfold() {
        const Showing ui;
        QVERIFY(!ui.node("kernel32.dll"));
        ui.click("Show 1 system library");
        QVERIFY(ui.node("kernel32.dll"));
        ui.click("Show 1 system library");
        QVERIFY(!ui.node("kernel32.dll"));
        ui.clickNode("core.dll", true);
        QVERIFY(ui.node("kernel32.dll"));
        ui.clickNode("core.dll", true);
        QVERIFY(!ui.node("kernel32.dll"));
    }

    void manyLibrariesOfOneCauseShareANode() {
        Showing ui(sdkReport(30));
        QCOMPARE(ui.currentNode(), "part0.dll and 29 more");
        QVERIFY(!ui.node("part7.dll"));

        ui.press(Qt::Key_2, Qt::ControlModifier);
        ui.clickRow("Dependency tree", "part7.dll");
        QCOMPARE(ui.currentNode(), "part7.dll");
        ui.press(Qt::Key_1, Qt::ControlModifier);
        ui.clickNode("part0.dll and 28 more", true);
        QVERIFY(ui.node("part0.dll") && ui.node("part29.dll"));

        QVERIFY(Showing(sdkReport(8)).node("part7.dll"));
    }

    void aFileThatNeedsOnlyTheSystemIsNotALoneNode() {
        const Showing ui(Report{.modules = {{.name = "a.dll", .root = true},
                                            {.name = "user32.dll", .status = ModuleStatus::System},
                                            {.name = "ntdll.dll", .status = ModuleStatus::System}},
                                .edges = {{.from = 0, .to = 1}, {.from = 1, .to = 2}}});
        QVERIFY(ui.node("user32.dll"));
        QVERIFY(!ui.node("ntdll.dll"));
    }

    void filesOfOneNameShowTheirFolders() {
        const Showing ui(Report{.modules = {{.name = "a.dll", .path = "C:\\app\\one\\a.dll", .root = true},
                                            {.name = "a.dll", .path = "C:\\app\\two\\a.dll", .root = true},
                                            {.name = "b.dll", .path = "/app/old/bin/b.dll", .root = true},
                                            {.name = "b.dll", .path = "/app/new/bin/b.dll", .root = true},
                                            {.name = "c.dll", .path = "/app/c.dll", .root = true}}});
        for (const char* label : {"one/a.dll", "two/a.dll", "old/bin/b.dll", "new/bin/b.dll", "c.dll"})
            QVERIFY2(ui.node(label), label);
    }

    void aGraphThatNearlyFitsIsShownWhole() {
        const Showing ui;
        ui.graph()->setFixedWidth(qRound(0.6 * ui.graph()->sceneRect().width()));
        QTRY_VERIFY(ui.sees("jni.dll") && ui.sees("gone.dll") && ui.sees("shared.dll"));
    }

    void theCertaintyExplainsItself() {
        const Showing ui;
        const QTextCursor word = ui.find<QTextEdit>("Problem details")->document()->find("proven");
        QVERIFY(word.charFormat().toolTip().contains("follows from the files"));
    }

    void theGraphWorksByKeyboard() {
        Showing ui;
        ui.clickNode("jni.dll");
        ui.press(Qt::Key_1, Qt::ControlModifier);
        ui.press(Qt::Key_Right);
        const QString next = ui.currentNode();
        QVERIFY(ui.node(next)->x() > ui.node("jni.dll")->x());
        QCOMPARE(ui.selectedRow("Dependency tree"), next);
        for (int step = 0; step < 6; ++step)
            ui.press(Qt::Key_Equal, Qt::ControlModifier);
        QVERIFY(!(ui.sees("jni.dll") && ui.sees("gone.dll")));
        ui.press(Qt::Key_0, Qt::ControlModifier);
        QVERIFY(ui.sees("jni.dll") && ui.sees("gone.dll"));
    }

    void aThousandModulesOpenOnTheProblem() {
        const Report report = denseReport(100);
        Showing ui(report);
        QVERIFY(ui.graph()->transform().m11() > 0.7);
        QVERIFY(ui.sees("lib0.dll") && ui.sees("gone.dll"));
        QVERIFY(!ui.node("lib999.dll"));
        const QAbstractItemModel& tree = *ui.find<QAbstractItemView>("Dependency tree")->model();
        QCOMPARE(rowsBelow(tree), 5);

        ui.click("Problems only");
        QCOMPARE(rowsBelow(tree), 10 + static_cast<int>(report.edges.size()));
        QTRY_VERIFY(ui.node("lib999.dll") && ui.sees("gone.dll"));
        QCOMPARE(ui.currentNode(), "gone.dll");
        ui.press(Qt::Key_0, Qt::ControlModifier);
        QVERIFY(ui.sees("lib0.dll") && ui.sees("lib999.dll"));
    }

    void problemsOnlyHidesWhatIsHealthy() {
        Showing ui;
        ui.clickNode("extra.dll");
        ui.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(!ui.node("extra.dll") && ui.node("runtime.dll"));
        QCOMPARE(ui.currentNode(), "gone.dll");
        const QAbstractItemModel& tree = *ui.find<QAbstractItemView>("Dependency tree")->model();
        QVERIFY(tree.match(tree.index(0, 0), Qt::DisplayRole, "extra.dll", 1, Qt::MatchRecursive).isEmpty());
        ui.action("Expand All")->trigger();
        QVERIFY(ui.node("extra.dll") && ui.node("kernel32.dll"));
        QVERIFY(!ui.action("Problems Only")->isChecked());
        QCOMPARE(rowsBelow(tree), 10);
    }

    void aHealthyBranchFoldsAndExpands() {
        Showing ui(Report{.modules = {{.name = "a.dll", .root = true}, {.name = "b.dll"}, {.name = "c.dll"}},
                          .edges = {{.from = 0, .to = 1}, {.from = 1, .to = 2}}});
        ui.clickNode("b.dll", true);
        QVERIFY(!ui.node("c.dll") && ui.node("b.dll")->hidesSomething());
        ui.press(Qt::Key_Period, Qt::ControlModifier);
        QVERIFY(ui.node("c.dll"));
        ui.clickNode("a.dll");
        QVERIFY(ui.pickFromMenu(ui.graph(), "Fold Library"));
        QVERIFY(!ui.node("b.dll"));
        ui.press(Qt::Key_Return);
        QVERIFY(ui.node("c.dll"));
        ui.action("Fold All")->trigger();
        QVERIFY(!ui.node("b.dll"));
    }

    void aRealRunStandsBesideThePrediction() {
        Report report = mixedReport();
        report.run = {.command = {"java.exe", "Try"},
                      .ending = RunEnding::Refused,
                      .summary = "java.exe could not load it, as predicted",
                      .error = 126,
                      .errorText = "<b>Can't</b> find dependent libraries",
                      .failed = {{"plugin.dll", "jni.dll", "not found"}}};
        report.findings[0].observed = true;
        report.modules[0].observed = Observed::NotLoaded;
        report.modules[2].observed = Observed::Elsewhere;
        report.modules[2].observedPath = "D:\\other\\shared.dll";
        report.platforms = {
            {.platform = {Os::Windows, Cpu::X64}, .verdict = Verdict::Loads},
            {.platform = {Os::Linux, Cpu::X64}, .verdict = Verdict::Fails, .problem = "libz.so is missing"}};
        const Showing ui(report);
        EXPECT(ui.says("run", {"Tried for real", "as predicted"}));
        QCOMPARE(ui.text("runError"), "Error 126: <b>Can't</b> find dependent libraries");
        EXPECT(ui.says("Problem details", {"seen in the real run"}));
        QCOMPARE(ui.node("shared.dll")->observed(), "another copy loaded");
        QVERIFY(ui.rows("Dependency tree").front().contains("| not loaded |"));
        ui.clickNode("shared.dll");
        EXPECT(
            ui.says("Search trail", {"C:\\app\\shared.dll", "another copy loaded\nD:\\other\\shared.dll"}));
        ui.click("showCaveats");
        EXPECT(ui.says("Assumed and not checked",
                       {"java.exe Try", "plugin.dll · by jni.dll", "libz.so is missing"}));
        QCOMPARE(Showing().text("run"), "");
    }

    void theModelsKeepQtsRules() {
        WindowDriver ui(answering(mixedReport()));
        const QAbstractItemModelTester problems(ui.find<QAbstractItemView>("Problems")->model());
        const QAbstractItemModelTester tree(ui.find<QAbstractItemView>("Dependency tree")->model());
        QVERIFY(ui.open("first.jar") && ui.open("second.jar"));
        QCOMPARE(rowsBelow(*problems.model()), 3);
        // The top module, eight imports and one group of system libraries.
        QCOMPARE(rowsBelow(*tree.model()), 10);
    }

    void markupStaysText() {
        const std::string name = "<b>a</b>&amp;%1<br>.dll";
        const QString text = QString::fromStdString(name);
        Report report = mixedReport();
        report.headline = report.host.description = report.assumed[0] = name;
        report.modules[3].path = report.modules[3].name = report.edges[5].name = name;
        report.findings[0].message = name;
        Showing ui(report);
        ui.click("showCaveats");
        for (const char* view : {"headline", "Problem details", "Search trail", "Assumed and not checked"})
            EXPECT(ui.says(view, {name}));
        for (const QLabel* label : ui.window.findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        const QModelIndex row = ui.find<QAbstractItemView>("Dependency tree")->currentIndex();
        for (const QString& tip : {ui.node(text)->toolTip(), ui.find<QWidget>("host")->toolTip(),
                                   row.data(Qt::ToolTipRole).toString()})
            QVERIFY2(asShown(tip).contains(text), qPrintable(tip));
    }

    void aDarkPaletteIsFollowed() {
        const Showing ui;
        const auto restore =
            qScopeGuard([light = QApplication::palette()] { QApplication::setPalette(light); });
        QApplication::setPalette(QPalette(QColor(0x303030)));
        QTRY_VERIFY(ui.graph()->viewport()->grab().toImage().pixelColor(2, 2).lightness() < 80);
        const QTextDocument* details = ui.find<QTextEdit>("Problem details")->document();
        for (const auto& span : details->findBlockByNumber(1).textFormats())
            QVERIFY(span.format.foreground().color().lightness() > 140);
    }
};

QTEST_MAIN(ViewsTest)
#include "views_test.moc"
