#pragma once

#include "package/archive.h"

#include <loadlens/symbols.h>

#include <map>
#include <unordered_map>

namespace loadlens {

/// One file's symbols as it states them: not demangled, and not yet matched with the report.
struct LinkTables {
    ModuleSymbols symbols = {};
    /// As in ELF, any loaded library may supply an import.
    bool sharesOneScope = false;
    /// As in Mach-O, the compiler puts an underscore before each name.
    bool underscored = false;
};

/// Reads modules' files, on disk or inside archives, which stay open while it lives.
class LinkTableReader {
public:
    /// Throws Error.
    LinkTables read(const Module& module);

private:
    struct Opened {
        std::unique_ptr<Archive> archive;
        /// By the name that a report gives it.
        std::unordered_map<std::string, const Archive::Entry*> entries;
    };

    Mapping contentsOf(const std::string& shown, int linksLeft);
    const Opened& open(const std::string& shown);

    UnpackBudget budget_;
    std::map<std::string, Opened> archives_;
};

} // namespace loadlens
