#pragma once

#include "model/progress.h"

namespace loadlens {

/// Runs `task` for each index below `count`, on a few threads, and rethrows the first exception. Only the
/// task that is told `onCallersThread` may report progress.
void inParallel(std::size_t count, const Progress& progress,
                const std::function<void(std::size_t index, bool onCallersThread)>& task);

} // namespace loadlens
