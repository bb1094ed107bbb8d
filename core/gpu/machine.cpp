#include "gpu/machine.h"

#include "knowledge/gpu_tables.h"
#include "model/text.h"
#include "system/child.h"
#include "system/machine.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace loadlens {
namespace {

using nlohmann::json;

/// The driver API's codes, and NVML's one.
enum Status : std::uint16_t { NvmlMismatch = 18, Stub = 34, NoDevice = 100, Mismatch = 803 };

DriverState stateOf(const json& cudaError, const json& nvmlError, bool seesDevice) {
    const int code = cudaError.value("code", 0);
    if (cudaError.value("call", "") == "load")
        return DriverState::Absent;
    if (code == Stub)
        return DriverState::Stub;
    // NVML alone may be a stray copy, while CUDA works.
    if (code == Mismatch || (!cudaError.empty() && nvmlError.value("code", 0) == NvmlMismatch))
        return DriverState::Mismatch;
    if (cudaError.empty() || code == NoDevice)
        return seesDevice ? DriverState::Working : DriverState::NoDevice;
    return DriverState::Failed;
}

GpuMachine machineOf(const json& answer) {
    GpuMachine machine{GpuMachine::Source::Driver};
    std::size_t hidden = 0;
    for (const json& device : answer.at("devices"))
        if (device.contains("cuda_index") || answer.at("cuda").contains("error"))
            machine.devices.push_back({device.value("name", ""),
                                       (device.value("major", 0) * 10) + device.value("minor", 0),
                                       device.value("memory", std::uint64_t{0})});
        else
            ++hidden;
    const json& cuda = answer.at("cuda");
    const json& nvml = answer.at("nvml");
    const json error = cuda.value("error", json::object());
    GpuDriver& driver = machine.driver;
    driver.state =
        stateOf(error, nvml.value("error", json::object()), error.empty() && !machine.devices.empty());
    driver.version = nvml.value("driver_version", "");
    driver.path = cuda.value("path", "");
    if (const int version = cuda.value("cuda_version", nvml.value("cuda_version", 0)); version != 0)
        driver.cuda = fmt::format("{}.{}", version / 1000, version % 1000 / 10);
    if (driver.state == DriverState::Absent)
        driver.detail = error.value("text", "");
    else if (!error.empty())
        driver.detail = fmt::format("{} returns {}: {}", error.value("call", ""), error.value("code", 0),
                                    error.value("text", ""));
    else if (hidden != 0)
        driver.detail = countOf(hidden, "GPU is", "GPUs are") + " hidden from CUDA";
    return machine;
}

GpuMachine askProbe(ProbeJob job, const std::stop_token& stop) {
    std::optional<GpuMachine> machine;
    std::string refusal;
    job.onLine = [&](std::string_view line) {
        const json event = json::parse(line, nullptr, false);
        if (event.is_object() && event.value("event", "") == "gpu")
            machine = machineOf(event);
        else if (event.is_object() && event.value("event", "") == "error")
            refusal = event.value("text", "");
    };
    GpuMachine unanswered;
    try {
        const ProbeEnd end = runProbe(job, stop);
        if (end.ending == Ending::Stopped)
            throw Cancelled();
        unanswered.driver.state = end.ending == Ending::Exited ? DriverState::Unknown : DriverState::Failed;
        unanswered.driver.detail = !refusal.empty() ? refusal : "The process that asked it " + end.describe();
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        // Without the probe, the files can still be judged.
        unanswered.driver.detail = error.what();
    }
    GpuMachine result = machine.value_or(unanswered);
    result.os = thisPlatform().os;
    return completed(std::move(result));
}

} // namespace

GpuMachine queryGpuMachine(const std::vector<std::string>& folders, const std::stop_token& stop) {
    ProbeJob job{.arguments = {"gpu"}};
    if (!folders.empty())
        job.environment = searchingFirstIn(folders);
    return askProbe(std::move(job), stop);
}

GpuMachine querySystemDriver(const std::vector<std::string>& folders, const std::stop_token& stop) {
    return askProbe(
        {.arguments = {"gpu", "system"}, .environment = searchingOnlyIn(folders), .isSheltered = true}, stop);
}

GpuMachine completed(GpuMachine machine) {
    GpuDriver& driver = machine.driver;
    if (driver.cuda.empty() && !driver.version.empty())
        driver.cuda = cudaOfDriver(driver.version, machine.os);
    for (std::string* text :
         {&driver.version, &driver.cuda, &driver.path, &driver.detail, &machine.torchCuda})
        *text = printable(*text);
    for (GpuDevice& device : machine.devices) {
        if (device.capability == 0)
            device.capability = capabilityOfCard(device.name);
        device.name = printable(device.name);
    }
    return machine;
}

std::string capabilityText(int capability) {
    return fmt::format("{}.{}", capability / 10, capability % 10);
}

std::string describe(const GpuDevice& device) {
    return device.capability == 0 ? device.name
                                  : fmt::format("{} ({})", device.name, capabilityText(device.capability));
}

std::string describe(const GpuMachine& machine) {
    std::vector<std::string> facts;
    for (const GpuDevice& device : machine.devices)
        appendUnique(facts, describe(device));
    if (machine.driver.state != DriverState::Unknown)
        facts.push_back("driver " + describe(machine.driver));
    return join(facts, ", ");
}

} // namespace loadlens
