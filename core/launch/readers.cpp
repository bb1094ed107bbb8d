#include "launch/readers.h"

#include "launch/java_command.h"
#include "launch/project/project.h"
#include "launch/running/running.h"
#include "model/paths.h"
#include "model/text.h"
#include "package/typed_inputs.h"

#include <loadlens/input_kind.h>

#include <fmt/format.h>

namespace loadlens {
namespace {

using PathReader = std::optional<Launch> (*)(const std::string& path, LaunchSite& site);

/// In the order in which they are asked.
constexpr auto pathReaders =
    std::to_array<PathReader>({readApplicationImage, readProject, readStartScript, readJvmRecord});

/// As in "env LD_LIBRARY_PATH=lib java -jar app.jar". The end when the words start no JVM.
auto launcherAmong(const std::vector<std::string>& words) {
    const auto launcher = std::ranges::find_if(words, [&](const std::string& word) {
        const bool isSeconds = &word != words.data() && *(&word - 1) == "timeout";
        return isJavaLauncher(word) || !(contains(word, "=") || isSeconds ||
                                         isOneOf(fileNameOf(word), "env nohup nice time timeout"));
    });
    return launcher != words.end() && isJavaLauncher(*launcher) ? launcher : words.end();
}

Launch launchOfWords(const std::vector<std::string>& words, LaunchSite& site) {
    const Request& request = site.request;
    const Os os = request.platform ? request.platform->os : site.machine().platform.os;
    JavaCommand command{.environment = site.environmentFor(os)};
    command.currentFolder =
        site.machine().userFolder(request.currentFolder.empty() ? "." : request.currentFolder);
    const auto launcher = launcherAmong(words);
    std::for_each(words.begin(), launcher,
                  [&](const std::string& word) { command.environment.assign(word); });
    if (launcher == words.end())
        throw Error(fmt::format("{} is no launcher of a JVM; to watch another program, use loadlens trace",
                                words.front()));
    command.words.assign(launcher, words.end());
    return launchOfJavaCommand(command, site);
}

std::optional<Launch> launchOfPath(const std::string& path, LaunchSite& site) {
    if (osOfLibraryName(fileNameOf(path)) || archiveKindOfName(path))
        return std::nullopt;
    for (const PathReader read : pathReaders)
        if (auto launch = read(path, site))
            return launch;
    return std::nullopt;
}

/// Of a program that is judged on another machine than ours, only this variable is known to hold there.
void addSearchPath(Launch& launch, LaunchSite& site) {
    if (!launch.environment)
        return;
    launch.searchPath.emplace();
    const Os os = launch.environment->os;
    for (const std::string& entry :
         launch.environment->entries(os == Os::Windows ? "PATH" : "LD_LIBRARY_PATH"))
        launch.searchPath->push_back(respelled(entry, [&](const std::string& folder) {
            return site.pathOf(folder.empty() ? "." : folder, launch.currentFolder, os);
        }));
}

} // namespace

bool isJavaCommand(const std::vector<std::string>& words) {
    // A launcher alone is a file to check.
    return words.end() - launcherAmong(words) > 1;
}

Launch launchOfFiles(const std::vector<std::string>& inputs) {
    const TypedInputs typed = expandInputs(inputs);
    Launch launch;
    std::ranges::transform(typed.paths, std::back_inserter(launch.inputs), absolutePath);
    // It stands for its project, as a pom.xml does.
    for (std::string& input : launch.inputs)
        if (fileNameOf(input) == "package.json" && kindOf(input) == FileKind::File)
            input.resize(folderOf(input).size());

    std::ranges::transform(typed.absent, std::back_inserter(launch.absent), absolutePath);
    return launch;
}

Launch readLaunch(LaunchSite& site) {
    const Request& request = site.request;
    std::vector<Launch> programs;
    if (!request.command.empty())
        programs.push_back(launchOfWords(request.command, site));
    if (auto recorded = readPastedRecord(request.commandText, site))
        programs.push_back(std::move(*recorded));
    else if (!request.commandText.empty())
        programs.push_back(launchOfPastedCommand(request.commandText, site));
    if (request.processId != 0)
        programs.push_back(launchOfProcess(request.processId, site));

    Launch files = launchOfFiles(request.inputs);
    std::erase_if(files.inputs, [&](const std::string& input) {
        auto launch = launchOfPath(input, site);
        if (launch)
            programs.push_back(std::move(*launch));
        return launch.has_value();
    });

    if (programs.size() > 1)
        throw Error(fmt::format("{} and {} are two programs; check one at a time", programs[0].title,
                                programs[1].title));

    Launch launch = programs.empty() ? Launch{} : std::move(programs.front());
    launch.inputs.insert(launch.inputs.end(), files.inputs.begin(), files.inputs.end());
    launch.absent.insert(launch.absent.end(), files.absent.begin(), files.absent.end());
    if (std::ranges::any_of(files.inputs, [&](const std::string& input) {
            return site.files.isFolder(input) &&
                   site.files.isFile(joinPath(input, "_internal/base_library.zip"));
        }))
        launch.doubts.emplace_back(
            "PyInstaller's launcher, which sets up a search of its own, loads these files as they lie");
    addSearchPath(launch, site);
    return launch;
}

} // namespace loadlens
