#pragma once

#include <loadlens/report.h>

namespace loadlens::test {

/// A real load on Anna's Windows, in which every field of a Report differs from its default somewhere.
/// Every text that can hold a name ends in `mark`.
Report fullReport(const std::string& mark = {});

/// Markup of every format that a report is written in.
inline const std::string hostileMark = R"(<script>&amp;"]\N`[a](http://x.example)```*b*@c\)";

/// An undecided finding about libnear.so, after a plain warning about libold.so.
Report unknownReport();

/// It fails on Linux, for which it holds nothing, and loads on Windows.
Report reportForAnotherPlatform();

} // namespace loadlens::test
