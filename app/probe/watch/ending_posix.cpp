#include "watch/ending_posix.h"

#include <csignal>
#include <map>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

namespace loadlens::probe {
namespace {

struct Descendant {
    pid_t id = 0;
    bool handlesInterrupt = false;
};

/// Those that still run, parents first. The fields of /proc/PID/status are described in proc(5).
std::vector<Descendant> descendants() {
    std::multimap<pid_t, Descendant> childrenOf;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
        Descendant process{static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10))};
        std::map<std::string, std::string> fields;
        std::ifstream status(entry.path() / "status");
        for (std::string name, value;
             process.id > 0 && status >> name >> std::ws && std::getline(status, value);)
            fields[name] = value;
        // A process whose first thread has ended looks like a zombie while its other threads run.
        if (fields.empty() || (fields["State:"].starts_with('Z') && fields["Threads:"] == "1"))
            continue;
        process.handlesInterrupt =
            ((std::strtoull(fields["SigCgt:"].c_str(), nullptr, 16) >> (SIGINT - 1)) & 1U) != 0;
        childrenOf.emplace(static_cast<pid_t>(std::strtol(fields["PPid:"].c_str(), nullptr, 10)), process);
    }
    std::vector<Descendant> found = {{::getpid()}};
    for (std::size_t next = 0; next < found.size(); ++next)
        while (const auto child = childrenOf.extract(found[next].id))
            found.push_back(child.mapped());
    found.erase(found.begin());
    // One that has become another user's cannot be ended.
    std::erase_if(found, [](const Descendant& process) { return ::kill(process.id, 0) != 0; });
    return found;
}

/// False when the time ran out first.
bool allEndWithin(std::chrono::milliseconds time) {
    const auto deadline = std::chrono::steady_clock::now() + time;
    for (;;) {
        // Every orphan becomes our child, so no children means no descendants.
        pid_t ended = 0;
        do
            ended = ::waitpid(-1, nullptr, WNOHANG);
        while (ended > 0);
        if (ended < 0 || std::chrono::steady_clock::now() >= deadline)
            return ended < 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

void askToEnd(pid_t process, int signal) {
    ::kill(process, signal);
    // A suspended process could not act on it.
    ::kill(process, SIGCONT);
}

} // namespace

std::size_t endDescendants(bool isTry, bool wasInterrupted, RecordFile& events) {
    if (allEndWithin({}))
        return 0;
    const std::vector<Descendant> running = descendants();
    for (const Descendant& process : running)
        events.add({"killed", process.id});
    if (!isTry) {
        // Many programs take a second Ctrl+C as an order to stop saving. A shell's background jobs ignore it.
        for (const Descendant& process : running)
            if (!wasInterrupted || ::getpgid(process.id) != ::getpgrp())
                askToEnd(process.id, process.handlesInterrupt ? SIGINT : SIGTERM);
        if (!allEndWithin(prove::timeToObey)) {
            for (const Descendant& process : descendants())
                askToEnd(process.id, SIGTERM);
            if (!allEndWithin(prove::timeToObey))
                events.add({"forced"});
        }
    }
    // Again and again, since each may have started another in the meantime.
    for (auto rest = descendants(); !rest.empty(); rest = descendants()) {
        for (const Descendant& process : rest)
            ::kill(process.id, SIGKILL);
        allEndWithin(std::chrono::milliseconds(50));
    }
    allEndWithin({});
    return running.size();
}

} // namespace loadlens::probe
