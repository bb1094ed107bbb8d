#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// This OS's real loader. Text is UTF-8.
namespace loadlens::probe {

struct LoadError {
    /// From GetLastError. dlopen has no error numbers, and gives 0.
    std::uint32_t number = 0;
    std::string text = {};
};

#ifdef _WIN32
/// With the system's words for the number.
LoadError windowsError(std::uint32_t number);
#endif

/// Loads the file for good. Without flags, dlopen gets RTLD_NOW and LoadLibraryExW gets none.
std::optional<LoadError> load(const std::filesystem::path& file, std::optional<std::uint32_t> flags);

/// A function of a library that load() has loaded under this name; null when it has none.
void* findFunction(const std::filesystem::path& library, const char* name);

/// The file of a library that load() has loaded under this name.
std::filesystem::path loadedFile(const std::filesystem::path& library);

/// AddDllDirectory.
std::optional<LoadError> addFolder(const std::filesystem::path& folder);

/// From now on a bare name is not looked for beside this program, as it is on Windows. A portable copy may
/// lie among the inspected files.
void ignoreOwnFolder();

/// The files of the libraries in this process, in load order.
std::vector<std::filesystem::path> loadedLibraries();

inline std::string toUtf8(const std::filesystem::path& text) {
    const auto utf8 = text.u8string();
    return {utf8.begin(), utf8.end()};
}

} // namespace loadlens::probe
