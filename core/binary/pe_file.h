#pragma once

#include "model/bytes.h"

#include <loadlens/platform.h>

#include <optional>
#include <vector>

namespace loadlens {

/// A function or variable, by name or else by ordinal.
struct PeSymbol {
    std::string_view name;
    std::uint32_t ordinal = 0;

    /// The name, or "#12".
    std::string label() const;
    static PeSymbol fromLabel(std::string_view label);
};

struct PeImport {
    std::string_view library;
    bool delayed = false;
    std::vector<PeSymbol> symbols;
};

struct PeExport {
    PeSymbol symbol;
    /// "DLL.Name" or "DLL.#27"; empty when the file holds the code itself.
    std::string_view forwarder;
};

/// The CPU that the start of a PE file names; none when it is no PE file.
std::optional<Cpu> peCpu(Bytes head);

/// A PE file's link tables. Views point into the file's bytes.
/// The constructor throws DamagedFile, a list past a limit Error.
class PeFile {
public:
    explicit PeFile(Bytes file);

    Cpu cpu() const { return cpu_; }
    bool isDll() const { return dll_; }
    /// ARM64EC when the CPU is x64, ARM64X when it is ARM64.
    bool isHybrid() const { return hybrid_; }
    bool isManaged() const { return managed_; }
    /// Holds only .NET code that names no CPU.
    bool isAnyCpu() const { return anyCpu_; }
    /// False for a DLL of resources or forwarders.
    bool hasCode() const { return hasCode_; }
    bool isWineBuiltin() const { return file_.slice(64).text().starts_with("Wine "); }
    int linkerMajor() const { return optional_.u8(2); }
    int linkerMinor() const { return optional_.u8(3); }
    std::uint16_t dependentLoadFlags() const { return dependentLoadFlags_; }

    /// Static imports in table order, then delayed ones.
    const std::vector<PeImport>& imports() const { return imports_; }
    /// The parts of the file from which all here is read, but for variables, sections and other resources.
    std::vector<Bytes> linkTables() const;
    bool importsSymbol(std::string_view name) const;

    std::optional<PeExport> findExport(const PeSymbol& symbol) const;
    std::vector<PeExport> exports() const;
    /// The bytes from an exported variable on; empty when there is none.
    Bytes variable(std::string_view name) const;
    bool exportsPrefix(std::string_view prefix) const;

    /// "14.40.33810.0"; empty without a version resource.
    std::string fileVersion() const;
    /// Its version resource names Windows as the product.
    bool isOfWindows() const;
    /// It has a signature of its own, which is not verified.
    bool isSigned() const;
    /// Resource 1 is a program's own manifest; 2 governs a DLL's imports.
    Bytes manifest(std::uint32_t id) const;
    /// In its first language; without an id, the first of its type. Empty when there is none.
    Bytes resource(std::uint32_t type, std::optional<std::uint32_t> id) const;
    Bytes section(std::string_view name) const;
    /// The bytes that the loader maps from this relative address on.
    Bytes at(std::uint64_t address) const;
    /// Empty unless it is managed.
    Bytes clrHeader() const;

private:
    struct Section {
        std::string_view name;
        std::uint32_t address = 0;
        Bytes data;
    };

    void readSections(Bytes table, std::uint16_t count);
    void requireContentsToTheEnd() const;
    void readLoadConfig();
    void readImports();
    void readImport(std::uint64_t name, std::uint64_t thunks, bool delayed, std::uint64_t base);
    std::uint32_t directoryField(unsigned index, unsigned field) const;
    Bytes directory(unsigned index) const;
    std::string_view exportName(std::uint32_t index) const;
    std::uint32_t firstExportNotBefore(std::string_view name) const;
    std::optional<PeExport> exportAt(std::uint32_t slot, std::string_view name) const;

    Bytes file_;
    Bytes optional_;
    Bytes exportDirectory_;
    Bytes exportAddresses_;
    Bytes exportNames_;
    Bytes exportSlots_;
    Cpu cpu_ = Cpu::Unknown;
    bool wide_ = false;
    bool dll_ = false;
    bool hybrid_ = false;
    bool managed_ = false;
    bool anyCpu_ = false;
    bool hasCode_ = false;
    std::uint16_t dependentLoadFlags_ = 0;
    std::size_t importedSymbols_ = 0;
    std::vector<Section> sections_;
    std::vector<PeImport> imports_;
};

} // namespace loadlens
