#pragma once

#include "machine/machine.h"

namespace loadlens {

/// A program that loads libraries, and what it has done before it loads ours.
struct HostProgram {
    Host info;
    /// The executable that runs; null when a typical host is assumed.
    const Binary* file = nullptr;
    /// Where that executable really lies.
    std::string path;
    /// A JDK's or Python's installation folder.
    std::string home;
    /// Loaded by full path at start-up, in order. On Linux the JVM's own symbols are global.
    std::vector<std::string> startupLibraries;
    /// Its runtime was not found, so its own libraries are taken on trust.
    bool assumedRuntime = false;
    /// sun.boot.library.path.
    std::string bootFolder;
    /// Added to the Windows search for extension modules.
    std::vector<std::string> dllFolders;
    std::vector<std::string> sitePackages;

    /// "java.exe", or "the JVM" for an assumed one.
    std::string name() const;
    /// Whether an assumed runtime would bring this library.
    bool supplies(std::string_view library) const;
};

HostProgram assumedHost(HostKind kind);

/// Any executable; JVMs and Pythons are recognised. None when it is no sound program.
std::optional<HostProgram> readHostProgram(const std::string& path, Files& files);

/// "3.11" for python311.dll, python3.11 and libpython3.11.so; else empty.
std::string pythonVersionIn(std::string_view name);

/// "3.11" for a.cpython-311-x86_64-linux-gnu.so and a.cp311-win_amd64.pyd; else empty.
std::string pythonVersionInTag(std::string_view name);

/// The folders that System.loadLibrary tries after the JVM's own, when the user names none.
std::vector<std::string> defaultJavaLibraryPath(const HostProgram& jvm, const Machine& target, Files& files);

} // namespace loadlens
