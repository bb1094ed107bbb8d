#pragma once

#include "binary/elf_file.h"
#include "binary/identify.h"
#include "binary/macho_file.h"
#include "binary/pe_file.h"
#include "system/disk.h"

namespace loadlens {

/// One file that a loader may meet, whatever it turns out to hold.
struct Binary {
    Binary(std::string filePath, Mapping contents);

    std::string_view name() const;
    Bytes bytes() const { return Bytes(mapping.span()); }
    bool isProgram() const;
    bool isForGlibc() const;
    /// Null when it is no Mach-O file, or has no code for that CPU.
    const MachOFile* sliceFor(Cpu cpu) const;
    /// `name` is as in exportedNames(), or "#12" for an ordinal.
    bool exports(std::string_view name) const;
    bool exportsPrefix(std::string_view prefix) const;
    /// The libraries that it names, delayed ones too.
    std::vector<std::string_view> neededNames() const;
    /// As the source or the compiler spells them, without Mach-O's leading underscore.
    std::vector<std::string> exportedNames(Cpu cpu) const;
    /// The section that holds the strings of its code; the whole file if none is named so.
    Bytes constants() const;

    /// The path by which it was first opened.
    std::string path;
    /// It is an entry of an archive.
    bool isPacked = false;
    Mapping mapping;
    /// With the platform corrected by the link tables.
    Identity identity;
    /// Completes "The file ..."; empty when it is a sound binary.
    std::string damage;
    /// None for a binary, even a damaged one.
    std::optional<Impostor> impostor;
    std::optional<ElfFile> elf;
    std::optional<PeFile> pe;
    /// One for each CPU.
    std::vector<MachOFile> machO;
};

/// Completes "The file ..." for one that is no sound binary of that format.
std::string whyUnusable(const Binary& file, Format wanted);

} // namespace loadlens
