#include <loadlens/details.h>
#include <loadlens/repair.h>

#include "model/text.h"
#include "report/terminal.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// The last column is never padded.
std::string tableOf(const DetailGroup& group, TextStyle style) {
    auto rows = group.rows;
    if (!group.columns.empty())
        rows.insert(rows.begin(), group.columns);
    constexpr std::size_t widestColumn = 40;
    std::vector<std::size_t> widths;
    for (const auto& row : rows)
        for (std::size_t i = 0; i + 1 < row.size(); ++i) {
            widths.resize(std::max(widths.size(), i + 1));
            widths[i] = std::clamp(row[i].size(), widths[i], widestColumn);
        }
    std::string text;
    for (const auto& row : rows) {
        const bool first = &row == &rows.front();
        for (std::size_t i = 0; i < row.size(); ++i) {
            std::string cell = fmt::format("{:<{}}", row[i], i + 1 < row.size() ? widths[i] : 0);
            if (group.columns.empty() ? i == 0 : first)
                cell = inked(cell, Ink::Faint, style);
            else if (first && group.signature == SignatureState::Broken)
                cell = inked(cell, Ink::Red, style);
            text += "  " + cell;
        }
        text += '\n';
    }
    return text;
}

} // namespace

std::string_view toString(SignatureState state) {
    switch (state) {
    case SignatureState::None: return "none";
    case SignatureState::Intact: return "intact";
    case SignatureState::Broken: return "broken";
    case SignatureState::Unknown: break;
    }
    return "unknown";
}

std::string_view toString(CureKind kind) {
    return kind == CureKind::SearchPath        ? "search-path"
           : kind == CureKind::ExecutableStack ? "executable-stack"
                                               : "dependency-name";
}

std::string describe(const Cure& cure) {
    return printable(cure.kind == CureKind::SearchPath ? "Added the search path " + cure.to
                     : cure.kind == CureKind::ExecutableStack
                         ? "Cleared the request for an executable stack"
                         : fmt::format("Renamed the dependency {} to {}", cure.from, cure.to));
}

std::vector<std::string> remarksOn(const Repair& repair) {
    std::vector<std::string> remarks;
    if (!repair.signer.empty())
        remarks.push_back(repair.signer +
                          " signed the copy ad hoc, in place of the publisher's signature and entitlements.");
    if (holds(repair.cures, Cure{CureKind::ExecutableStack}))
        remarks.emplace_back(
            "Few libraries really run code on the stack; one that does will now crash there.");
    remarks.push_back(
        fmt::format("The copy was checked as if it stood at {}. Move the original away, and put "
                    "the copy there.",
                    repair.original));
    return remarks;
}

std::string renderText(const FileDetails& details, TextStyle style) {
    std::vector<std::string> parts;
    for (const DetailGroup& group : details.groups) {
        parts.push_back(inked(group.title, Ink::Bold, style) + '\n' + tableOf(group, style));
        for (const std::string& line : group.lines)
            parts.back() += "  " + line + '\n';
    }
    if (!details.gap.empty())
        parts.push_back(inked(details.gap + '.', details.damaged ? Ink::Red : Ink::Yellow, style) + '\n');
    return join(parts, "\n");
}

std::string renderText(const Repair& repair, TextStyle style) {
    const Verdict verdict = repair.check.verdict;
    const std::string_view word = repair.isFixed()            ? "FIXED"
                                  : verdict == Verdict::Fails ? "STILL FAILS"
                                                              : "UNKNOWN";
    std::string text = fmt::format("{}  {}\n\n", inked(inked(word, inkOf(verdict), style), Ink::Bold, style),
                                   repair.check.headline);
    const auto line = [&](std::string_view label, std::string_view value) {
        text += fmt::format("{}  {}\n", inked(fmt::format("{:>7}", label), Ink::Faint, style), value);
    };
    line("wrote", repair.output);
    for (const Cure& cure : repair.cures)
        line(&cure == &repair.cures.front() ? "changed" : "", describe(cure));
    for (const std::string& remark : remarksOn(repair))
        line("note", remark);
    return text + renderProblems(repair.check, style);
}

} // namespace loadlens
