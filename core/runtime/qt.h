#pragma once

#include "binary/qt_marks.h"
#include "runtime/plan.h"

// A Qt program draws through a "platform plug-in", such as platforms/qwindows.dll. No link table names it: Qt
// looks for it as the program makes its QApplication, and ends the program if it cannot load it.
namespace loadlens {

/// A loaded module that links QtCore.
struct QtUser {
    const Process& process;
    const Binary& module;
    const Binary& core;
    const std::string& corePath;
};

bool isQtCore(std::string_view name);

/// None unless the module starts a Qt program.
std::optional<Opening> platformPlugInOf(const QtUser& user, const Machine& target, Files& files);

/// The plug-ins in a Qt program's folder load in that program, and only on demand.
void planQtPlugIns(const Context& context, Plan& plan);

} // namespace loadlens
