#include "details/repair_dialog.h"

#include "models/labels.h"
#include "widgets/problem_details.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace loadlens::ui {
namespace {

QLabel* labelFor(const QString& text, QWidget* field) {
    auto* label = new QLabel(text);
    label->setBuddy(field);
    return label;
}

} // namespace

RepairDialog::RepairDialog(QWidget* parent)
    : QDialog(parent), form_(new QWidget), file_(new QComboBox), output_(new QLineEdit),
      outcome_(new TextView("Repair result")), remaining_(new ProblemDetails),
      write_(new QPushButton("&Write Copy")) {
    setWindowTitle("Repair");
    resize(720, 400);
    file_->setAccessibleName("File to repair");
    file_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    output_->setAccessibleName("Repaired copy");
    remaining_->setAccessibleName("Remaining problems");
    auto* browse = new QPushButton("&Browse…");
    browse->setAutoDefault(false);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setIcon({});
    buttons->addButton(write_, QDialogButtonBox::ActionRole);

    auto* grid = new QGridLayout(form_);
    grid->setContentsMargins({});
    grid->addWidget(labelFor("&File:", file_), 0, 0);
    grid->addWidget(file_, 0, 1, 1, 2);
    grid->addWidget(labelFor("Co&py:", output_), 1, 0);
    grid->addWidget(output_, 1, 1);
    grid->addWidget(browse, 1, 2);
    auto* column = new QVBoxLayout(this);
    column->addWidget(form_);
    column->addWidget(outcome_, 1);
    column->addWidget(remaining_, 1);
    column->addWidget(buttons);
    write_->setDefault(true);

    connect(file_, &QComboBox::activated, this, &RepairDialog::showPlan);
    connect(output_, &QLineEdit::textChanged, this,
            [this](const QString& text) { write_->setEnabled(!text.isEmpty()); });
    connect(browse, &QPushButton::clicked, this, &RepairDialog::chooseOutput);
    connect(write_, &QPushButton::clicked, this, &RepairDialog::write);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void RepairDialog::offer(const Request& request, DiagnosisPtr diagnosis) {
    request_ = request;
    diagnosis_ = std::move(diagnosis);
    files_ = repairables(diagnosis_->report);
    file_->clear();
    for (const Repairable& each : files_)
        file_->addItem(locationOf(diagnosis_->report.modules[each.module]));
    showPlan();
    open();
}

void RepairDialog::done(int result) {
    repairs_.cancel();
    QDialog::done(result);
}

const Module& RepairDialog::chosen() const {
    return diagnosis_->report.modules[files_[file_->currentIndex()].module];
}

void RepairDialog::showPlan() {
    const QFileInfo original(locationOf(chosen()));
    output_->setText(QDir::toNativeSeparators(original.path() + "/repaired-" + original.fileName()));
    setBusy(false);
    outcome_->setContent([diagnosis = diagnosis_, file = files_[file_->currentIndex()]](TextWriter& out) {
        out.title("A changed copy of " + toQString(diagnosis->report.modules[file.module].name) +
                  " may cure this");
        for (const std::size_t finding : file.findings)
            out.paragraph(finding == file.findings.front(), 1)
                .plain("• " + toQString(diagnosis->report.findings[finding].message));
        out.paragraph(true).muted("The original stays as it is, and no file is overwritten. The copy is then "
                                  "checked as if it stood in the original's place; none of its code runs.");
    });
}

void RepairDialog::chooseOutput() {
    auto* dialog = new QFileDialog(this, "Name the Copy", output_->text());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    // Nothing is overwritten, so the question would promise too much.
    dialog->setOption(QFileDialog::DontConfirmOverwrite);
    connect(dialog, &QFileDialog::fileSelected, output_, &QLineEdit::setText);
    dialog->open();
}

void RepairDialog::setBusy(bool busy) {
    form_->setEnabled(!busy);
    write_->setEnabled(!busy);
    remaining_->hide();
}

void RepairDialog::write() {
    setBusy(true);
    outcome_->setContent([](TextWriter& out) { out.muted("Writing the copy and checking it…"); });
    const QString original = locationOf(chosen());
    // A window has no current folder that its user would know of.
    const QString output = QFileInfo(original).dir().filePath(output_->text());
    repairs_.start([this, request = requestForFile(request_, diagnosis_->report, original.toStdString()),
                    output = output.toStdString()](const std::stop_token& stop, const JobRunner::Post& post) {
        try {
            post([this, result = repair(request, output, stop)] { showRepair(result); });
        } catch (const std::exception& error) {
            post([this, reason = toQString(error.what())] {
                setBusy(false);
                outcome_->setContent([reason](TextWriter& out) {
                    out.toned("No copy was written", Tone::Error).paragraph(true).plain(reason);
                });
            });
        }
    });
}

void RepairDialog::showRepair(const Repair& repair) {
    setBusy(false);
    // Until another name is given.
    write_->setEnabled(false);
    outcome_->setContent([repair](TextWriter& out) {
        out.toned(repair.isFixed()                         ? "Fixed"
                  : repair.check.verdict == Verdict::Fails ? "Still fails"
                                                           : "Unknown",
                  toneOf(repair.check.verdict));
        out.muted("  " + toQString(repair.check.headline));
        out.paragraph(true).plain("Wrote " + toQString(repair.output));
        for (const Cure& cure : repair.cures)
            out.paragraph(false, 1).plain("• " + toQString(describe(cure)));
        for (const std::string& remark : remarksOn(repair))
            out.paragraph(true).muted(toQString(remark));
    });
    std::vector<Finding> left = problems(repair.check);
    // Shown apart from their report, they cannot name its modules.
    for (Finding& problem : left)
        problem.chain.clear();
    remaining_->showProblems(left);
    remaining_->setVisible(!left.empty());
}

} // namespace loadlens::ui
