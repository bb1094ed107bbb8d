#include "graph/node_item.h"

#include "graph/graph_scene.h"
#include "models/labels.h"
#include "style/badges.h"
#include "style/colours.h"

#include <QPainter>
#include <QStyleOptionGraphicsItem>

#include <cmath>

namespace loadlens::ui {
namespace {

constexpr qreal haloWidth = 3;

} // namespace

NodeFonts::NodeFonts(const QFont& font) : plain(font) {
    // Hinted text does not scale with the box around it.
    plain.setHintingPreference(QFont::PreferNoHinting);
    bold = plain;
    bold.setBold(true);
}

NodeItem::NodeItem(const Diagnosis& diagnosis, ModuleId module, const QString& label, Hidden hidden,
                   const NodeFonts& fonts)
    : module_(module), trouble_(troubleOfModule(diagnosis, module)),
      observed_(toQString(describe(diagnosis.report.modules[module].observed))),
      foldedCount_(hidden.imports > 0 ? '+' + QString::number(hidden.imports) : QString()),
      tone_(diagnosis.modules[module].fault), badge_(toneOfTrouble(diagnosis, module)),
      observedTone_(toneOfObserved(diagnosis.report.modules[module].observed)),
      usable_(isUsable(diagnosis.report.modules[module])), system_(diagnosis.isHealthySystem(module)),
      root_(diagnosis.report.modules[module].root), hidesSomething_(hidden.imports + hidden.bundled > 0) {
    const Module& source = diagnosis.report.modules[module];
    const QFontMetricsF nameMetrics(root_ ? fonts.bold : fonts.plain);
    const QFontMetricsF noteMetrics(fonts.plain);
    const qreal line = std::ceil(nameMetrics.height());
    name_ = nameMetrics.elidedText(label, Qt::ElideMiddle, 20 * line);
    if (hidden.bundled > 0)
        name_ += QString(" and %1 more").arg(hidden.bundled);

    const qreal height = line + 10;
    const qreal gap = line / 3;
    qreal x = line / 2;
    const auto take = [&](qreal width) {
        const QRectF part(x, 0, width, height);
        x += width > 0 ? width + gap : 0;
        return part;
    };
    badgeBox_ = take(badge_ == Tone::Plain ? 0 : line).adjusted(0, 5, 0, -5);
    nameBox_ = take(nameMetrics.horizontalAdvance(name_));
    troubleBox_ = take(noteMetrics.horizontalAdvance(trouble_));
    x += trouble_.isEmpty() || observed_.isEmpty() ? 0 : 2 * gap;
    observedBox_ = take(noteMetrics.horizontalAdvance(observed_));
    countBox_ = take(noteMetrics.horizontalAdvance(foldedCount_));
    box_ = QRectF(0, 0, std::ceil(x - gap + line / 2), height);

    QStringList tip = {toQString(source.name), locationOf(source)};
    if (!observed_.isEmpty())
        tip << ("In the real run: " + observed_ + ' ' + toQString(source.observedPath)).trimmed();
    if (const std::size_t folded = hidden.imports + hidden.bundled; folded > 0)
        tip << "Double-click to show " + counted(folded, "folded library");
    setToolTip(plainToolTip(tip.join('\n')));
}

void NodeItem::setCurrent(bool current) {
    current_ = current;
    update();
}

QRectF NodeItem::boundingRect() const {
    constexpr qreal reach = haloWidth + 2;
    return box_.adjusted(-reach, -reach, reach, reach);
}

QPainterPath NodeItem::outline(qreal grow) const {
    const QRectF r = box_.adjusted(-grow, -grow, grow, grow);
    QPainterPath path;
    if (usable_) {
        path.addRoundedRect(r, 4 + grow, 4 + grow);
        return path;
    }
    const qreal cut = r.height() / 4;
    path.addPolygon(QPolygonF({{r.left() + cut, r.top()},
                               {r.right() - cut, r.top()},
                               {r.right(), r.center().y()},
                               {r.right() - cut, r.bottom()},
                               {r.left() + cut, r.bottom()},
                               {r.left(), r.center().y()}}));
    path.closeSubpath();
    return path;
}

void NodeItem::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    const QPalette palette = scene()->palette();
    const QColor base = palette.color(QPalette::Base);
    const QColor ink = inkFor(tone_, palette);
    const bool alarming = tone_ >= Tone::Warning;
    if (current_) {
        painter->setPen(QPen(palette.color(QPalette::Active, QPalette::Highlight), 2));
        painter->setBrush(base);
        painter->drawPath(outline(haloWidth));
    }
    const QColor rim = alarming ? signalFor(tone_, palette) : blend(base, ink, system_ ? 0.45F : 0.75F);
    painter->setPen(QPen(rim, alarming ? 1.4 : 1, usable_ ? Qt::SolidLine : Qt::DashLine, Qt::FlatCap));
    painter->setBrush(alarming || (usable_ && !system_) ? washOf(ink, palette) : base);
    painter->drawPath(outline(0));

    constexpr qreal legibleScale = 0.25;
    if (QStyleOptionGraphicsItem::levelOfDetailFromTransform(painter->worldTransform()) >= legibleScale)
        paintContents(*painter, palette);
}

void NodeItem::paintContents(QPainter& painter, const QPalette& palette) const {
    const NodeFonts& fonts = static_cast<const GraphScene*>(scene())->fonts();
    const auto write = [&](const QRectF& where, const QString& text, const QFont& font, const QColor& ink) {
        if (text.isEmpty())
            return;
        painter.setFont(font);
        painter.setPen(ink);
        painter.drawText(where, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, text);
    };
    if (badge_ != Tone::Plain)
        paintBadge(painter, badgeBox_, badge_, palette);
    write(nameBox_, name_, root_ ? fonts.bold : fonts.plain,
          system_ ? mutedInk(palette) : palette.color(QPalette::Text));
    write(troubleBox_, trouble_, fonts.plain, inkFor(badge_, palette));
    write(observedBox_, observed_, fonts.plain, newsInk(observedTone_, palette));
    write(countBox_, foldedCount_, fonts.plain, mutedInk(palette));
}

} // namespace loadlens::ui
