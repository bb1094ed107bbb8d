// glibc keeps the log. This process adopts every orphan below it, so that none can slip away.

#include "watch/ending_posix.h"

#include <csignal>
#include <cstring>
#include <optional>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loadlens::probe {
namespace {

[[noreturn]] void becomeCommand(const WatchOrder& order, const sigset_t& mask, RecordFile& events) {
    std::vector<std::string> words = order.command;
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    // The file of events, for which a stream has no such flag.
    ::fcntl(STDERR_FILENO + 1, F_SETFD, FD_CLOEXEC);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (order.isTry) {
        const rlimit noCore = {};
        ::setrlimit(RLIMIT_CORE, &noCore);
        ::setsid();
    }
    ::setenv("LD_DEBUG", "files,libs", 1);
    ::setenv("LD_DEBUG_OUTPUT", (order.folder / prove::channel::loaderLog).c_str(), 1);
    ::setenv("PWD", order.currentFolder.c_str(), 1);
    ::sigprocmask(SIG_SETMASK, &mask, nullptr);
    if (::chdir(order.currentFolder.c_str()) == 0)
        ::execvp(arguments.front(), arguments.data());
    events.add({"unstartable", 0, errno, std::strerror(errno)});
    ::_exit(1);
}

} // namespace

bool watch(const WatchOrder& order, RecordFile& events) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t heard;
    sigset_t before;
    sigemptyset(&heard);
    for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP})
        sigaddset(&heard, number);
    ::sigprocmask(SIG_BLOCK, &heard, &before);
    const pid_t command = ::fork();
    if (command == 0)
        becomeCommand(order, before, events);
    if (command < 0) {
        events.add({"unstartable", 0, errno, std::strerror(errno)});
        return true;
    }

    std::optional<int> status;
    bool wasInterrupted = false;
    // Such a signal comes from the terminal or a supervisor, and has reached our whole process group.
    const auto awaitSignal = [&](timespec time) {
        const int number = ::sigtimedwait(&heard, nullptr, &time);
        wasInterrupted = wasInterrupted || number == SIGINT || number == SIGTERM || number == SIGHUP;
        return number;
    };
    for (;;) {
        int result = 0;
        const pid_t ended = ::waitpid(-1, &result, WNOHANG);
        if (ended == command)
            status = result;
        if (ended > 0)
            continue;
        if (ended < 0 || (status && !order.follows) || ::getppid() != order.parent || order.isToldToStop())
            break;
        if (const int number = awaitSignal({0, 25'000'000}); number == SIGTERM || number == SIGHUP)
            break;
    }
    while (awaitSignal({}) > 0) {
    }
    events.add({"left", 0, static_cast<std::int64_t>(endDescendants(order.isTry, wasInterrupted, events))});
    constexpr int signalBase = 128;
    const int fatal = status && WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    if (!status ||
        (!order.isTry && (wasInterrupted || fatal == SIGINT || fatal == SIGTERM || fatal == SIGPIPE)))
        events.add({"stopped", command});
    else if (fatal != 0)
        events.add({"crashed", command, signalBase + fatal});
    else
        events.add({"exited", command, WEXITSTATUS(*status)});
    return ::getppid() == order.parent;
}

} // namespace loadlens::probe
