#pragma once

#include "models/symbol_rows.h"

#include <QAbstractTableModel>

namespace loadlens::ui {

/// SymbolRows, for a table. It neither filters nor sorts: a worker thread has done that.
class SymbolModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setRows(std::shared_ptr<const SymbolRows> rows);
    const SymbolRows& rows() const { return *rows_; }
    /// For a worker thread, which may outlast the next setRows.
    std::shared_ptr<const SymbolRows> sharedRows() const { return rows_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::shared_ptr<const SymbolRows> rows_ = std::make_shared<SymbolRows>();
};

} // namespace loadlens::ui
