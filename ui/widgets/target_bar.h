#pragma once

#include "session/session.h"

#include <QWidget>

#include <functional>

class QCheckBox;
class QComboBox;
class QLabel;
class QToolButton;

namespace loadlens::ui {

class HostBox;

/// "PATH", or what stands for it on that platform.
QString pathVariable(const Platform& platform);

/// Where the inputs are to load: platform, host, clean machine, PATH and how the program starts.
class TargetBar : public QWidget {
    Q_OBJECT

public:
    TargetBar();

    void showTarget(const Session::Answer& answer, bool pathIsRemembered);
    void setHosts(const std::vector<Host>& hosts);
    /// Puts buttons for the window's actions at the far end.
    void addButtons(const QList<QAction*>& actions);
    /// Asks for the program's folder and java.library.path.
    void editStart();

signals:
    /// A change rather than a whole request, so that it also applies on top of a check under way.
    void edited(const std::function<void(loadlens::Request&)>& edit);

private:
    void showPlatforms();
    void choosePlatform(int index);
    void editPath();

    Request request_;
    bool isForJava_ = false;
    DiagnosisPtr diagnosis_;
    std::vector<Platform> platforms_;
    QComboBox* platform_;
    HostBox* host_;
    QCheckBox* clean_;
    QLabel* path_;
    QToolButton* start_;
    std::vector<QWidget*> searchControls_;
};

} // namespace loadlens::ui
