#pragma once

#include "model/bytes.h"

#include <loadlens/platform.h>

#include <optional>
#include <vector>

namespace loadlens {

/// Stream: a tar, 7z or RAR archive, or a compressed file.
enum class Format : std::uint8_t { Other, Elf, Pe, MachO, Xcoff, Zip, Stream, LinkerScript };

/// What the first bytes of a file tell.
struct Identity {
    Format format = Format::Other;
    /// Several in a universal macOS binary.
    std::vector<Platform> platforms = {};

    bool isArchive() const { return format == Format::Zip || format == Format::Stream; }
    bool isBinary() const {
        return format != Format::Other && format != Format::LinkerScript && !isArchive();
    }
};

/// How much of a file identify() wants.
constexpr std::size_t identifyBytes = 4096;

Identity identify(Bytes head);

/// What a file is that is named like a library, but is no binary.
enum class Impostor : std::uint8_t {
    Empty,
    LfsPointer,
    LinkerScript,
    Archive,
    StaticLibrary,
    Zeros,
    Utf16Text,
    LinkAsFile,
    LinkAsText,
    WebPage,
    ServerAnswer,
    Base64,
    OtherText,
    OtherData,
};

Impostor impostorOf(Bytes head);

/// Completes "The file ..." for one that is no binary: what it is, and how it probably got so.
std::string describeImpostor(Bytes head);

/// The OS whose libraries are named like this; none for other names.
std::optional<Os> osOfLibraryName(std::string_view name);

} // namespace loadlens
