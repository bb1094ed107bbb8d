#pragma once

#include "loader/elf_loader.h"

#include <unordered_set>

namespace loadlens {

/// The rules of glibc's ld.so.
class GlibcLoader final : public ElfLoader {
public:
    using ElfLoader::ElfLoader;

private:
    std::vector<Need> admit(Instance& module) override;
    Search search(const Need& need, const Instance& importer) override;
    std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const override;
    void resolved(const Use& use, const Instance& importer) override;
    void bind(Instance& root, std::span<Instance* const> added) override;

    // In glibc_refusals.cpp.
    std::optional<Refusal> refuse(const Binary& file) const override;
    std::optional<Refusal> refuseAfterStart(const ElfFile& elf) const;
    /// Keeps what later refusals depend on.
    void noteLoaded(const Instance& module, const ElfFile& elf);

    /// None when a token has no value, or when the path is one that a clean machine lacks.
    std::optional<std::string> expand(std::string_view text, const Instance& owner, bool onTarget) const;
    void addFolder(const std::string& folder, std::string_view name, SearchRule rule,
                   std::vector<Candidate>& places) const;
    void addPathList(std::string_view list, const Instance& owner, std::string_view name, SearchRule rule,
                     std::vector<Candidate>& places) const;
    void addCached(std::string_view name, bool skipsDefaults, std::vector<Candidate>& places) const;
    static void removeRepeatedPlaces(std::vector<Candidate>& places);
    const std::vector<std::string>& hwcapFoldersOf(const std::string& folder) const;

    std::vector<Need> needsOfUnknownProgram() const;

    std::unordered_map<std::string_view, Instance*> loadedAs_;
    mutable std::unordered_map<std::string, std::vector<std::string>> hwcapFolders_;
    std::unordered_set<const Binary*> loadedFiles_;
    /// Besides the program and the loader itself.
    bool hasLibrary_ = false;
    std::uint64_t startUpTlsAlignment_ = 0;
    /// Of one call of dlopen. Which other calls a real process makes is a guess, and only leads to a warning.
    std::uint64_t staticTlsOfThisLoad_ = 0;
};

} // namespace loadlens
