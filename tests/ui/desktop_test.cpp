#include "sample_reports.h"
#include "window_driver.h"

#include "graph/node_item.h"
#include "support/expect.h"
#include "support/temp_folder.h"

#include <loadlens/render.h>

#include <QAccessible>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QGraphicsView>
#include <QPlainTextEdit>
#include <QScopeGuard>
#include <QSettings>
#include <QSignalSpy>
#include <QSplitter>
#include <QStandardPaths>
#include <QTest>
#include <QToolButton>

#ifdef Q_OS_WIN
#include <windows.h>
#endif

using namespace loadlens;
using namespace loadlens::test;

namespace {

/// Long enough for the watcher to look twice.
constexpr int twoLooksMs = 1600;

struct Home : TempFolder {
    const QString settings = QString::fromStdString(path("window.ini"));
};

QString copied(WindowDriver& ui) {
    QApplication::clipboard()->clear();
    ui.press(Qt::Key_C, Qt::ControlModifier);
    return QApplication::clipboard()->text();
}

bool isDark(const WindowDriver& ui) {
    return ui.graph()->viewport()->grab().toImage().pixelColor(2, 2).lightness() < 80;
}

} // namespace

/// The manners of a desktop program: what it remembers, watches and copies, and its use without a mouse.
class DesktopTest : public QObject {
    Q_OBJECT

signals:
    void urlOpened(const QUrl&);

private slots:
    void aChangedFileIsCheckedAgainByItself() {
        TempFolder folder;
        WindowDriver ui;
        QVERIFY(ui.open(folder.write("lib/a.dll", dll().imports("b.dll"))));
        QCOMPARE(ui.verdict(), "Fails");
        folder.write("lib/b.dll", dll());
        QTRY_COMPARE_WITH_TIMEOUT(ui.verdict(), "Loads", 30'000);

        // As in a clean build.
        QVERIFY2(QDir(QString::fromStdString(folder.path("lib"))).removeRecursively(), "a file is kept open");
        QTRY_VERIFY_WITH_TIMEOUT(ui.text("error").contains("a.dll"), 30'000);
        folder.write("lib/a.dll", dll().imports("c.dll"));
        QTRY_COMPARE_WITH_TIMEOUT(ui.currentNode(), "c.dll", 30'000);
        QCOMPARE(ui.text("error"), "");

        const QSignalSpy checks(&ui.window.session(), &ui::Session::started);
        QTest::qWait(twoLooksMs);
        ui.action("Check Again When Files Change")->trigger();
        folder.write("lib/c.dll", dll());
        QTest::qWait(twoLooksMs);
        QCOMPARE(checks.size(), 0);
    }

    void aChangeNeitherEndsNorRepeatsARealRun() {
        TempFolder folder;
        WindowDriver ui;
        QVERIFY(ui.open(folder.write("a.dll", dll())));
        auto& session = const_cast<ui::Session&>(ui.window.session());
        std::atomic<int> runs = 0;
        std::atomic<bool> over = false;
        session.answerWith(session.request(),
                           [&, report = session.diagnosis()->report](auto&&, auto&& stop) mutable {
                               for (++runs; !over && !stop.stop_requested();)
                                   QTest::qSleep(5);
                               report.run = {.summary = "it loaded"};
                               return report;
                           });
        folder.write("a.dll", dll().exports({"f"}));
        QTest::qWait(twoLooksMs);
        over = true;
        QTRY_VERIFY(ui.text("run").contains("it loaded"));
        QTest::qWait(twoLooksMs);
        QVERIFY(ui.text("run").contains("it loaded"));
        folder.write("a.dll", dll().imports("b.dll"));
        QTRY_COMPARE_WITH_TIMEOUT(ui.verdict(), "Fails", 30'000);
        QCOMPARE(ui.text("run"), "");
        QCOMPARE(runs, 1);
    }

    void checkingAgainKeepsTheSelection() {
        WindowDriver ui(answering(mixedReport()));
        QVERIFY(ui.open("a.jar"));
        ui.clickNode("core.dll");
        QVERIFY(ui.checkAfter([&] { ui.press(Qt::Key_F5); }));
        QCOMPARE(ui.currentNode(), "core.dll");
        ui.clickRow("Problems", "lacks");
        ui.click("Problems only");
        QVERIFY(ui.checkAfter([&] { ui.press(Qt::Key_F5); }));
        QCOMPARE(ui.selectedRow("Problems"), "shared.dll lacks newFunction");
        QVERIFY(!ui.node("extra.dll"));
    }

    void aSavedReportShowsWithoutItsFiles() {
        TempFolder folder;
        folder.write("b.dll", dll());
        const auto input = folder.write("a.dll", dll().imports("b.dll", {"entry", "newer"}));
        const auto saved = folder.write("from a user.txt", renderJson(inspect({.inputs = {input}})));
        WindowDriver ui;
        QVERIFY(ui.drop({saved}, &ui.window));
        QCOMPARE(ui.verdict(), "Fails");
        QCOMPARE(ui.window.windowTitle(), "from a user.txt – Loadlens");
        QVERIFY(ui.text("notice").contains("saved report"));
        // The file is there, but on another machine it would be another file.
        ui.clickNode("a.dll");
        ui.press(Qt::Key_4, Qt::ControlModifier);
        QTRY_COMPARE(ui.rows("Imports"), QStringList("newer | b.dll | unresolved"));
        QVERIFY(!ui.action("Show in File Manager")->isEnabled());
        QVERIFY(ui.checkAfter([&] { ui.press(Qt::Key_F5); }));
        QVERIFY(ui.text("notice").contains("saved report"));

        ui.window.open({QString::fromStdString(saved), QString::fromStdString(input)});
        QTRY_VERIFY(ui.text("error").contains("on its own"));
        QVERIFY(ui.open(folder.write("cut.json", readFile(saved).substr(0, 200))));
        QVERIFY(ui.text("error").contains("cut.json"));
        QVERIFY(ui.open(input));
        QCOMPARE(ui.text("notice"), "");
    }

    void textUnderALibrarysNameIsNoLog() {
        TempFolder folder;
        WindowDriver ui;
        QVERIFY(ui.open(folder.write("a.dll", "version https://git-lfs.github.com/spec/v1\n")));
        QVERIFY(ui.text("Problem details").contains("Git LFS"));
    }

    void recentFilesAndLayoutComeBack() {
        Home home;
        const auto a = home.write("R&D, a.dll", dll().imports("b.dll"));
        int width = 0;
        {
            WindowDriver first({}, home.settings);
            QVERIFY(first.drop({a, home.write("c.dll", dll())}, &first.window));
            QVERIFY(first.open(home.path("absent.dll")));
            auto* splitter = first.find<QSplitter>("problemList");
            QTest::mousePress(splitter->handle(1), Qt::LeftButton);
            QTest::mouseMove(splitter->handle(1), {300, 5});
            QTest::mouseRelease(splitter->handle(1), Qt::LeftButton);
            width = splitter->sizes().front();
            QVERIFY(width > splitter->width() / 2);
            first.press(Qt::Key_2, Qt::ControlModifier);
            first.window.close();
        }
        QCOMPARE(QSettings(home.settings, QSettings::IniFormat).value("format").toInt(), 1);
        WindowDriver ui({}, home.settings);
        QVERIFY(ui.checkAfter([&] { ui.click("RD, a.dll and 1 more"); }));
        QCOMPARE(ui.window.windowTitle(), "R&D, a.dll and 1 more – Loadlens");
        QVERIFY(ui.find<QWidget>("Dependency tree")->isVisible());
        QVERIFY(std::abs(ui.find<QSplitter>("problemList")->sizes().front() - width) < 16);
        ui.action("Clear the List")->trigger();
        QTRY_VERIFY(!ui.action("Open Recent")->isEnabled());
    }

    void aRememberedPathIsNeverSilent() {
        Home home;
        home.write("far/b.dll", dll());
        const auto input = home.write("a.dll", dll().imports("b.dll"));
        {
            WindowDriver first({}, home.settings);
            QVERIFY(first.open(input));
            first.click("Edit the search path");
            first.find<QPlainTextEdit>("PATH")->setPlainText(QString::fromStdString(home.path("far")));
            QVERIFY(first.checkAfter([&] { first.click("Check"); }));
            QCOMPARE(first.text("notice"), "");
        }
        WindowDriver ui({}, home.settings);
        QVERIFY(ui.open(input));
        QCOMPARE(ui.verdict(), "Loads");
        EXPECT(mentions(ui.text("notice").toStdString(), {"PATH", "far"}));
        QCOMPARE(ui.text("path"), "PATH: 1 folder, remembered");
        QVERIFY(ui.checkAfter([&] { ui.click("Forget It"); }));
        QVERIFY(ui.open(input));
        QCOMPARE(ui.verdict(), "Fails");
        QCOMPARE(ui.text("notice"), "");
    }

    void aPathIsRememberedForItsOwnOsOnly() {
        Home home;
        home.write("window.ini",
                   "format=1\n[searchPath]\nlastOs=linux\nlinux=/opt/lib\nwindows=C:/a, C:/b\n");
        WindowDriver ui(answering(mixedReport()), home.settings);
        QVERIFY(ui.open("a.jar"));
        QTRY_VERIFY(ui.text("notice").endsWith("C:/a; C:/b"));
    }

    void theUsualPlaceKeepsEachKindOfValue() {
        // Named after this test program, so it is not the user's.
        QStandardPaths::setTestModeEnabled(true);
        const QString place = ui::Settings::usualFile();
        QVERIFY(place.contains("ui-desktop"));
        const QVariantMap values = {{"recent/1", QStringList{"C:\\a, b\\应用.jar"}},
                                    {"recent/2", QStringList{"@a", "b"}},
                                    {"layout/geometry", QByteArray("\0\xFF", 2)},
                                    {"watchFiles", false}};
        for (const QString& key : values.keys())
            ui::Settings(place).setValue(key, values[key]);
        ui::Settings stored(place);
        for (const QString& key : values.keys()) {
            QVariant value = stored.value(key);
            stored.setValue(key, {});
            QVERIFY(value.convert(values[key].metaType()));
            QCOMPARE(value, values[key]);
        }
    }

    void settingsOfALaterReleaseAreLeftAlone() {
        Home home;
        const std::string later = "format=2\nwatchFiles=false\n";
        home.write("window.ini", later);
        {
            WindowDriver ui(answering(mixedReport()), home.settings);
            QVERIFY(ui.action("Check Again When Files Change")->isChecked());
            QVERIFY(ui.open("a.jar"));
            ui.window.close();
        }
        QVERIFY(readFile(home.path("window.ini")) == later);
    }

    void theChosenColoursAreRemembered() {
        const Home home;
        {
            WindowDriver first(answering(mixedReport()), home.settings);
            QVERIFY(first.open("a.jar"));
            first.action("Dark")->trigger();
            QTRY_VERIFY(isDark(first));
        }
        QVERIFY(!isDark(WindowDriver()));
        WindowDriver ui(answering(mixedReport()), home.settings);
        QVERIFY(ui.open("a.jar"));
        QVERIFY(isDark(ui));
        ui.action("Light")->trigger();
        QTRY_VERIFY(!isDark(ui));
        ui.action("Follow the System")->trigger();
    }

    void eachPaneIsReachedAndCopiedByKeyboard() {
        WindowDriver ui(answering(mixedReport()));
        QVERIFY(ui.open("a.jar"));
        EXPECT(mentions(copied(ui).toStdString(), {"Error: gone.dll is missing\n", "winget install"}));
        ui.press(Qt::Key_F8);
        QVERIFY(copied(ui).contains("Windows error 126"));
        ui.press(Qt::Key_F8);
        QCOMPARE(copied(ui), "gone.dll\tmissing");
        ui.press(Qt::Key_F8);
        QVERIFY(copied(ui).contains("Search order"));
        ui.press(Qt::Key_2, Qt::ControlModifier);
        ui.press(Qt::Key_Home);
        QCOMPARE(copied(ui), "jni.dll\ta dependency fails\t\t\tC:\\app\\jni.dll");
        QVERIFY(ui.pickFromMenu(ui.find<QWidget>("Dependency tree"), "Copy the Library's Path"));
        QCOMPARE(QApplication::clipboard()->text(), "C:\\app\\jni.dll");
    }

    void toolsFollowTheReport() {
        TempFolder folder;
        const auto input = folder.write("a.dll", dll());
        // Unlike a real check of a DLL, this report is of this machine on every OS.
        WindowDriver ui(answering(mixedReport()));
        QVERIFY(ui.find<QToolButton>("Trace a Program…")->isEnabled());
        QVERIFY(!ui.find<QToolButton>("Try Loading…")->isEnabled());
        QVERIFY(ui.open(input));
        ui.press(Qt::Key_F6);
        QTRY_VERIFY(QApplication::activeModalWidget());
        QCOMPARE(QApplication::activeModalWidget()->windowTitle(), "Try Loading");
        QApplication::activeModalWidget()->close();
        QVERIFY(ui.open(folder.write("saved.json", renderJson(ui.window.session().diagnosis()->report))));
        QVERIFY(!ui.find<QToolButton>("Try Loading…")->isEnabled());
        QVERIFY(ui.find<QToolButton>("Copy Report")->isEnabled());
    }

    void allThatTabReachesHasAName() {
        WindowDriver ui(answering(mixedReport()));
        QVERIFY(ui.open("a.jar"));
        QSet<QString> reached;
        const auto tabAround = [&] {
            for (int step = 0; step < 40; ++step) {
                ui.press(Qt::Key_Tab);
                QWidget* widget = QApplication::focusWidget();
                const QString name =
                    widget->accessibleName().isEmpty()
                        ? QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name)
                        : widget->accessibleName();
                QVERIFY2(!name.isEmpty(), widget->metaObject()->className());
                reached << name;
            }
        };
        for (const Qt::Key key : {Qt::Key_1, Qt::Key_2, Qt::Key_F, Qt::Key_4, Qt::Key_5, Qt::Key_6}) {
            ui.press(key, Qt::ControlModifier);
            tabAround();
        }
        for (const char* name :
             {"Platform", "Problems", "Copy the command", "Dependency graph", "Dependency tree",
              "Search results", "Search trail", "Imports", "Filter exports"})
            QVERIFY2(reached.contains(name), name);
        for (const Qt::Key page : {Qt::Key_2, Qt::Key_3}) {
            ui.press(page, Qt::AltModifier);
            tabAround();
        }
    }

    void noTwoActionsShareAKey() {
        const WindowDriver ui;
        for (const int page : {1, 2})
            ui.find<QTabWidget>("pages")->setCurrentIndex(page);
        QSet<QKeySequence> taken;
        for (const QAction* action : ui.window.findChildren<QAction*>())
            if (action->shortcutContext() == Qt::WindowShortcut)
                for (const QKeySequence& keys : action->shortcuts()) {
                    QVERIFY2(!taken.contains(keys), qPrintable(keys.toString()));
                    taken << keys;
                }
    }

    void theFileManagerShowsTheJarsFolder() {
        TempFolder folder;
        QDesktopServices::setUrlHandler("file", this, "urlOpened");
        const auto restore = qScopeGuard([] { QDesktopServices::unsetUrlHandler("file"); });
        const QSignalSpy opened(this, &DesktopTest::urlOpened);
        WindowDriver ui;
        QVERIFY(ui.open(folder.write("jars-to-show/a.jar", ZipBuilder().add("win/a.dll", dll().bytes()))));
        ui.clickNode("a.dll");
        QVERIFY(ui.pickFromMenu(ui.graph(), "Show in File Manager"));
#ifdef Q_OS_WIN
        QTRY_VERIFY_WITH_TIMEOUT(FindWindowW(nullptr, L"jars-to-show") != nullptr, 60'000);
        // Explorer is asked to select the file only once it has started.
        QTest::qWait(twoLooksMs);
        PostMessageW(FindWindowW(nullptr, L"jars-to-show"), WM_CLOSE, 0, 0);
#else
        QTRY_COMPARE(opened.size(), 1);
        QCOMPARE(opened.front().front().toUrl().toLocalFile().toStdString(), folder.path("jars-to-show"));
#endif
    }
};

QTEST_MAIN(DesktopTest)
#include "desktop_test.moc"
