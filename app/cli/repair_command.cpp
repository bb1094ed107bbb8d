#include "common_options.h"

#include <loadlens/repair.h>

#include <memory>

namespace loadlens::cli {
namespace {

struct RepairArguments {
    std::string file;
    std::string copy;
    std::vector<std::string> preloads;
    bool json = false;
    TargetOptions target;
};

ExitStatus writeCopy(const RepairArguments& arguments) {
    Request request = arguments.target.request();
    request.inputs = {arguments.file};
    request.preloads = arguments.preloads;
    const Repair result = repair(request, arguments.copy, stopOnInterrupt());
    // Here --output names the copy, so the answer always goes to standard output.
    const OutputOptions terminal;
    terminal.write(arguments.json ? renderJson(result) : renderText(result, terminal.style()), {});
    return exitStatusOf(result.check.verdict, request.strict);
}

} // namespace

Command repairCommand() {
    const auto arguments = std::make_shared<RepairArguments>();
    std::vector<Option> options = {
        {"FILE", &arguments->file, "", "A library or program for Linux or macOS; it is never changed"},
        {"-o,--output", &arguments->copy, "NEW", "The copy to write; no file may have this name yet"},
        {"--json", &arguments->json, "", "Answer in JSON"},
        {"--preload", &arguments->preloads, "FILE", "A library that the program loads first"},
    };
    arguments->target.addTo(options);
    return {"repair", "Write a copy with a cured search path, stack or dependency name", std::move(options),
            [arguments] { return writeCopy(*arguments); }};
}

} // namespace loadlens::cli
