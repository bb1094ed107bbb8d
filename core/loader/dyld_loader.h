#pragma once

#include "loader/loader.h"

namespace loadlens {

/// The rules of macOS's dyld, from its source: Loader.cpp, JustInTimeLoader.cpp and DyldProcessConfig.cpp.
class DyldLoader final : public Loader {
public:
    using Loader::Loader;

private:
    Walk walkOrder() const override { return Walk::LevelThenDepth; }
    std::vector<Need> admit(Instance& module) override;
    Search search(const Need& need, const Instance& importer) override;
    std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const override;
    std::optional<Refusal> refuse(const Binary& file) const override;
    std::optional<Refusal> refuseAsDependency(const Binary& file) const override;
    void resolved(const Use& /*use*/, const Instance& /*importer*/) override {}
    void bind(Instance& root, std::span<Instance* const> added) override;
    void finish() override;

    const MachOFile* sliceOf(const Binary* file) const;
    CodeSignature hostSignature() const;
    /// `owner` holds the path, and so gives @loader_path its meaning.
    void addPath(const std::string& path, const Instance& owner, SearchRule rule,
                 std::vector<Candidate>& places) const;
    void addRpaths(std::string_view name, const Instance& importer, std::vector<Candidate>& places) const;
    /// Also true where a library that is missing or known only by name may have it.
    bool mayDefine(const Instance& library, std::string_view symbol) const;
    void bindSymbols(Instance& module);
    std::optional<Refusal> refuseHeader(const MachOFile& file) const;

    std::unordered_map<std::string_view, Instance*> byInstallName_;
    std::vector<const Instance*> images_;
    std::vector<const Instance*> bound_;
};

} // namespace loadlens
