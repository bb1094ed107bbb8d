#include "widgets/copying.h"
#include "models/labels.h"
#include "models/symbol_model.h"
#include "session/job_runner.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTextDocumentFragment>
#include <QTextEdit>
#include <QTreeView>

namespace loadlens::ui {
namespace {

QString textOfRow(const QAbstractItemView& view, const QModelIndex& first) {
    if (const QVariant own = first.data(copyRole); own.isValid())
        return own.toString();
    const auto* table = qobject_cast<const QTableView*>(&view);
    const auto* tree = qobject_cast<const QTreeView*>(&view);
    QStringList cells;
    for (int column = 0; column < view.model()->columnCount(first.parent()); ++column)
        if (!(table && table->isColumnHidden(column)) && !(tree && tree->isColumnHidden(column)))
            cells << first.siblingAtColumn(column).data().toString();
    return cells.join('\t');
}

QString selectedText(const QWidget* view) {
    if (const auto* rows = qobject_cast<const QAbstractItemView*>(view)) {
        QStringList lines;
        for (const QItemSelectionRange& range : rows->selectionModel()->selection())
            for (int row = range.top(); row <= range.bottom(); ++row)
                lines << textOfRow(*rows, range.topLeft().sibling(row, 0));
        return lines.join('\n');
    }
    if (const auto* text = qobject_cast<const QTextEdit*>(view))
        return text->textCursor().hasSelection() ? text->textCursor().selection().toPlainText()
                                                 : text->toPlainText();
    if (const auto* label = qobject_cast<const QLabel*>(view))
        return label->hasSelectedText() ? label->selectedText() : label->text();
    if (const auto* line = qobject_cast<const QLineEdit*>(view))
        return line->selectedText();
    return view != nullptr ? view->accessibleDescription() : QString();
}

QString textOfSymbol(const SymbolRows& rows, int row) {
    QStringList cells;
    for (int column = 0; column < symbolColumnCount; ++column)
        if (rows.columns[column])
            cells << rows.text(rows.rows[row], static_cast<SymbolColumn>(column));
    return cells.join('\t');
}

/// On a worker thread, since hundreds of thousands of rows may be selected.
void copySymbols(SymbolModel& model, const QItemSelection& selection) {
    if (selection.isEmpty())
        return;
    std::vector<std::pair<int, int>> ranges;
    for (const QItemSelectionRange& range : selection)
        ranges.emplace_back(range.top(), range.bottom());

    auto* runner = new JobRunner;
    runner->setParent(&model);
    // Whatever is copied in the meantime stays on the clipboard.
    QObject::connect(QGuiApplication::clipboard(), &QClipboard::dataChanged, runner, [runner] {
        runner->cancel();
        runner->deleteLater();
    });
    runner->start([rows = model.sharedRows(), ranges](const auto& stop, const JobRunner::Post& post) {
        QStringList lines;
        for (const auto& [top, bottom] : ranges)
            for (int row = top; row <= bottom && !stop.stop_requested(); ++row)
                lines << textOfSymbol(*rows, row);
        post([text = lines.join('\n')] { QGuiApplication::clipboard()->setText(text); });
    });
}

} // namespace

void copyFrom(const QWidget* view) {
    const auto* table = qobject_cast<const QTableView*>(view);
    if (auto* symbols = table ? dynamic_cast<SymbolModel*>(table->model()) : nullptr)
        copySymbols(*symbols, table->selectionModel()->selection());
    else if (const QString text = selectedText(view); !text.isEmpty())
        QGuiApplication::clipboard()->setText(text);
}

void offerCopy(QWidget* view) {
    view->setContextMenuPolicy(Qt::ActionsContextMenu);
    // The keys belong to the window's own Copy.
    view->addAction("&Copy\t" + QKeySequence(QKeySequence::Copy).toString(QKeySequence::NativeText), view,
                    [view] { copyFrom(view); });
}

} // namespace loadlens::ui
