#pragma once

#include "runtime/plan.h"
#include "runtime/python/import_walk.h"

namespace loadlens::python {

/// "3.11" for python311.dll, python3.11 and libpython3.11.so; else empty.
std::string versionInName(std::string_view name);
/// "3.11" for a.cpython-311-x86_64-linux-gnu.so and a.cp311-win_amd64.pyd; else empty.
std::string versionInTag(std::string_view name);

/// One process for each package, which imports it. Takes the libraries of the packages out of the list.
void planWheels(const Context& context, std::vector<const Library*>& libraries, Plan& plan);
void planInstalledPackages(const Context& context, std::vector<const Library*>& libraries, Plan& plan);

/// Adds to a process what importing packages does to the search for libraries.
class SearchRules {
public:
    SearchRules(Process& process, const Context& context);

    /// Adds the rules of the file's package, and returns the step that then loads it.
    LoadStep stepFor(const std::string& path);
    /// Code that opens libraries by hand, or adds folders, could be following any rule.
    void addLoadingByHand(const std::vector<const Modules::Module*>& code, Site& site);

private:
    void addExisting(std::vector<std::string>& folders, const std::string& pattern);
    void addNvidiaFolders(const std::string& site);

    Process& process_;
    const Context& context_;
    std::set<std::pair<const void*, std::string>> expanded_;
    bool hasNvidiaFolders_ = false;
};

/// torch opens these by hand before its extension module.
bool isLoadedFirst(const std::string& path, const Machine& target);

} // namespace loadlens::python
