#pragma once

#include "runtime/python/tokens.h"

#include <loadlens/platform.h>

#include <map>
#include <optional>

namespace loadlens::python {

/// What an "if" can ask that is known without running anything.
struct Interpreter {
    Os os = Os::Unknown;
    /// "3.11"; empty when unknown.
    std::string version = {};
};

/// The names that a module has bound to variables of the environment, with their defaults.
using Switches = std::map<std::string_view, std::string_view>;

/// None unless the condition is about the OS, the Python, how the module is run, or a switch in the
/// environment, which is taken to be unset.
std::optional<bool> valueOfCondition(Tokens condition, const Interpreter& interpreter,
                                     const Switches& switches);

/// What the expression gives when it reads a variable of the environment that is not set: its default, which
/// may be empty. None for any other expression.
std::optional<std::string_view> valueOfSwitch(Tokens expression);

} // namespace loadlens::python
