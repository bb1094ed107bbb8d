#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

// What Loadlens, the probe and the helpers in Java, Python and Node tell each other, through files in one
// private folder. The standard streams belong to the code that is being watched.
namespace loadlens::prove {

/// Four UTF-8 fields, each ended by a zero byte, which no path holds.
struct Record {
    std::string kind = {};
    std::int64_t process = 0;
    std::int64_t number = 0;
    std::string text = {};
};

/// A traced program is asked twice to end before it is killed, and gets this long each time.
constexpr std::chrono::seconds timeToObey{5};

/// The files of the folder, with the kinds of their records.
namespace channel {
/// For the watcher: "try", "trace" or "follow" (Loadlens' process, current folder), then each "argument",
/// and each "temporary" folder.
constexpr const char* command = "command";
/// From the watcher: "unstartable" (why), "killed" for each process that it ends, "left" (their number),
/// "forced" if one did not end when asked, and last "exited", "crashed" or "stopped" (status). On Windows
/// also "start" (program) and "end" (status, "exited" or "crashed"); "map", "unmap", "call" and "return"
/// (thread, name); and "error" after a failed call, or "stillborn" for a program that cannot start (error,
/// text), after "refused" if it got no process at all. For each Java launcher "jvm" (its folder), then each
/// "word" and "variable".
constexpr const char* events = "events";
/// Its presence tells the watcher to end everything.
constexpr const char* stop = "stop";
/// Followed by ".PID": glibc's own log.
constexpr const char* loaderLog = "ld";
/// Followed by ".PID", or by ".pidPID" from Java 8: a JVM's log of its exceptions.
constexpr const char* jvmLog = "jvm";
/// Numbered folders with copies of unloaded temporary DLLs, and of small files that a Java command names. The
/// event "kept" gives the number and the path.
constexpr const char* kept = "kept";
/// For a host, without a result: "folder" to search, "site" to import from. With one: "load" or "retry"
/// (flags, path); "name" for System.loadLibrary; the entry points "import", "class", "call" and "require".
constexpr const char* steps = "steps";
/// From a host: "ready", then for each step "loaded"; "failed" (error, text) from a loader; "lacks" (text)
/// for a class or module that is not there; and for an entry point also "absent", or "threw" (text).
constexpr const char* results = "results";
} // namespace channel

inline std::string encode(const Record& record) {
    return record.kind + '\0' + std::to_string(record.process) + '\0' + std::to_string(record.number) + '\0' +
           record.text + '\0';
}

/// Leaves out a last record that was cut short.
inline std::vector<Record> decodeRecords(std::string_view bytes) {
    std::vector<Record> records;
    for (;;) {
        std::array<std::string, 4> fields;
        for (std::string& field : fields) {
            const std::size_t end = bytes.find('\0');
            if (end == std::string_view::npos)
                return records;
            field = bytes.substr(0, end);
            bytes.remove_prefix(end + 1);
        }
        records.push_back({fields[0], std::strtoll(fields[1].c_str(), nullptr, 10),
                           std::strtoll(fields[2].c_str(), nullptr, 10), fields[3]});
    }
}

} // namespace loadlens::prove
