#pragma once

#include "checks/checks.h"

#include <loadlens/inspect.h>

namespace loadlens {

/// Goes on with a report while the files and the plan behind it are still at hand.
using AfterCheck = std::function<void(const Analysis& analysis, Report& report)>;

Report inspectThen(const Request& request, const ProgressCallback& progress, const std::stop_token& stop,
                   const AfterCheck& afterCheck);

} // namespace loadlens
