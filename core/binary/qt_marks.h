#pragma once

#include "model/bytes.h"

// What Qt's libraries and plug-ins say of themselves.
namespace loadlens {

/// What the QtCore library has compiled in.
struct QtBuild {
    std::string version = {};
    /// Where it was installed, and the folders below that.
    std::string prefix = {};
    std::string libraries = {};
    std::string programs = {};
    std::string plugIns = {};
    /// It takes no platform plug-in of an older minor release.
    bool wantsSameRelease = false;
};

QtBuild readQtBuild(Bytes constants);

/// "6.4"; empty for a file that is no plug-in.
std::string releaseOfPlugIn(Bytes file);

} // namespace loadlens
