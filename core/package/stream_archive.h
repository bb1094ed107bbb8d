#pragma once

#include "package/archive.h"

// Files that can be read only from start to end: tar, 7z and RAR, and gzip, bzip2, xz, lzma and zstd around a
// tar or around one file. All is done by libarchive.
namespace loadlens {

/// See openArchive(). It lists only the entries that could hold native code, and unpacks those at once.
/// A compressed file has one entry: "liba.so.gz" holds "liba.so".
std::unique_ptr<Archive> openStreamArchive(std::string path, Bytes contents, UnpackBudget& budget,
                                           const Progress& progress);

/// Whether it holds a list of files, and not just one compressed file. Reads only its start.
bool holdsManyFiles(Bytes contents);

} // namespace loadlens
