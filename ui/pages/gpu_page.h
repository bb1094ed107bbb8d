#pragma once

#include "models/diagnosis.h"
#include "session/job_runner.h"

#include <loadlens/gpu.h>

#include <QWidget>

class QLabel;
class QPushButton;
class QSplitter;

namespace loadlens::ui {

class Banner;
class GpuTree;
class HostBox;
class IconBox;
class ProblemDetails;

/// Whether cuDNN is usable, with the GPUs, the driver and every install that the answer rests on.
class GpuPage : public QWidget {
    Q_OBJECT

public:
    GpuPage();

    /// Offers the text as the description of another GPU.
    void askForText(const QString& text);

signals:
    /// The user chose another GPU for checks too; empty for this machine's.
    void gpuChosen(const QString& text);
    /// A survey ended, with an inventory or with an error.
    void surveyed();

private:
    QLayout* makeBar();
    void survey();
    void showInventory(const GpuInventory& inventory);
    void showHeadline(Tone tone, const QString& answer, const QString& detail);
    void useText(const QString& text);
    void editPath();

    Request request_;
    HostBox* host_;
    QPushButton* path_;
    QPushButton* thisMachine_;
    Banner* banner_;
    IconBox* badge_;
    QLabel* answer_;
    QLabel* detail_;
    GpuTree* tree_;
    ProblemDetails* problems_;
    QSplitter* splitter_;
    // Last, so that its job ends before the rest is destroyed.
    JobRunner surveys_;
};

} // namespace loadlens::ui
