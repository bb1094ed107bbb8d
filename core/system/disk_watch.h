#pragma once

#include "model/bytes.h"
#include "system/disk.h"

#include <loadlens/error.h>

#include <memory>
#include <new>
#include <string>

namespace loadlens {

/// A mapped file that is cut short, or whose drive goes away, reads as zeros instead of ending the process.
/// While it lives, a watch learns of that for the files that its thread maps.
class ReadWatch {
public:
    /// The path of the first file that was lost; empty while there is none.
    using Loss = std::shared_ptr<std::string>;

    /// A helper thread passes what current() gave on the thread that it works for.
    explicit ReadWatch(Loss loss = std::make_shared<std::string>());
    ReadWatch(const ReadWatch&) = delete;
    ReadWatch& operator=(const ReadWatch&) = delete;
    ~ReadWatch();

    /// Null outside any watch.
    static Loss current();
    void throwIfLost() const;

private:
    Loss loss_;
    const ReadWatch* outer_;
};

/// The job's result. Throws Error instead when a file that it mapped was lost, or when memory ran out.
template <typename Job>
auto watchingReads(Job job) {
    const ReadWatch watch;
    try {
        auto result = job();
        watch.throwIfLost();
        return result;
    } catch (const std::bad_alloc&) {
        throw Error("there is not enough memory");
    } catch (...) {
        watch.throwIfLost();
        throw;
    }
}

/// What `parse` makes of the bytes of a file that the user named. Each Error starts with `failure`.
template <typename Parse>
auto parseNamedFile(std::string_view path, const std::string& failure, Parse parse) {
    try {
        return watchingReads([&] {
            const Mapping contents = mapNamedFile(path);
            return parse(Bytes(contents.span()).text());
        });
    } catch (const Error& error) {
        throw Error(failure + ": " + error.what());
    }
}

} // namespace loadlens
