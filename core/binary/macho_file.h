#pragma once

#include "model/bytes.h"

#include <loadlens/platform.h>

#include <optional>
#include <vector>

namespace loadlens {

struct MachODependency {
    std::string_view name;
    bool weak = false;
    bool reexported = false;
};

struct MachOImport {
    /// The `library` of a symbol that any loaded file may supply.
    static constexpr int flat = -2;

    std::string_view name;
    /// Counts the dependencies from 1. Zero and below stand for lookups that name none.
    int library = 0;
    bool weak = false;
    bool lazy = false;

    auto operator<=>(const MachOImport&) const = default;
};

/// What a code signature says of itself.
struct CodeSignature {
    bool present = false;
    /// Empty when signed ad hoc.
    std::string_view team;
    /// As a host, it loads only what Apple or its own team has signed.
    bool validatesLibraries = false;
    bool ignoresEnvironment = false;
    /// The page with the load commands, and the SHA-256 that the signature lists for it. May be empty.
    Bytes firstPage;
    Bytes firstPageHash;
};

/// The link tables of a thin Mach-O file, or of one slice of a universal one.
/// Views point into the file's bytes. The constructor throws DamagedFile, a list past a limit Error.
class MachOFile {
public:
    explicit MachOFile(Bytes slice);

    const Platform& platform() const { return platform_; }
    bool isProgram() const;
    /// False for object files, debug symbols and the like.
    bool isLoadable() const;
    /// "11.0"; empty when the file does not tell.
    std::string minimumOs() const;
    /// The SDK that it was built with, as "14.2". Some compilers write "0.0"; empty when the file does not
    /// tell.
    std::string sdk() const;
    bool isBundle() const;
    /// Its ARM64 code signs its pointers, which only Apple's own programs may.
    bool isArm64e() const { return isArm64e_; }
    /// Its imports name their libraries, but for those that the linker found in none.
    bool isTwoLevel() const { return isTwoLevel_; }
    bool hasUuid() const { return hasUuid_; }
    /// It has a __DATA_CONST segment that is not marked to become read-only.
    bool hasWritableConstants() const { return hasWritableConstants_ && !hasSplitSegments_; }

    std::string_view installName() const { return installName_; }
    const std::vector<MachODependency>& dependencies() const { return dependencies_; }
    const std::vector<std::string_view>& rpaths() const { return rpaths_; }
    const CodeSignature& signature() const { return signature_; }

    /// Sorted. Files for Mac OS X 10.5 and older have neither these nor exports in a form that we read.
    std::vector<MachOImport> imports() const;
    bool hasExportTable() const { return hasExportTable_; }
    /// Names keep the underscore that C symbols start with.
    std::vector<std::string> exports() const;
    bool defines(std::string_view symbol) const;
    bool exportsPrefix(std::string_view prefix) const;

private:
    void readCommand(Bytes command, Bytes slice);

    Platform platform_;
    std::uint32_t type_ = 0;
    std::uint32_t minimumOs_ = 0;
    std::optional<std::uint32_t> sdk_;
    bool hasExportTable_ = false;
    bool isArm64e_ = false;
    bool isTwoLevel_ = false;
    bool hasUuid_ = false;
    bool hasWritableConstants_ = false;
    bool hasSplitSegments_ = false;
    std::string_view installName_;
    std::vector<MachODependency> dependencies_;
    std::vector<std::string_view> rpaths_;
    CodeSignature signature_;
    Bytes binds_;
    Bytes lazyBinds_;
    Bytes chainedFixups_;
    Bytes exportTrie_;
};

/// The platforms that the first bytes name; empty when they are no Mach-O header.
std::vector<Platform> machOPlatforms(Bytes head);

/// Throws DamagedFile.
std::vector<MachOFile> readMachOSlices(Bytes file);

} // namespace loadlens
