#include "models/labels.h"

#include "models/selection.h"

#include <algorithm>

namespace loadlens::ui {
namespace {

QString capitalized(std::string_view word) {
    QString label = toQString(word);
    label[0] = label[0].toUpper();
    return label;
}

QString troubleOfFinding(const Finding& finding) {
    switch (finding.code) {
    case FindingCode::UnreachableLibrary:
    case FindingCode::NotOnLibraryPath: return "out of reach";
    case FindingCode::ShadowedLibrary: return "wrong copy";
    case FindingCode::MissingSymbol: return "lacks symbols";
    case FindingCode::MissingVersion:
    case FindingCode::RuntimeTooOld: return "too old";
    case FindingCode::WrongArchitecture: return "wrong CPU";
    case FindingCode::WrongLibc: return "wrong libc";
    case FindingCode::DamagedFile: return "damaged";
    case FindingCode::OsTooOld: return "needs a newer OS";
    case FindingCode::WrongRelease: return "wrong release";
    case FindingCode::BlockedByPolicy: return "blocked";
    case FindingCode::WrongOption: return "wrong option";
    case FindingCode::NeedsRun: return "needs a run";
    case FindingCode::NativeCrash: return "crashed";
    case FindingCode::NotRecorded: return "not recorded";
    case FindingCode::PlatformLost: return "platform lost";
    case FindingCode::NewRequirement: return "new requirement";
    case FindingCode::FunctionGone: return "functions gone";
    case FindingCode::PathTooLong: return "path too long";
    case FindingCode::PageAlignment: return "page alignment";
    default: return {};
    }
}

QString trouble(const Diagnosis& diagnosis, const Selection& what) {
    if (what.problem)
        if (QString named = troubleOfFinding(diagnosis.problems[*what.problem]); !named.isEmpty())
            return named;
    const Module& module = diagnosis.report.modules[*what.module];
    if (module.status == ModuleStatus::Unknown)
        return "not recorded";
    if (!isUsable(module))
        return toQString(toString(module.status));
    return what.problem ? severityLabel(diagnosis.problems[*what.problem].severity).toLower() : QString();
}

bool isOptional(const Diagnosis& diagnosis, EdgeId id) {
    return !isHard(diagnosis.report.edges[id].kind) && diagnosis.edges[id].blame < Tone::Warning;
}

} // namespace

QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString counted(std::size_t count, const QString& noun) {
    const QString plural = noun.endsWith('y') ? noun.chopped(1) + "ies" : noun + 's';
    return QString::number(count) + ' ' + (count == 1 ? noun : plural);
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString severityLabel(Severity severity) {
    return capitalized(toString(severity));
}

QString problemLabel(const Finding& problem) {
    return problem.undecided  ? verdictLabel(Verdict::Unknown)
           : problem.accepted ? "Accepted"
                              : severityLabel(problem.severity);
}

QString fixLabel(const Finding& problem, const Fix& fix) {
    return (problem.undecided && fix == problem.fixes.front()) || fix.effect == FixEffect::Settles
               ? "To settle it"
               : "Fix";
}

QString verdictLabel(Verdict verdict) {
    return capitalized(toString(verdict));
}

QString kindLabel(EdgeKind kind) {
    switch (kind) {
    case EdgeKind::Delayed: return "delay-loaded";
    case EdgeKind::Weak: return "weak import";
    case EdgeKind::Forwarded: return "forwarded export";
    case EdgeKind::RunTime: return "opened at run time";
    default: return {};
    }
}

QString troubleOfEdge(const Diagnosis& diagnosis, EdgeId id) {
    return trouble(diagnosis, selectEdge(diagnosis, id));
}

QString troubleOfModule(const Diagnosis& diagnosis, ModuleId id) {
    const auto& imports = diagnosis.modules[id].neededBy;
    const bool optional = !isUsable(diagnosis.report.modules[id]) && !imports.empty() &&
                          std::ranges::all_of(imports, [&](EdgeId e) { return isOptional(diagnosis, e); });
    return trouble(diagnosis, selectModule(diagnosis, id)) + (optional ? ", optional" : "");
}

Tone toneOfTrouble(const Diagnosis& diagnosis, ModuleId module, std::optional<EdgeId> via) {
    const ModuleFacts& facts = diagnosis.modules[module];
    const bool usable = isUsable(diagnosis.report.modules[module]);
    // A library that one importer cannot do without may be optional for another.
    if (via && !usable && isOptional(diagnosis, *via))
        return Tone::Note;
    Tone tone = std::max(facts.fault, usable ? Tone::Plain : Tone::Note);
    if (via)
        return usable || diagnosis.edges[*via].blame == Tone::Plain
                   ? std::max(tone, diagnosis.edges[*via].blame)
                   : diagnosis.edges[*via].blame;
    for (const EdgeId edge : facts.neededBy)
        tone = std::max(tone, diagnosis.edges[edge].blame);
    return tone;
}

QString locationOf(const Module& module) {
    if (module.path)
        return toQString(*module.path);
    if (module.status == ModuleStatus::Unknown)
        return "The snapshot does not tell whether there is a file";
    return isUsable(module) ? "Comes with the system or the host program" : "No usable file was found";
}

Tone toneOfObserved(Observed observed) {
    return observed == Observed::Elsewhere   ? Tone::Warning
           : observed == Observed::NotLoaded ? Tone::Note
                                             : Tone::Plain;
}

} // namespace loadlens::ui
