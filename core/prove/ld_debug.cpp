// glibc logs a load's steps but never its end in failure, and calls every miss of dlsym "(fatal)". So a load
// has failed when it stops before the first start-up code runs, and only errors inside such a load count.

#include "prove/recording.h"

#include "model/paths.h"
#include "model/text.h"

#include <map>
#include <utility>

namespace loadlens::prove {
namespace {

constexpr std::string_view symbolMiss = ": error: symbol lookup error: undefined symbol: ";

/// Without the " [0]" that names a namespace.
std::string nameIn(std::string_view text) {
    return std::string(text.ends_with(']') ? text.substr(0, text.rfind(" [")) : text);
}

std::optional<SearchRule> ruleOfSearch(std::string_view line) {
    if (line.starts_with("search cache="))
        return SearchRule::LdCache;
    if (contains(line, "\t(RPATH from"))
        return SearchRule::Rpath;
    if (contains(line, "\t(RUNPATH from"))
        return SearchRule::Runpath;
    return line.ends_with("(LD_LIBRARY_PATH)") ? SearchRule::LdLibraryPath : SearchRule::DefaultFolder;
}

/// The lines of one process id, which runs a new program with each exec.
class LogReader {
public:
    explicit LogReader(std::string currentFolder) : currentFolder_(std::move(currentFolder)) {}

    void read(std::string_view line) {
        if (line.empty())
            return;
        process().missedSymbol.clear();
        if (const auto end = line.rfind("];  "); line.starts_with("file=") && end != std::string_view::npos) {
            readFileEvent(nameIn(line.substr(5, end - 4)), line.substr(end + 4));
        } else if (line.starts_with("search ")) {
            wanted_.rule = ruleOfSearch(line);
        } else if (line.starts_with("trying file=")) {
            wanted_.path = located(std::string(line.substr(12)));
        } else if (const auto size = line.find(" size: ");
                   line.starts_with("dynamic: ") && size != std::string_view::npos) {
            if (call_ && !process().files.empty())
                process().files.back().mappedSize =
                    std::strtoull(std::string(line.substr(size + 7)).c_str(), nullptr, 16);
        } else if (line.starts_with("calling init: ")) {
            if (call_)
                starting_.push_back({call_->path});
            if (!starting_.empty())
                starting_.back().running = located(std::string(line.substr(14)));
            call_.reset();
        } else if (line.starts_with("opening file=")) {
            readOpening(located(nameIn(line.substr(13, line.rfind(';') - 13))));
        } else if (line.starts_with("initialize program: ")) {
            if (call_ && call_->path.empty())
                fail(true);
            call_.reset();
            starting_.clear();
        } else if (line.starts_with("calling fini: ")) {
            const std::string name = nameIn(line.substr(14));
            process().calledExit = process().calledExit || name.empty() || name == process().program;
        } else if (const auto error = line.find(": error: "); error != std::string_view::npos && call_ &&
                                                              !call_->path.empty() &&
                                                              !contains(line, "weak version")) {
            const auto words = line.substr(error + 9, line.rfind(" (") - error - 9);
            if (call_->text.empty())
                call_->text = std::string(line.substr(0, error))
                                  .append(words.substr(std::min(words.find(": "), words.size())));
        } else if (const auto miss = line.find(symbolMiss); miss != std::string_view::npos) {
            const std::string file(line.substr(0, miss));
            const auto rest = line.substr(miss + symbolMiss.size());
            process().missedFor = file == process().program ? "" : located(file);
            process().missedSymbol = rest.substr(0, rest.find_first_of(", "));
        }
    }

    std::vector<SeenProcess> finish() {
        // A process that is ended in the middle of a load leaves the same lines as one that cannot start.
        const bool refused = call_ && (!call_->text.empty() || !wanted_.name.empty());
        if (call_ && !refused && call_->path != process().program)
            process().loading = call_->path;
        else if (!starting_.empty())
            process().loading = starting_.back().running;
        fail(refused);
        return std::move(processes_);
    }

private:
    /// A load whose start-up code has begun, and may itself load.
    struct Starting {
        std::string asked = {};
        std::string running = {};
    };

    void readOpening(const std::string& path) {
        // A library that is open already is opened again without a word before.
        if (call_ && call_->path.empty())
            fail(true);
        if (!call_ && !starting_.empty() && fileNameOf(starting_.back().asked) == fileNameOf(path))
            starting_.pop_back();
        else if (!call_)
            process().reopenings.push_back({path, process().failures.size()});
        call_.reset();
    }

    void readFileEvent(const std::string& name, std::string_view event) {
        constexpr std::string_view opened = "dynamically loaded by ";
        constexpr std::string_view needed = "needed by ";
        if (event.starts_with(opened)) {
            fail(true);
            want(name, nameIn(event.substr(opened.size())), true);
            begin({name, wanted_.requester});
        } else if (event.starts_with(needed) && !event.ends_with("(relocation dependency)")) {
            const std::string requester = nameIn(event.substr(needed.size()));
            // Outside a load, only a program's start needs anything.
            if (!call_ || call_->path.empty()) {
                fail(true);
                starting_.clear();
                processes_.push_back({requester});
                begin({requester, {}, requester});
            }
            want(name, requester, false);
        } else if (event == "generating link map" && call_ && !wanted_.name.empty()) {
            if (call_->path.empty())
                call_->path = wanted_.path;
            process().files.push_back(std::exchange(wanted_, {}));
        } else if (event == "destroying link map") {
            fail(true);
            for (SeenFile& file : process().files)
                file.unloaded = file.unloaded || (!file.failed && file.path == located(name));
        }
    }

    void want(const std::string& name, const std::string& requester, bool atRunTime) {
        const bool isProgram = requester == process().program;
        wanted_ = {{}, name, isProgram ? "" : located(requester), {}, atRunTime};
        if (contains(name, "/")) {
            wanted_.path = located(replaced(name, "$ORIGIN", folderOf(requester)));
            wanted_.rule = SearchRule::FullPath;
        }
    }

    void begin(FailedCall call) {
        call_ = std::move(call);
        firstFile_ = process().files.size();
    }

    void fail(bool certain) {
        if (!call_)
            return;
        auto& files = process().files;
        for (std::size_t i = firstFile_; i < files.size(); ++i)
            files[i].failed = true;
        if (call_->text.empty()) {
            call_->unmet = wanted_.name;
            call_->unmetFor = wanted_.requester;
            call_->lastTried = wanted_.path;
        }
        call_->certain = certain;
        call_->filesSeen = files.size();
        process().failures.push_back(*std::exchange(call_, std::nullopt));
    }

    std::string located(const std::string& path) const {
        return isAbsolute(path) || path.empty() ? path : lexicallyNormal(joinPath(currentFolder_, path));
    }

    /// A fork that runs no new program has no name.
    SeenProcess& process() { return processes_.empty() ? processes_.emplace_back() : processes_.back(); }

    std::string currentFolder_;
    std::vector<SeenProcess> processes_;
    std::optional<FailedCall> call_;
    std::vector<Starting> starting_;
    std::size_t firstFile_ = 0;
    /// What the loader is looking for.
    SeenFile wanted_;
};

} // namespace

std::vector<SeenProcess> readLoaderLog(std::string_view log, const std::string& currentFolder) {
    std::map<int, LogReader> readers;
    std::vector<int> order;
    for (const std::string_view line : split(log, "\n"))
        if (const auto start = line.find(":\t"); start != std::string_view::npos) {
            const auto [reader, fresh] = readers.try_emplace(leadingNumber(trim(line)), currentFolder);
            if (fresh)
                order.push_back(reader->first);
            reader->second.read(trim(line.substr(start + 2), " "));
        }
    std::vector<SeenProcess> processes;
    for (const int id : order)
        for (SeenProcess& process : readers.at(id).finish()) {
            if (process.program.empty() && process.files.empty() && process.failures.empty() &&
                process.missedSymbol.empty())
                continue;
            // A fork writes to its parent's log.
            if (process.program.empty() && !processes.empty())
                process.program = processes.back().program;
            process.id = id;
            processes.push_back(std::move(process));
        }
    return processes;
}

} // namespace loadlens::prove
