#pragma once

#include "binary/assembly.h"
#include "runtime/dotnet/assets.h"
#include "runtime/plan.h"

namespace loadlens {

/// The assemblies that run together: a program's folder, a folder of libraries, or all NuGet packages at
/// once.
struct DotNetApplication {
    /// Empty for packages.
    std::string folder = {};
    /// The assemblies that have a Main method.
    std::vector<std::string> mains = {};
    /// The assemblies among the inputs; those beside a program that the user named count too.
    std::vector<std::string> assemblies = {};
    /// Those that the user named.
    std::set<std::string> named = {};
    /// With full paths. Those of a package are told by their places.
    DotNetAssets assets = {};
    /// The native program that starts it; empty when it has none.
    std::string launcher = {};
    /// It is for the .NET Framework, which only Windows has.
    bool isOfFramework = false;

    bool holds(const Library& library) const;
};

bool isInNuGetPackage(const Library& library);

/// The assembly that this native program starts; empty unless it is such a launcher.
std::string assemblyStartedBy(const std::string& program, Files& files);

std::vector<DotNetApplication> findDotNetApplications(const std::vector<const Library*>& libraries,
                                                      const Inputs& inputs, Files& files);

/// Its assemblies with their P/Invoke calls. Takes the libraries that it accounts for out of the list.
Process planDotNetApplication(const Context& context, const DotNetApplication& application,
                              const HostProgram& host, std::vector<const Library*>& libraries, Plan& plan);

} // namespace loadlens
