#pragma once

#include <loadlens/diagnosis.h>

#include <QIcon>

class QPalette;

namespace loadlens::ui {

/// Each tone has its own shape, so that colour is never the only sign: a tick, a ring with an "i",
/// a triangle, a question mark and a crossed disc.
void paintBadge(QPainter& painter, const QRectF& square, Tone tone, const QPalette& palette);

/// Painted at each use, so it is sharp at any scale and follows the application's palette.
QIcon badgeIcon(Tone tone);

QIcon applicationIcon();

} // namespace loadlens::ui
