#pragma once

#include "runtime/android/packages.h"

// What the installer makes of a package, before any library is loaded.
namespace loadlens {

/// An app runs with one ABI, and never borrows a library from another. Among several apps, each is held only
/// to its own ABIs.
void findAbsentAbis(const Context& context, const AndroidPackage& package, bool isOneOfSeveral, Plan& plan);

/// A library that is loaded straight from the APK must be stored as it is, and start on a page.
void findBadlyPacked(const Context& context, const AndroidPackage& package, Plan& plan);

Fix fixInGradle(std::string text, std::string line);

} // namespace loadlens
