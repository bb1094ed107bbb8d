#pragma once

#include "package/inputs.h"

namespace loadlens {

/// The platform to judge, and the libraries that are judged on it.
struct Selection {
    Platform platform;
    /// The user named the platform, the host program or the machine.
    bool asked = false;
    std::vector<const Library*> libraries;
};

/// `wanted` is the platform that the user asked for, and `here` that of the machine being judged.
/// Unpacks what it selects.
Selection selectLibraries(Inputs& inputs, const std::optional<Platform>& wanted, const Platform& here,
                          Files& files, const Progress& progress);

/// Whether the library is built for the platform's OS, C library and CPU.
bool suits(const Library& library, const Platform& platform);

/// Windows first.
std::vector<PlatformCount> countPlatforms(const std::vector<const Library*>& libraries);
/// "Windows x64 and Linux x64".
std::string describePlatforms(const std::vector<const Library*>& libraries);
std::vector<const Library*> allLibraries(const Inputs& inputs);

} // namespace loadlens
