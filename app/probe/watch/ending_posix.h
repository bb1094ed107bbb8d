#pragma once

#include "watch/watch.h"

namespace loadlens::probe {

/// Ends every process below this one, and returns how many there were. Unless it `isTry`, each is first asked
/// to end, and given time to save its work. Our process group `wasInterrupted` if it has had its Ctrl+C.
std::size_t endDescendants(bool isTry, bool wasInterrupted, RecordFile& events);

} // namespace loadlens::probe
