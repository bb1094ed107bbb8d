#include "common_options.h"

#include <loadlens/gpu.h>

#include <memory>

namespace loadlens::cli {
namespace {

struct GpuArguments {
    TargetOptions target;
    OutputOptions output;
    std::string requirement;
};

/// "9" of "cudnn>=9".
std::string oldestVersionIn(std::string requirement) {
    constexpr std::string_view withVersion = "cudnn>=";
    std::erase(requirement, ' ');
    if (requirement.starts_with("cuDNN"))
        requirement.replace(0, 5, "cudnn");
    if (requirement.empty() || requirement == "cudnn")
        return {};
    if (!requirement.starts_with(withVersion) || requirement == withVersion)
        throw Error("the requirement " + requirement + " is unknown; write cudnn, or \"cudnn>=9\" in quotes");
    return requirement.substr(withVersion.size());
}

ExitStatus survey(const GpuArguments& arguments) {
    const bool json = arguments.output.wantsJson();
    const Request request = arguments.target.request();
    const GpuInventory inventory = inspectGpu(request, oldestVersionIn(arguments.requirement));
    std::vector<std::string> inspected = {request.gpuFile, inventory.machine.driver.path};
    for (const GpuLibrary& library : inventory.libraries) {
        inspected.push_back(library.path);
        for (const CudnnPart& part : library.parts)
            inspected.push_back(part.path);
    }
    arguments.output.write(json ? renderJson(inventory) : renderText(inventory, arguments.output.style()),
                           inspected);
    return arguments.requirement.empty() || inventory.cudnn.usable ? Succeeds : Fails;
}

} // namespace

Command gpuCommand() {
    const auto arguments = std::make_shared<GpuArguments>();
    std::vector<Option> options = {{"--require", &arguments->requirement, "cudnn[>=VERSION]",
                                    "Exit with 1 unless such a cuDNN is usable"}};
    arguments->target.addTo(options);
    arguments->output.addTo(options);
    return {"gpu", "Show the GPUs, the driver, and every cuDNN and CUDA runtime", std::move(options),
            [arguments] { return survey(*arguments); }};
}

} // namespace loadlens::cli
