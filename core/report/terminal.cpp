#include "report/terminal.h"

#include "report/rows.h"

#include <fmt/format.h>

namespace loadlens {

std::string inked(std::string_view text, Ink ink, TextStyle style) {
    return style.colour ? fmt::format("\x1B[{}m{}\x1B[0m", static_cast<int>(ink), text) : std::string(text);
}

Ink inkOf(Severity severity) {
    return severity == Severity::Error ? Ink::Red : severity == Severity::Warning ? Ink::Yellow : Ink::Cyan;
}

std::string verdictLine(const Report& report, TextStyle style) {
    const bool loads = report.verdict == Verdict::Loads;
    return fmt::format(
        "{}  {}\n", inked(inked(verdictWord(report), loads ? Ink::Green : Ink::Red, style), Ink::Bold, style),
        report.headline);
}

} // namespace loadlens
