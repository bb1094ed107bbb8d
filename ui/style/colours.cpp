#include "style/colours.h"

#include <QPalette>

namespace loadlens::ui {
namespace {

QColor onLightOrDark(const QPalette& palette, QRgb onLight, QRgb onDark) {
    return palette.color(QPalette::Base).lightness() < 128 ? onDark : onLight;
}

} // namespace

QColor blend(const QColor& bottom, const QColor& top, float share) {
    const auto mix = [&](float a, float b) { return a + (b - a) * share; };
    return QColor::fromRgbF(mix(bottom.redF(), top.redF()), mix(bottom.greenF(), top.greenF()),
                            mix(bottom.blueF(), top.blueF()));
}

QColor inkFor(Tone tone, const QPalette& palette) {
    switch (tone) {
    case Tone::Error: return onLightOrDark(palette, 0xc0221a, 0xff8a80);
    case Tone::Unknown: return onLightOrDark(palette, 0x6f42c1, 0xc3a6ff);
    case Tone::Warning: return onLightOrDark(palette, 0x946200, 0xf0c05a);
    default: return mutedInk(palette);
    }
}

QColor signalFor(Tone tone, const QPalette& palette) {
    return tone == Tone::Warning ? onLightOrDark(palette, 0xe09a10, 0xf0c05a) : inkFor(tone, palette);
}

QColor successInk(const QPalette& palette) {
    return onLightOrDark(palette, 0x187338, 0x6fd68f);
}

QColor newsInk(Tone tone, const QPalette& palette) {
    return tone == Tone::Plain ? successInk(palette) : inkFor(tone, palette);
}

QColor mutedInk(const QPalette& palette) {
    return blend(palette.color(QPalette::Base), palette.color(QPalette::Text), 0.64F);
}

QColor washOf(const QColor& ink, const QPalette& palette) {
    // Inks for light paper are dark, and would look muddy when thinned.
    const bool grey = ink.hsvSaturation() < 80;
    const QColor tint = grey ? ink : QColor::fromHsv(ink.hsvHue(), ink.hsvSaturation(), 240);
    return blend(palette.color(QPalette::Base), tint, 0.1F);
}

QColor selectionWash(const QPalette& palette, bool focused) {
    return blend(palette.color(QPalette::Base), palette.color(QPalette::Active, QPalette::Highlight),
                 focused ? 0.22F : 0.13F);
}

} // namespace loadlens::ui
