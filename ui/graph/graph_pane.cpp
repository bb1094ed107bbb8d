#include "graph/graph_pane.h"

#include "graph/graph_scene.h"
#include "graph/graph_view.h"
#include "models/labels.h"
#include "widgets/copying.h"
#include "widgets/parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QToolButton>

#include <algorithm>

namespace loadlens::ui {
namespace {

bool isSmall(const Diagnosis& diagnosis, const Folding& folding) {
    constexpr std::size_t mostModules = 2000;
    constexpr std::ptrdiff_t mostNodes = 100;
    constexpr std::ptrdiff_t mostLinks = 500;
    if (diagnosis.modules.size() > mostModules)
        return false;
    const auto visible = visibleModules(diagnosis, folding);
    const auto isDrawn = [&](const Edge& edge) { return visible[edge.from] && visible[edge.to]; };
    return std::ranges::count(visible, true) <= mostNodes &&
           std::ranges::count_if(diagnosis.report.edges, isDrawn) <= mostLinks;
}

} // namespace

GraphPane::GraphPane()
    : scene_(new GraphScene(this)), view_(new GraphView(scene_)), legend_(messageLabel()),
      showSystem_(new QCheckBox) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    legend_->setObjectName("legend");
    legend_->setForegroundRole(QPalette::PlaceholderText);
    view_->setFrameShape(QFrame::NoFrame);
    offerCopy(view_);
    setFocusProxy(view_);
    auto* bottom = new QHBoxLayout;
    bottom->setContentsMargins(8, 2, 2, 2);
    bottom->addWidget(legend_, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(view_, 1);
    column->addLayout(bottom);
    addFolding();
    addZoom(bottom);
    connect(view_, &GraphView::moduleChosen, this,
            [this](ModuleId module) { emit selected(selectModule(*diagnosis_, module)); });
    connect(view_, &GraphView::moduleActivated, this, &GraphPane::toggle);
}

void GraphPane::addFolding() {
    showSystem_->setObjectName("showSystem");
    showSystem_->setToolTip("Libraries of the OS that no problem involves");
    connect(showSystem_, &QCheckBox::clicked, this, [this](bool shown) {
        folding_ = {.showSystem = shown};
        rebuild();
    });
    const auto forSelected = [this](void (GraphPane::*change)(ModuleId)) {
        return [this, change] {
            if (selection_.module)
                (this->*change)(*selection_.module);
        };
    };
    addAction("E&xpand Library", Qt::CTRL | Qt::Key_Period, this, forSelected(&GraphPane::expand));
    addAction("F&old Library", Qt::CTRL | Qt::Key_Comma, this, forSelected(&GraphPane::fold));
    addAction("Expand &All", this, &GraphPane::expandAll);
    addAction("Fol&d All", this, &GraphPane::foldAll);
    view_->addActions(actions());
}

void GraphPane::addZoom(QBoxLayout* row) {
    const auto add = [&](const QString& text, const QString& face, const QList<QKeySequence>& keys,
                         void (GraphView::*change)()) {
        auto* action = new QAction(text, this);
        action->setShortcuts(keys);
        action->setToolTip(action->iconText() + " (" + keys.front().toString(QKeySequence::NativeText) + ')');
        connect(action, &QAction::triggered, view_, change);
        addAction(action);
        auto* button = new QToolButton;
        button->setAccessibleName(action->iconText());
        action->setIconText(face);
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        row->addWidget(button);
    };
    add("Zoom O&ut", "−", {QKeySequence::ZoomOut}, &GraphView::zoomOut);
    add("&Zoom In", "+", {QKeySequence::ZoomIn, Qt::CTRL | Qt::Key_Equal}, &GraphView::zoomIn);
    add("&Fit Graph", "Fit", {Qt::CTRL | Qt::Key_0}, &GraphView::fit);
}

QWidget* GraphPane::systemBox() const {
    return showSystem_;
}

QWidget* GraphPane::view() const {
    return view_;
}

void GraphPane::setDiagnosis(DiagnosisPtr diagnosis, const Folding& folding) {
    diagnosis_ = std::move(diagnosis);
    folding_ = folding;
    selection_ = {};
    const std::size_t system = countFoldable(*diagnosis_).system;
    showSystem_->setText("Show " + counted(system, "system library"));
    showSystem_->setVisible(system > 0);
    QStringList legend = {"Bold: your inputs", "Arrow: needs", "Dashed arrow: optional or later",
                          "+N: double-click to unfold"};
    if (diagnosis_->report.run)
        legend << "“loaded”: in the real run";
    // Lines break only between the entries.
    legend_->setText(legend.replaceInStrings(" ", "\u00A0").replaceInStrings("-", "\u2011").join("     "));
    scene_->erase();
    rebuild();
}

void GraphPane::setProblemsOnly(bool only) {
    folding_ = {.showSystem = folding_.showSystem, .problemsOnly = only};
    rebuild();
}

void GraphPane::select(const Selection& selection) {
    // With nothing wrong, the first input is no better a place to start than any other.
    view_->setFollowing(selection.problem || selection_.module || selection != initialSelection(*diagnosis_));
    selection_ = selection;
    if (selection.module && !scene_->nodeOf(*selection.module)) {
        const ModuleId module = *selection.module;
        // It may only be waiting for its layout.
        if (!visibleModules(*diagnosis_, folding_)[module] ||
            standIns(*diagnosis_, folding_)[module] != module) {
            folding_.revealed = module;
            rebuild();
        }
    }
    scene_->select(selection);
    QStringList description;
    if (selection.module) {
        const Module& module = diagnosis_->report.modules[*selection.module];
        description = {toQString(module.name), troubleOfModule(*diagnosis_, *selection.module),
                       toQString(describe(module.observed)), toQString(module.path.value_or(""))};
        description.removeAll(QString());
    }
    view_->setAccessibleDescription(description.join('\t'));
    // A node that was just clicked must stay under the pointer for a double click.
    if (!view_->hasFocus())
        view_->showCurrentNode();
}

void GraphPane::rebuild() {
    showSystem_->setChecked(folding_.showSystem && !folding_.problemsOnly);
    showSystem_->setEnabled(!folding_.problemsOnly);
    layouts_.cancel();
    // A small graph is drawn at once, so that the window does not flicker.
    if (isSmall(*diagnosis_, folding_)) {
        draw({diagnosis_, folding_, scene_->font()});
        return;
    }
    layouts_.start([this, diagnosis = diagnosis_, folding = folding_,
                    font = scene_->font()](const std::stop_token&, const JobRunner::Post& post) {
        post([this, picture = std::make_shared<GraphPicture>(diagnosis, folding, font)] {
            draw(std::move(*picture));
        });
    });
}

void GraphPane::draw(GraphPicture&& picture) {
    scene_->show(std::move(picture));
    scene_->select(selection_);
    view_->frame();
    emit drawn();
}

void GraphPane::expand(ModuleId module) {
    // After a fold, it first goes back to how it was.
    const bool wasFolded = folding_.folded.contains(module);
    const auto before = visibleModules(*diagnosis_, folding_);
    folding_.folded.erase(module);
    if (!wasFolded || visibleModules(*diagnosis_, folding_) == before)
        folding_.opened.insert(module);
    rebuild();
}

void GraphPane::fold(ModuleId module) {
    folding_.opened.erase(module);
    folding_.folded.insert(module);
    rebuild();
}

void GraphPane::toggle(ModuleId module) {
    if (scene_->nodeOf(module)->hidesSomething())
        expand(module);
    else if (folding_.opened.erase(module) != 0)
        rebuild();
    else
        fold(module);
}

void GraphPane::expandAll() {
    emit allWanted();
    folding_ = {.showSystem = true};
    for (ModuleId module = 0; module < diagnosis_->modules.size(); ++module)
        folding_.opened.insert(module);
    rebuild();
}

void GraphPane::foldAll() {
    folding_ = {.problemsOnly = folding_.problemsOnly};
    for (ModuleId module = 0; module < diagnosis_->modules.size(); ++module)
        folding_.folded.insert(module);
    folding_.revealed = selection_.module;
    rebuild();
}

} // namespace loadlens::ui
