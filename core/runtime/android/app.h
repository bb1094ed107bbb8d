#pragma once

#include "package/files.h"

namespace loadlens {

/// What an AndroidManifest.xml says about loading.
struct AndroidApp {
    /// "org.example.app"; the split APKs of one app share it.
    std::string name = {};
    /// An aar or loose files. The app that they go into may bring more libraries, and has a manifest of its
    /// own.
    bool isPart = false;
    /// It is a split APK, and not the base.
    bool isSplit = false;
    /// The base APK of an app whose libraries come in splits.
    bool needsSplits = false;
    /// 0 when it is not stated.
    int minSdk = 0;
    int targetSdk = 0;
    /// Otherwise they are loaded straight from the APK.
    bool extractsLibraries = true;
    bool isDebuggable = false;
    /// Those of <uses-native-library>.
    std::vector<std::string> vendorLibraries = {};

    /// The places of one ABI's libraries, of which the first that has a name wins.
    std::vector<std::string> folders = {};

    /// Gradle packs only what is named *.so, and the installer unpacks only what also starts with "lib".
    bool installs(std::string_view file) const {
        return isPart
                   ? file.ends_with(".so")
                   : (file.starts_with("lib") && file.ends_with(".so")) || isDebuggable || !extractsLibraries;
    }
};

/// Reads the binary XML of an APK, the protocol buffer of a bundle, or the text of an aar. None without a
/// manifest that can be read.
std::optional<AndroidApp> readAndroidManifest(const Archive& archive);

/// The first API level that has this public library; none for any other name.
std::optional<int> firstLevelWithLibrary(std::string_view name);

/// The API level of "android-arm64@24"; 0 stands for a current device.
int apiLevelOf(const Platform& device);

/// Pages of 16 KB came with Android 15, for 64-bit devices.
bool mayHaveLargePages(const Platform& device);

} // namespace loadlens
