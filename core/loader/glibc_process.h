#pragma once

#include "loader/elf_process.h"

namespace loadlens {

/// The rules of glibc's ld.so.
class GlibcProcess final : public ElfProcess {
public:
    using ElfProcess::ElfProcess;

private:
    std::vector<Need> admit(Instance& module) override;
    Search search(const Need& need, const Instance& importer) override;
    std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const override;
    std::optional<Refusal> refuse(const Binary& file) const override;
    void resolved(const Use& use, const Instance& importer) override;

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
};

} // namespace loadlens
