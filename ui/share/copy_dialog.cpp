#include "share/copy_dialog.h"

#include "widgets/parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace loadlens::ui {

CopyDialog::CopyDialog(QAction* keepNames, QWidget* parent)
    : QDialog(parent), preview_(new QPlainTextEdit), copy_(new QPushButton("&Copy")) {
    setObjectName("copyPreview");
    setWindowTitle("Copy Report");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(860, 520);

    QLabel* advice = messageLabel();
    advice->setText("This is what will be copied. It leaves out the arguments and the parts of a log that "
                    "loading does not depend on.");
    preview_->setAccessibleName("Text to copy");
    preview_->setReadOnly(true);
    preview_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    preview_->setTabChangesFocus(true);
    auto* names = new QCheckBox("&Keep user and machine names");
    names->setChecked(keepNames->isChecked());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(copy_, QDialogButtonBox::AcceptRole);
    copy_->setEnabled(false);

    auto* lastRow = new QHBoxLayout;
    lastRow->addWidget(names);
    lastRow->addWidget(buttons, 1);
    auto* column = new QVBoxLayout(this);
    column->setSpacing(10);
    column->addWidget(advice);
    column->addWidget(preview_, 1);
    column->addLayout(lastRow);

    connect(names, &QCheckBox::toggled, keepNames, &QAction::setChecked);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        QGuiApplication::clipboard()->setText(preview_->toPlainText());
        accept();
    });
}

void CopyDialog::setText(const QString& text) {
    preview_->setPlainText(text);
    copy_->setEnabled(!text.isEmpty());
    copy_->setDefault(true);
    if (!text.isEmpty() && focusWidget() == preview_)
        copy_->setFocus();
}

} // namespace loadlens::ui
