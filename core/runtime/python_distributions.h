#pragma once

#include "package/files.h"

// What the files of a wheel, packed or installed, tell of how it loads its libraries.
namespace loadlens {

/// Start-up code that loads libraries by hand could be following any rule.
bool loadsByHand(const Archive& wheel);

struct InstalledPackage {
    bool loadsByHand = false;
    std::vector<std::string> libraryFolders;
};

/// Whether an installer's RECORD file lists this top-level package of `site`.
bool isInstalled(const std::string& site, std::string_view package, Files& files);

/// From the RECORD files that list a top-level package of `site`; empty when no installer has left one.
InstalledPackage readInstalledPackage(const std::string& site, std::string_view package, Files& files);

} // namespace loadlens
