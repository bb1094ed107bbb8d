#include "widgets/host_box.h"

#include "models/labels.h"

#include <QAbstractItemView>
#include <QFileDialog>

#include <algorithm>

namespace loadlens::ui {

HostBox::HostBox() {
    setObjectName("host");
    setAccessibleName("Host program");
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(14);
    connect(this, &QComboBox::activated, this, [this](int index) {
        if (const QVariant host = itemData(index); host.isValid())
            emit hostChosen(host.toString());
        else
            chooseProgram();
    });
}

void HostBox::showHost(const std::string& requested, const Host& judged, Source source) {
    source_ = source;
    requested_ = toQString(requested);
    judged_ = judged;
    refill();
}

void HostBox::setFound(const std::vector<Host>& hosts) {
    found_ = hosts;
    refill();
}

void HostBox::refill() {
    clear();
    const auto offer = [this](const QString& text, const QString& host, const QString& tip) {
        if (findData(host) >= 0)
            return;
        addItem(text, host);
        setItemData(count() - 1, plainToolTip(tip), Qt::ToolTipRole);
    };
    const QString judged = toQString(judged_.description);
    const QString whereabouts = (judged + '\n' + toQString(judged_.path)).trimmed();
    // A program that is itself the input is no guess.
    const bool assumed = requested_.isEmpty() && judged_.kind != HostKind::Program &&
                         (source_ == Source::Assumed || judged_.path.empty());
    if (!judged.isEmpty())
        offer(assumed ? judged + " (assumed)" : judged, requested_, whereabouts);
    else if (!requested_.isEmpty())
        offer(requested_, requested_, "There is no library for it to load");
    setToolTip(plainToolTip(whereabouts));
    offer("whichever suits the input", "",
          "Java for a jar, Python for a wheel, Node for an add-on, .NET for an assembly");
    insertSeparator(count());
    // With the path, as two installs of one release are otherwise alike.
    for (const Host& host : found_)
        offer(toQString(host.description + " – " + host.path), toQString(host.path), toQString(host.path));
    const auto offerKind = [&](HostKind kind, const QString& text, const QString& tip) {
        const bool current = judged_.kind == kind && judged_.path.empty();
        if (!current && std::ranges::find(found_, kind, &Host::kind) == found_.end())
            offer(text, toQString(toString(kind)), tip);
    };
    offerKind(HostKind::Java, "a typical JVM", "Loads as System.load does");
    offerKind(HostKind::Python, "a typical Python", "Loads as import does");
    offerKind(HostKind::Node, "a typical Node", "Loads as require does");
    offerKind(HostKind::DotNet, "a typical .NET", "Loads as P/Invoke does");
    offerKind(HostKind::Generic, "a generic program", "An unknown program; on Windows, in the DLL's folder");
    // Our programs are not on a snapshot's machine.
    if (source_ != Source::Recorded)
        addItem("another program…");
    setCurrentIndex(0);
    view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + 24, window()->width()));
}

void HostBox::chooseProgram() {
    setCurrentIndex(0);
    auto* dialog = new QFileDialog(this, "Choose the Program That Loads the Library");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& path) { emit hostChosen(QDir::toNativeSeparators(path)); });
    dialog->open();
}

} // namespace loadlens::ui
