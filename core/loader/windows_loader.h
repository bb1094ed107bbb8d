#pragma once

#include "binary/manifest.h"
#include "loader/loader.h"

namespace loadlens {

/// The rules of Windows' loader.
class WindowsLoader final : public Loader {
public:
    using Loader::Loader;

private:
    /// What a manifest redirects: the place of each DLL that its assemblies hold, by name in lower case.
    using ActivationContext = std::unordered_map<std::string, Candidate>;

    Walk walkOrder() const override { return Walk::DepthFirst; }
    std::string fullName(std::string_view requested) const override;
    std::vector<Need> admit(Instance& module) override;
    Search search(const Need& need, const Instance& importer) override;
    std::vector<Candidate> placesFor(const Need& need, const Instance& importer) const override;
    Candidate placeOfFullPath(const std::string& path) const override;
    std::optional<Refusal> refuse(const Binary& file) const override;
    void resolved(const Use& use, const Instance& importer) override;
    void bind(Instance& root, std::span<Instance* const> added) override;

    bool isPartOfWindows(const Instance& module) const;
    std::string programFolder() const;
    Candidate inSystemFolder(const std::string& name, SearchRule rule) const;
    Search searchSystemDll(const std::string& name, SearchRule rule);
    std::optional<Search> searchApiSet(const std::string& name, const Instance& importer);
    std::optional<Candidate> dotLocalCopy(const std::string& name) const;
    void addStandardPlaces(const std::string& name, bool altered, std::vector<Candidate>& places) const;
    void addFlaggedPlaces(const std::string& name, std::uint32_t flags, std::string_view libraryFolder,
                          std::vector<Candidate>& places) const;

    void activateManifest(Instance& module);
    bool addAssembly(const AssemblyIdentity& assembly, const Instance& module, ActivationContext& context,
                     std::vector<Attempt>& tried) const;
    Cpu cpuAskedOf(const AssemblyIdentity& assembly) const;
    bool addSharedAssembly(const AssemblyIdentity& assembly, ActivationContext& context,
                           std::vector<Attempt>& tried) const;
    std::optional<Candidate> sideBySideCopy(const std::string& name, const Instance& importer) const;

    /// Follows forwarders. A failure further on is recorded there, and counts as success here.
    bool provides(Instance& provider, PeSymbol symbol, Instance& importer, EdgeKind kind, int depth);

    std::unordered_map<std::string, Instance*> loadedAs_;
    std::unordered_map<const Instance*, ActivationContext> contexts_;
    /// Modules whose manifest failed: their imports are not worth a second finding.
    std::set<const Instance*> withoutContext_;
    std::map<std::pair<const Instance*, std::string>, Use> forwards_;
    std::unordered_map<const Instance*, std::size_t> usesBound_;
    std::size_t forwardersFollowed_ = 0;
};

} // namespace loadlens
