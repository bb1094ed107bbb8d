#pragma once

#include "checks/checks.h"

namespace loadlens {

/// The folders of our own LD_LIBRARY_PATH from which a check may run NVIDIA's driver, in their order. Some
/// containers and clusters have it nowhere else; but a folder of the inspected program must never run.
std::vector<std::string> foldersOfSystemDriver(const Analysis& analysis);

} // namespace loadlens
