#include "style/badges.h"

#include "style/colours.h"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>

namespace loadlens::ui {
namespace {

/// Lets a QIcon paint a badge.
class BadgeEngine : public QIconEngine {
public:
    explicit BadgeEngine(Tone tone) : tone_(tone) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode, QIcon::State) override {
        const int side = std::min(rect.width(), rect.height());
        QRectF square(0, 0, side, side);
        square.moveCenter(QRectF(rect).center());
        paintBadge(*painter, square, tone_, QGuiApplication::palette());
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

    QIconEngine* clone() const override { return new BadgeEngine(tone_); }

private:
    Tone tone_;
};

} // namespace

void paintBadge(QPainter& painter, const QRectF& square, Tone tone, const QPalette& palette) {
    const QColor ink = tone == Tone::Plain ? successInk(palette) : signalFor(tone, palette);
    const QColor paper = palette.color(QPalette::Base);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(square.topLeft());
    painter.scale(square.width() / 16, square.height() / 16);
    painter.setPen(QPen(ink, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(tone == Tone::Note ? paper : ink);
    if (tone == Tone::Warning)
        painter.drawPolygon(QPolygonF({{8, 1.8}, {15, 14}, {1, 14}}));
    else
        painter.drawEllipse(QPointF(8, 8), 6.5, 6.5);

    const QColor mark = tone == Tone::Note ? ink : tone == Tone::Warning ? QColor(0x2b1d00) : paper;
    painter.setPen(QPen(mark, 1.7, Qt::SolidLine, Qt::RoundCap));
    using Lines = QList<QLineF>;
    switch (tone) {
    case Tone::Plain: painter.drawLines(Lines{{4.8, 8.3, 7, 10.5}, {7, 10.5, 11.2, 5.8}}); break;
    case Tone::Note: painter.drawLines(Lines{{8, 4.8, 8, 4.9}, {8, 7.6, 8, 11.2}}); break;
    case Tone::Warning: painter.drawLines(Lines{{8, 5.8, 8, 9.2}, {8, 11.9, 8, 12}}); break;
    case Tone::Unknown:
        painter.drawArc(QRectF(5.9, 4, 4.2, 4), -90 * 16, 260 * 16);
        painter.drawLines(Lines{{8, 8, 8, 9}, {8, 11.7, 8, 11.8}});
        break;
    case Tone::Error: painter.drawLines(Lines{{5.4, 5.4, 10.6, 10.6}, {10.6, 5.4, 5.4, 10.6}}); break;
    }
    painter.restore();
}

QIcon badgeIcon(Tone tone) {
    return QIcon(new BadgeEngine(tone));
}

QIcon applicationIcon() {
    QIcon icon(":/icons/loadlens-256.png");
    icon.addFile(":/icons/loadlens-32.png");
    return icon;
}

} // namespace loadlens::ui
