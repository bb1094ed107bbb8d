#include "system/parallel.h"

#include "system/disk_watch.h"

#include <atomic>
#include <future>
#include <thread>

namespace loadlens {

void inParallel(std::size_t count, const Progress& progress,
                const std::function<void(std::size_t, bool)>& task) {
    constexpr unsigned mostThreads = 8;
    std::atomic<std::size_t> next = 0;
    const auto work = [&, loss = ReadWatch::current()](bool onCallersThread) {
        const ReadWatch watch(loss);
        try {
            for (std::size_t i = next++; i < count && !progress.stop.stop_requested(); i = next++)
                task(i, onCallersThread);
        } catch (...) {
            // The other threads need not fill the disk further.
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t i = 1; i < count && i < std::min(std::thread::hardware_concurrency(), mostThreads); ++i)
        helpers.push_back(std::async(std::launch::async, work, false));
    work(true);
    for (auto& helper : helpers)
        helper.get();
    progress.throwIfStopped();
}

} // namespace loadlens
