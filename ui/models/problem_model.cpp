#include "models/problem_model.h"

#include "models/labels.h"
#include "style/badges.h"

namespace loadlens::ui {
namespace {

QString inFull(const Finding& problem) {
    QStringList lines = {problemLabel(problem) + ": " + toQString(problem.message)};
    for (const std::string& line : problem.evidence)
        lines << toQString(line);
    for (const std::string& guess : problem.guesses)
        lines << "Guess: " + toQString(guess);
    for (const Fix& fix : problem.fixes)
        lines << fixLabel(problem, fix) + ": " + toQString(fix.text) << toQString(fix.command);
    lines.removeAll(QString());
    return lines.join('\n');
}

} // namespace

void ProblemModel::setDiagnosis(DiagnosisPtr diagnosis) {
    beginResetModel();
    diagnosis_ = std::move(diagnosis);
    endResetModel();
}

int ProblemModel::rowCount(const QModelIndex& parent) const {
    return diagnosis_ && !parent.isValid() ? static_cast<int>(diagnosis_->problems.size()) : 0;
}

QVariant ProblemModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Finding& problem = diagnosis_->problems[index.row()];
    switch (role) {
    case Qt::DisplayRole: return toQString(problem.message);
    case Qt::DecorationRole: return badgeIcon(toneOf(problem));
    case Qt::AccessibleTextRole: return problemLabel(problem) + ": " + toQString(problem.message);
    case copyRole: return inFull(problem);
    default: return {};
    }
}

} // namespace loadlens::ui
