// A snapshot is taken by running the check, and its likely variations, on a disk that notes what it is asked.

#include "checks/copies.h"
#include "inspection.h"
#include "knowledge/tables.h"
#include "knowledge/windows_tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/runtime.h"
#include "snapshot/privacy.h"
#include "snapshot/recorder.h"
#include "snapshot/replay.h"
#include "system/disk_watch.h"

#include <loadlens/snapshot.h>

#include <fmt/format.h>

namespace loadlens {
namespace snapshot {
namespace {

/// Opens the libraries that could take part if the question were a little different.
class Rivals {
public:
    Rivals(Recorder& recorder, Files& files, const Machine& target, const Progress& progress)
        : recorder_(recorder), files_(files), target_(target), progress_(progress) {}

    void want(std::string_view name) {
        if (std::string stem = stemOfLibrary(fileNameOf(name)); wanted_.insert(stem).second)
            open_.push_back(std::move(stem));
    }

    /// A new build may ask any of them for a library that the old one did not.
    void listSearchedFolders() {
        const std::vector<std::string> searched = target_.searchFolders();
        std::set<std::string> folders(searched.begin(), searched.end());
        folders.insert(target_.glibc.defaultFolders.begin(), target_.glibc.defaultFolders.end());
        for (const LdCache::Entry& entry : target_.glibc.cache.entries())
            folders.insert(target_.locate(folderOf(entry.path)).value_or(""));
        if (const std::string& windows = target_.windows.folder; !windows.empty())
            folders.insert({windows, joinPath(windows, "System"), target_.windows.systemFolder});
        folders.insert(target_.currentFolder);
        for (const std::string& path : recorder_.asked())
            if (osOfLibraryName(fileNameOf(path)))
                folders.emplace(folderOf(path));
        for (const std::string& folder : folders)
            if (isAbsolute(folder) && files_.isFolder(folder))
                files_.list(folder);
        for (const auto& [folder, entries] : recorder_.listings())
            for (const FolderEntry& entry : entries)
                if (!entry.folder && !entry.inCloud && osOfLibraryName(entry.name))
                    pathsOfStem_[stemOfLibrary(entry.name)].push_back(joinPath(folder, entry.name));
    }

    /// Every copy and version of a wanted name, and of what those need.
    void openWanted() {
        while (!open_.empty()) {
            const std::string stem = std::move(open_.back());
            open_.pop_back();
            for (const std::string& path : pathsOfStem_[stem])
                open(path);
        }
    }

    /// With modest bounds, since such a folder may be a whole SDK's.
    void openAllIn(const std::vector<std::string>& folders) {
        constexpr std::size_t mostFiles = 150;
        constexpr std::size_t mostBytes = 4U << 20U;
        const std::size_t filesBefore = opened_.size();
        const std::size_t bytesBefore = bytes_;
        for (const std::string& folder : folders) {
            if (!isAbsolute(folder) || target_.isSystemFile(joinPath(folder, "any")))
                continue;
            for (const FolderEntry& entry : files_.list(folder))
                if (osOfLibraryName(entry.name) == target_.platform.os && !entry.inCloud &&
                    opened_.size() - filesBefore < mostFiles && bytes_ - bytesBefore < mostBytes) {
                    open(joinPath(folder, entry.name));
                    openWanted();
                }
        }
    }

private:
    void open(const std::string& path) {
        progress_.throwIfStopped();
        const Binary* file = files_.open(path).binary;
        if (file == nullptr || !opened_.insert(file).second)
            return;
        for (const Bytes table : file->elf  ? file->elf->linkTables()
                                 : file->pe ? file->pe->linkTables()
                                            : std::vector<Bytes>())
            bytes_ += table.size();
        // Windows' own DLLs are taken to work.
        if (!target_.isWindows() || !firstWindowsBuildWith(file->name()))
            for (const auto name : file->neededNames())
                want(name);
    }

    Recorder& recorder_;
    Files& files_;
    const Machine& target_;
    const Progress& progress_;
    std::set<std::string> wanted_;
    std::vector<std::string> open_;
    std::map<std::string, std::vector<std::string>> pathsOfStem_;
    std::set<const Binary*> opened_;
    std::size_t bytes_ = 0;
};

/// Node's symbols alone fill megabytes, so the other runtimes are recorded only for their own questions.
std::vector<const Runtime*> runtimesToRecord(const Report& asked) {
    std::vector<const Runtime*> chosen;
    for (const Runtime* runtime : runtimes())
        if (runtime == &jvm() || runtime == &cpython() || runtime->rules.isUnknownProgram ||
            runtime->rules.kind == asked.host.kind)
            chosen.push_back(runtime);
    return chosen;
}

/// The same question in each other host of its kind, and each JVM's search for a library by name.
std::vector<Report> judgeVariations(Inspection& inspection, const Report& asked, Hosts& hosts,
                                    const Progress& progress) {
    Request& request = inspection.subject().request;
    const std::string ownHost = request.host;
    std::vector<Report> reports;
    const auto judge = [&](const std::function<Report()>& run) {
        try {
            reports.push_back(run());
        } catch (const Error&) {
            // That host cannot take this question. Whoever opens the snapshot is told the same.
            progress.throwIfStopped();
        }
    };
    for (const Runtime* runtime : runtimesToRecord(asked)) {
        const bool isOfQuestion = runtime->rules.kind == asked.host.kind;
        std::vector<std::string> programs;
        std::vector<std::string> ofSameRelease;
        for (const HostProgram* host : hosts.all(*runtime)) {
            programs.push_back(host->info.path);
            if (host->info.version == asked.host.version)
                ofSameRelease.push_back(host->info.path);
        }
        if (isOfQuestion && !asked.host.path.empty())
            appendUnique(programs, asked.host.path);
        for (const std::string& program : programs) {
            request.host = program;
            if (isOfQuestion && program != asked.host.path &&
                (runtime->rules.anyReleaseFits || holds(ofSameRelease, program)))
                judge([&] { return inspection.run(); });
            const Request search{.host = program,
                                 .root = request.root,
                                 .searchPath = hosts.target().searchPath,
                                 .currentFolder = request.currentFolder,
                                 .libraries = {"loadlens"}};
            if (runtime == &jvm())
                judge([&] { return Inspection(search, {}, progress.stop, {}, hosts.files().disk()).run(); });
        }
    }
    request.host = ownHost;
    return reports;
}

Snapshot take(const Request& request, const ProgressCallback& told, const std::stop_token& stop) {
    const Progress progress{told, stop};
    progress.report("Checking", 0, 3);
    Recorder recorder;
    Inspection inspection(request, {}, stop, {}, recorder);
    const Report asked = inspection.run();
    if ((asked.platform.os == Os::MacOs && asked.verdict != Verdict::Fails) ||
        asked.platform.os == Os::Android)
        throw Error(fmt::format("a snapshot covers Windows and Linux, and the inputs are for {}",
                                describe(asked.platform.os)));

    progress.report("Recording other JVMs and copies", 1, 3);
    Subject& subject = inspection.subject();
    Files& files = subject.files;
    const Machine target =
        subject.machineFor(asked.platform.os == subject.here.os ? asked.platform : subject.here);
    const Launch launch = withOptions(subject.launch, subject.request, target);
    Hosts hosts({}, target, files);
    std::vector<Report> reports = judgeVariations(inspection, asked, hosts, progress);
    reports.push_back(asked);

    files.ignoreCase(target.isWindows());
    Rivals rivals(recorder, files, target, progress);
    std::vector<std::string> near = launch.libraryPath.value_or(std::vector<std::string>());
    for (const Report& report : reports)
        for (const Module& module : report.modules) {
            rivals.want(module.name);
            if (module.path && module.status == ModuleStatus::Found &&
                !contains(*module.path, archiveSeparator))
                appendUnique(near, std::string(folderOf(absolutePath(*module.path))));
        }
    for (const Runtime* runtime : runtimesToRecord(asked))
        for (const HostProgram* host : hosts.all(*runtime))
            for (const auto name : host->file->neededNames())
                rivals.want(name);
    for (const auto name : nameList(target.isWindows() ? "usual-windows-needs" : "usual-linux-needs"))
        rivals.want(name);
    rivals.listSearchedFolders();
    rivals.openWanted();
    for (const auto& more : {foldersNear(launch), target.searchPath})
        near.insert(near.end(), more.begin(), more.end());
    rivals.openAllIn(near);

    progress.report("Writing", 2, 3);
    const Request& options = subject.request;
    Snapshot snapshot{
        .writer = std::string(version()),
        .summary = fmt::format("{}: {}", toString(asked.verdict), asked.headline),
        .computer = subject.computer,
        .target = {.platform = options.platform,
                   .root = options.root.empty() ? "" : absolutePath(options.root),
                   .clean = options.clean,
                   .searchPath = options.searchPath ? std::optional(target.searchPath) : std::nullopt,
                   .currentFolder = target.currentFolder},
        .launch = launch};
    if (!launch.program.empty() && runtimeNamed(launch.program) == nullptr)
        snapshot.launch.program = absolutePath(launch.program);
    recorder.writeInto(snapshot, subject.inputs, files);
    keepLoadingFacts(snapshot);
    return snapshot;
}

} // namespace
} // namespace snapshot

std::string takeSnapshot(const Request& request, const SnapshotOptions& options,
                         const ProgressCallback& progress, const std::stop_token& stop) {
    if (!snapshot::snapshotNamedBy(request).empty())
        throw Error("a snapshot is taken of a machine, and not of another snapshot");
    if (!request.gpuFile.empty() || !request.gpuText.empty() || !request.morePlatforms.empty())
        throw Error(
            "a snapshot records one machine as it is; give --gpu or another --platform when you open it");
    return watchingReads([&] {
        const auto makeRenaming = [](const std::vector<const std::string*>& texts) {
            return snapshot::renamingFor(texts, ownNames());
        };
        return snapshot::write(snapshot::take(request, progress, stop),
                               options.keepsNames ? snapshot::MakeRenaming() : makeRenaming);
    });
}

} // namespace loadlens
