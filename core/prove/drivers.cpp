#include "prove/drivers.h"

#include "model/paths.h"
#include "model/text.h"
#include "prove/helpers.h"
#include "runtime/java/java_planning.h"
#include "system/child_os.h"
#include "system/machine.h"

#include <fmt/format.h>

#include <array>

namespace loadlens::prove {
namespace {

std::string pathList(const std::vector<std::string>& paths) {
    std::vector<std::string> native(paths.size());
    std::ranges::transform(paths, native.begin(), pathForAnsiProgram);
    return join(native, os::childConventions().pathSeparator);
}

/// A package that takes its own way in adds its folders itself.
std::vector<Record> addedFolders(const Driver::Start& start) {
    std::vector<Record> records;
    if (start.analysis.target.isWindows())
        for (const std::string& added : start.script.isWayIn ? start.analysis.request.change.dllFolders
                                                             : start.script.process->dllFolders)
            records.push_back({.kind = "folder", .text = displayPath(start.stage.placeFolder(added))});
    return records;
}

std::vector<Record> prepareProbe(const Driver::Start& start, WatchOrder& order) {
    order.command = {displayPath(pathOfOurProgram("loadlens-probe")), "steps"};
    return addedFolders(start);
}

std::vector<Record> prepareJava(const Driver::Start& start, WatchOrder& order) {
    const Process& process = *start.script.process;
    // Java reads its arguments in the ANSI code page.
    const std::string folder = pathForAnsiProgram(start.folder.path());
    if (!fitsCodePage(folder))
        throw Error(fmt::format("Java cannot name the temp folder {}; set TMP to a folder with a plain name",
                                displayPath(folderOf(start.folder.path()))));
    order.command = {displayPath(process.host->command()), "-XX:+IgnoreUnrecognizedVMOptions",
                     "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash",
                     "-XX:ErrorFile=" + displayPath(joinPath(folder, "crash.log"))};
    // Frameworks unpack below one of these, and would reuse what an earlier run has left there.
    for (const char* property :
         {"java.io.tmpdir", "user.home", "jna.tmpdir", "org.bytedeco.javacpp.cachedir", "javafx.cachedir"})
        order.command.push_back(fmt::format("-D{}={}", property, pathForAnsiProgram(start.scratch)));
    const Analysis& analysis = start.analysis;
    std::vector<std::string> libraryPath = analysis.launch.libraryPath.value_or(
        analysis.plan.classPath ? foldersOfLooseLibraries(analysis, *analysis.plan.classPath)
                                : std::vector<std::string>());
    if (analysis.launch.libraryPath || !libraryPath.empty())
        order.command.push_back("-Djava.library.path=" +
                                pathList(process.namedLoads.empty() ? libraryPath : process.javaLibraryPath));
    if (analysis.launch.java)
        std::ranges::copy(analysis.launch.java->folderOptions, std::back_inserter(order.command));
    std::vector<std::string> classPath = start.stage.classPath();
    classPath.emplace(classPath.begin(),
                      folderOf(start.folder.write("classes/LoadlensTry.class", embedded::javaHelper())));
    order.command.insert(order.command.end(), {"-cp", pathList(classPath), "LoadlensTry"});
    return {};
}

std::vector<Record> preparePython(const Driver::Start& start, WatchOrder& order) {
    const Process& process = *start.script.process;
    order.command = {displayPath(process.host->command()), "-B",
                     displayPath(start.folder.write("python/loadlens_try.py", embedded::pythonHelper()))};
    // The same for the Pythons that a package starts.
    order.job.environment["PYTHONDONTWRITEBYTECODE"] = "1";
    std::vector<Record> records = addedFolders(start);
    if (!start.script.isWayIn)
        return records;
    for (const char* name : {"TMPDIR", "TMP", "TEMP"})
        order.job.environment[name] = displayPath(start.scratch);
    const std::string site =
        process.site.empty() ? start.stage.installWheels(start.analysis.selection) : process.site;
    records.push_back({.kind = "site", .text = displayPath(site)});
    return records;
}

std::vector<Record> prepareNode(const Driver::Start& start, WatchOrder& order) {
    const HostProgram& host = *start.script.process->host;
    // A packed application may ignore the variable below, and start instead.
    if (!isOneOf(host.name(), "node nodejs node.exe electron electron.exe"))
        throw Error(fmt::format("{} starts only its own application; to watch that, use loadlens trace",
                                host.name()));
    order.command = {displayPath(host.command()),
                     displayPath(start.folder.write("node/loadlens_try.cjs", embedded::nodeHelper()))};
    if (host.product == "Electron")
        order.job.environment["ELECTRON_RUN_AS_NODE"] = "1";
    return {};
}

constexpr std::array drivers = {
    Driver{.kind = HostKind::Generic, .prepare = prepareProbe},
    Driver{.kind = HostKind::Java,
           .product = "Java",
           .hidesOwnLibraries = true,
           .packages = "jars",
           .helper = embedded::javaHelper,
           .prepare = prepareJava},
    Driver{.kind = HostKind::Python,
           .product = "Python",
           .packages = "wheels",
           .helper = embedded::pythonHelper,
           .prepare = preparePython},
    Driver{.kind = HostKind::Node,
           .product = "Node",
           .packages = "packages",
           .helper = embedded::nodeHelper,
           .prepare = prepareNode},
};

bool probeSuits(const Analysis& analysis) {
    const Platform here = thisPlatform();
    const Binary* probe = analysis.files.open(pathOfOurProgram("loadlens-probe")).binary;
    const Cpu cpu =
        probe != nullptr && probe->identity.isBinary() ? probe->identity.platforms.front().cpu : here.cpu;
    return analysis.target.platform.cpu == cpu && analysis.target.platform.musl == here.musl;
}

} // namespace

const Driver& driverFor(const Analysis& analysis, const Process& process) {
    const HostProgram& host = *process.host;
    const std::string platform = describe(analysis.target.platform);
    const std::string what =
        process.steps.empty() ? "the library" : std::string(fileNameOf(process.steps.back().path));
    const auto driver = std::ranges::find(drivers, host.info.kind, &Driver::kind);
    if (driver == drivers.end())
        throw Error(
            fmt::format("only Java, Python and Node can be told to load {}; to watch {}, use loadlens trace",
                        what, host.name()));
    if (driver->helper == nullptr) {
        if (!probeSuits(analysis))
            throw Error(fmt::format("no available host can load {}, which is for {}; choose a Java or Python "
                                    "for that platform as the host",
                                    what, platform));
    } else if (host.file == nullptr) {
        throw Error(fmt::format("no available host can load {}: no fitting {} for {} was found; install one, "
                                "or give its path as the host",
                                what, driver->product, platform));
    } else if (!host.appendedFolder.empty()) {
        throw Error(fmt::format("{} starts only its own application; to watch that, use loadlens trace",
                                host.name()));
    } else if (driver->helper().empty()) {
        throw Error(
            fmt::format("this Loadlens was built without a compiler for {0}, so it cannot try a load in {0}",
                        driver->product));
    }
    return *driver;
}

} // namespace loadlens::prove
