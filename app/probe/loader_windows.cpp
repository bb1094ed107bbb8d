#include "loader.h"

#include <windows.h>

#include <psapi.h>

namespace loadlens::probe {
namespace {

constexpr DWORD longestPath = 32768;

/// The search flags are undefined for a path with forward slashes.
std::filesystem::path withBackslashes(std::filesystem::path path) {
    return path.make_preferred();
}

std::filesystem::path fileOf(HMODULE module) {
    std::wstring buffer(longestPath, L'\0');
    buffer.resize(GetModuleFileNameW(module, buffer.data(), longestPath));
    return buffer;
}

} // namespace

LoadError windowsError(std::uint32_t number) {
    std::wstring text(1024, L'\0');
    text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, number, 0,
                               text.data(), static_cast<DWORD>(text.size()), nullptr));
    text.erase(text.find_last_not_of(L" \r\n") + 1);
    return {.number = number, .text = toUtf8(text)};
}

std::optional<LoadError> load(const std::filesystem::path& file, std::optional<std::uint32_t> flags) {
    // Nobody is there to close a dialog about a bad image or a crash.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    const auto path = withBackslashes(file);
    if (LoadLibraryExW(path.c_str(), nullptr, flags.value_or(0)) != nullptr)
        return std::nullopt;
    return windowsError(GetLastError());
}

void* findFunction(const std::filesystem::path& library, const char* name) {
    HMODULE module = GetModuleHandleW(withBackslashes(library).c_str());
    return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

std::filesystem::path loadedFile(const std::filesystem::path& library) {
    HMODULE module = GetModuleHandleW(withBackslashes(library).c_str());
    return module != nullptr ? fileOf(module) : std::filesystem::path();
}

std::optional<LoadError> addFolder(const std::filesystem::path& folder) {
    const auto path = withBackslashes(std::filesystem::absolute(folder));
    if (AddDllDirectory(path.c_str()) != nullptr)
        return std::nullopt;
    return windowsError(GetLastError());
}

void ignoreOwnFolder() {
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
}

std::vector<std::filesystem::path> loadedLibraries() {
    std::vector<HMODULE> modules;
    DWORD bytesNeeded = sizeof(HMODULE);
    while (bytesNeeded > modules.size() * sizeof(HMODULE)) {
        modules.resize(bytesNeeded / sizeof(HMODULE));
        if (EnumProcessModules(GetCurrentProcess(), modules.data(), bytesNeeded, &bytesNeeded) == FALSE)
            return {};
    }
    modules.resize(bytesNeeded / sizeof(HMODULE));
    std::erase(modules, GetModuleHandleW(nullptr));

    std::vector<std::filesystem::path> paths;
    for (HMODULE module : modules)
        if (auto file = fileOf(module); !file.empty())
            paths.push_back(std::move(file));
    return paths;
}

} // namespace loadlens::probe
