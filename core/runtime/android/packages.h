#pragma once

#include "package/android_abi.h"
#include "runtime/android/app.h"
#include "runtime/plan.h"

// Which of the inputs' files belong to which app.
namespace loadlens {

/// An app with its splits; or the aars, jars and loose files that are to go into one.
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

/// Its name in its archive.
std::string_view entryOf(const Library& library);

/// Null for a file that lies where Android does not look, as in assets.
const AndroidAbi* abiOf(const Library& library);

/// Nothing among the inputs suggests a desktop program, and something is for Android.
bool areForAndroid(const Inputs& inputs);

/// Notes in the plan what belongs to none of them.
std::vector<AndroidPackage> findAndroidPackages(const Inputs& inputs, Plan& plan);

} // namespace loadlens
