#include "runtime/launch.h"

#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// The JVM ignores TMPDIR, but takes options from these variables; the last one counts.
std::string javaTempFolder(const Machine& target) {
    constexpr std::string_view option = "-Djava.io.tmpdir=";
    std::string folder = target.isWindows() ? target.tempFolder : "/tmp";
    for (const char* variable : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"})
        for (const auto word : split(target.variable(variable), " "))
            if (word.starts_with(option))
                folder = trim(word.substr(option.size()), "\"'");
    return folder;
}

} // namespace

Launch launchOf(const Request& request, const Machine& target) {
    Launch launch{
        .program = request.host, .libraryNames = request.libraries, .tempFolder = javaTempFolder(target)};
    for (const std::string& input : request.inputs)
        launch.inputs.push_back(absolutePath(input));
    for (const std::string& preload : request.preloads)
        launch.preloads.push_back(absolutePath(preload));
    for (const std::string& name : request.libraries)
        if (name.empty() || name.find_first_of("/\\") != std::string::npos)
            throw Error(fmt::format("\"{}\" is no library name; give a file as an input instead", name));
    if (request.libraryPath) {
        launch.libraryPath.emplace();
        for (const std::string& folder : *request.libraryPath)
            launch.libraryPath->push_back(folder.empty() ? "." : target.userFolder(folder));
    }
    return launch;
}

} // namespace loadlens
