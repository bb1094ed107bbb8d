#pragma once

#include "binary/identify.h"

// Telling the files that could hold native code from the many that cannot.
namespace loadlens {

/// Most entries of most archives; reading the header of each would cost more than the check.
bool isSurelyData(std::string_view path);

/// A small text that tells what a package of Node or a program of .NET loads.
bool describesLoading(std::string_view path);

/// The folder is directly in a node_modules folder, or in a scope's there.
bool isInNodeModules(std::string_view folder);

/// A binary, or a file that is named like a library and may be a damaged one.
bool isLibrary(std::string_view name, const Identity& identity);

/// It is named like a package or a compressed file of a kind that Loadlens does not read.
bool isUnknownWrapper(std::string_view name);

/// It is named as a library, a zip or a tarball is, with or without a suffix for its compression.
bool isNamedForCode(std::string_view name);

/// A program or script, behind which a zip may lie.
bool mayBeLauncher(Bytes head);

/// Any of the above, or an archive, as far as its name and its first bytes tell.
bool mayHoldNativeCode(std::string_view path, Bytes head);

/// "liba.so" for "liba.so.gz"; other names stay.
std::string_view withoutCompressionSuffix(std::string_view name);

} // namespace loadlens
