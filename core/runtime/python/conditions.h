#pragma once

#include "runtime/python/tokens.h"

#include <loadlens/platform.h>

#include <optional>

namespace loadlens::python {

/// What an "if" can ask that is known without running anything.
struct Interpreter {
    Os os = Os::Unknown;
    /// "3.11"; empty when unknown.
    std::string version = {};
};

/// None unless the condition is about the OS, Python's version, or how the module is run.
std::optional<bool> valueOfCondition(Tokens condition, const Interpreter& interpreter);

} // namespace loadlens::python
