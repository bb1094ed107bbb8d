#include "window_driver.h"

#include "pages/gpu_page.h"
#include "support/fake_cuda.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QLabel>
#include <QPlainTextEdit>
#include <QScopeGuard>
#include <QSignalSpy>
#include <QTabWidget>
#include <QTest>
#include <QTreeWidget>

using namespace loadlens;
using namespace loadlens::test;

namespace {

#ifdef Q_OS_WIN
constexpr bool onWindows = true;
#else
constexpr bool onWindows = false;
#endif

struct OnGpuPage : WindowDriver {
    bool surveyAfter(const std::function<void()>& action) {
        action();
        return QSignalSpy(window.findChild<ui::GpuPage*>(), &ui::GpuPage::surveyed).wait(30'000);
    }

    bool showPage() {
        return surveyAfter([this] { find<QTabWidget>("pages")->setCurrentIndex(1); });
    }

    void type(const std::string& text) const {
        click("Paste Another GPU…");
        find<QPlainTextEdit>("GPU text")->setPlainText(QString::fromStdString(text));
    }

    bool paste(const std::string& text) {
        type(text);
        return surveyAfter([this] { click("Use This GPU"); });
    }

    QString rows() const {
        QString all;
        for (QTreeWidgetItemIterator row(find<QTreeWidget>("GPU stack")); *row != nullptr; ++row)
            all += (*row)->text(0) + '|' + (*row)->text(1) + '\n';
        return all;
    }
};

} // namespace

class GpuPageTest : public QObject {
    Q_OBJECT

private slots:
    void showsAnInstallAndJudgesItForAPastedGpu() {
        if (!onWindows && !canBuildElf)
            QSKIP("needs x86-64");
        TempFolder disk;
        FakeCudnn{"9.99.0", onWindows}.install(disk, "cudnn");
        const char* variable = onWindows ? "PATH" : "LD_LIBRARY_PATH";
        const auto restore = qScopeGuard([variable, old = qgetenv(variable)] { qputenv(variable, old); });
        qputenv(variable, disk.path("cudnn").c_str());
        OnGpuPage user;
        QVERIFY(user.showPage());
        QVERIFY2(user.rows().contains("9.99.0 for CUDA 12|The host gets this copy"), qPrintable(user.rows()));
        QVERIFY(user.paste(nvidiaSmi("<b>NVIDIA</b> A10", "535.154.05", "12.2")));
        QCOMPARE(user.text("gpuAnswer"), "cuDNN 9.99.0 is usable");
        QVERIFY(user.rows().contains("<b>NVIDIA</b> A10|Compute capability 8.6"));

        disk.remove("cudnn/" + FakeCudnn{.windows = onWindows}.fileName("cnn"));
        QVERIFY(user.surveyAfter([&] { user.click("Look Again"); }));
        QVERIFY(user.rows().contains("cnn|Missing"));
        QVERIFY(user.surveyAfter([&] { user.click("Use This Machine's GPU"); }));
        QVERIFY(!user.rows().contains("</b>"));
    }

    void aMissingDriverComesFirst() {
        OnGpuPage user;
        QVERIFY(user.showPage());
        if (!user.rows().contains("NVIDIA driver|Not installed"))
            QSKIP("needs a machine without NVIDIA's driver");
        QCOMPARE(user.text("gpuAnswer"), "NVIDIA's driver is not installed");
        QVERIFY(user.text("gpuDetail").contains("cuDNN"));
        QVERIFY(user.text("GPU problems").startsWith(user.text("gpuAnswer")));
    }

    void refusesATextWithoutAGpu() {
        OnGpuPage user;
        QVERIFY(user.showPage());
        user.type("hello");
        QVERIFY(user.text("understood").contains("names no GPU"));
        QVERIFY(!user.find<QAbstractButton>("Use This GPU")->isEnabled());
    }

    void thePasteKeyOffersTheCopiedText() {
        OnGpuPage ui;
        QVERIFY(ui.showPage());
        QGuiApplication::clipboard()->setText("copied");
        ui.press(Qt::Key_V, Qt::ControlModifier);
        const auto* editor = ui.window.findChild<QPlainTextEdit*>();
        QVERIFY(editor != nullptr);
        QCOMPARE(editor->toPlainText(), "copied");
    }

    void aPastedGpuAlsoJudgesTheCheckedFiles() {
        TempFolder disk;
        const std::string kernels = disk.write("kernels.dll", dll().section(".nv_fatb", fatbin({"sm_35"})));
        OnGpuPage user;
        QVERIFY(user.showPage());
        QVERIFY(user.paste(nvidiaSmi("Tesla K80", "470.82.01", "11.4")));
        QVERIFY(user.open(kernels));
        QCOMPARE(user.verdict(), "Loads");

        auto* pages = user.find<QTabWidget>("pages");
        pages->setCurrentIndex(1);
        user.type(nvidiaSmi("Tesla T4", "535.154.05", "12.2"));
        QVERIFY(user.checkAfter([&] { user.click("Use This GPU"); }));
        QCOMPARE(pages->currentIndex(), 1);
        pages->setCurrentIndex(0);
        QCOMPARE(user.verdict(), "Fails");
        QTRY_COMPARE(user.text("found GPU code"), "found Tesla T4 (7.5)");
    }
};

QTEST_MAIN(GpuPageTest)
#include "gpu_page_test.moc"
