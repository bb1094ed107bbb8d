#pragma once

#include "package/archive.h"

namespace loadlens {

/// See openArchive(). A jar or wheel that Java or pip would refuse is a DamagedFile.
std::unique_ptr<Archive> openZipArchive(std::string path, std::optional<ArchiveKind> kind, Mapping contents);

} // namespace loadlens
