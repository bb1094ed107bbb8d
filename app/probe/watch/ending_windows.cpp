#include "watch/ending_windows.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace loadlens::probe {
namespace {

/// From the process's own memory, since a 32-bit program has another copy of the DLL than we do.
std::uintptr_t findExport(HANDLE process, std::uintptr_t module, std::string_view name) {
    const auto read = [&]<typename Value>(std::uintptr_t offset, Value value) {
        ReadProcessMemory(process, reinterpret_cast<const void*>(module + offset), &value, sizeof value,
                          nullptr);
        return value;
    };
    const auto headers = static_cast<std::uintptr_t>(read(0, IMAGE_DOS_HEADER{}).e_lfanew);
    const auto narrow = read(headers, IMAGE_NT_HEADERS32{}).OptionalHeader;
    const auto wide = read(headers, IMAGE_NT_HEADERS64{}).OptionalHeader;
    const auto* tables =
        narrow.Magic == IMAGE_NT_OPTIONAL_HDR32_MAGIC ? narrow.DataDirectory : wide.DataDirectory;
    const auto exports = read(tables[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress, IMAGE_EXPORT_DIRECTORY{});
    for (DWORD i = 0; i < exports.NumberOfNames; ++i) {
        auto text = read(read(exports.AddressOfNames + (4 * i), DWORD{}), std::array<char, 32>{});
        text.back() = '\0';
        if (name == text.data()) {
            const WORD slot = read(exports.AddressOfNameOrdinals + (2 * i), WORD{});
            return module + read(exports.AddressOfFunctions + (4 * slot), DWORD{});
        }
    }
    return 0;
}

} // namespace

bool closeWindowsOf(DWORD processId) {
    struct Search {
        DWORD processId = 0;
        bool found = false;
    } search{processId};
    EnumWindows(
        [](HWND window, LPARAM parameter) -> BOOL {
            auto& wanted = *reinterpret_cast<Search*>(parameter);
            DWORD owner = 0;
            GetWindowThreadProcessId(window, &owner);
            // A console's window counts as its program's, and closing ours would end the user's shell.
            if (owner == wanted.processId && IsWindowVisible(window) != FALSE && window != GetConsoleWindow())
                wanted.found = PostMessageW(window, WM_CLOSE, 0, 0) != FALSE || wanted.found;
            return TRUE;
        },
        reinterpret_cast<LPARAM>(&search));
    return search.found;
}

// GenerateConsoleCtrlEvent would reach everyone on the console, the user's own script too, and nobody without
// one. So this does what the console does: it starts a thread at CtrlRoutine, which calls the handlers.
void sendConsoleEvent(HANDLE process, const void* kernelBase, DWORD event) {
    const std::uintptr_t routine =
        kernelBase != nullptr
            ? findExport(process, reinterpret_cast<std::uintptr_t>(kernelBase), "CtrlRoutine")
            : 0;
    if (routine == 0)
        return;
    if (HANDLE thread =
            CreateRemoteThread(process, nullptr, 0, reinterpret_cast<LPTHREAD_START_ROUTINE>(routine),
                               reinterpret_cast<void*>(std::uintptr_t{event}), 0, nullptr))
        CloseHandle(thread);
}

} // namespace loadlens::probe
