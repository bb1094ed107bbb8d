#pragma once

#include "runtime/plan.h"
#include "runtime/python_distributions.h"

// How CPython 3.8 and later, and the packages' own start-up code, load libraries.
namespace loadlens {

constexpr std::uint32_t pythonLoadFlags = load_flag::libraryFolder | load_flag::defaultFolders;

/// Tells which files an installer such as pip has put in place.
class InstalledPackages {
public:
    explicit InstalledPackages(Files& files) : files_(files) {}

    /// The top-level package's folder; empty for any other file.
    std::string packageHolding(const std::string& path);
    /// Of the top-level package that holds the file.
    const InstalledPackage& contentsFor(const std::string& path);

private:
    Files& files_;
    std::unordered_map<std::string, bool> installed_;
    std::unordered_map<std::string, InstalledPackage> contents_;
};

/// An extension module, or a library that ctypes opens.
void planPythonFile(const Context& context, const std::string& path, const HostProgram& python,
                    InstalledPackages& installed, Plan& plan);

/// The libraries in one such folder, judged as they would be in their wheel.
void planInstalledPackage(const Context& context, const std::vector<const Library*>& libraries,
                          InstalledPackages& installed, Plan& plan);

/// All wheels are installed together, and imported into one process.
void planWheels(const Context& context, const std::vector<const Library*>& libraries, Plan& plan);

} // namespace loadlens
