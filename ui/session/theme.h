#pragma once

#include <QList>

class QAction;
class QObject;

namespace loadlens::ui {

class Settings;

/// System, Light and Dark, of which one is checked. The remembered one is applied to the application at once.
QList<QAction*> themeActions(Settings& settings, QObject* owner);

} // namespace loadlens::ui
