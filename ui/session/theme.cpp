#include "session/theme.h"

#include "session/settings.h"
#include "style/colours.h"

#include <QActionGroup>
#include <QApplication>
#include <QProxyStyle>
#include <QSettings>
#include <QStyleOption>

namespace loadlens::ui {
namespace {

QPalette ownPalette(bool dark) {
    const QColor window(dark ? 0x2f3136 : 0xefefef);
    const QColor base(dark ? 0x1e2023 : 0xffffff);
    const QColor text(dark ? 0xe8eaed : 0x000000);
    QPalette palette(dark ? QColor(0x3b3e44) : window, window);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(window, text, 0.42F));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.035F));
    palette.setColor(QPalette::PlaceholderText, blend(base, text, 0.58F));
    palette.setColor(QPalette::Highlight, QColor(dark ? 0x3d8fd6 : 0x308cc6));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, QColor(dark ? 0x8ab4f8 : 0x0b57d0));
    return palette;
}

/// Fusion outlines a check box in a shade of the window's colour, which is lost on a dark one.
class OwnStyle : public QProxyStyle {
public:
    OwnStyle() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        const auto* box = qstyleoption_cast<const QStyleOptionButton*>(option);
        if (element != PE_IndicatorCheckBox || box == nullptr ||
            box->palette.base().color().lightness() > 127) {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
            return;
        }
        QStyleOptionButton outlined = *box;
        outlined.palette.setColor(QPalette::Window, box->palette.text().color().darker(130));
        QProxyStyle::drawPrimitive(element, &outlined, painter, widget);
    }
};

/// Qt 6.4 takes the palette from a Linux desktop, but does not follow Windows' dark mode.
bool windowsIsDark() {
#ifdef Q_OS_WIN
    const QSettings key(R"(HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Themes\Personalize)",
                        QSettings::NativeFormat);
    return key.value("AppsUseLightTheme", 1).toInt() == 0;
#else
    return false;
#endif
}

void applyTheme(QString theme) {
    static const QString systemStyle = QApplication::style()->name();
    static QString applied = "system";
    if (theme == "system" && windowsIsDark())
        theme = "dark";
    if (std::exchange(applied, theme) == theme)
        return;
    // The native styles paint in their own colours, whatever the palette.
    if (theme == "system")
        QApplication::setStyle(systemStyle);
    else
        QApplication::setStyle(new OwnStyle);
    QApplication::setPalette(theme == "system" ? QPalette() : ownPalette(theme == "dark"));
}

} // namespace

QList<QAction*> themeActions(Settings& settings, QObject* owner) {
    auto* group = new QActionGroup(owner);
    for (const auto& [text, theme] :
         {std::pair{"Follow the &System", "system"}, {"&Light", "light"}, {"&Dark", "dark"}}) {
        QAction* action = group->addAction(text);
        action->setData(theme);
        action->setCheckable(true);
        action->setChecked(!group->checkedAction() || settings.value("theme") == theme);
    }
    const auto apply = [group] { applyTheme(group->checkedAction()->data().toString()); };
    QObject::connect(group, &QActionGroup::triggered, group, [apply, &settings](const QAction* action) {
        settings.setValue("theme", action->data());
        apply();
    });
    // The user changes the system's mode in another window.
    QObject::connect(qApp, &QApplication::applicationStateChanged, group, apply);
    apply();
    return group->actions();
}

} // namespace loadlens::ui
