#include "prove/second_tries.h"

#include "model/paths.h"
#include "model/text.h"
#include "prove/observations.h"

namespace loadlens::prove {

std::string stemOf(std::string_view path) {
    const std::string name = lowerAscii(fileNameOf(path));
    return name.substr(0, std::min(name.find(".so"), name.rfind(".dll")));
}

SecondTry secondTryOf(const FailedCall& call, const SeenProcess& process) {
    const std::string stem = stemOf(call.name);
    const std::string& own = call.path.empty() ? call.lastTried : call.path;
    const auto index = static_cast<std::size_t>(&call - process.failures.data());
    SecondTry best = SecondTry::None;
    const auto consider = [&](const std::string& path) {
        if (stemOf(path) == stem)
            best =
                std::max(best, keyOfFile(path) == keyOfFile(own) ? SecondTry::SameFile : SecondTry::Namesake);
    };
    // A DLL that was only seen to go may as well have been freed.
    for (std::size_t i = call.certain ? call.filesSeen : 0; i < process.files.size(); ++i)
        if (!process.files[i].failed)
            consider(process.files[i].path);
    for (const Reopening& reopening : process.reopenings)
        if (reopening.failuresSeen > index)
            consider(reopening.name);
    // A link to a loaded library maps nothing, just like a failure.
    const auto next = std::ranges::find(process.reopenings, index + 1, &Reopening::failuresSeen);
    if (!own.empty() && next != process.reopenings.end() && keyOfFile(next->name) == keyOfFile(own))
        return SecondTry::SameFile;
    return best;
}

bool wasLoaded(std::string_view name, const std::vector<SeenProcess>& processes) {
    const std::string stem = stemOf(name);
    return std::ranges::any_of(processes, [&](const SeenProcess& process) {
        return std::ranges::any_of(process.files, [&](const SeenFile& file) {
            const std::string loaded = stemOf(file.path);
            return !file.failed && (loaded == stem || loaded == "lib" + stem);
        });
    });
}

bool isLastAct(const FailedCall& call, const SeenProcess& process) {
    return call.filesSeen == process.files.size() && &call == &process.failures.back();
}

bool mayHaveServedALauncher(const SeenProcess& process, const std::vector<SeenProcess>& processes) {
    for (std::size_t i = 1; i < processes.size() && processes[i - 1].id != process.id; ++i)
        if (processes[i].id == processes[i - 1].id &&
            !isOneOf(fileNameOf(processes[i].program), "sh bash dash ksh zsh"))
            return true;
    return false;
}

} // namespace loadlens::prove
