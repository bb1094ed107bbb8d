#pragma once

#include "loader/elf_loader.h"

namespace loadlens {

/// The rules of Android's loader for an app's libraries. See linker.cpp and linker_phdr.cpp in bionic's
/// source.
class BionicLoader final : public ElfLoader {
public:
    using ElfLoader::ElfLoader;

private:
    std::vector<Need> admit(Instance& module) override;
    Search search(const Need& need, const Instance& importer) override;
    std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const override;
    std::optional<Refusal> refuse(const Binary& file) const override;
    void resolved(const Use& /*use*/, const Instance& /*importer*/) override {}
    /// It has no check for versions of its own; a symbol of the wrong one is simply not found.
    bool honoursVersions() const override { return false; }
    bool mayDefine(const Instance& library, const ElfSymbol& symbol) const override;

    bool isOfSystem(std::string_view name) const;
    /// The app targets this API level or a later one. An aar's app is taken to.
    bool targets(int level) const;
    std::optional<Refusal> refuseBuild(const ElfFile& elf) const;

    std::unordered_map<std::string_view, Instance*> bySoname_;
};

} // namespace loadlens
