#pragma once

#include "loader/loader.h"

namespace loadlens {

/// How the loaders of glibc, musl and Android bind symbols.
class ElfLoader : public Loader {
public:
    using Loader::Loader;

protected:
    static const ElfFile* elfOf(const Binary* file);
    virtual ElfQuery queryOf(const ElfSymbol& symbol) const;
    virtual bool honoursVersions() const { return true; }
    /// Whether a library that is known only by name may have the symbol.
    virtual bool mayDefine(const Instance& /*library*/, const ElfSymbol& /*symbol*/) const { return true; }
    void bind(Instance& root, std::span<Instance* const> added) override;
    /// The search for it would end at a usable file.
    bool isAvailable(const Need& need, const Instance& importer);
    /// Those of LD_PRELOAD. The loader goes on without one that it cannot use.
    std::vector<Need> preloadNeeds();

private:
    Walk walkOrder() const override { return Walk::BreadthFirst; }
    void finish() override;

    /// The modules in which a load's symbols are looked up, in that order.
    struct Scope {
        std::vector<const Instance*> modules;
        /// No library is missing, so that an absent symbol is really absent.
        bool complete = true;
        /// The libraries among them that are known only by name.
        std::vector<const Instance*> namedOnly = {};
    };

    static Scope closureOf(const Instance& root);
    static const Use* useOf(std::string_view name, const Instance& importer);
    void checkVersions(const Instance& module, const Scope& scope);
    bool bindsVersionTo(const Instance& provider, const ElfVersion& version, const Instance& module,
                        const Scope& scope) const;
    void bindSymbols(const Instance& module, const Scope& scope);
    void setAside(const Instance& module, const std::vector<ElfSymbol>& unresolved);
    void retryLazySymbols(const Scope& loaded);
    void blame(const Instance& module, const std::vector<ElfSymbol>& unresolved, bool atLoad);
    const Use* likelyProvider(const Instance& module, const ElfSymbol& symbol) const;

    std::vector<const Instance*> global_;
    /// Functions that nothing has yet, but that a later load can still supply before their first call.
    std::vector<std::pair<const Instance*, std::vector<ElfSymbol>>> lazy_;
    bool globalIsComplete_ = true;
};

} // namespace loadlens
