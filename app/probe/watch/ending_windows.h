#pragma once

#include <windows.h>

// How Windows asks a program to end: a window is closed, and a console program gets Ctrl+C.
namespace loadlens::probe {

/// As a click on each close button does. False when the process shows no window.
bool closeWindowsOf(DWORD processId);

/// Gives CTRL_C_EVENT or CTRL_CLOSE_EVENT to this process alone. `kernelBase` is where it has kernelbase.dll.
void sendConsoleEvent(HANDLE process, const void* kernelBase, DWORD event);

} // namespace loadlens::probe
