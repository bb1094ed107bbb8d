#pragma once

#include "package/selection.h"

namespace loadlens {

/// What a package.json and the main script tell about a package's native code.
struct NodeManifest {
    std::string name = {};
    std::vector<std::string> required = {};
    std::vector<std::string> optional = {};
    /// Only those of a project count.
    std::vector<std::string> forDevelopment = {};
    /// Of "os", such as "darwin" or "!win32".
    std::vector<std::string> systems = {};
    /// Installing it compiles an add-on, unless it finds one that is built.
    bool isCompiled = false;
    /// Its main script catches the failure of its add-on, and takes JavaScript instead.
    bool hasFallback = false;
    /// Its main script asks for the platform, and so may not load the add-on on all.
    bool testsPlatform = false;
};

struct NodePackage {
    std::string folder = {};
    NodeManifest manifest = {};
    /// Its files among the inputs, without those of the packages inside it.
    std::vector<const Library*> libraries = {};
    /// The package that lists it as its build for some platform; null for any other.
    const NodePackage* owner = nullptr;
    /// It is not among the inputs, which only lead to it.
    bool isOutside = false;
    /// All that need it can do without it.
    bool isOptional = false;
    /// The project needs it as it runs, and not only to be built or tested.
    bool isForRunning = false;
};

/// The packages among the inputs, and those that they lead to.
class NodePackages {
public:
    NodePackages(const Inputs& inputs, Files& files);

    /// By their folders.
    const std::map<std::string, NodePackage>& all() const { return packages_; }
    /// One of its platformPackagesOf(); null when that is not installed.
    const NodePackage* buildOf(const NodePackage& owner, const std::string& name) const;
    /// As require() finds it; empty when it is not installed.
    std::string folderOfDependency(const NodePackage& from, const std::string& name) const;

private:
    NodePackage& add(const std::string& folder);
    void followDependencies();
    void markNeeds();

    Files& files_;
    std::map<std::string, NodePackage> packages_;
    std::map<std::pair<const NodePackage*, std::string>, const NodePackage*> builds_;
};

/// The platform that the words of a name or a path spell, such as "rollup-linux-x64-musl". Its OS or CPU is
/// unknown where they name none. None when they name no OS at all.
std::optional<Platform> platformInWords(std::string_view text);

/// Those of its optional dependencies that each hold its build for one platform.
std::vector<std::string> platformPackagesOf(const NodeManifest& manifest);

/// The folder above the outermost node_modules; the path itself when it has none.
std::string projectOf(const std::string& path);

} // namespace loadlens
