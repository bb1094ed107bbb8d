#pragma once

#include "models/diagnosis.h"

#include <loadlens/request.h>

#include <QWidget>

#include <functional>

class QCheckBox;
class QComboBox;
class QLabel;

namespace loadlens::ui {

class HostBox;

#if defined(Q_OS_WIN)
constexpr Os thisOs = Os::Windows;
#elif defined(Q_OS_MACOS)
constexpr Os thisOs = Os::MacOs;
#else
constexpr Os thisOs = Os::Linux;
#endif

/// "PATH", or what stands for it on that platform.
QString pathVariable(const Platform& platform);

/// Where the inputs are to load: platform, host, clean machine and PATH.
class TargetBar : public QWidget {
    Q_OBJECT

public:
    TargetBar();

    /// `diagnosis` is the answer to `request`.
    void showTarget(const Request& request, const DiagnosisPtr& diagnosis, bool pathIsRemembered);
    void setHosts(const std::vector<Host>& hosts);
    /// Puts buttons for the window's actions at the far end.
    void addButtons(const QList<QAction*>& actions);

signals:
    /// A change rather than a whole request, so that it also applies on top of a check under way.
    void edited(const std::function<void(loadlens::Request&)>& edit);

private:
    void showPlatforms();
    void choosePlatform(int index);
    void editPath();

    DiagnosisPtr diagnosis_;
    std::vector<Platform> platforms_;
    QComboBox* platform_;
    HostBox* host_;
    QCheckBox* clean_;
    QLabel* path_;
};

} // namespace loadlens::ui
