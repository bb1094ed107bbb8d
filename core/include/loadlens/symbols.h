#pragma once

#include <loadlens/report.h>

#include <memory>
#include <stop_token>

namespace loadlens {

/// What becomes of an import, from harmless to fatal.
enum class Binding : std::uint8_t {
    Found,
    /// It may come from the host, or from a library that is known only by name.
    Unchecked,
    LibraryMissing,
    Unresolved,
};

/// An import or an export. All text is valid UTF-8 without control characters.
struct Symbol {
    /// As the linker spells it; "#12" where there is only an ordinal.
    std::string name = {};
    /// Empty unless the name is a C++ one.
    std::string demangled = {};
    /// The ELF version, or the ordinal of a PE export.
    std::string version = {};
    /// The library that an import comes from, or the target of a forwarded export. Empty when unknown.
    std::string library = {};
    /// The module behind an import's library.
    std::optional<ModuleId> provider = {};
    /// The edge to blame when the import fails.
    std::optional<EdgeId> edge = {};
    Binding binding = Binding::Found;
    /// Weak or delay-loaded, so the file loads without it.
    bool optional = false;

    const std::string& readable() const { return demangled.empty() ? name : demangled; }
};

struct ModuleSymbols {
    std::vector<Symbol> imports = {};
    std::vector<Symbol> exports = {};
    /// Why the file was not read; the imports are then only those that the report names as unresolved.
    std::string whyUnread = {};
};

/// The symbols of a report's modules. Each file is read when it is first needed, and is not kept open.
class SymbolTables {
public:
    /// The paths in a saved report are another machine's, so they are never opened.
    enum class Source : std::uint8_t { Files, SavedReport };

    /// Keeps a reference to the report.
    explicit SymbolTables(const Report& report, Source source = Source::Files);
    SymbolTables(const SymbolTables&) = delete;
    SymbolTables& operator=(const SymbolTables&) = delete;
    ~SymbolTables();

    /// Any thread may call it. The result lasts as long as the tables. Throws only Cancelled.
    const ModuleSymbols& of(ModuleId module, const std::stop_token& stop = {});
    /// The same reading for every module at once, which opens each archive only once.
    void readAll(const std::stop_token& stop = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace loadlens
