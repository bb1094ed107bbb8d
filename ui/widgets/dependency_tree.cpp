#include "widgets/dependency_tree.h"

#include "models/tree_model.h"
#include "widgets/copying.h"

#include <QScopedValueRollback>

namespace loadlens::ui {

DependencyTree::DependencyTree() : model_(new TreeModel(this)) {
    setAccessibleName("Dependency tree");
    setModel(model_);
    setFrameShape(NoFrame);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setTextElideMode(Qt::ElideMiddle);
    offerCopy(this);
    const int unit = fontMetrics().horizontalAdvance('0');
    setColumnWidth(TreeModel::Library, 34 * unit);
    setColumnWidth(TreeModel::Status, 22 * unit);
    setColumnWidth(TreeModel::RealRun, 17 * unit);
    setColumnWidth(TreeModel::FoundBy, 19 * unit);
    setColumnWidth(TreeModel::Version, 10 * unit);

    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& now) {
                if (!following_ && !now.isEmpty())
                    emit selected(model_->selectionAt(now.front().topLeft()));
            });
    connect(this, &QTreeView::activated, this, [this](const QModelIndex& index) {
        const QModelIndex home = model_->homeOf(index);
        if (home == index.siblingAtColumn(0) || !home.isValid() || !model_->hasChildren(home))
            return;
        expandAbove(home);
        expand(home);
        setCurrentIndex(home);
    });
}

void DependencyTree::setDiagnosis(const DiagnosisPtr& diagnosis, bool problemsOnly) {
    model_->setDiagnosis(diagnosis, problemsOnly);
    setColumnHidden(TreeModel::RealRun, !diagnosis->report.run);
    for (QModelIndex only; model_->rowCount(only) == 1;) {
        only = model_->index(0, 0, only);
        expand(only);
    }
    // So far, all that is above an expanded row is expanded too.
    for (EdgeId edge = 0; edge < diagnosis->edges.size(); ++edge)
        if (diagnosis->edges[edge].blame == Tone::Error)
            for (QModelIndex above = model_->indexOf({.edge = edge}).parent();
                 above.isValid() && !isExpanded(above); above = above.parent())
                expand(above);
}

void DependencyTree::select(const Selection& selection) {
    // The user's own row may be a group, which no selection names.
    if (selectionModel()->hasSelection() && model_->selectionAt(currentIndex()) == selection)
        return;
    const QScopedValueRollback guard(following_, true);
    const QModelIndex index = model_->indexOf(selection);
    expandAbove(index);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(index);
}

void DependencyTree::expandAbove(const QModelIndex& index) {
    for (QModelIndex above = index.parent(); above.isValid(); above = above.parent())
        expand(above);
}

} // namespace loadlens::ui
