#pragma once

#include "loader/elf_loader.h"

namespace loadlens {

/// The rules of musl's loader.
class MuslLoader final : public ElfLoader {
public:
    using ElfLoader::ElfLoader;

private:
    std::vector<Need> admit(Instance& module) override;
    Search search(const Need& need, const Instance& importer) override;
    std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const override;
    std::optional<Refusal> refuse(const Binary& file) const override;
    void resolved(const Use& use, const Instance& importer) override;
    ElfQuery queryOf(const ElfSymbol& symbol) const override;
    bool honoursVersions() const override { return false; }

    void addRpath(const Instance& owner, std::string_view name, std::vector<Candidate>& places) const;
    /// Null on a clean machine.
    const ElfFile* libc() const;
    /// What a file that is built for glibc needs and musl does not have.
    std::vector<std::string> needsOfGlibc(const ElfFile& elf) const;

    std::unordered_map<std::string_view, Instance*> searchedAs_;
};

} // namespace loadlens
