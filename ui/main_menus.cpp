#include "main_window.h"

#include "details/repair_actions.h"
#include "file_drops.h"
#include "models/labels.h"
#include "pages/empty_page.h"
#include "pages/gpu_page.h"
#include "pages/page_switcher.h"
#include "pages/report_page.h"
#include "prove/prove_actions.h"
#include "session/recent_files.h"
#include "session/theme.h"
#include "share/share_actions.h"
#include "widgets/compare_dialog.h"
#include "widgets/copying.h"
#include "widgets/parts.h"
#include "widgets/process_dialog.h"
#include "widgets/target_bar.h"
#include "widgets/verdict_banner.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QToolButton>

namespace loadlens::ui {

void MainWindow::addMenus() {
    const auto isFromElsewhere = [this] { return requests_.isFromElsewhere(); };
    const QList<QAction*> sharing = shareActions(session_, this, isFromElsewhere);
    const QList<QAction*> proving = proveActions(session_, this);
    const QList<QAction*> repairing = repairActions(session_, this, isFromElsewhere);
    addFileMenu(sharing);
    addViewMenus();
    QMenu* tools = menuBar()->addMenu("&Tools");
    tools->addActions(proving);
    tools->addSeparator();
    tools->addActions(repairing);
    tools->addAction("&Compare Releases…", this, &MainWindow::pickReleases);
    connect(reportPage_->verdictBanner()->traceButton(), &QPushButton::clicked, proving.last(),
            &QAction::trigger);
    menuBar()->addMenu("&Help")->addAction("&About Loadlens", this, [this] {
        QMessageBox::about(
            this, "About Loadlens",
            "Loadlens " + toQString(version()) +
                "\n\nExplains why a native library does not load.\n"
                "Free software under the GNU GPL, version 3 or later. Built with Qt and QCustomPlot.");
    });
    addToolButtons(proving + repairing + sharing);
    for (QAction* action : reportActions_ + QList{checkAgain_})
        action->setEnabled(false);
}

void MainWindow::addFileMenu(const QList<QAction*>& sharing) {
    QMenu* file = menuBar()->addMenu("&File");
    const auto addChooser = [&](const QString& text, const QKeySequence& keys, bool folder, auto use) {
        QAction* action = file->addAction(text, keys);
        connect(action, &QAction::triggered, this,
                [this, action, folder, use] { choose(action->iconText().remove("…"), folder, use); });
        return action;
    };
    addChooser("&Open Files…", QKeySequence::Open, false, &MainWindow::open);
    addChooser("Open &Folder…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, true, &MainWindow::open);
    recentMenu_ = file->addMenu("Open Rece&nt");
    recentMenu_->setToolTipsVisible(true);
    showRecentFiles();
    file->addAction("&Paste an Error or Command", QKeySequence::Paste, this, &MainWindow::paste);
    file->addAction("Pick a Runnin&g Program…", Qt::CTRL | Qt::Key_R, this, &MainWindow::pickProcess);
    file->addSeparator();
    QAction* addFiles = addChooser("&Add Files…", Qt::CTRL | Qt::Key_D, false, &MainWindow::add);
    addFiles->setToolTip(
        "Check more jars or libraries together with these. Or hold Ctrl while you drop them.");
    reportActions_ << addFiles << addChooser("A&dd Folder…", {}, true, &MainWindow::add);
    file->addSeparator();
    checkAgain_ = file->addAction("&Check Again", Qt::Key_F5, &requests_, &Requests::checkAgain);
    checkAgain_->setToolTip("Read the files or the running program again (F5)");
    QAction* watch = file->addAction("Check Again &When Files Change");
    watch->setCheckable(true);
    watch->setChecked(settings_.value("watchFiles", true).toBool());
    watcher_.setEnabled(watch->isChecked());
    connect(watch, &QAction::toggled, this, [this](bool watching) {
        settings_.setValue("watchFiles", watching);
        watcher_.setEnabled(watching);
    });
    file->addSeparator();
    file->addActions(sharing);
    file->addSeparator();
    file->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    reportPage_->targetBar()->addButtons({addFiles, checkAgain_});
}

void MainWindow::addViewMenus() {
    // Alt+E edits the search path.
    QMenu* edit = menuBar()->addMenu("E&dit");
    edit->addAction("&Copy", QKeySequence::Copy, this, [this] { copyFrom(focusWidget()); });
    edit->addActions(reportPage_->editActions());

    QMenu* view = menuBar()->addMenu("&View");
    view->addActions(switcher_->actions());
    view->addSeparator();
    view->addActions(reportPage_->actions());
    view->addSeparator();
    view->addMenu("&Colours")->addActions(themeActions(settings_, this));

    const QList<QAction*> onReport = reportPage_->actions() << reportPage_->editActions().constLast();
    for (QAction* action : onReport)
        connect(action, &QAction::triggered, switcher_, [this] { switcher_->setCurrentIndex(0); });
    reportActions_ << onReport;
}

void MainWindow::addToolButtons(const QList<QAction*>& actions) {
    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins(0, 0, 8, 1);
    for (QAction* action : actions) {
        // Options stay in the menus.
        if (action->isCheckable())
            continue;
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setPopupMode(QToolButton::InstantPopup);
        // Room for the arrow.
        if (action->menu() != nullptr)
            button->setMinimumWidth(button->sizeHint().width() + 16);
        row->addWidget(button);
    }
    switcher_->setCornerWidget(bar);
    connect(switcher_, &QTabWidget::currentChanged, bar, [bar](int page) { bar->setVisible(page == 0); });
}

void MainWindow::showRecentFiles() {
    recentMenu_->clear();
    for (const QStringList& paths : recentFiles(settings_)) {
        QAction* action = recentMenu_->addAction(withoutMnemonics(nameOfFiles(paths)), this,
                                                 [this, paths] { open(paths); });
        // A button takes this text, and looks for a mnemonic in it too.
        action->setIconText(action->text());
        action->setToolTip(plainToolTip(paths.join('\n')));
    }
    emptyPage_->setRecentFiles(recentMenu_->actions());
    recentMenu_->setEnabled(!recentMenu_->isEmpty());
    recentMenu_->addSeparator();
    connect(
        recentMenu_->addAction("&Clear the List"), &QAction::triggered, this,
        [this] {
            clearRecentFiles(settings_);
            showRecentFiles();
        },
        Qt::QueuedConnection);
}

void MainWindow::choose(const QString& title, bool folder, void (MainWindow::*use)(const QStringList&)) {
    const QString last = recentFiles(settings_).value(0).value(0);
    auto* dialog = new QFileDialog(this, title, last.isEmpty() ? QString() : QFileInfo(last).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    dialog->setOption(QFileDialog::ShowDirsOnly, folder);
    if (!folder)
        dialog->setNameFilters(
            {"All files (*)", "Libraries (*.dll *.so *.so.* *.dylib *.pyd *.node)",
             "Packages (*.jar *.war *.whl *.nupkg *.apk *.aab *.aar *.zip)",
             "Programs, scripts and projects (*.exe *.bat *.cmd *.sh pom.xml *.gradle *.gradle.kts)",
             "Logs and crash logs (*.log *.txt *.out)", "Snapshots and saved reports (*.llsnap *.json)"});
    connect(dialog, &QFileDialog::filesSelected, this, use);
    dialog->open();
}

void MainWindow::paste() {
    const QMimeData* copied = QGuiApplication::clipboard()->mimeData();
    if (const QStringList paths = copied != nullptr ? localPaths(*copied) : QStringList(); !paths.isEmpty())
        open(paths);
    else if (auto* gpuPage = findChild<GpuPage*>(); gpuPage != nullptr && gpuPage->isVisible())
        gpuPage->askForText(QGuiApplication::clipboard()->text());
    else
        explainText(QGuiApplication::clipboard()->text());
}

void MainWindow::pickProcess() {
    if (processDialog_ == nullptr) {
        processDialog_ = new ProcessDialog(session_.backend().runningPrograms, this);
        connect(processDialog_, &QDialog::accepted, this,
                [this] { requests_.openProcess(processDialog_->selected()->id); });
    }
    processDialog_->open();
}

void MainWindow::pickReleases() {
    if (compareDialog_ == nullptr) {
        compareDialog_ = new CompareDialog(this);
        connect(compareDialog_, &QDialog::accepted, this,
                [this] { requests_.compare(compareDialog_->oldRelease(), compareDialog_->newRelease()); });
    }
    compareDialog_->open();
}

} // namespace loadlens::ui
