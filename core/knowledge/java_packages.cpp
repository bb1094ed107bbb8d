#include "knowledge/java_packages.h"

#include "knowledge/embedded.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {

bool matchesLibrary(std::string_view path, std::string_view pattern) {
    return matchesPattern(contains(pattern, "/") ? std::string(path) : bareNameOfLibrary(path), pattern);
}

std::vector<JavaPackage::Alternatives> JavaPackage::librariesOn(Os os) const {
    std::vector<Alternatives> needs;
    for (const auto word : split(libraries, " ")) {
        const auto parts = split(word, ":");
        if (!word.empty() && (parts.size() == 1 || os == Os::Unknown || parts.front() == toString(os)))
            needs.push_back(split(parts.back(), "|"));
    }
    return needs;
}

bool JavaPackage::owns(std::string_view libraryPath) const {
    return std::ranges::any_of(librariesOn(Os::Unknown), [&](const Alternatives& patterns) {
        return std::ranges::any_of(
            patterns, [&](std::string_view pattern) { return matchesLibrary(libraryPath, pattern); });
    });
}

std::string_view JavaPackage::classifierFor(const Platform& platform) const {
    if (classifiers.empty())
        return {};
    const auto found =
        valuesFor(toString(Platform{platform.os, platform.cpu, platform.musl}), classifiers + "-classifiers");
    return found.empty() ? "" : found.front();
}

bool JavaPackage::isBuiltFor(const Platform& platform) const {
    return classifiers.empty() || !classifierFor(platform).empty();
}

const std::vector<JavaPackage>& javaPackages() {
    static const auto rows = [] {
        const auto needs = split("always unpacked module installed system partly optional", " ");
        std::vector<JavaPackage> read;
        for (const auto line : split(embedded::javaPackages(), "\n")) {
            if (line.empty() || line.starts_with('#'))
                continue;
            const auto cells = split(line, "\t");
            const auto cell = [&](std::size_t i) {
                return std::string(cells.at(i) == "-" ? "" : cells.at(i));
            };
            read.push_back({.name = cell(0),
                            .knownBy = cell(1),
                            .covers = cell(2),
                            .libraries = cell(3),
                            .need = static_cast<JavaPackage::Need>(std::ranges::find(needs, cells.at(4)) -
                                                                   needs.begin()),
                            .artifact = cell(5),
                            .classifiers = cell(6),
                            .wayIn = cell(7),
                            .fix = cell(8)});
        }
        return read;
    }();
    return rows;
}

JavaPackage javaCppPackage(std::string_view preset) {
    return {.name = fmt::format("JavaCPP's {}", preset),
            .covers = fmt::format("org/bytedeco/{}/", preset),
            .libraries = fmt::format("*/org/bytedeco/{}/*jni*", preset),
            .need = JavaPackage::Need::Module,
            .artifact = fmt::format("org.bytedeco:{}", replaced(preset, "_", "-")),
            .classifiers = "javacpp"};
}

std::optional<JavaPackage> javaPackageOwning(std::string_view libraryPath) {
    constexpr std::string_view presets = "/org/bytedeco/";
    if (const auto at = libraryPath.rfind(presets); at != std::string_view::npos)
        return javaCppPackage(split(libraryPath.substr(at + presets.size()), "/").front());
    const auto row = std::ranges::find_if(javaPackages(), [&](const JavaPackage& package) {
        return package.need != JavaPackage::Need::System && package.owns(libraryPath);
    });
    return row != javaPackages().end() ? std::optional(*row) : std::nullopt;
}

} // namespace loadlens
