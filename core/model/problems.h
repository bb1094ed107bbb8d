#pragma once

#include <loadlens/report.h>

namespace loadlens {

bool isFailure(const Finding& finding, bool strict);
Verdict verdictOf(const std::vector<Finding>& findings, bool strict);

/// For each finding, the index of the problem into which problems() merges it.
std::vector<std::size_t> problemOfEach(const std::vector<Finding>& findings);

} // namespace loadlens
