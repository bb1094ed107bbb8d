#pragma once

#include <string_view>
#include <vector>

namespace loadlens {

/// The names under a key of name-lists.tsv.
const std::vector<std::string_view>& nameList(std::string_view key);
bool isListed(std::string_view name, std::string_view key);
/// From a list of "name=value".
std::vector<std::string_view> valuesFor(std::string_view name, std::string_view key);

/// The patterns under a key of folders.tsv.
const std::vector<std::string_view>& usualFolders(std::string_view key);

/// A row of work-rates.tsv; empty when there is none.
std::vector<std::string_view> workRates(std::string_view key);

/// Whether macOS has a library at this path; most are only in its shared cache. `isFullName` is for a path
/// that a linker has written down, and so once saw in an SDK. An empty version is a current one.
bool isInMacOs(std::string_view path, bool isFullName, std::string_view version);

/// The API level that brought a function to Android's libc, libm or libdl; 0 if it is older than 22, or not
/// theirs.
int androidLevelOf(std::string_view symbol);

/// Whether some release of musl has the symbol.
bool muslExports(std::string_view symbol);

} // namespace loadlens
