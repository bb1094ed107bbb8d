#include "prove/recording.h"

#include "model/paths.h"
#include "model/text.h"

#include <map>
#include <set>

namespace loadlens::prove {
namespace {

class EventReader {
public:
    EventReader(std::string program, std::int64_t id) : process_{.program = std::move(program), .id = id} {}

    void read(const Record& event, const std::string& path) {
        auto& files = process_.files;
        if (event.kind == "map") {
            files.push_back({path});
        } else if (event.kind == "unmap") {
            for (std::size_t i = 0; i < files.size(); ++i)
                if (files[i].path == path)
                    unmapped_.insert(i);
        } else if (event.kind == "call") {
            seesCalls_ = true;
            open_.push_back({event.number, path, files.size()});
        } else if (event.kind == "return") {
            endCall(event.number, path);
        } else if (event.kind == "error") {
            fail(ended_, event);
        } else if (event.kind == "stillborn") {
            for (SeenFile& file : files)
                file.failed = true;
            process_.failures.push_back({.name = process_.program,
                                         .path = process_.program,
                                         .error = static_cast<int>(event.number),
                                         .text = event.text,
                                         .filesSeen = files.size()});
        }
    }

    SeenProcess finish() {
        for (const Call& call : open_)
            if (const SeenFile* file = fileOf(call))
                process_.loading = file->path;
        for (const std::size_t index : unmapped_)
            process_.files[index].unloaded = !process_.files[index].failed;
        // Without the calls, a DLL that failed looks like one that was freed.
        for (const std::size_t index : seesCalls_ ? std::set<std::size_t>() : unmapped_) {
            SeenFile& file = process_.files[index];
            file.failed = true;
            process_.failures.push_back(
                {.name = file.path, .path = file.path, .certain = false, .filesSeen = index + 1});
        }
        return std::move(process_);
    }

private:
    struct Call {
        std::int64_t thread = 0;
        std::string name = {};
        std::size_t firstFile = 0;
    };

    /// Null when the call mapped no file of the name that it asked for.
    SeenFile* fileOf(const Call& call) {
        const std::string name(fileNameOf(call.name));
        for (std::size_t i = call.firstFile; i < process_.files.size(); ++i)
            if (const auto mapped = fileNameOf(process_.files[i].path);
                equalsIgnoringCase(mapped, name) || equalsIgnoringCase(mapped, name + ".dll"))
                return &process_.files[i];
        return nullptr;
    }

    void endCall(std::int64_t thread, const std::string& name) {
        const auto call = std::find_if(open_.rbegin(), open_.rend(), [&](const Call& open) {
            return open.thread == thread && open.name == name;
        });
        if (call == open_.rend())
            return;
        ended_ = *call;
        open_.erase(std::next(call).base());
        if (SeenFile* file = fileOf(ended_)) {
            file->name = name;
            file->atRunTime = true;
        } else {
            process_.reopenings.push_back({name, process_.failures.size()});
        }
    }

    void fail(const Call& call, const Record& error) {
        SeenFile* own = fileOf(call);
        if (own != nullptr)
            own->failed = true;
        else if (!process_.reopenings.empty() && process_.reopenings.back().name == call.name)
            process_.reopenings.pop_back();
        // Not by thread, since Windows maps dependencies on threads of its own.
        for (auto index = unmapped_.lower_bound(call.firstFile); index != unmapped_.end(); ++index)
            process_.files[*index].failed = true;
        process_.failures.push_back({.name = call.name,
                                     .path = own != nullptr ? own->path : "",
                                     .lastTried = own == nullptr && isAbsolute(call.name) ? call.name : "",
                                     .error = static_cast<int>(error.number),
                                     .text = error.text,
                                     .filesSeen = process_.files.size()});
    }

    SeenProcess process_;
    std::set<std::size_t> unmapped_;
    std::vector<Call> open_;
    Call ended_;
    bool seesCalls_ = false;
};

} // namespace

std::vector<SeenProcess> readDebugEvents(const std::vector<Record>& events, const std::string& systemFolder) {
    std::vector<EventReader> readers;
    std::map<std::int64_t, std::size_t> readerOfProcess;
    for (const Record& event : events) {
        std::string path = replaced(event.text, "\\", "/");
        if (path.starts_with("//?/") && hasDriveLetter(path.substr(4)))
            path.erase(0, 4);
        // Wine maps its own DLLs from its installation, in place of the copies in the system folder.
        if (matchesPattern(path, "*/wine/*-windows/*"))
            path = joinPath(systemFolder, fileNameOf(path));
        if (event.kind == "start") {
            readerOfProcess[event.process] = readers.size();
            readers.emplace_back(path, event.process);
        } else if (const auto known = readerOfProcess.find(event.process); known != readerOfProcess.end()) {
            readers[known->second].read(event, path);
        }
    }
    std::vector<SeenProcess> processes;
    processes.reserve(readers.size());
    for (EventReader& reader : readers)
        processes.push_back(reader.finish());
    return processes;
}

} // namespace loadlens::prove
