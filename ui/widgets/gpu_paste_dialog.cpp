#include "widgets/gpu_paste_dialog.h"

#include "models/labels.h"
#include "widgets/parts.h"

#include <loadlens/gpu.h>

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace loadlens::ui {
namespace {

QString summaryOf(const GpuMachine& machine) {
    QStringList facts;
    for (const GpuDevice& device : machine.devices)
        facts << toQString(device.name + " (" + describeHardware(device) + ')');
    facts.removeDuplicates();
    facts << "Driver: " + toQString(describe(machine.driver));
    return facts.join(". ");
}

} // namespace

GpuPasteDialog::GpuPasteDialog(const QString& text, QWidget* parent) : QDialog(parent) {
    setWindowTitle("Another Machine's GPU");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(820, 480);

    QLabel* advice = messageLabel();
    advice->setText("Paste the output of nvidia-smi, or of python -m torch.utils.collect_env. "
                    "Checks then judge against that GPU and driver.");
    auto* editor = new QPlainTextEdit;
    editor->setAccessibleName("GPU text");
    editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    editor->setTabChangesFocus(true);
    QLabel* understood = messageLabel();
    understood->setObjectName("understood");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QPushButton* use = buttons->button(QDialogButtonBox::Ok);
    use->setText("&Use This GPU");
    use->setEnabled(false);

    connect(editor, &QPlainTextEdit::textChanged, this, [editor, understood, use] {
        const QString typed = editor->toPlainText();
        try {
            understood->setText(summaryOf(parseGpuMachine(typed.toStdString())));
            use->setEnabled(true);
        } catch (const Error& error) {
            understood->setText(typed.isEmpty() ? QString()
                                                : "This text cannot be used: " + toQString(error.what()));
            use->setEnabled(false);
        }
    });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this, editor] {
        emit textChosen(editor->toPlainText());
        accept();
    });
    // No such output is this long, and a copied log would take seconds to lay out.
    constexpr qsizetype longest = 200'000;
    if (text.size() <= longest)
        editor->setPlainText(text);
    else
        understood->setText("The copied text is too long; copy only that output.");
    editor->selectAll();

    auto* column = new QVBoxLayout(this);
    column->addWidget(advice);
    column->addWidget(editor, 1);
    column->addWidget(understood);
    column->addWidget(buttons);
}

} // namespace loadlens::ui
