#pragma once

#include <QDialog>

class QAction;
class QPlainTextEdit;
class QPushButton;

namespace loadlens::ui {

/// Shows the summary exactly as it would be copied. Accepting it puts it on the clipboard.
class CopyDialog : public QDialog {
public:
    /// The dialog's check box follows `keepNames`, and sets it.
    CopyDialog(QAction* keepNames, QWidget* parent);

    /// Nothing can be copied while the text is empty.
    void setText(const QString& text);

private:
    QPlainTextEdit* preview_;
    QPushButton* copy_;
};

} // namespace loadlens::ui
