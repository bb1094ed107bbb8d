#include "common_options.h"

#include <loadlens/explain.h>

#include <array>
#include <cstdio>
#include <memory>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

namespace loadlens::cli {
namespace {

struct ExplainArguments {
    TargetOptions target;
    OutputOptions output;
    std::string log;
    std::vector<std::string> inputs;
};

std::string readStandardInput() {
#ifdef _WIN32
    // Text mode would damage UTF-16. A console keeps it, so that Ctrl+Z ends the input.
    if (_isatty(_fileno(stdin)) == 0)
        static_cast<void>(_setmode(_fileno(stdin), _O_BINARY));
#endif
    std::string text;
    std::array<char, 1U << 16U> block{};
    while (std::feof(stdin) == 0 && std::ferror(stdin) == 0)
        if (text.append(block.data(), std::fread(block.data(), 1, block.size(), stdin)).size() > 500U << 20U)
            throw Error("standard input is longer than the limit of 500 MiB");
    if (std::ferror(stdin) != 0)
        throw Error("cannot read standard input");
    return text;
}

ExitStatus explainLog(const ExplainArguments& arguments) {
    arguments.output.checkReportFormat();
    Request request = arguments.target.request();
    request.inputs = arguments.inputs;
    if (arguments.log.empty() || arguments.log == "-")
        request.errorText = readStandardInput();
    else
        request.errorFile = arguments.log;
    const Report report = explain(request);
    arguments.output.writeReport(report, request);
    return Fails;
}

} // namespace

Command explainCommand() {
    const auto arguments = std::make_shared<ExplainArguments>();
    std::vector<Option> options = {
        {"LOG", &arguments->log, "", "A file with the error; - or none for standard input"},
        {"--with", &arguments->inputs, "INPUT", "The library, jar or wheel that the error is about"}};
    arguments->target.addTo(options);
    arguments->output.addForReportTo(options);
    return {"explain", "Name the cause of a pasted error or a log", std::move(options),
            [arguments] { return explainLog(*arguments); }};
}

} // namespace loadlens::cli
