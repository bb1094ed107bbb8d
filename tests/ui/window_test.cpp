#include "sample_reports.h"
#include "window_driver.h"

#include "graph/node_item.h"
#include "support/expect.h"
#include "support/oracle.h"
#include "support/temp_folder.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QComboBox>
#include <QFile>
#include <QGraphicsView>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QSemaphore>
#include <QTest>
#include <QThread>

#ifdef Q_OS_WIN
#include <windows.h>

#include <shlobj.h>
#endif

using namespace loadlens;
using namespace loadlens::test;

namespace {

const std::string jarName = "brökén 应用.jar";

/// Real files for the real core: a jar whose JNI library needs helper.dll, and another that holds it.
struct Jars : TempFolder {
    const std::string broken = write(
        jarName, ZipBuilder().add("win/jni.dll", dll().imports("helper.dll").exports({"Java_A_f"}).bytes()));
    const std::string cure = write("cure.jar", ZipBuilder().add("win/helper.dll", dll().bytes()));
};

/// A jar for Windows fails on any other machine, and has its own verdict beside that.
Verdict verdictOnWindows(WindowDriver& ui) {
    return ui.window.session().diagnosis()->report.platforms.at(0).verdict.value_or(Verdict::Unknown);
}

/// A core that answers at once, except for an input named "slow", which it works on until told to stop.
struct SlowCore {
    QSemaphore entered;
    QSemaphore left;

    ui::Backend backend() {
        ui::Backend result = answering({});
        result.inspect = [this](const Request& request, const auto& progress, const std::stop_token& stop) {
            const std::string name = fileName(request.inputs.front());
            if (name == "slow") {
                progress("Reading slow", 0.5);
                entered.release();
                while (!stop.stop_requested())
                    QThread::msleep(1);
                left.release();
            }
            // Even when cancelled, as a core may that was nearly done.
            return Report{.headline = name};
        };
        return result;
    }
};

constexpr int patienceMs = 30'000;

} // namespace

/// What a user does with the window, from a drop to a changed target.
class WindowTest : public QObject {
    Q_OBJECT

private slots:
    void aPastedErrorIsExplained() {
        WindowDriver ui;
        QGuiApplication::clipboard()->setText(
            "OSError: [WinError 1455] hunter2 Error loading \"Q:\\t\\cudnn64_8.dll\"");
        QVERIFY(ui.checkAfter([&] { ui.press(Qt::Key_V, Qt::ControlModifier); }));
        QCOMPARE(ui.verdict(), "Fails");
        QVERIFY(ui.text("headline").contains("from the text alone"));
        QVERIFY(ui.text("Problem details").contains("paging file is too small to load cudnn64_8.dll"));
        QVERIFY(!ui.text("Problem details").contains("hunter2"));
        QVERIFY(!ui.graph()->isVisible());
    }

    void aDroppedLogIsExplainedAndItsJarAdded() {
        Jars jars;
        const auto log = jars.write(
            "hs_err (2).1", "java.lang.UnsatisfiedLinkError: Q:\\t\\jni.dll: Can't find dependent libraries");
        WindowDriver ui;
        QVERIFY(ui.drop({log}, &ui.window));
        QVERIFY(ui.text("Problem details").contains("jni.dll, or a DLL that it needs"));
        QVERIFY(ui.drop({jars.broken}, &ui.window, Qt::ControlModifier));
        QVERIFY(ui.text("Problem details").contains("helper.dll"));
        QVERIFY(ui.graph()->isVisible());
        QVERIFY(ui.choose("platform", "Windows"));
        QVERIFY(!ui::startsFromError(ui.window.session().request()));
        QVERIFY(ui.text("Problem details").contains("helper.dll"));
    }

    void aDroppedJarShowsItsMissingLibrary() {
        const Jars jars;
        WindowDriver ui;
        auto* invitation = ui.find<QWidget>("Drop files here, or paste an error or a java command");
        QVERIFY(invitation->isVisible());
        QVERIFY(!ui.drop({"https://example.invalid/a.jar"}, invitation));
        QVERIFY(ui.drop({jars.broken}, invitation));
        QCOMPARE(ui.window.windowTitle(), "brökén 应用.jar – Loadlens");
        QCOMPARE(ui.verdict(), "Fails");
        ui.clickRow("Problems", "helper.dll");
        QCOMPARE(ui.currentNode(), "helper.dll");
        QCOMPARE(ui.node("helper.dll")->tone(), ui::Tone::Error);
        QCOMPARE(ui.node("helper.dll")->trouble(), "missing");
        EXPECT(mentions(ui.text("Search trail").toStdString(), {"jni.dll", "the system folder"}));
    }

    void realJavaCppJarsShowTheirMissingLibrary() {
        const std::string stem = LOADLENS_REAL_INPUTS "/jars/pytorch-2.1.2-1.5.10";
        NEEDS(QFile::exists(QString::fromStdString(stem + "-windows-x86_64.jar")), "JavaCPP's PyTorch jars");
        WindowDriver ui;
        QVERIFY(ui.drop({stem + "-windows-x86_64.jar", stem + ".jar"}, ui.window.centralWidget()));
        QCOMPARE(ui.verdict(), "Fails");
        ui.clickRow("Problems", "libopenblas");
        QCOMPARE(ui.currentNode(), "libopenblas.dll");
        QCOMPARE(ui.node("libopenblas.dll")->tone(), ui::Tone::Error);
    }

    void aDragSaysWhatTheDropWillDo() {
        WindowDriver ui(answering(mixedReport()));
        const Jars jars;
        QVERIFY(ui.open(jars.broken));
        QVERIFY(ui.dragOver({jars.cure}, ui.graph()));
        QCOMPARE(ui.text("dropHint"), "Drop to check");
        ui.dragAway();
        QCOMPARE(ui.text("dropHint"), "");
        QVERIFY(ui.dragOver({jars.cure}, ui.graph(), Qt::ControlModifier));
        QCOMPARE(ui.text("dropHint"), "Drop to add to the current files");
        QVERIFY(ui.drop({jars.cure}, ui.graph()));
        QCOMPARE(ui.text("dropHint"), "");
    }

    void theReportCanBeCopied() {
        const Jars jars;
        WindowDriver ui;
        QVERIFY(ui.open(jars.broken));
        QGuiApplication::clipboard()->clear();
        ui.click("Copy Report");
        QTRY_VERIFY(ui.find<QAbstractButton>("Copy")->isEnabled());
        ui.click("Copy");
        QTRY_VERIFY(QGuiApplication::clipboard()->text().contains("helper.dll"));
    }

    void aSecondJarCuresTheReport() {
        const Jars jars;
        WindowDriver ui;
        QVERIFY(ui.open(jars.broken));
        QVERIFY(ui.drop({jars.cure}, ui.graph(), Qt::ControlModifier));
        QVERIFY(verdictOnWindows(ui) == Verdict::Loads);
        QCOMPARE(ui.window.windowTitle(), "brökén 应用.jar and 1 more – Loadlens");

        QVERIFY(ui.drop({jars.broken}, ui.find<QWidget>("Search trail")));
        QVERIFY(verdictOnWindows(ui) == Verdict::Fails);
        ui.click("Add Files…");
        QVERIFY(ui.pickFile(jars.cure));
        QVERIFY(verdictOnWindows(ui) == Verdict::Loads);
    }

    void severalFilesOrAFolderGiveOneReport() {
        const Jars jars;
        WindowDriver ui;
        ui.click("Open Folder…");
        QVERIFY(ui.pickFile(jars.path()));
        QVERIFY(ui.node("jni.dll") && ui.node("helper.dll"));
        QVERIFY(ui.drop({jars.broken, jars.cure}, ui.find<QWidget>("Dependencies")));
        QCOMPARE(ui.window.session().diagnosis()->report.inputs.size(), 2U);
        QVERIFY(verdictOnWindows(ui) == Verdict::Loads);
    }

    void aBadInputIsOneLineAndLosesNothing() {
        Jars jars;
        WindowDriver ui;
        QVERIFY(ui.open(jars.broken));
        for (const auto& bad : {jars.write("notes.txt", "Not a library.\n"), jars.path("absent.dll")}) {
            QVERIFY(ui.open(bad));
            EXPECT(mentions(ui.text("error").toStdString(), {fileName(bad)}));
            QVERIFY(ui.node("helper.dll"));
            QVERIFY(ui.window.windowTitle().startsWith("brökén"));
        }
        QVERIFY(ui.checkAfter([&] { ui.press(Qt::Key_F5); }));
        QCOMPARE(ui.text("error"), "");
    }

    void f5ReadsTheFilesAgain() {
        TempFolder folder;
        WindowDriver ui;
        QVERIFY(ui.open(folder.write("a.dll", dll().imports("b.dll"))));
        QCOMPARE(ui.verdict(), "Fails");
        folder.write("b.dll", dll());
        QVERIFY(ui.checkAfter([&] { ui.press(Qt::Key_F5); }));
        QCOMPARE(ui.verdict(), "Loads");
    }

    void hostAndPathDecideTheVerdict() {
        TempFolder folder;
        folder.write("lib/b.dll", dll());
        WindowDriver ui;
        QVERIFY(ui.open(folder.write("lib/a.dll", dll().imports("b.dll"))));
        QCOMPARE(ui.verdict(), "Loads");

        auto* host = ui.find<QComboBox>("host");
        emit host->activated(host->findText("another program…"));
        QVERIFY(ui.pickFile(folder.write("bin/app.exe", exe())));
        QCOMPARE(ui.verdict(), "Fails");
        EXPECT(mentions(host->currentText().toStdString(), {"app.exe"}));

        ui.click("Edit the search path");
        ui.find<QPlainTextEdit>("PATH")->setPlainText(
            QString::fromStdString("set PATH=" + folder.path("bin") + ';' + folder.path("lib")));
        QVERIFY(ui.checkAfter([&] { ui.click("Check"); }));
        QCOMPARE(ui.verdict(), "Loads");
        QCOMPARE(ui.text("path"), "PATH: 2 folders, edited");

        ui.click("Edit the search path");
        QVERIFY(ui.checkAfter([&] { ui.click("Use the Default"); }));
        QCOMPARE(ui.verdict(), "Fails");
        QVERIFY(ui.choose("host", "generic"));
        QCOMPARE(ui.verdict(), "Loads");
    }

    void thePlatformCanBeSwitched() {
        TempFolder folder;
        WindowDriver ui;
        QVERIFY(
            ui.open(folder.write("two.jar", ZipBuilder()
                                                .add("x64/a.dll", dll().bytes())
                                                .add("x86/a.dll", dll(Cpu::X86).imports("b.dll").bytes()))));
        QCOMPARE(ui.find<QComboBox>("platform")->currentText(), "Windows x64 (1 library)");
        QVERIFY(!ui.node("b.dll"));
        QVERIFY(ui.choose("platform", "x86"));
        QCOMPARE(ui.currentNode(), "b.dll");
    }

    void foundHostsAndACleanMachineAreOffered() {
        ui::Backend backend =
            answering({.platform = {QSysInfo::kernelType() == "winnt" ? Os::Windows : Os::Linux}});
        backend.findHosts = [gui = QThread::currentThread()](auto&&...) {
            const char* where = QThread::currentThread() == gui ? "on the GUI thread" : "found by a worker";
            return std::vector<Host>{{.kind = HostKind::Java, .path = "/jdk/bin/java", .description = where}};
        };
        WindowDriver ui(backend);
        QVERIFY(ui.open("a.jar"));
        QVERIFY(ui.choose("host", "found by a worker"));
        QVERIFY(ui.checkAfter([&] { ui.click("clean"); }));
        QCOMPARE(ui.window.session().request().host, "/jdk/bin/java");
        QVERIFY(ui.window.session().request().clean);
    }

    void nodeDotNetAndAndroidAreOffered() {
        WindowDriver desktop(answering({.platform = {Os::Windows, Cpu::X64}}));
        QVERIFY(desktop.open("a.dll"));
        QVERIFY(desktop.choose("host", "a typical Node"));
        QCOMPARE(desktop.window.session().request().host, "node");
        QVERIFY(desktop.choose("host", "a typical .NET"));
        QCOMPARE(desktop.window.session().request().host, "dotnet");

        const Platform phone{Os::Android, Cpu::Arm64};
        WindowDriver app(answering({.platform = phone, .platforms = {{phone, 1}}}));
        QVERIFY(app.open("a.apk"));
        QVERIFY(!app.find<QWidget>("path")->isVisible());
        QVERIFY(app.choose("platform", "16 KB pages"));
        QVERIFY(app.window.session().request().platform == parsePlatform("android-arm64@16k"));
    }

    void cancelKeepsThePreviousReport() {
        SlowCore core;
        WindowDriver ui(core.backend());
        QVERIFY(ui.open("first"));
        ui.window.open({"slow"});
        QTRY_COMPARE(ui.text("step"), "Reading slow");
        ui.click("cancel");
        QVERIFY(core.left.tryAcquire(1, patienceMs));
        QTest::qWait(50);
        QCOMPARE(ui.text("step") + ui.text("error"), "");
        QCOMPARE(ui.text("headline"), "first");
    }

    void theNewestCheckWinsAndClosingEndsTheLast() {
        SlowCore core;
        {
            WindowDriver ui(core.backend());
            ui.window.open({"slow"});
            QTRY_COMPARE(core.entered.available(), 1);
            QVERIFY(ui.open("second"));
            QVERIFY(core.left.tryAcquire(1, patienceMs));
            QTest::qWait(50);
            QCOMPARE(ui.text("headline"), "second");
            ui.window.open({"slow"});
            QTRY_COMPARE(core.entered.available(), 2);
        }
        QCOMPARE(core.left.available(), 1);
    }

    void anElevatedWindowTakesWmDropFiles() {
#ifdef Q_OS_WIN
        const Jars jars;
        WindowDriver ui;
        // Offscreen there is no handle, and the message goes to the thread instead.
        HWND window = nullptr;
        if (QGuiApplication::platformName() == "windows") {
            window = reinterpret_cast<HWND>(ui.window.winId());
            QVERIFY(GetWindowLongPtrW(window, GWL_EXSTYLE) & WS_EX_ACCEPTFILES);
        }

        const auto list = QString::fromStdString(jars.broken + '\0' + jars.cure + '\0').toStdWString();
        const HGLOBAL drop = GlobalAlloc(GHND, sizeof(DROPFILES) + (list.size() + 1) * sizeof(wchar_t));
        auto* header = static_cast<DROPFILES*>(GlobalLock(drop));
        header->pFiles = sizeof(DROPFILES);
        header->fWide = TRUE;
        list.copy(reinterpret_cast<wchar_t*>(header + 1), list.size());
        GlobalUnlock(drop);
        QVERIFY(
            ui.checkAfter([&] { PostMessageW(window, WM_DROPFILES, reinterpret_cast<WPARAM>(drop), 0); }));
        QCOMPARE(ui.window.windowTitle(), "brökén 应用.jar and 1 more – Loadlens");
#else
        QSKIP("only Windows has this message");
#endif
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
