#pragma once

class QWidget;

namespace loadlens::ui {

/// Copies what is selected in any view. Rows become lines, with tabs between their cells. A view that is
/// neither rows nor text gives its accessible description.
void copyFrom(const QWidget* view);

/// Gives the view a context menu of its actions, which starts with Copy.
void offerCopy(QWidget* view);

} // namespace loadlens::ui
