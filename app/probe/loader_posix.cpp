#include "loader.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

namespace loadlens::probe {

std::optional<LoadError> load(const std::filesystem::path& file, std::optional<std::uint32_t> flags) {
    if (dlopen(file.c_str(), static_cast<int>(flags.value_or(RTLD_NOW))) != nullptr)
        return std::nullopt;
    const char* text = dlerror();
    return LoadError{.text = text != nullptr ? text : "dlopen failed"};
}

void* findFunction(const std::filesystem::path& library, const char* name) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return handle != nullptr ? dlsym(handle, name) : nullptr;
}

std::filesystem::path loadedFile(const std::filesystem::path& library) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    const link_map* module = nullptr;
    if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&module)) != 0)
        return {};
    return module->l_name;
}

std::optional<LoadError> addFolder(const std::filesystem::path& /*folder*/) {
    return LoadError{.text = "only Windows can add a folder; set LD_LIBRARY_PATH instead"};
}

void ignoreOwnFolder() {}

std::vector<std::filesystem::path> loadedLibraries() {
    using Paths = std::vector<std::filesystem::path>;
    Paths paths;
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* result) {
            // The program has no name here, and the kernel's vDSO has no file.
            if (*module->dlpi_name != '\0' && module->dlpi_addr != getauxval(AT_SYSINFO_EHDR))
                static_cast<Paths*>(result)->emplace_back(module->dlpi_name);
            return 0;
        },
        &paths);
    return paths;
}

} // namespace loadlens::probe
