// Node and Electron as hosts. require() loads an add-on by its real path, binds lazily, and on Windows has
// the add-on's own folder searched. The add-on takes Node's functions from the program itself.

#include "model/paths.h"
#include "model/text.h"
#include "runtime/node/packages.h"
#include "runtime/node/planning.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

constexpr HostRules nodeRules = {
    .name = "node",
    .kind = HostKind::Node,
    .product = "Node",
    .typicalName = "Node",
    .binding = HostRules::Binding::AtFirstCall,
    .loadFlags = load_flag::alteredSearchPath,
    .resolvesLinks = true,
    .preloadsAreGlobal = false,
    .suppliedLibraries = "node-supplies",
    .suppliedSymbols = "node-symbols",
    .delayedAlias = "node.exe",
    .installation = "the package",
    .possessive = "Node's",
};

bool exportsNodeApi(const Binary& program) {
    return program.exports("napi_create_function");
}

/// "20.1.0" after the first `marker` in the file that digits follow.
std::string versionAfter(const Binary& file, std::string_view marker, Files& files) {
    return files.disk().ask({Question::Topic::Text, file.path, std::string(marker)}, [&] {
        const auto text = file.bytes().text();
        for (auto at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1))
            if (const auto rest = text.substr(at + marker.size(), 16); !rest.empty() && isDigit(rest.front()))
                return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
        return std::string();
    });
}

int numberDefinedIn(std::string_view header, std::string_view name) {
    const std::string start = fmt::format("#define {} ", name);
    const auto at = header.rfind(start);
    return at == std::string_view::npos ? 0 : leadingNumber(header.substr(at + start.size()));
}

/// The program beside the "resources" folder that holds the path; empty outside an Electron application.
std::string electronHolding(const std::string& path, Files& files) {
    const auto at = path.rfind("/resources/app");
    if (at != std::string::npos)
        for (const std::string& each : files.expand(path.substr(0, at) + "/*"))
            if (isOneOf(extensionOf(each), "exe") || !contains(fileNameOf(each), "."))
                if (const Binary* file = files.isFile(each) ? files.open(each).binary : nullptr;
                    file != nullptr && file->isProgram() && exportsNodeApi(*file))
                    return each;
    return {};
}

class NodeJs final : public Runtime {
public:
    NodeJs() : Runtime(nodeRules) {}

    bool isLauncher(std::string_view fileName) const override {
        return isOneOf(fileName, "node nodejs node.exe");
    }

    bool isEmbeddedIn(const std::string& program, Files& files) const override {
        return exportsNodeApi(*files.open(program).binary);
    }

    std::string readInstallation(HostProgram& host, const std::string& launcher, Files& files,
                                 const Machine* /*target*/) const override {
        const auto needed = host.file->neededNames();
        const auto shared =
            std::ranges::find_if(needed, [](std::string_view name) { return name.starts_with("libnode."); });
        // A version manager's shim starts a Node that is elsewhere.
        host.assumedRuntime = shared == needed.end() && !exportsNodeApi(*host.file);
        if (host.assumedRuntime)
            return "Node";
        if (const bool isPlain = isLauncher(fileNameOf(launcher)); !isPlain)
            if (host.info.version = versionAfter(*host.file, "Electron/", files);
                !host.info.version.empty()) {
                host.abi = abiOfRelease(true, host.info.version);
                return "Electron";
            }
        host.home = host.file->pe ? folderOf(host.path) : folderOf(folderOf(host.path));
        const auto header = isLauncher(fileNameOf(launcher)) && !host.file->pe
                                ? files.settings(joinPath(host.home, "include/node/node_version.h"))
                                : "";
        if (numberDefinedIn(header, "NODE_MAJOR_VERSION") != 0)
            host.info.version = fmt::format("{}.{}.{}", numberDefinedIn(header, "NODE_MAJOR_VERSION"),
                                            numberDefinedIn(header, "NODE_MINOR_VERSION"),
                                            numberDefinedIn(header, "NODE_PATCH_VERSION"));
        else
            host.info.version = equalsIgnoringCase(fileNameOf(launcher), "node.exe")
                                    ? shortVersionOf(*host.file, 3)
                                    : versionAfter(*host.file, "node.js/v", files);
        // A distribution may give its build a number of its own.
        const int ofLibrary =
            shared != needed.end()
                ? leadingNumber(shared->substr(std::min(shared->find_first_of("0123456789"), shared->size())))
                : 0;
        const int ofHeader = numberDefinedIn(header, "NODE_MODULE_VERSION");
        host.abi = ofLibrary != 0  ? ofLibrary
                   : ofHeader != 0 ? ofHeader
                                   : abiOfRelease(false, host.info.version);
        return "Node";
    }

    Claim claimOn(const Binary& library) const override {
        return isNamedAsAddOn(library.path) ? Claim::HasItsEntryByName
               : hasAddOnEntry(library)     ? Claim::LinksToIt
                                            : Claim::None;
    }

    std::vector<std::string_view> launchers(const Machine& target) const override {
        return {target.isWindows() ? "node.exe" : "bin/node"};
    }

    Places placesOn(const Machine& target, Files& /*files*/) const override {
        Places places;
        for (const std::string& folder : target.programFolders)
            if (isAbsolute(folder))
                places.programs.push_back(joinPath(folder, target.isWindows() ? "node.exe" : "node"));
        return places;
    }

    /// node_modules is asked about where it lies, whichever system it was installed for.
    std::vector<Platform> platformsFor(const Inputs& inputs, const Platform& here,
                                       Files& files) const override {
        for (const Library& library : inputs.libraries)
            if (const std::string program =
                    isNamedAsAddOn(library.path) ? electronHolding(library.path, files) : "";
                !program.empty())
                return {files.open(program).binary->identity.platforms.front()};
        const auto isOfPackage = [](const Library& library) {
            return (library.archive == nullptr || library.archive->kind() == ArchiveKind::Plain) &&
                   !library.named &&
                   (contains(library.path, "/node_modules/") || isNamedAsAddOn(library.path));
        };
        return !inputs.nodePackages.empty() && std::ranges::all_of(inputs.libraries, isOfPackage)
                   ? std::vector{here}
                   : std::vector<Platform>();
    }

    void planPackages(const Context& context, std::vector<const Library*>& libraries,
                      Plan& plan) const override {
        if (!context.launch.java)
            planNodePackages(context, libraries, plan);
    }

    Process planFile(const Context& context, const Library& library,
                     const HostProgram& /*host*/) const override {
        const HostProgram& host = hostOfAddOn(context, library.path, true);
        return {.host = &host, .steps = {stepForAddOn(context, library.path, host)}};
    }
};

} // namespace

const HostProgram& hostOfAddOn(const Context& context, const std::string& path, bool isForRunning) {
    if (const std::string& chosen = context.launch.program; chosen.empty()) {
        const std::string installed =
            joinPath(projectOf(path), context.target.isWindows() ? "node_modules/electron/dist/electron.exe"
                                                                 : "node_modules/electron/dist/electron");
        const std::string packed = electronHolding(path, context.files);
        if (const HostProgram* electron =
                !packed.empty() ? context.hosts.read(packed)
                : isForRunning && projectOf(path) != path && context.files.isFile(installed)
                    ? context.hosts.read(installed)
                    : nullptr)
            return *electron;
    }
    return context.hosts.hostOf(nullptr, &node());
}

const Runtime& node() {
    static const NodeJs runtime;
    return runtime;
}

} // namespace loadlens
