#pragma once

#include "model/bytes.h"

#include <loadlens/platform.h>

#include <vector>

namespace loadlens {

/// The ELF header and program headers, which the first page of a file holds.
struct ElfHeader {
    enum Type : std::uint8_t { Executable = 2, Shared = 3 };
    enum SegmentType : std::uint32_t {
        Load = 1,
        Dynamic = 2,
        Interpreter = 3,
        Note = 4,
        Tls = 7,
        SunUnwind = 0x6464E550,
        GnuStack = 0x6474E551,
        OpenBsdRandomData = 0x65A3DBE6,
    };

    struct Segment {
        std::uint32_t type = 0;
        std::uint32_t flags = 0;
        std::uint64_t offset = 0;
        std::uint64_t address = 0;
        std::uint64_t fileSize = 0;
        std::uint64_t memorySize = 0;
        std::uint64_t alignment = 0;
    };

    /// Reads the segments that `head` holds; `complete` tells whether that was all of them.
    explicit ElfHeader(Bytes head);

    const Segment* find(SegmentType wanted) const;

    /// In the file's byte order.
    Bytes bytes;
    bool wide = false;
    bool bigEndian = false;
    bool complete = false;
    std::uint8_t osAbi = 0;
    std::uint16_t type = 0;
    std::uint16_t machine = 0;
    /// Linux unless the header or a note names another OS. Wholly unknown for a CPU that we do not know.
    Platform platform;
    std::vector<Segment> segments;
};

} // namespace loadlens
