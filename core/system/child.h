#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

// Risky work is done by loadlens-probe, in a process of its own.
namespace loadlens {

struct ProbeJob {
    /// One of our programs, which lie side by side.
    std::string program = "loadlens-probe";
    /// The probe runs in its own folder, so paths must be absolute.
    std::vector<std::string> arguments = {};
    /// Variables to set, on top of ours.
    std::map<std::string, std::string> environment = {};
    /// Of our own variables it gets none that could name a file, such as LD_PRELOAD or a plug-in's path.
    bool isSheltered = false;
    std::chrono::milliseconds timeLimit = std::chrono::seconds(20);
    /// Gets each line that looks like a JSON object. If it throws, the child is ended.
    std::function<void(std::string_view line)> onLine = {};
    /// The time limit starts anew with each such line for which this holds.
    std::function<bool(std::string_view line)> showsProgress = {};
    /// Gets all of its output as it comes, in place of onLine.
    std::function<void(std::string_view bytes)> onOutput = {};
    /// It gets our standard input and output; of the latter we then hear nothing.
    bool sharesInput = false;
    bool sharesOutput = false;
    /// Called at a stop or at the time limit. The child then has some seconds to end by itself.
    std::function<void()> askToEnd = {};
    /// Counts as a stop too.
    std::stop_token otherStop = {};
};

enum class Ending : std::uint8_t { Exited, Crashed, TimedOut, Stopped };

struct ProbeEnd {
    Ending ending = Ending::Exited;
    int status = 0;
    /// The last of what was no JSON, as one printable line: a library's dying words.
    std::string lastWords = {};

    /// Such as "crashed (signal 6): Could not load library …".
    std::string describe() const;
};

/// Where one of our programs is expected: beside $LOADLENS_PROBE, or else beside this program.
std::string pathOfOurProgram(std::string_view name);

/// Throws Error when it cannot be started.
ProbeEnd runProbe(const ProbeJob& job, const std::stop_token& stop = {});

/// The file that a shell in `folder` would run for this command; empty when there is none.
std::string findCommand(const std::string& command, const std::string& folder);

/// The variable that makes a child look for libraries in these folders, and not in ours.
std::map<std::string, std::string> searchingOnlyIn(const std::vector<std::string>& folders);

/// The variable that makes a child look for libraries in these folders first.
std::map<std::string, std::string> searchingFirstIn(const std::vector<std::string>& folders);

} // namespace loadlens
