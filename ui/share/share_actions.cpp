#include "share/share_actions.h"

#include "session/session.h"
#include "share/copy_dialog.h"
#include "share/png.h"

#include <loadlens/share.h>

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPointer>
#include <QRegularExpression>
#include <QToolTip>

#include <array>

namespace loadlens::ui {
namespace {

struct Export {
    ReportFormat format;
    const char* text;
    const char* filter;
    const char* suffix;
};

constexpr std::array<Export, 6> exports = {{
    {ReportFormat::Html, "Web Page (&HTML)…", "Web page", "html"},
    {ReportFormat::Json, "Report to Open Again (&JSON)…", "Loadlens report", "json"},
    {ReportFormat::Markdown, "Summary (&Markdown)…", "Markdown", "md"},
    {ReportFormat::Png, "Graph as &PNG…", "PNG image", "png"},
    {ReportFormat::Svg, "Graph as &SVG…", "SVG image", "svg"},
    {ReportFormat::Dot, "Graph for Graphviz (&DOT)…", "Graphviz graph", "dot"},
}};

/// "onnxruntime-report": after the first library, in characters that every file system takes.
QString suggestedName(const Report& report) {
    static const QRegularExpression unsafe("[^\\w+-]", QRegularExpression::UseUnicodePropertiesOption);
    const QString name =
        report.modules.empty() ? QString() : QString::fromStdString(report.modules.front().name);
    const QString stem = name.section('.', 0, 0).remove(unsafe).left(60);
    return (stem.isEmpty() ? "loadlens" : stem) + "-report";
}

/// Renders and saves off the window's thread. Unlike a check, no job replaces the one before it.
class Sharer : public QObject {
public:
    Sharer(Session& session, QWidget* window)
        : QObject(window), session_(session), window_(window),
          keepNames_(new QAction("&Keep User and Machine Names", this)) {
        keepNames_->setCheckable(true);
        keepNames_->setToolTip("Otherwise they are removed from Copy Report and from every export");
        worker_.setMaxThreadCount(1);
        connect(&session, &Session::answered, this, [this] { answered_ = session_.request(); });
    }

    QAction* keepNames() const { return keepNames_; }

    void copyReport() {
        auto* dialog = new CopyDialog(keepNames_, window_);
        const auto fill = [this, dialog = QPointer(dialog)] {
            dialog->setText({});
            inBackground([this, dialog, report = reportToShare(), keep = keepNames_->isChecked()] {
                deliver([=, this, text = QString::fromStdString(render(report(), ReportFormat::Markdown))] {
                    if (dialog && keep == keepNames_->isChecked())
                        dialog->setText(text);
                });
            });
        };
        connect(keepNames_, &QAction::toggled, dialog, fill);
        connect(dialog, &QDialog::accepted, this, [this] { confirm(noteOn("Report copied")); });
        fill();
        dialog->open();
    }

    void exportAs(const Export& kind) {
        auto* dialog =
            new QFileDialog(window_, "Export", folder_, QString("%1 (*.%2)").arg(kind.filter, kind.suffix));
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(kind.suffix);
        dialog->selectFile(suggestedName(session_.diagnosis()->report) + '.' + kind.suffix);
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, format = kind.format](const QString& path) { save(path, format); });
        dialog->open();
    }

private:
    /// To be called on the worker.
    std::function<Report()> reportToShare() const {
        return [shown = session_.diagnosis(), keep = keepNames_->isChecked()] {
            return keep ? onlyLoadingFacts(shown->report) : withoutNames(shown->report);
        };
    }

    QString noteOn(const QString& deed) const {
        return deed + (keepNames_->isChecked() ? ", with" : ", without") + " user and machine names";
    }

    void save(const QString& path, ReportFormat format) {
        folder_ = QFileInfo(path).path();
        inBackground([this, format, report = reportToShare(), shown = session_.diagnosis(),
                      request = answered_, file = QDir::toNativeSeparators(path).toStdString(),
                      note = noteOn("Exported")] {
            saveReport(file, format == ReportFormat::Png ? pngOf(report()) : render(report(), format),
                       request, shown->report);
            deliver([this, note] { confirm(note); });
        });
    }

    void inBackground(std::function<void()> job) {
        worker_.start([this, job = std::move(job)] {
            try {
                job();
            } catch (const std::exception& error) {
                deliver([this, reason = QString::fromUtf8(error.what())] { complain(reason); });
            }
        });
    }

    void deliver(const std::function<void()>& call) {
        QMetaObject::invokeMethod(this, call, Qt::QueuedConnection);
    }

    void confirm(const QString& note) const {
        constexpr int milliseconds = 2500;
        const QPoint where(window_->width() / 2 - window_->fontMetrics().horizontalAdvance(note) / 2,
                           window_->height() - 80);
        QToolTip::showText(window_->mapToGlobal(where), note, window_, {}, milliseconds);
    }

    void complain(const QString& reason) const {
        auto* box = new QMessageBox(QMessageBox::Warning, "Export", {}, QMessageBox::Ok, window_);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->setTextFormat(Qt::PlainText);
        box->setText("Nothing was saved: " + reason + '.');
        box->open();
    }

    Session& session_;
    QWidget* window_;
    QAction* keepNames_;
    /// The request behind the shown report; the session's own is already the next one during a check.
    Request answered_ = session_.request();
    QString folder_;
    // Last, so that a save under way ends before the rest is destroyed.
    QThreadPool worker_;
};

} // namespace

QList<QAction*> shareActions(Session& session, QWidget* window) {
    auto* sharer = new Sharer(session, window);
    auto* copy = new QAction("Copy &Report", window);
    copy->setObjectName("copyReport");
    copy->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_C);
    copy->setToolTip("Show and copy a summary in Markdown, for a bug report (Ctrl+Shift+C)");
    QObject::connect(copy, &QAction::triggered, sharer, &Sharer::copyReport);

    auto* menu = new QMenu("&Export", window);
    QList<QAction*> needReport = {copy, menu->menuAction()};
    for (const Export& kind : exports) {
        QAction* action = menu->addAction(kind.text, sharer, [sharer, kind] { sharer->exportAs(kind); });
        action->setObjectName(QString("export-") + kind.suffix);
        if (kind.format == ReportFormat::Html)
            action->setShortcut(Qt::CTRL | Qt::Key_E);
        if (kind.format == ReportFormat::Json)
            action->setShortcut(QKeySequence::Save);
        needReport << action;
    }
    const auto follow = [&session, needReport] {
        for (QAction* action : needReport)
            action->setEnabled(session.diagnosis() != nullptr);
    };
    follow();
    QObject::connect(&session, &Session::answered, sharer, follow);
    return {copy, menu->menuAction(), sharer->keepNames()};
}

} // namespace loadlens::ui
