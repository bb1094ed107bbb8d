#include "models/tree_model.h"

#include "models/labels.h"
#include "style/badges.h"
#include "style/colours.h"

#include <QGuiApplication>
#include <QPalette>
#include <QPixmap>

#include <algorithm>

namespace loadlens::ui {

TreeModel::TreeModel(QObject* parent) : QAbstractItemModel(parent) {
    QPixmap clear(64, 64);
    clear.fill(Qt::transparent);
    blank_ = clear;
}

void TreeModel::setDiagnosis(DiagnosisPtr diagnosis, bool problemsOnly) {
    beginResetModel();
    diagnosis_ = std::move(diagnosis);
    tree_ = TreeRows(*diagnosis_, problemsOnly);
    endResetModel();
}

Selection TreeModel::selectionAt(const QModelIndex& index) const {
    const TreeRow& row = rowAt(index);
    if (row.edge)
        return selectEdge(*diagnosis_, *row.edge);
    if (row.module)
        return {.problem = diagnosis_->modules[*row.module].problem, .module = row.module};
    return {};
}

QModelIndex TreeModel::indexOf(const Selection& selection) const {
    if (selection.edge && tree_.rowOfEdge[*selection.edge] != 0)
        return indexOfRow(tree_.rowOfEdge[*selection.edge]);
    return indexOfRow(selection.module ? tree_.rowOfModule[*selection.module] : 0);
}

QModelIndex TreeModel::homeOf(const QModelIndex& index) const {
    return indexOf({.module = rowAt(index).module});
}

QModelIndex TreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, rowAt(parent).children[row])
                                         : QModelIndex();
}

QModelIndex TreeModel::parent(const QModelIndex& child) const {
    return indexOfRow(rowAt(child).parent);
}

int TreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(rowAt(parent).children.size());
}

int TreeModel::columnCount(const QModelIndex&) const {
    return ColumnCount;
}

QVariant TreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return text(index);
    const TreeRow& row = rowAt(index);
    if (role == Qt::ToolTipRole && !text(index).isEmpty())
        return plainToolTip(text(index));
    const auto tone = [&] {
        return row.module ? toneOfTrouble(*diagnosis_, *row.module, row.edge) : Tone::Plain;
    };
    if (role == Qt::DecorationRole && index.column() == Library)
        return tone() == Tone::Plain ? blank_ : badgeIcon(tone());
    if (role == Qt::ForegroundRole && index.column() == Status)
        return inkFor(tone(), QGuiApplication::palette());
    if (role == Qt::ForegroundRole && index.column() == RealRun && row.module)
        return newsInk(toneOfObserved(diagnosis_->report.modules[*row.module].observed),
                       QGuiApplication::palette());
    return {};
}

QVariant TreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    static const QStringList titles = {"Library", "Status", "In the real run", "Found by", "Version", "File"};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles.value(section) : QVariant();
}

const TreeRow& TreeModel::rowAt(const QModelIndex& index) const {
    return tree_.rows[index.internalId()];
}

QModelIndex TreeModel::indexOfRow(std::size_t row) const {
    return row == 0 ? QModelIndex() : createIndex(tree_.rows[row].position, 0, row);
}

QString TreeModel::text(const QModelIndex& index) const {
    const TreeRow& row = rowAt(index);
    if (!row.module)
        return index.column() == Library ? counted(row.children.size(), "system library") : QString();
    const Module& module = diagnosis_->report.modules[*row.module];
    const Edge* edge = row.edge ? &diagnosis_->report.edges[*row.edge] : nullptr;
    switch (index.column()) {
    case Library: return toQString(edge && !edge->name.empty() ? edge->name : module.name);
    case Status: return status(index);
    case RealRun: return toQString(describe(module.observed));
    case FoundBy: return edge && edge->rule ? toQString(describe(*edge->rule)) : QString();
    case Version: return toQString(module.version);
    default: return toQString(module.path.value_or(""));
    }
}

QString TreeModel::status(const QModelIndex& index) const {
    const TreeRow& row = rowAt(index);
    QStringList parts = {row.edge ? troubleOfEdge(*diagnosis_, *row.edge)
                                  : troubleOfModule(*diagnosis_, *row.module)};
    const auto& needs = diagnosis_->modules[*row.module].needs;
    const auto fatal = [&](EdgeId id) { return diagnosis_->edges[id].path == Tone::Error; };
    if (parts.front().isEmpty() && std::ranges::any_of(needs, fatal))
        parts << "a dependency fails";
    if (row.edge)
        parts << kindLabel(diagnosis_->report.edges[*row.edge].kind);
    parts.removeAll(QString());
    if (parts.isEmpty() && !needs.empty() && homeOf(index) != index.siblingAtColumn(0))
        parts << "expanded elsewhere";
    return parts.join(", ");
}

} // namespace loadlens::ui
