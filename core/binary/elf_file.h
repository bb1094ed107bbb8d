#pragma once

#include "binary/elf_header.h"

#include <optional>
#include <string_view>
#include <vector>

namespace loadlens {

/// A symbol version that a file defines, or needs from `library`.
struct ElfVersion {
    std::string_view name;
    /// Empty for a definition.
    std::string_view library;
    bool weak = false;
};

struct ElfSymbol {
    std::uint32_t index = 0;
    std::string_view name;
    /// Null when unversioned.
    const ElfVersion* version = nullptr;
    bool weak = false;
};

/// A symbol to look up, with its hash computed once.
struct ElfQuery {
    explicit ElfQuery(std::string_view symbol, std::string_view wantedVersion = {});

    std::string_view name;
    std::string_view version;
    std::uint32_t gnuHash = 5381;
    /// musl ignores versions, and sees neither hidden ones nor indirect functions.
    bool byMusl = false;
};

/// A library to which a file passes on the look-up of its own symbols: DT_FILTER, or DT_AUXILIARY if
/// optional.
struct ElfFiltee {
    std::string_view name;
    bool optional = false;
};

/// How relocations use a symbol.
enum class ElfUse : std::uint8_t { Unused, OnFirstCall, AtLoad };

/// An ELF file's link tables, reached through its program headers as the loader reaches them.
/// Views point into the file's bytes. The constructor throws DamagedFile, a list past a limit Error.
class ElfFile {
public:
    explicit ElfFile(Bytes file);

    const ElfHeader& header() const { return header_; }

    /// The header's platform, corrected by the C library that the file needs.
    Platform platform() const;
    /// False when the file names no C library, so that it may suit any.
    bool namesLibc() const;

    /// ET_EXEC or a position-independent executable: dlopen refuses both.
    bool isExecutable() const;
    bool wantsExecutableStack() const;
    bool skipsDefaultFolders() const;
    bool bindsNow() const;
    bool forbidsDlopen() const;
    /// Its segments rise in address, and fit into a process.
    bool canBeMapped() const;
    bool hasPackedRelocations() const { return hasPackedRelocations_; }
    bool hasUnknownVersionFormat() const { return hasUnknownVersionFormat_; }
    /// 3 for a file that is marked as needing x86-64-v3; 0 without a mark.
    int neededX86Level() const;
    /// It reaches its own thread-local variables at a fixed offset. Reads every relocation; x86 and ARM64
    /// only.
    bool hasInitialExecTls() const;
    /// The variables of other libraries that it reaches in that way.
    std::vector<std::string_view> initialExecImports() const;
    /// The size of its thread-local data, if it asks for a place in the block that is laid out at start-up.
    std::uint64_t staticTlsBytes() const;

    std::string_view interpreter() const { return interpreter_; }
    std::string_view soname() const { return soname_; }
    const std::vector<std::string_view>& needed() const { return needed_; }
    const std::vector<ElfFiltee>& filtees() const { return filtees_; }
    /// As written: the loader ignores an RPATH beside a RUNPATH.
    std::optional<std::string_view> rpath() const { return rpath_; }
    std::optional<std::string_view> runpath() const { return runpath_; }

    /// Defined and needed versions, at their version index; unused indexes have no name.
    const std::vector<ElfVersion>& versions() const { return versions_; }
    bool hasVersionTable() const { return !versionIndexes_.empty(); }
    bool hasVersionDefinitions() const { return !versionDefinitions_.empty(); }
    bool definesVersion(std::string_view name) const;

    /// Undefined symbols, and the data that an executable copies from its libraries.
    std::vector<ElfSymbol> imports() const;
    std::vector<ElfSymbol> exports() const;
    bool exportsPrefix(std::string_view prefix) const;

    /// Whether glibc would bind the reference to this file.
    bool defines(const ElfQuery& query) const;
    /// Takes out those that it defines. Faster than asking for each.
    void eraseDefined(std::vector<const ElfQuery*>& queries) const;

    /// The value of a tag in the dynamic section.
    std::optional<std::uint64_t> dynamicValue(std::uint64_t tag) const;
    /// The bytes that the loader maps from this address on.
    Bytes at(std::uint64_t address) const;
    /// The bytes from an exported variable on; empty when there is none.
    Bytes variable(std::string_view name) const;

    /// Through the section headers, which the loader ignores. Empty when there is none.
    Bytes section(std::string_view name) const;

    /// By symbol index. Reads every relocation, so it is for the rare file with unresolved symbols.
    std::vector<ElfUse> symbolUses() const;
    /// The parts of the file from which all of the above is read, but for variables and sections.
    std::vector<Bytes> linkTables() const;

private:
    struct Tags;
    struct Relocations {
        Bytes table;
        std::uint64_t entrySize = 0;
        bool lazy = false;
    };
    struct GnuHash {
        Bytes bloom;
        Bytes buckets;
        Bytes chains;
        std::uint32_t bucketCount = 0;
        std::uint32_t firstSymbol = 0;
        std::uint32_t bloomMask = 0;
        std::uint32_t bloomShift = 0;
        Bytes header;

        bool mayHold(std::uint32_t hash, bool wide) const;
        std::uint32_t firstOfChain(std::uint32_t hash) const;
    };

    void checkSegments() const;
    void readDynamic(Bytes section);
    void readGnuHash(Bytes table);
    void readVersions(Bytes definitions, Bytes needs);
    void addVersion(std::uint16_t index, const ElfVersion& version);

    Bytes entryOf(std::uint32_t index) const;
    bool isDefinition(Bytes entry) const;
    bool isUndefined(Bytes entry) const;
    ElfSymbol symbolAt(std::uint32_t index) const;
    std::uint32_t symbolCount() const;
    template <typename Visit>
    void forEachRelocation(Visit visit) const;
    template <typename Visit>
    void forEachInitialExecSymbol(Visit visit) const;
    bool usesStaticTls() const;
    template <typename Visit>
    bool anyInChain(const ElfQuery& query, Visit visit) const;

    ElfHeader header_;
    bool hasUnknownVersionFormat_ = false;
    bool hasPackedRelocations_ = false;
    std::uint64_t flags_ = 0;
    std::uint64_t flags1_ = 0;
    std::string_view interpreter_;
    std::string_view soname_;
    std::optional<std::string_view> rpath_;
    std::optional<std::string_view> runpath_;
    std::vector<std::string_view> needed_;
    std::vector<ElfFiltee> filtees_;
    std::vector<ElfVersion> versions_;
    std::vector<Relocations> relocations_;
    Bytes dynamic_;
    Bytes versionDefinitions_;
    Bytes versionNeeds_;
    std::uint64_t stringsSize_ = 0;
    Bytes strings_;
    Bytes symbols_;
    Bytes versionIndexes_;
    Bytes sysvHash_;
    GnuHash gnuHash_;
};

} // namespace loadlens
