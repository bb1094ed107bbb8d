#pragma once

#include "widgets/text_view.h"

class QPushButton;

namespace loadlens::ui {

/// One problem in full: evidence, chain and fixes, with a Copy button beside each command.
class ProblemDetails : public TextView {
    Q_OBJECT

public:
    ProblemDetails();
    void showProblem(const DiagnosisPtr& diagnosis, std::size_t problem);
    /// One after another. They must have no chains.
    void showProblems(const std::vector<Finding>& problems);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    /// A button that floats beside the command at `position` in the text.
    struct CopyButton {
        QPushButton* button;
        int position;
    };

    void removeButtons();
    void writeFix(TextWriter& out, const Finding& problem, const Fix& fix);
    void placeButtons();

    std::vector<CopyButton> buttons_;
};

} // namespace loadlens::ui
