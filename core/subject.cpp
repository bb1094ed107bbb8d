#include "subject.h"

#include "launch/readers.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/java_planning.h"
#include "runtime/runtime.h"
#include "system/parallel.h"

namespace loadlens {
namespace {

std::unique_ptr<snapshot::Replay> replayFor(const Request& request) {
    const std::string path = snapshot::snapshotNamedBy(request);
    return path.empty() ? nullptr : std::make_unique<snapshot::Replay>(snapshot::readFile(path));
}

void requireSomethingToJudge(const Request& request, const Launch& launch, const Inputs& inputs) {
    const auto isPackage = [](const auto& archive) { return archive->kind() != ArchiveKind::Plain; };
    const auto failsTheVerdict = [](const UnjudgedFile& file) {
        return file.why == UnjudgedFile::Why::DamagedAndNeeded;
    };
    if (!launch.title.empty() || launch.java || !inputs.libraries.empty() || !request.libraries.empty() ||
        !inputs.classFiles.empty() || !inputs.sites.empty() || !inputs.nodePackages.empty() ||
        std::ranges::any_of(inputs.archives, isPackage) ||
        std::ranges::any_of(inputs.unjudged, failsTheVerdict))
        return;
    if (request.inputs.empty())
        throw Error("nothing to check; give a library, program, archive or folder");
    throw Error(!inputs.unjudged.empty()
                    ? inputs.unjudged.front().describe()
                    : "no library, program, jar or wheel is in " + listOf(request.inputs));
}

} // namespace

Subject::Subject(const Request& asked, DiskView& disk)
    : replay_(replayFor(asked)), request(asked),
      computer(replay_ ? replay_->snapshot().computer : disk.computer()), files(replay_ ? *replay_ : disk) {
    if (replay_) {
        const std::string path = snapshot::snapshotNamedBy(asked);
        const snapshot::Target& recorded = replay_->snapshot().target;
        computer.snapshot = fileNameOf(absolutePath(path));
        std::erase(request.inputs, path);
        request.root = recorded.root;
        request.clean = request.clean || recorded.clean;
        if (!request.platform)
            request.platform = recorded.platform;
        if (!request.searchPath)
            request.searchPath = recorded.searchPath;
        if (request.currentFolder.empty())
            request.currentFolder = recorded.currentFolder;
    }
    here = platformOfMachine(request, files, computer);
}

Subject::~Subject() {
    // Freeing the directories of hundreds of jars takes a tenth of their check.
    constexpr std::size_t many = 32;
    try {
        if (inputs.archives.size() > many)
            inParallel(inputs.archives.size(), {},
                       [&](std::size_t i, bool /*onCallersThread*/) { inputs.archives[i].reset(); });
    } catch (const std::exception&) {
        inputs.archives.clear();
    }
}

void Subject::read(const Progress& progress) {
    if (replay_ && (!request.command.empty() || !request.commandText.empty() || request.processId != 0))
        throw Error("a snapshot has its own command; give it files of yours, or change --host, --path or "
                    "--library-path");
    if (replay_)
        for (const std::string& preload : request.preloads)
            if (kindOf(absolutePath(preload)) == FileKind::File &&
                !exists(replay_->kind(replay_->absolute(preload))))
                replay_->addOurs(absolutePath(preload));
    if (replay_ && request.inputs.empty() && request.libraries.empty()) {
        launch = replay_->snapshot().launch;
        inputs = replay_->inputs(files);
        if (launch.java && request.currentFolder != replay_->snapshot().target.currentFolder)
            throw Error("a snapshot has its command's paths as they were in the recorded folder, so another "
                        "current folder cannot be tried; change --library-path or --path");
    } else {
        readOurs(progress);
    }
    if (launch.java && !classPath)
        classPath = readProgram(launch, inputs, files, progress);
    if (replay_)
        return;
    if (launch.environment)
        computer.environment = *launch.environment;
    // A script or a command has started from the request's folders, and may have added its own.
    if (!request.searchPath || (launch.searchPath && launch.toTrace))
        request.searchPath = launch.searchPath;
    if (!launch.currentFolder.empty())
        request.currentFolder = launch.currentFolder;
}

void Subject::readOurs(const Progress& progress) {
    if (replay_) {
        launch = launchOfFiles(request.inputs);
        for (const std::string& input : launch.inputs)
            replay_->addOurs(input);
    } else {
        LaunchSite site(request, computer, files, progress);
        launch = readLaunch(site);
    }
    inputs = readInputs(launch.inputs, files, progress, launch.java.has_value());
    for (const std::string& entry : launch.absent)
        inputs.unjudged.push_back(
            {entry, UnjudgedFile::Why::Unreadable, "is on the class path, but is not there"});
    requireSomethingToJudge(request, launch, inputs);
    if (replay_ && !joinRecordedClasses(progress))
        adoptRecordedProgram();
}

/// A lone library that the recorded classes ask for by name is judged against their native methods.
bool Subject::joinRecordedClasses(const Progress& progress) {
    const Launch& recorded = replay_->snapshot().launch;
    if (!recorded.java || inputs.libraries.size() != 1 || !inputs.archives.empty() ||
        !inputs.classFiles.empty())
        return false;
    Inputs& theirs = recordedInputs_ = replay_->inputs(files);
    const auto classes = readProgram(recorded, theirs, files, progress);
    std::set<std::string> asked;
    for (const Jar& jar : classes->jars())
        for (const JavaClass& each : jar.classes)
            for (const LibraryLoad& load : each.loads)
                if (load.way == LibraryLoad::Way::ByName && each.isReached)
                    asked.insert(bareNameOfLibrary(load.name));
    for (const Library& packed : theirs.libraries)
        asked.erase(bareNameOfLibrary(packed.path));
    const std::string build = inputs.libraries.front().path;
    if (!asked.contains(bareNameOfLibrary(build)))
        return false;
    launch = recorded;
    launch.java->bootFolders.insert(launch.java->bootFolders.begin(), std::string(folderOf(build)));
    launch.assumed.push_back(displayPath(build) + " is found in place of the recorded one");
    inputs = std::move(theirs);
    classPath = classes;
    return true;
}

/// Files of ours are a new build of what the recorded program loads, unless they call for another kind of
/// host.
void Subject::adoptRecordedProgram() {
    const Launch& recorded = replay_->snapshot().launch;
    const auto host = recorded.program.empty() ? std::nullopt : readHostProgram(recorded.program, files);
    const auto suitsLibrary = [&](const Library& library) {
        if (library.archive != nullptr)
            return true;
        const Runtime& wanted = runtimeCalledForBy(*files.open(library.path).binary);
        return !isProgram(library, files) && (&wanted == host->runtime || &wanted == &unknownProgram());
    };
    const auto suitsArchive = [&](const auto& archive) {
        return archive->kind() == ArchiveKind::Plain ||
               host->runtime == (archive->kind() == ArchiveKind::Jar ? &jvm() : &cpython());
    };
    if (!host || !std::ranges::all_of(inputs.libraries, suitsLibrary) ||
        !std::ranges::all_of(inputs.archives, suitsArchive))
        return;
    launch.program = recorded.program;
    launch.libraryPath = recorded.libraryPath;
    launch.tempFolder = recorded.tempFolder;
}

} // namespace loadlens
