// What Node holds against an add-on, and the commands that mend an installation.

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/commands.h"
#include "runtime/node/packages.h"
#include "runtime/node/planning.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

std::string_view packageManagerIn(const std::string& project, Files& files) {
    return files.isFile(joinPath(project, "pnpm-lock.yaml")) ? "pnpm"
           : files.isFile(joinPath(project, "yarn.lock"))    ? "yarn"
                                                             : "npm";
}

std::string whereToRun(const Context& context, const std::string& path) {
    const std::string project = projectOf(path);
    return project == path || context.files.isMounted(path) ? "in its project"
                                                            : "in " + context.target.spelling(project);
}

/// 0 where the host does not ask, or its level is unknown.
int apiLevelOfHost(const HostProgram& host) {
    int level = 0;
    for (const auto entry : nameList("node-api-levels"))
        if (const auto equals = entry.find('=');
            host.product == "Node" && compareVersions(host.info.version, entry.substr(0, equals)) >= 0)
            level = leadingNumber(entry.substr(equals + 1));
    return level;
}

void offerOtherHost(const Context& context, const HostProgram& host,
                    const std::function<bool(const HostProgram&)>& fits, Advice& advice) {
    for (const HostProgram* other :
         host.product == "Electron" ? std::vector<const HostProgram*>() : context.hosts.all(node()))
        if (other->info.cpu == context.target.platform.cpu && fits(*other)) {
            advice.fixes.push_back({.change = Change{.host = other->path}});
            return;
        }
}

} // namespace

Fix fixToRebuild(const Context& context, const std::string& path, const HostProgram& host) {
    if (host.product == "Electron")
        return {fmt::format("Build the add-ons for this Electron; {}",
                            contains(path, "/resources/app") ? "before you pack the app, run"
                                                             : whereToRun(context, path) + ", run"),
                "npx --package=@electron/rebuild electron-rebuild --force"};
    const bool isPnpm = packageManagerIn(projectOf(path), context.files) == "pnpm";
    const Os os = context.target.platform.os;
    const auto linesFor = [&](Dialect shell) {
        // pnpm runs no build script until it is allowed to.
        std::vector<std::string> lines =
            !isPnpm                ? std::vector<std::string>{"npm rebuild --ignore-scripts=false"}
            : isNamedAsAddOn(path) ? std::vector<std::string>{"pnpm rebuild"}
                                   : std::vector<std::string>{"pnpm approve-builds", "pnpm install --force"};
        // The package managers build for the first Node on PATH.
        if (host.file != nullptr && !context.launch.program.empty())
            lines.insert(lines.begin(),
                         commandToPrepend(shell, os, "PATH",
                                          {context.target.spelling(std::string(folderOf(host.path)))}));
        return lines;
    };
    return fixInShells(fmt::format("Build it for the Node that runs it; {}, run", whereToRun(context, path)),
                       os, Dialect::Any, linesFor);
}

Fix fixToInstallAgain(const Context& context, const std::string& path, std::string_view package) {
    const std::string project = projectOf(path);
    const std::string text =
        fmt::format("Install the packages again on this system; {}, run", whereToRun(context, path));
    if (const auto manager = packageManagerIn(project, context.files); manager != "npm")
        return {text, manager == "pnpm" ? "pnpm install --force"
                      : context.files.isFile(joinPath(project, ".yarnrc.yml"))
                          ? "yarn install"
                          : "yarn install --check-files"};
    // npm does not add to a lock file what an installation on another system has left out of it.
    if (const Binary* lock = context.files.open(joinPath(project, "package-lock.json")).binary;
        lock != nullptr && context.files.spells(*lock, fmt::format("node_modules/{}", package)))
        return {text, "npm ci --include=optional"};
    return fixInShells(text, context.target.platform.os, Dialect::Any, [](Dialect shell) {
        return std::vector<std::string>{
            shell == Dialect::Cmd ? "rmdir /s /q node_modules & del package-lock.json"
            : shell == Dialect::PowerShell
                ? "Remove-Item -Recurse -Force -ErrorAction Ignore node_modules, package-lock.json"
                : "rm -rf node_modules package-lock.json",
            "npm install --include=optional"};
    });
}

std::optional<Objection> objectionToAddOn(const Context& context, const Binary& file,
                                          const HostProgram& host) {
    const AddOn addOn = readAddOn(file, context.files);
    if (!file.damage.empty() || file.identity.platforms.front().os != context.target.platform.os)
        return std::nullopt;
    if (!addOn.registers && isNamedAsAddOn(file.path))
        return Objection{FindingCode::InitializationFailed,
                         "is no add-on: it does not register itself with Node",
                         {.evidence = {R"(Node says "Module did not self-register".)"},
                          .fixes = {{"Add NAPI_MODULE or NODE_MODULE to its source, and list that file among "
                                     "the sources in binding.gyp"}},
                          .owner = Owner::Publisher}};
    if (addOn.abi != 0 && host.abi != 0 && addOn.abi != host.abi) {
        const bool canBeBuilt = contains(file.path, "/build/Release/") ||
                                contains(file.path, "/build/Debug/") || contains(file.path, "/binding/");
        const Fix renew = canBeBuilt ? fixToRebuild(context, file.path, host)
                                     : Fix{fmt::format("Use a release of its package that supports {} {}",
                                                       host.product, leadingNumber(host.info.version))};
        Advice advice{
            .cause = "Add-ons are built for " + describeAbi(addOn.abi),
            .evidence = {fmt::format("{} {} takes only ABI {}, which its message calls NODE_MODULE_VERSION.",
                                     host.product, host.info.version, host.abi)},
            .fixes = {renew}};
        offerOtherHost(
            context, host, [&](const HostProgram& other) { return other.abi == addOn.abi; }, advice);
        return Objection{FindingCode::WrongRelease, "is built for " + describeAbi(addOn.abi),
                         std::move(advice)};
    }
    if (const int level = apiLevelOfHost(host); level != 0 && addOn.apiLevel > level) {
        Advice advice{
            .evidence = {fmt::format("Node {} goes up to level {}; it refuses the add-on, or crashes on it.",
                                     host.info.version, level)},
            .fixes = {{"Use a newer Node, or an older release of its package"}}};
        offerOtherHost(
            context, host, [&](const HostProgram& other) { return apiLevelOfHost(other) >= addOn.apiLevel; },
            advice);
        return Objection{FindingCode::RuntimeTooOld, fmt::format("needs Node-API level {}", addOn.apiLevel),
                         std::move(advice)};
    }
    // node-gyp's hook makes a delayed import mean whichever program runs; a plain one looks for that very
    // file.
    const auto isPlainImport = [](const PeImport& import) {
        return !import.delayed && equalsIgnoringCase(import.library, "node.exe");
    };
    if (file.pe && host.file != nullptr && !host.assumedRuntime &&
        !equalsIgnoringCase(host.name(), "node.exe") &&
        std::ranges::any_of(file.pe->imports(), isPlainImport))
        return Objection{FindingCode::WrongRelease,
                         "is bound to node.exe, and cannot load in " + host.name(),
                         {.fixes = {{"Build it with node-gyp's win_delay_load_hook, which is on unless "
                                     "binding.gyp turns it off"}},
                          .owner = Owner::Publisher}};
    return std::nullopt;
}

} // namespace loadlens
