#pragma once

#include <loadlens/gpu.h>

namespace loadlens {

/// What the request's file or text says; none when it has neither. Throws Error when it cannot be understood.
std::optional<GpuMachine> givenGpuMachine(const Request& request);

/// Asks this machine's driver, in a child process that searches `folders` first.
GpuMachine queryGpuMachine(const std::vector<std::string>& folders, const std::stop_token& stop);

/// The same for a check, which must run no inspected file: the child searches only `folders` and the
/// system's.
GpuMachine querySystemDriver(const std::vector<std::string>& folders, const std::stop_token& stop);

/// Makes its text printable, and fills in from the tables what the driver or the text did not tell.
GpuMachine completed(GpuMachine machine);

/// "8.6".
std::string capabilityText(int capability);

/// "NVIDIA A10 (8.6)".
std::string describe(const GpuDevice& device);

/// "NVIDIA A10 (8.6), driver 535.154.05, up to CUDA 12.2"; empty when nothing is known.
std::string describe(const GpuMachine& machine);

} // namespace loadlens
