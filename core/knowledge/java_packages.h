#pragma once

#include <loadlens/platform.h>

#include <vector>

namespace loadlens {

/// A row of java-packages.tsv, which explains the fields.
struct JavaPackage {
    enum class Need : std::uint8_t { Always, Unpacked, Module, Installed, System, Partly, Optional };
    /// Patterns for one library, the preferred first. One with a '/' is held against the whole path.
    using Alternatives = std::vector<std::string_view>;

    std::string name = {};
    std::string knownBy = {};
    std::string covers = {};
    std::string libraries = {};
    Need need = Need::Always;
    std::string artifact = {};
    std::string classifiers = {};
    std::string wayIn = {};
    std::string fix = {};

    /// For every OS when `os` is unknown. The views point into this row.
    std::vector<Alternatives> librariesOn(Os os) const;
    bool owns(std::string_view libraryPath) const;
    /// Empty when the package has no build for the platform, or has no classifiers.
    std::string_view classifierFor(const Platform& platform) const;
    bool isBuiltFor(const Platform& platform) const;
};

bool matchesLibrary(std::string_view path, std::string_view pattern);

const std::vector<JavaPackage>& javaPackages();
/// The row that one of JavaCPP's presets, such as "opencv", would have.
JavaPackage javaCppPackage(std::string_view preset);
/// The package to which a library belongs by its name and path; none when that is unknown.
std::optional<JavaPackage> javaPackageOwning(std::string_view libraryPath);

} // namespace loadlens
