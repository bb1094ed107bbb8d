#include "pages/gpu_page.h"

#include "models/labels.h"
#include "style/badges.h"
#include "widgets/gpu_paste_dialog.h"
#include "widgets/gpu_tree.h"
#include "widgets/host_box.h"
#include "widgets/parts.h"
#include "widgets/path_dialog.h"
#include "widgets/problem_details.h"
#include "widgets/target_bar.h"

#include <loadlens/inspect.h>

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>

#include <algorithm>

namespace loadlens::ui {

GpuPage::GpuPage()
    : host_(new HostBox), path_(new QPushButton(pathVariable({thisOs}) + "…")),
      thisMachine_(new QPushButton("Use This Machine's GPU")), banner_(new Banner),
      badge_(new IconBox({}, 26)), answer_(plainLabel()), detail_(messageLabel()), tree_(new GpuTree),
      problems_(new ProblemDetails), splitter_(new QSplitter(Qt::Vertical)) {
    answer_->setObjectName("gpuAnswer");
    answer_->setFont(headingFont(font(), 1.45));
    detail_->setObjectName("gpuDetail");
    auto* headline = new QHBoxLayout(banner_);
    headline->setContentsMargins(10, 7, 8, 7);
    headline->setSpacing(10);
    headline->addWidget(badge_);
    headline->addWidget(answer_);
    headline->addWidget(detail_, 1);

    problems_->setAccessibleName("GPU problems");
    problems_->hide();
    splitter_->addWidget(tree_);
    splitter_->addWidget(problems_);
    splitter_->setChildrenCollapsible(false);
    splitter_->setHandleWidth(6);
    tree_->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 6, 8, 8);
    column->addLayout(makeBar());
    column->addWidget(banner_);
    column->addWidget(splitter_, 1);

    survey();
}

QLayout* GpuPage::makeBar() {
    QLabel* label = plainLabel("&Loaded by");
    label->setBuddy(host_);
    auto* paste = new QPushButton("Paste Another GPU…");
    paste->setToolTip("Judge against the output of someone's nvidia-smi or collect_env");
    auto* again = new QPushButton("Look Again");
    thisMachine_->hide();
    connect(host_, &HostBox::hostChosen, this, [this](const QString& host) {
        request_.host = host.toStdString();
        survey();
    });
    connect(path_, &QPushButton::clicked, this, &GpuPage::editPath);
    connect(paste, &QPushButton::clicked, this, [this] { askForText(toQString(request_.gpuText)); });
    connect(thisMachine_, &QPushButton::clicked, this, [this] { useText({}); });
    connect(again, &QPushButton::clicked, this, &GpuPage::survey);

    auto* bar = new QHBoxLayout;
    for (QWidget* widget : std::initializer_list<QWidget*>{label, host_, path_})
        bar->addWidget(widget, widget == host_ ? 1 : 0);
    bar->addStretch(1);
    for (QWidget* widget : {thisMachine_, paste, again})
        bar->addWidget(widget);
    return bar;
}

void GpuPage::survey() {
    showHeadline(Tone::Note, "Looking…", "Asking the driver, and reading the installed libraries");
    surveys_.start([this, request = request_](const std::stop_token& stop, const JobRunner::Post& post) {
        try {
            const GpuInventory inventory = inspectGpu(request, {}, stop);
            post([this, inventory, hosts = findHosts(request, inventory.platform)] {
                host_->setFound(hosts);
                showInventory(inventory);
                emit surveyed();
            });
        } catch (const std::exception& error) {
            post([this, reason = toQString(error.what())] {
                showHeadline(Tone::Warning, "Cannot look", reason);
                tree_->clear();
                problems_->hide();
                emit surveyed();
            });
        }
    });
}

void GpuPage::showHeadline(Tone tone, const QString& answer, const QString& detail) {
    banner_->setTone(tone);
    badge_->setIcon(badgeIcon(tone));
    answer_->setText(answer);
    detail_->setText(detail);
}

void GpuPage::showInventory(const GpuInventory& inventory) {
    Report report;
    report.findings = inventory.cudnn.findings;
    std::vector<Finding> shown = problems(report);
    const bool warns = !shown.empty() && shown.front().severity != Severity::Note;
    const QString summary = toQString(inventory.cudnn.summary);
    const QString reason = summary.section(": ", 1);
    const Tone tone = !inventory.cudnn.usable ? Tone::Error : warns ? Tone::Warning : Tone::Plain;
    const QString target =
        "for " + toQString(inventory.headline) + (request_.gpuText.empty() ? "" : ", with the pasted GPU");
    // Nothing else is of use until the driver works.
    const auto driver =
        std::ranges::find_first_of(shown, inventory.findings, {}, &Finding::message, &Finding::message);
    const bool driverLeads = inventory.machine.driver.state != DriverState::Working &&
                             driver != shown.end() && driver->severity != Severity::Note;
    if (driverLeads) {
        std::rotate(shown.begin(), driver, std::next(driver));
        showHeadline(tone, toQString(shown.front().message), target + ". " + summary.section(": ", 0, 0));
    } else {
        showHeadline(tone, summary.section(": ", 0, 0), target + (reason.isEmpty() ? "" : ": " + reason));
    }
    host_->showHost(request_.host, inventory.host);
    tree_->setInventory(inventory);
    problems_->showProblems(shown);
    problems_->setVisible(!shown.empty());
    const int treeHeight =
        std::min(tree_->sizeHint().height() + fontMetrics().height(), splitter_->height() / 2);
    splitter_->setSizes({treeHeight, splitter_->height() - treeHeight});
}

void GpuPage::askForText(const QString& text) {
    auto* dialog = new GpuPasteDialog(text, this);
    connect(dialog, &GpuPasteDialog::textChosen, this, &GpuPage::useText);
    dialog->open();
}

void GpuPage::useText(const QString& text) {
    request_.gpuText = text.toStdString();
    thisMachine_->setVisible(!text.isEmpty());
    emit gpuChosen(text);
    survey();
}

void GpuPage::editPath() {
    const auto inherited =
        splitSearchPath(qEnvironmentVariable(qPrintable(pathVariable({thisOs}))).toStdString());
    auto* dialog = new PathDialog(pathVariable({thisOs}), request_.searchPath.value_or(inherited), this);
    connect(dialog, &PathDialog::pathChosen, this,
            [this](const std::optional<std::vector<std::string>>& folders) {
                request_.searchPath = folders;
                survey();
            });
    dialog->open();
}

} // namespace loadlens::ui
