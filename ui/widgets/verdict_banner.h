#pragma once

#include "models/diagnosis.h"
#include "widgets/parts.h"

class QToolButton;

namespace loadlens::ui {

class TextView;

/// The verdict, what was judged and, on request, what was assumed or left unchecked.
class VerdictBanner : public Banner {
public:
    VerdictBanner();
    void setDiagnosis(const DiagnosisPtr& diagnosis);

private:
    void showRun(const std::optional<RealRun>& run);

    IconBox* badge_;
    QLabel* verdict_;
    QLabel* headline_;
    QLabel* lead_;
    QLabel* run_;
    QLabel* runError_;
    QToolButton* showCaveats_;
    TextView* caveats_;
};

} // namespace loadlens::ui
