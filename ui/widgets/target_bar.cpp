#include "widgets/target_bar.h"

#include "models/labels.h"
#include "widgets/host_box.h"
#include "widgets/parts.h"
#include "widgets/path_dialog.h"
#include "widgets/start_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QToolButton>

#include <algorithm>

namespace loadlens::ui {

QString pathVariable(const Platform& platform) {
    return platform.os == Os::Windows ? "PATH"
           : platform.os == Os::MacOs ? "DYLD_LIBRARY_PATH"
                                      : "LD_LIBRARY_PATH";
}

TargetBar::TargetBar()
    : platform_(new QComboBox), host_(new HostBox), clean_(new QCheckBox("&Clean machine")),
      path_(plainLabel()), start_(new QToolButton) {
    platform_->setObjectName("platform");
    platform_->setAccessibleName("Platform");
    platform_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    host_->setMaximumWidth(48 * fontMetrics().horizontalAdvance('0'));
    clean_->setObjectName("clean");
    path_->setObjectName("path");
    auto* edit = new QToolButton;
    edit->setText("&Edit…");
    edit->setAccessibleName("Edit the search path");
    edit->setToolTip("Edit or paste the folders that the target searches");
    start_->setObjectName("start");
    // It gives way on a small screen.
    start_->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    start_->setMinimumWidth(10 * fontMetrics().horizontalAdvance('0'));
    start_->setToolTip("Set the folder that the program starts in, and where Java looks for libraries");

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    const auto addField = [row](const QString& name, QWidget* field, int stretch) {
        QLabel* label = plainLabel(name);
        label->setBuddy(field);
        row->addWidget(label);
        row->addWidget(field, stretch);
        row->addSpacing(8);
    };
    addField("&Platform", platform_, 0);
    addField("&Loaded by", host_, 100);
    row->addWidget(clean_);
    row->addSpacing(8);
    searchControls_ = {path_, edit, start_};
    for (QWidget* control : searchControls_)
        row->addWidget(control);
    row->addSpacing(16);
    row->addStretch(1);

    connect(platform_, &QComboBox::activated, this, &TargetBar::choosePlatform);
    connect(host_, &HostBox::hostChosen, this, [this](const QString& host) {
        emit edited([&](Request& request) { request.host = host.toStdString(); });
    });
    connect(clean_, &QCheckBox::clicked, this,
            [this](bool clean) { emit edited([&](Request& request) { request.clean = clean; }); });
    connect(edit, &QToolButton::clicked, this, &TargetBar::editPath);
    connect(start_, &QToolButton::clicked, this, &TargetBar::editStart);
}

void TargetBar::showTarget(const Session::Answer& answer, bool pathIsRemembered) {
    const Request& request = answer.request;
    const Report& report = answer.diagnosis->report;
    if (diagnosis_ &&
        (diagnosis_->report.platform.os != report.platform.os || snapshotIn(request_) != snapshotIn(request)))
        host_->setFound({});
    request_ = request;
    diagnosis_ = answer.diagnosis;
    const bool isRecorded = !snapshotIn(request).empty();
    const bool isRunning = request.processId != 0;
    showPlatforms();
    // An app finds its libraries in its package alone, so nothing else can be chosen for it.
    for (QWidget* control : searchControls_)
        control->setVisible(report.platform.os != Os::Android);
    host_->setEnabled(report.platform.os != Os::Android);
    platform_->setEnabled(!isRunning && report.platform.cpu != Cpu::Unknown);
    host_->showHost(request.host, report.host,
                    isRecorded           ? HostBox::Source::Recorded
                    : answer.isOfProgram ? HostBox::Source::Named
                                         : HostBox::Source::Assumed);

    const bool foreign = report.platform.os != thisOs && !isRecorded;
    clean_->setChecked(request.clean || foreign);
    clean_->setEnabled(!foreign && !isRunning);
    clean_->setToolTip(isRunning ? "A running program is judged on this machine"
                       : foreign ? "Another OS than this machine's is always judged as freshly installed"
                                 : "Judge against a freshly installed OS, as your users may have");
    // A command that could not be followed has no host yet.
    isForJava_ = report.host.kind == HostKind::Java || report.toTrace || request.libraryPath;
    const auto marked = [](const QString& name, bool isSet) { return isSet ? name + " (set)" : name; };
    start_->setText(marked("F&older", !request.currentFolder.empty()) +
                    (isForJava_ ? marked(", java.library.path", request.libraryPath.has_value()) : "") + "…");
    const QString folders = report.searchPath.empty() ? "empty" : counted(report.searchPath.size(), "folder");
    path_->setText(pathVariable(report.platform) + ": " + folders +
                   (pathIsRemembered     ? ", remembered"
                    : request.searchPath ? ", edited"
                                         : ""));
}

void TargetBar::setHosts(const std::vector<Host>& hosts) {
    host_->setFound(hosts);
}

void TargetBar::addButtons(const QList<QAction*>& actions) {
    for (QAction* action : actions) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        layout()->addWidget(button);
    }
}

void TargetBar::showPlatforms() {
    const Report& report = diagnosis_->report;
    platform_->clear();
    platforms_.clear();
    const auto offer = [&](const Platform& platform, const QString& remark) {
        platforms_.push_back(platform);
        platform_->addItem(toQString(describe(platform)) + " (" + remark + ')');
    };
    for (const PlatformCount& row : report.platforms) {
        offer(row.platform, counted(row.libraries, "library"));
        if (row.platform == Platform{Os::Android, Cpu::Arm64} ||
            row.platform == Platform{Os::Android, Cpu::X64})
            offer({Os::Android, row.platform.cpu, false, "16k"}, "16 KB pages");
    }
    const auto judged = std::ranges::find(platforms_, report.platform) - platforms_.begin();
    if (judged == platform_->count()) {
        platforms_.push_back(report.platform);
        platform_->addItem(toQString(describe(report.platform)));
    }
    platform_->setCurrentIndex(static_cast<int>(judged));
}

void TargetBar::choosePlatform(int index) {
    const Platform chosen = platforms_[index];
    emit edited([&](Request& request) {
        // One OS's programs and folders mean nothing on another.
        if (chosen.os != request.platform.value_or(diagnosis_->report.platform).os) {
            request.host.clear();
            request.searchPath.reset();
            request.libraryPath.reset();
        }
        request.platform = chosen;
    });
}

void TargetBar::editPath() {
    const Report& report = diagnosis_->report;
    auto* dialog = new PathDialog(pathVariable(report.platform), report.searchPath, this);
    connect(dialog, &PathDialog::pathChosen, this, [this](const auto& folders) {
        emit edited([&](Request& request) { request.searchPath = folders; });
    });
    dialog->open();
}

void TargetBar::editStart() {
    auto* dialog = new StartDialog(request_, isForJava_, this);
    connect(dialog, &StartDialog::chosen, this, [this](const auto& folder, const auto& libraryPath) {
        emit edited([&](Request& request) {
            request.currentFolder = folder;
            request.libraryPath = libraryPath;
        });
    });
    dialog->open();
}

} // namespace loadlens::ui
