#include "runtime/node/packages.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/node/add_on.h"

#include <nlohmann/json.hpp>

#include <deque>

namespace loadlens {
namespace {

using Json = nlohmann::json;

std::vector<std::string> namesUnder(const Json& manifest, const char* key) {
    std::vector<std::string> names;
    if (const auto list = manifest.find(key); list != manifest.end())
        for (const auto& [name, value] : list->items())
            if (list->is_object() || value.is_string())
                names.push_back(list->is_object() ? name : value.get<std::string>());
    return names;
}

/// `try { module.exports = ADD-ON } catch (e) { module.exports = require("./fallback") }`.
bool takesFallback(std::string_view script) {
    std::string dense;
    std::ranges::copy_if(script, std::back_inserter(dense), [](char c) { return c > ' '; });
    for (auto at = dense.find("}catch"); at != std::string::npos; at = dense.find("}catch", at + 1))
        if (const auto body = dense.find('{', at); body != std::string::npos) {
            const auto handler = std::string_view(dense).substr(body, dense.find('}', body) - body);
            if (contains(handler, "module.exports=require(") && !contains(handler, ".node") &&
                !contains(handler, "throw"))
                return true;
        }
    return false;
}

NodeManifest parseManifest(const std::string& folder, Files& files) {
    const Json json = Json::parse(files.text(joinPath(folder, "package.json")), nullptr, false);
    if (!json.is_object())
        return {};
    const auto text = [&](const char* key) {
        const auto found = json.find(key);
        return found != json.end() && found->is_string() ? found->get<std::string>() : "";
    };
    NodeManifest manifest{.name = text("name"),
                          .required = namesUnder(json, "dependencies"),
                          .optional = namesUnder(json, "optionalDependencies"),
                          .systems = namesUnder(json, "os")};
    if (!contains(folder, "/node_modules/"))
        manifest.forDevelopment = namesUnder(json, "devDependencies");
    const std::vector<std::string> optionalPeers = namesUnder(json, "peerDependenciesMeta");
    for (const std::string& peer : namesUnder(json, "peerDependencies"))
        (holds(optionalPeers, peer) ? manifest.optional : manifest.required).push_back(peer);
    std::erase_if(manifest.required, [&](const std::string& name) { return holds(manifest.optional, name); });
    const auto scripts = json.find("scripts");
    const bool hasInstallScript =
        scripts != json.end() && (scripts->contains("install") || scripts->contains("postinstall"));
    const auto gyp = json.find("gypfile");
    manifest.isCompiled = (hasInstallScript || gyp == json.end() || *gyp != false) &&
                          files.isFile(joinPath(folder, "binding.gyp"));
    if (manifest.isCompiled) {
        const std::string main = joinPath(folder, text("main").empty() ? "index.js" : text("main"));
        const auto script = files.text(lexicallyNormal(main.ends_with("js") ? main : main + ".js"));
        manifest.hasFallback = takesFallback(script);
        manifest.testsPlatform = contains(script, "process.platform") || contains(script, "os.platform()");
    }
    return manifest;
}

/// For a file in an archive, or one whose package.json was not among the inputs.
std::string packageFolderByPath(const std::string& path) {
    constexpr std::string_view modules = "/node_modules/";
    const auto at = path.rfind(modules);
    if (at == std::string::npos) {
        // npm packs a package below this name.
        const std::string top = std::string(archiveTopOf(path)) + "/package";
        return isWithin(path, top) ? top : "";
    }
    const auto start = at + modules.size();
    const auto end = path.find('/', path[start] == '@' ? path.find('/', start) + 1 : start);
    return end == std::string::npos || end < start ? "" : path.substr(0, end);
}

} // namespace

NodePackages::NodePackages(const Inputs& inputs, Files& files) : files_(files) {
    for (const std::string& folder : inputs.nodePackages)
        add(folder);
    for (const Library& library : inputs.libraries)
        if (const std::string folder = packageFolderByPath(library.path);
            !folder.empty() && !library.named && isNamedAsAddOn(library.path) &&
            (library.archive == nullptr || library.archive->kind() == ArchiveKind::Plain))
            add(folder);
    for (const Library& library : inputs.libraries)
        for (auto folder = folderOf(library.path); !folder.empty() && !library.named && !packages_.empty();
             folder = folderOf(folder))
            if (const auto found = packages_.find(std::string(folder)); found != packages_.end()) {
                found->second.libraries.push_back(&library);
                break;
            }
    followDependencies();
    markNeeds();
}

NodePackage& NodePackages::add(const std::string& folder) {
    const auto [known, fresh] = packages_.try_emplace(folder, NodePackage{.folder = folder});
    NodeManifest& manifest = known->second.manifest;
    if (const std::string path = joinPath(folder, "package.json"); fresh && files_.isFile(path))
        manifest = files_.disk().ask(
            {Question::Topic::NodePackage, path}, [&] { return parseManifest(folder, files_); }, false);
    // A package may be installed under another name than its own.
    if (const auto at = folder.rfind("/node_modules/"); at != std::string::npos)
        manifest.name = folder.substr(at + std::string_view("/node_modules/").size());
    else if (manifest.name.empty())
        manifest.name = trim(fileNameOf(files_.isMounted(folder) ? archiveTopOf(folder) : folder), "!");
    return known->second;
}

std::string NodePackages::folderOfDependency(const NodePackage& from, const std::string& name) const {
    const std::string start = files_.isMounted(from.folder) ? from.folder : files_.realPath(from.folder);
    for (std::string_view folder = start; !folder.empty() && !contains(name, ".."); folder = folderOf(folder))
        if (std::string path = joinPath(folder, "node_modules/" + name); packages_.contains(path))
            return path;
        else if (files_.isFolder(path))
            return files_.realPath(path);
    return {};
}

const NodePackage* NodePackages::buildOf(const NodePackage& owner, const std::string& name) const {
    const auto found = builds_.find({&owner, name});
    return found != builds_.end() ? found->second : nullptr;
}

/// A package of a workspace, or one that was named alone, has its dependencies elsewhere.
void NodePackages::followDependencies() {
    // The inputs may have been named through a link, which require() resolves.
    std::map<std::string, NodePackage*> byRealPath;
    std::set<std::string> names;
    std::deque<const NodePackage*> open;
    for (auto& [folder, package] : packages_) {
        byRealPath.emplace(platformInWords(package.manifest.name) ? files_.realPath(folder) : folder,
                           &package);
        names.insert(package.manifest.name);
        open.push_back(&package);
    }
    const auto follow = [&](const NodePackage& from, const std::string& name) -> NodePackage* {
        const std::string folder = folderOfDependency(from, name);
        if (folder.empty())
            return nullptr;
        const auto [known, fresh] = byRealPath.try_emplace(folder, nullptr);
        if (fresh) {
            const bool isInput = packages_.contains(folder);
            known->second = &add(folder);
            known->second->isOutside = !isInput;
            open.push_back(known->second);
        }
        return known->second;
    };
    while (!open.empty()) {
        const NodePackage& package = *open.front();
        open.pop_front();
        for (const std::string& name : platformPackagesOf(package.manifest))
            if (NodePackage* build = follow(package, name)) {
                build->owner = build->owner != nullptr ? build->owner : &package;
                builds_[{&package, name}] = build;
            }
        for (const auto* list :
             {&package.manifest.required, &package.manifest.optional, &package.manifest.forDevelopment})
            for (const std::string& name : *list)
                if (!names.contains(name) && follow(package, name) != nullptr)
                    names.insert(name);
    }
}

/// By name alone, since two releases of a package seldom differ in this.
void NodePackages::markNeeds() {
    std::multimap<std::string_view, NodePackage*> byName;
    std::set<std::string_view> wanted;
    for (auto& [folder, package] : packages_) {
        byName.emplace(package.manifest.name, &package);
        for (const auto* list :
             {&package.manifest.required, &package.manifest.optional, &package.manifest.forDevelopment})
            wanted.insert(list->begin(), list->end());
    }
    using List = std::vector<std::string> NodeManifest::*;
    const auto reach = [&](std::initializer_list<List> lists) {
        std::vector<const NodePackage*> open;
        for (const auto& [folder, package] : packages_)
            if (!wanted.contains(package.manifest.name) || !contains(folder, "/node_modules/"))
                open.push_back(&package);
        std::set<const NodePackage*> reached(open.begin(), open.end());
        for (std::size_t next = 0; next < open.size(); ++next)
            for (const List list : lists)
                for (const std::string& name : open[next]->manifest.*list)
                    for (auto [each, end] = byName.equal_range(name); each != end; ++each)
                        if (reached.insert(each->second).second)
                            open.push_back(each->second);
        return reached;
    };
    const auto needed = reach({&NodeManifest::required, &NodeManifest::forDevelopment});
    const auto used =
        reach({&NodeManifest::required, &NodeManifest::forDevelopment, &NodeManifest::optional});
    const auto running = reach({&NodeManifest::required, &NodeManifest::optional});
    for (auto& [folder, package] : packages_) {
        package.isOptional = used.contains(&package) && !needed.contains(&package);
        package.isForRunning = running.contains(&package);
    }
}

std::optional<Platform> platformInWords(std::string_view text) {
    std::optional<Os> os;
    Platform platform;
    for (const std::string lower = lowerAscii(text); const auto word : split(lower, "/-_.@+")) {
        // Android's and OpenHarmony's builds may also say "linux".
        if (const auto named = valuesFor(word, "node-os-words"); !named.empty() && (!os || os == Os::Linux))
            os = parsePlatform(std::string(named.front()) + "-x86").value_or(Platform{}).os;
        if (const auto named = valuesFor(word, "node-cpu-words"); !named.empty())
            platform.cpu = parsePlatform("linux-" + std::string(named.front())).value_or(Platform{}).cpu;
        platform.musl = platform.musl || contains(word, "musl") || word == "alpine";
    }
    if (!os && !platform.musl)
        return std::nullopt;
    platform.os = os.value_or(Os::Linux);
    return platform;
}

std::vector<std::string> platformPackagesOf(const NodeManifest& manifest) {
    std::vector<std::string> names;
    std::set<Os> systems;
    for (const std::string& name : manifest.optional)
        if (const auto platform = platformInWords(name);
            platform && (platform->cpu != Cpu::Unknown || contains(name, "universal"))) {
            names.push_back(name);
            systems.insert(platform->os);
        }
    // A project may pin one such package of another for its own reasons.
    return systems.size() > 1 ? names : std::vector<std::string>();
}

std::string projectOf(const std::string& path) {
    return path.substr(0, (path + '/').find("/node_modules/"));
}

} // namespace loadlens
