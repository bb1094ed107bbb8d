#pragma once

#include <loadlens/diagnosis.h>

#include <QColor>

class QPalette;

namespace loadlens::ui {

/// `share` of `top` over `bottom`.
QColor blend(const QColor& bottom, const QColor& top, float share);

/// Text and lines in this tone, legible on the palette's base whether that is light or dark.
QColor inkFor(Tone tone, const QPalette& palette);
/// Shapes and lines in this tone. They may be brighter than text, in which amber has to be nearly brown.
QColor signalFor(Tone tone, const QPalette& palette);
QColor successInk(const QPalette& palette);
/// As inkFor(), but Tone::Plain is good news.
QColor newsInk(Tone tone, const QPalette& palette);
QColor mutedInk(const QPalette& palette);

/// A background that is faintly tinted with `ink`.
QColor washOf(const QColor& ink, const QPalette& palette);

/// Behind a selected row whose text keeps its colours; stronger where the keyboard is.
QColor selectionWash(const QPalette& palette, bool focused);

} // namespace loadlens::ui
