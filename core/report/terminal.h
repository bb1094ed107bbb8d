#pragma once

#include <loadlens/render.h>

namespace loadlens {

/// The values are ANSI codes.
enum class Ink : std::uint8_t {
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Magenta = 35,
    Cyan = 36
};

std::string inked(std::string_view text, Ink ink, TextStyle style);
Ink inkOf(Severity severity);
Ink inkOf(const Finding& problem);
Ink inkOf(Verdict verdict);

/// "FAILS  a.dll in java.exe", with its line end.
std::string verdictLine(const Report& report, TextStyle style);

/// Only the findings, each after an empty line.
std::string renderProblems(const Report& report, TextStyle style);

} // namespace loadlens
