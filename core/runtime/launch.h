#pragma once

#include "machine/machine.h"

namespace loadlens {

/// How the user's program is started. Paths are absolute, and on this machine.
struct Launch {
    /// A program's path, or a runtime's name such as "java". Empty lets each library pick its host.
    std::string program = {};
    /// The class path, the wheels, or loose files and folders.
    std::vector<std::string> inputs = {};
    /// What the program has loaded before it comes to the inputs.
    std::vector<std::string> preloads = {};
    /// The arguments of its calls of System.loadLibrary.
    std::vector<std::string> libraryNames = {};
    /// java.library.path, where it is not the default. "." is the current folder.
    std::optional<std::vector<std::string>> libraryPath = {};
    /// java.io.tmpdir, as the target spells it.
    std::string tempFolder = {};
};

/// Throws Error for a library's name that is a path.
Launch launchOf(const Request& request, const Machine& target);

} // namespace loadlens
