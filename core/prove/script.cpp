#include "prove/script.h"

#include "model/paths.h"
#include "model/text.h"
#include "prove/helpers.h"
#include "system/child_os.h"
#include "system/machine.h"

#include <fmt/format.h>

namespace loadlens::prove {
namespace {

constexpr std::uint32_t rtldNow = 0x2;
constexpr std::uint32_t rtldGlobal = 0x100;

class ScriptWriter {
public:
    ScriptWriter(const Analysis& analysis, const Process& process, Stage& stage)
        : analysis_(analysis), stage_(stage), script_{&process}, needs_(analysis.graph.nodes.size()),
          visited_(analysis.graph.nodes.size()) {
        for (const Link& link : analysis.graph.links) {
            if (link.from != none && link.kind != EdgeKind::Delayed && link.kind != EdgeKind::RunTime)
                needs_[link.from].push_back(link.to);
            if (link.rule == SearchRule::Preloaded)
                appendUnique(preloadedAs_[link.to], link.name);
        }
    }

    Script write() {
        const Process& process = *script_.process;
        if (process.unpacking && process.unpacking->linksPreloads && !analysis_.target.isWindows())
            linkPreloads();
        for (const LoadStep& step : process.steps) {
            if (step.stake > Stake::Optional && !step.onlyForItsLibrary)
                addLoad(step);
            else
                script_.skipped.push_back(step.path);
        }
        for (const std::string& name : process.libraryNames)
            script_.steps.push_back({name, {"name", 0, 0, name}});
        return std::move(script_);
    }

private:
    void addLoad(const LoadStep& step) {
        const auto& nodes = analysis_.graph.nodes;
        const Binary* file = analysis_.files.open(step.path).binary;
        if (const auto node = std::ranges::find(nodes, file, &Node::file);
            file != nullptr && node != nodes.end())
            addPreloads(static_cast<ModuleId>(node - nodes.begin()), step, false);
        const auto earlier = std::ranges::find(script_.steps, step.path, &Step::path);
        if (earlier != script_.steps.end() && !step.global)
            earlier->preload = false;
        else
            script_.steps.push_back(
                {step.path,
                 orderFor(step.alone ? stage_.placeAlone(step.path) : stage_.place(step.path), step)});
    }

    /// Each after all that it needs.
    void addPreloads(ModuleId node, const LoadStep& step, bool includingItself) {
        if (visited_[node])
            return;
        visited_[node] = true;
        for (const ModuleId need : needs_[node])
            addPreloads(need, step, true);
        const auto preload = preloadedAs_.find(node);
        const std::string& path = analysis_.graph.nodes[node].path;
        if (preload == preloadedAs_.end() || path.empty())
            return;
        const LoadStep own{path, step.stake, step.flags, false, step.retriesWithPath};
        std::vector<std::string> copies;
        for (const std::string& name : preload->second)
            // Windows knows a loaded DLL by its file name, so a framework renames it as it unpacks it.
            if (analysis_.target.isWindows() && !equalsIgnoringCase(fileNameOf(path), name))
                appendUnique(copies, stage_.placeAs(path, name));
            else if (includingItself)
                appendUnique(copies, stage_.place(path));
        for (const std::string& copy : copies)
            script_.steps.push_back({path, orderFor(copy, own), true});
    }

    /// Outside Windows, JavaCPP links each preloaded file beside those that need it, under their name for it.
    void linkPreloads() {
        const Graph& graph = analysis_.graph;
        for (const Link& link : graph.links)
            if (link.rule == SearchRule::Preloaded && link.from != none)
                stage_.linkBeside(graph.nodes[link.from].path, graph.nodes[link.to].path, link.name);
    }

    Record orderFor(const std::string& placed, const LoadStep& step) const {
        std::uint32_t flags = step.flags;
        if (!analysis_.target.isWindows())
            flags = rtldNow | (step.global ? rtldGlobal : 0);
        // The generic program lies in the DLL's folder, and the probe does not.
        else if (flags == 0 && script_.process->host->info.kind == HostKind::Generic)
            flags = load_flag::alteredSearchPath;
        return {step.retriesWithPath ? "retry" : "load", 0, flags, displayPath(placed)};
    }

    const Analysis& analysis_;
    Stage& stage_;
    Script script_;
    std::vector<std::vector<ModuleId>> needs_;
    std::vector<bool> visited_;
    std::map<ModuleId, std::vector<std::string>> preloadedAs_;
};

std::string pathList(const std::vector<std::string>& paths) {
    std::vector<std::string> native(paths.size());
    std::ranges::transform(paths, native.begin(), displayPath);
    return join(native, os::childConventions().pathSeparator);
}

std::vector<std::string> javaCommand(const Analysis& analysis, const Process& process, Stage& stage,
                                     const ChildFolder& folder) {
    // JNI_OnLoad looks up the classes of its own jar.
    std::vector<std::string> classPath = stage.classPath();
    classPath.insert(classPath.begin(), std::string(folderOf(folder.write("classes/LoadlensTry.class",
                                                                          embedded::javaHelper()))));
    // Whatever the JVM and the frameworks write goes with the folder.
    const std::string temp = displayPath(folder.makeFolder("temp"));
    std::vector<std::string> command = {displayPath(process.host->path),
                                        "-XX:+IgnoreUnrecognizedVMOptions",
                                        "-XX:-UsePerfData",
                                        "-XX:-CreateCoredumpOnCrash",
                                        "-XX:ErrorFile=" + displayPath(joinPath(folder.path(), "crash.log")),
                                        "-Djava.io.tmpdir=" + temp,
                                        "-Djna.tmpdir=" + temp,
                                        "-Dorg.bytedeco.javacpp.cachedir=" + temp};
    if (analysis.request.libraryPath && !process.libraryNames.empty())
        command.push_back("-Djava.library.path=" + pathList(process.javaLibraryPath));
    command.insert(command.end(), {"-cp", pathList(classPath), "LoadlensTry"});
    return command;
}

} // namespace

void requireHost(const Analysis& analysis, const Process& process) {
    const HostProgram& host = *process.host;
    const Platform& platform = analysis.target.platform;
    const Platform here = thisPlatform();
    const std::string what =
        process.steps.empty() ? "the library" : std::string(fileNameOf(process.steps.back().path));
    if (host.info.kind == HostKind::Program)
        throw Error(
            fmt::format("only Java and Python can be told to load {}; to watch {}, use loadlens trace", what,
                        host.name()));
    if (host.info.kind == HostKind::Generic) {
        const Binary* probe = analysis.files.open(pathOfOurProgram("loadlens-probe")).binary;
        const Cpu cpu =
            probe != nullptr && probe->identity.isBinary() ? probe->identity.platforms.front().cpu : here.cpu;
        if (platform.cpu != cpu || platform.musl != here.musl)
            throw Error(fmt::format("no available host can load {}, which is for {}; choose a Java or Python "
                                    "for that platform as the host",
                                    what, describe(platform)));
    } else if (host.file == nullptr) {
        throw Error(fmt::format("no available host can load {}: no fitting {} for {} was found; install one, "
                                "or give its path as the host",
                                what, host.info.kind == HostKind::Java ? "Java" : "Python",
                                describe(platform)));
    } else if (host.info.kind == HostKind::Java && embedded::javaHelper().empty()) {
        throw Error("this Loadlens was built without javac, so it cannot try a load in Java");
    }
}

Script writeScript(const Analysis& analysis, const Process& process, Stage& stage) {
    return ScriptWriter(analysis, process, stage).write();
}

WatchOrder prepareHost(const Analysis& analysis, const Script& script, Stage& stage,
                       const ChildFolder& folder) {
    const Process& process = *script.process;
    const Machine& target = analysis.target;
    // An empty folder stands for an unknown one, in which the search finds nothing.
    WatchOrder order{
        "try", {}, target.currentFolder.empty() ? folder.makeFolder("empty") : target.currentFolder};
    order.otherFolder = stage.folder();
    if (analysis.request.searchPath) {
        std::vector<std::string> folders = target.searchPath;
        std::ranges::replace(folders, std::string(), target.currentFolder);
        order.job.environment = searchingOnlyIn(folders);
    }
    std::vector<Record> steps;
    if (process.host->info.kind == HostKind::Java) {
        order.command = javaCommand(analysis, process, stage, folder);
    } else {
        for (const std::string& added : target.isWindows() ? process.dllFolders : std::vector<std::string>())
            steps.push_back({"folder", 0, 0, displayPath(stage.placeFolder(added))});
        if (process.host->info.kind == HostKind::Python)
            order.command = {displayPath(process.host->path), "-B",
                             displayPath(folder.write("python/loadlens_try.py", embedded::pythonHelper()))};
        else
            order.command = {displayPath(pathOfOurProgram("loadlens-probe")), "steps"};
    }
    order.command.push_back(displayPath(folder.path()));
    for (const Step& step : script.steps)
        steps.push_back(step.order);
    writeRecords(folder, channel::steps, steps);
    return order;
}

} // namespace loadlens::prove
