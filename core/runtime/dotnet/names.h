#pragma once

#include "binary/assembly.h"
#include "machine/machine.h"

// What the name in a [DllImport] means.
namespace loadlens {

/// What the builds of one library for several systems share: "e_sqlite3" for libe_sqlite3.so.
std::string stemOfImport(std::string_view path);

/// The file names that .NET makes of it, in its order.
std::vector<std::string> spellingsOfImport(const std::string& name, const Machine& target);

/// It is a known library of another system, or is spelled as only that one's are.
bool isOfAnotherOs(const std::string& name, Os os);

/// Code that calls both Windows and Unix must choose between them somehow.
bool servesSeveralSystems(const Assembly& assembly);

} // namespace loadlens
