#pragma once

#include <loadlens/report.h>

namespace loadlens {

/// An error, or under --strict a warning that is not undecided.
bool isFailure(const Finding& finding, bool strict);

/// The first failure, or else the first undecided finding. Null when it loads.
const Finding* decidingFinding(const std::vector<Finding>& findings, bool strict);
Verdict verdictOf(const std::vector<Finding>& findings, bool strict);

/// Errors, undecided findings, other warnings, notes; within each, what a real run showed comes first.
void sortFindings(std::vector<Finding>& findings);

/// For each finding, the index of the problem into which problems() merges it.
std::vector<std::size_t> problemOfEach(const std::vector<Finding>& findings);

} // namespace loadlens
