#include "system/disk_watch.h"

#include "model/paths.h"
#include "system/disk_faults.h"

#include <map>
#include <mutex>
#include <utility>

namespace loadlens {
namespace {

struct Watched {
    std::span<std::uint8_t> bytes;
    std::string path;
    ReadWatch::Loss loss;
    bool lost = false;
};

/// The handler may lock it: a fault comes from the reading of mapped bytes, which no holder of the lock does.
struct Registry {
    std::mutex mutex;
    std::map<const std::uint8_t*, Watched, std::greater<>> mappings;
    bool hasHandler = false;
};

Registry& registry() {
    // Never destroyed, since a thread may still hold a mapping as the process exits.
    static auto* const only = new Registry;
    return *only;
}

thread_local const ReadWatch* innermost = nullptr;

void forget(const std::uint8_t* start) {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    all.mappings.erase(start);
    if (all.mappings.empty() && all.hasHandler)
        all.hasHandler = !removeFaultHandler();
}

} // namespace

ReadWatch::ReadWatch(Loss loss) : loss_(std::move(loss)), outer_(std::exchange(innermost, this)) {}

ReadWatch::~ReadWatch() {
    innermost = outer_;
}

ReadWatch::Loss ReadWatch::current() {
    return innermost != nullptr ? innermost->loss_ : nullptr;
}

void ReadWatch::throwIfLost() const {
    const std::scoped_lock lock(registry().mutex);
    if (loss_ && !loss_->empty())
        throw Error(displayPath(*loss_) +
                    " was cut short, or its drive failed, while it was being read; try again");
}

Mapping watched(Mapping mapping, std::string path) {
    if (mapping.size == 0)
        return mapping;
    Mapping result{{mapping.data.get(), [owner = mapping.data](std::uint8_t* start) { forget(start); }},
                   mapping.size};
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    all.mappings.try_emplace(mapping.data.get(),
                             Watched{mapping.span(), std::move(path), ReadWatch::current()});
    if (!std::exchange(all.hasHandler, true))
        installFaultHandler();
    return result;
}

bool recoverFromFault(const void* address) {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    const auto below = all.mappings.lower_bound(static_cast<const std::uint8_t*>(address));
    if (below == all.mappings.end())
        return false;
    Watched& file = below->second;
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(below->first);
    if (offset >= file.bytes.size() || !replaceWithZeros(file.bytes, offset, std::exchange(file.lost, true)))
        return false;
    // Swapped, because a signal handler must not allocate.
    if (file.loss && file.loss->empty())
        file.loss->swap(file.path);
    return true;
}

} // namespace loadlens
