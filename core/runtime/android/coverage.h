#pragma once

#include "package/android_abi.h"
#include "runtime/android/app.h"
#include "runtime/plan.h"

// What the installer makes of a package, before any library is loaded.
namespace loadlens {

/// An app with its splits, or all the aars and loose files that are to go into one.
struct AndroidPackage {
    AndroidApp app = {};
    /// For people.
    std::string title = {};
    std::vector<const Archive*> archives = {};
    /// Those that Android can find, by the name of their ABI.
    std::map<std::string_view, std::vector<const Library*>> libraries = {};

    /// The one that a device of this CPU takes; null when it has no library for that.
    const AndroidAbi* abiFor(Cpu cpu) const;
};

/// An app runs with one ABI, and never borrows a library from another.
void findAbsentAbis(const Context& context, const AndroidPackage& package, Plan& plan);

/// A library that is loaded straight from the APK must be stored as it is, and start on a page.
void findBadlyPacked(const Context& context, const AndroidPackage& package, Plan& plan);

Fix fixInGradle(std::string text, std::string line);

} // namespace loadlens
