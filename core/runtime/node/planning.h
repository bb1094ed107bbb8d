#pragma once

#include "runtime/node/add_on.h"
#include "runtime/plan.h"

namespace loadlens {

/// One process for each package that has native code.
void planNodePackages(const Context& context, std::vector<const Library*>& libraries, Plan& plan);

/// The host of an add-on at this place: the user's choice, the Electron of its application, or else Node.
/// In a project, only what `isForRunning` runs in its Electron.
const HostProgram& hostOfAddOn(const Context& context, const std::string& path, bool isForRunning);

/// The load that require() makes, with what the host holds against the file.
LoadStep stepForAddOn(const Context& context, const std::string& path, const HostProgram& host);

// In repairs.cpp. `path` lies in the project, whose lock file tells the package manager.
Fix fixToRebuild(const Context& context, const std::string& path, const HostProgram& host);
/// `package` is one that the installation should bring; it may be empty.
Fix fixToInstallAgain(const Context& context, const std::string& path, std::string_view package);
std::optional<Objection> objectionToAddOn(const Context& context, const Binary& file,
                                          const HostProgram& host);

} // namespace loadlens
