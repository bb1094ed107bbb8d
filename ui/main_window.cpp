#include "main_window.h"

#include "file_drops.h"
#include "models/labels.h"
#include "pages/bench_page.h"
#include "pages/empty_page.h"
#include "pages/gpu_page.h"
#include "pages/page_switcher.h"
#include "pages/report_page.h"
#include "session/recent_files.h"
#include "style/badges.h"
#include "widgets/drop_hint.h"
#include "widgets/error_bar.h"
#include "widgets/progress_strip.h"
#include "widgets/target_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScreen>
#include <QStackedWidget>

namespace loadlens::ui {
namespace {

QString titleFor(const QStringList& files, const Report& report) {
    QString title = !files.isEmpty() ? nameOfFiles(files) : report.run ? "Trace" : "Pasted error";
    // Qt takes a lone "[*]" for the place of the modified mark.
    return title.replace("[*]", "[*][*]") + " – Loadlens";
}

QString rememberedPathNotice(const Request& request, const Report& report) {
    constexpr qsizetype most = 3;
    QStringList folders;
    for (const std::string& folder : *request.searchPath)
        folders << toQString(folder.empty() ? "the current folder" : folder);
    return "This check uses the " + pathVariable(report.platform) +
           " that you entered earlier: " + folders.mid(0, most).join("; ") +
           (folders.size() > most ? QString(" and %1 more").arg(folders.size() - most) : QString());
}

} // namespace

MainWindow::MainWindow(Backend backend, const QString& settingsFile)
    : settings_(settingsFile), session_(std::move(backend)), requests_(session_, settings_),
      watcher_(session_), switcher_(new PageSwitcher), errorBar_(new ErrorBar),
      notice_(new NoticeBar(Tone::Note, "notice")), pages_(new QStackedWidget), emptyPage_(new EmptyPage),
      reportPage_(new ReportPage(settings_)) {
    setWindowTitle("Loadlens");
    setWindowIcon(applicationIcon());
    if (!restoreGeometry(settings_.value("layout/geometry").toByteArray()))
        resize(QSize(1280, 800).boundedTo(screen()->availableSize() * 0.94));

    pages_->addWidget(emptyPage_);
    pages_->addWidget(reportPage_);
    auto* checkPage = new QWidget;
    auto* column = new QVBoxLayout(checkPage);
    column->setContentsMargins(8, 6, 8, 8);
    column->addWidget(errorBar_);
    column->addWidget(notice_);
    column->addWidget(pages_, 1);
    column->addWidget(new ProgressStrip(session_));
    switcher_->addPage("Check", [checkPage] { return checkPage; });
    switcher_->addPage("GPU", [this] { return makeGpuPage(); });
    switcher_->addPage("Benchmarks", [] { return new BenchPage; });
    setCentralWidget(switcher_);

    addMenus();
    followSession();
    followDrops();
    connect(emptyPage_, &EmptyPage::openRequested, this,
            [this](bool folder) { choose("Open", folder, &MainWindow::open); });
    connect(emptyPage_, &EmptyPage::pasteRequested, this, &MainWindow::paste);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    settings_.setValue("layout/geometry", saveGeometry());
    reportPage_->saveLayout(settings_);
    QMainWindow::closeEvent(event);
}

QWidget* MainWindow::makeGpuPage() {
    auto* page = new GpuPage;
    connect(page, &GpuPage::gpuChosen, this,
            [this](const QString& text) { inBackground([&] { requests_.useGpu(text); }); });
    return page;
}

void MainWindow::inBackground(const std::function<void()>& start) {
    const QScopedValueRollback guard(inBackground_, true);
    start();
}

void MainWindow::followSession() {
    TargetBar* target = reportPage_->targetBar();
    connect(target, &TargetBar::edited, &requests_, &Requests::edit);
    connect(notice_->button(), &QPushButton::clicked, this,
            [this] { requests_.edit([](Request& request) { request.searchPath.reset(); }); });
    connect(&watcher_, &InputWatcher::changed, this,
            [this] { inBackground([&] { requests_.checkAgain(); }); });
    connect(&requests_, &Requests::recentFilesChanged, this, &MainWindow::showRecentFiles);
    connect(&requests_, &Requests::refused, this, [this](const QString& reason) {
        switcher_->setCurrentIndex(0);
        errorBar_->showError(reason);
    });
    connect(&session_, &Session::started, errorBar_, &QWidget::hide);
    connect(&session_, &Session::started, switcher_, [this] {
        if (!inBackground_)
            switcher_->setCurrentIndex(0);
    });
    connect(&session_, &Session::failed, errorBar_, &ErrorBar::showError);
    connect(&session_, &Session::answered, this, &MainWindow::showAnswer);
    connect(&session_, &Session::hostsFound, target, &TargetBar::setHosts);
    // Also after a failure or a cancel, when the bar must go back to what the report was made for.
    connect(&session_, &Session::stopped, this, &MainWindow::showTarget);
}

void MainWindow::followDrops() {
    auto* drops = new FileDrops(this);
    auto* hint = new DropHint(centralWidget());
    connect(drops, &FileDrops::hovered, hint, [this, hint](bool adding) {
        hint->showFor(session_.diagnosis() && !requests_.isSavedReport(), adding);
    });
    connect(drops, &FileDrops::textDropped, this, &MainWindow::explainText);
    connect(drops, &FileDrops::left, hint, &QWidget::hide);
    connect(drops, &FileDrops::dropped, this,
            [this](const QStringList& paths, bool adding) { adding ? add(paths) : open(paths); });
}

void MainWindow::showAnswer() {
    setWindowTitle(titleFor(requests_.openedFiles(), session_.diagnosis()->report));
    reportPage_->setDiagnosis(session_.diagnosis(), requests_.isSavedReport());
    if (pages_->currentWidget() != reportPage_) {
        pages_->setCurrentWidget(reportPage_);
        reportPage_->focusNextPane(0);
    }
    for (QAction* action : reportActions_)
        action->setEnabled(true);
    checkAgain_->setEnabled(requests_.canCheckAgain());
    // Without inputs there is nothing that another target could be tried on.
    reportPage_->targetBar()->setEnabled(requests_.canCheckAgain());
}

void MainWindow::showTarget() {
    if (!session_.diagnosis())
        return;
    const bool remembered = requests_.usesRememberedPath();
    reportPage_->targetBar()->showTarget(session_.request(), session_.diagnosis(), remembered);
    if (remembered)
        notice_->showNotice(rememberedPathNotice(session_.request(), session_.diagnosis()->report),
                            "Forget It");
    else
        notice_->showNotice(
            requests_.isSavedReport()
                ? "This is a saved report. It tells of the files as they were then, on its machine."
                : "");
}

} // namespace loadlens::ui
