#include "pages/empty_page.h"

#include "style/badges.h"
#include "style/colours.h"
#include "widgets/parts.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace loadlens::ui {

EmptyPage::EmptyPage() : recent_(new QWidget) {
    auto* column = new QVBoxLayout(this);
    column->setSpacing(14);
    const auto addLine = [&](const QString& text) {
        QLabel* line = plainLabel(text);
        line->setAlignment(Qt::AlignCenter);
        column->addWidget(line);
        return line;
    };
    column->addStretch(4);
    column->addWidget(new IconBox(applicationIcon(), 88), 0, Qt::AlignHCenter);
    addLine("Drop files here, or paste an error or a java command")->setFont(headingFont(font(), 1.8));
    addLine(
        "Loadlens tells you whether native code will load and, if not, why and what fixes it.\n"
        "It reads jars, libraries, wheels, APKs, node_modules, programs, start scripts, projects, logs and "
        "snapshots.");

    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (const bool folder : {false, true}) {
        auto* button = new QPushButton(folder ? "Open Folder…" : "Open Files…");
        connect(button, &QPushButton::clicked, this, [this, folder] { emit openRequested(folder); });
        buttons->addWidget(button);
    }
    auto* paste = new QPushButton("Paste an Error or Command");
    connect(paste, &QPushButton::clicked, this, &EmptyPage::pasteRequested);
    buttons->addWidget(paste);
    auto* process = new QPushButton("Pick a Running Program…");
    connect(process, &QPushButton::clicked, this, &EmptyPage::processRequested);
    buttons->addWidget(process);
    buttons->addStretch();
    column->addLayout(buttons);
    addLine("A check only reads your files. It never runs or changes them.");
    auto* recent = new QVBoxLayout(recent_);
    recent->setSpacing(0);
    QLabel* heading = plainLabel("Recent");
    heading->setFont(headingFont(font(), 1));
    heading->setMargin(4);
    recent->addWidget(heading, 0, Qt::AlignHCenter);
    column->addWidget(recent_);
    column->addStretch(5);
}

void EmptyPage::setRecentFiles(const QList<QAction*>& actions) {
    qDeleteAll(recent_->findChildren<QToolButton*>());
    for (QAction* action : actions.mid(0, 5)) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        button->setCursor(Qt::PointingHandCursor);
        QFont link = button->font();
        link.setUnderline(true);
        button->setFont(link);
        button->setMaximumWidth(80 * fontMetrics().horizontalAdvance('0'));
        static_cast<QBoxLayout*>(recent_->layout())->addWidget(button, 0, Qt::AlignHCenter);
    }
    recent_->setVisible(!actions.isEmpty());
}

void EmptyPage::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(blend(palette().color(QPalette::Base), mutedInk(palette()), 0.5F), 2, Qt::DashLine));
    painter.setBrush(palette().base());
    painter.drawRoundedRect(rect().adjusted(16, 16, -16, -16), 12, 12);
}

} // namespace loadlens::ui
