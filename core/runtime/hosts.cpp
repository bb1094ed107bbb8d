#include "runtime/hosts.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"
#include "system/machine.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

std::optional<HostKind> kindNamed(std::string_view name) {
    for (const HostKind kind : {HostKind::Java, HostKind::Python, HostKind::Generic})
        if (name == toString(kind))
            return kind;
    return std::nullopt;
}

HostKind kindCalledForBy(const Binary& library) {
    const auto needs = [&](std::string_view list) {
        return std::ranges::any_of(library.neededNames(),
                                   [&](std::string_view name) { return isListed(name, list); });
    };
    if (library.exportsPrefix("Java_") || isListed(library.name(), "java-only"))
        return HostKind::Java;
    if (library.elf ? library.elf->defines(ElfQuery("JNI_OnLoad"))
                    : library.exportsPrefix("JNI_OnLoad") || library.exportsPrefix("_Java_") ||
                          library.exportsPrefix("_JNI_OnLoad"))
        return HostKind::Java;
    if (library.exportsPrefix("PyInit_") || endsWithIgnoringCase(library.name(), ".pyd") ||
        needs("python-only"))
        return HostKind::Python;
    return needs("java-only") ? HostKind::Java : HostKind::Generic;
}

/// "3.12" for a path through "lib/python3.12"; empty when it has no such folder.
std::string pythonVersionOfFolder(std::string_view path) {
    const auto parts = split(path, "/");
    for (std::size_t i = 1; i + 1 < parts.size(); ++i)
        if (isOneOf(parts[i - 1], "lib lib64") && matchesPattern(parts[i], "python#.#*"))
            return pythonVersionIn(parts[i]);
    return {};
}

/// The one Python version that can load the file; empty when it names none.
std::string pythonVersionFor(const Binary& library) {
    for (const auto name : library.neededNames())
        if (auto version = pythonVersionIn(name); !version.empty())
            return version;
    if (contains(library.path, "-abi3-"))
        return {};
    if (auto version = pythonVersionInTag(library.name()); !version.empty())
        return version;
    const auto wheelTag = library.path.rfind("-cp3");
    return wheelTag == std::string::npos
               ? ""
               : fmt::format("3.{}", leadingNumber(library.path.substr(wheelTag + 4)));
}

} // namespace

std::optional<HostProgram> namedHost(const Request& request, Files& files) {
    if (request.host.empty() || kindNamed(request.host))
        return std::nullopt;
    const std::string path = absolutePath(request.host);
    if (auto host = readHostProgram(path, files))
        return host;
    const Binary* file = files.open(path).binary;
    const std::string why = file == nullptr        ? "was not found"
                            : file->damage.empty() ? "is no program"
                                                   : file->damage;
    throw Error(fmt::format("the host {} {}; give java, python, generic or a program's path",
                            displayPath(path), why));
}

Hosts::Hosts(const Request& request, const Machine& target, Files& files)
    : request_(request), target_(target), files_(files) {}

const HostProgram* Hosts::read(const std::string& path) {
    auto known = programs_.find(path);
    if (known == programs_.end())
        known = programs_.emplace(path, readHostProgram(path, files_)).first;
    const auto& program = known->second;
    return program && program->file->identity.platforms.front().os == target_.platform.os ? &*program
                                                                                          : nullptr;
}

const HostProgram* Hosts::inHome(const std::string& home, HostKind kind) {
    const auto [known, fresh] = homes_.try_emplace({home, kind}, nullptr);
    if (!fresh)
        return known->second;
    const bool windows = target_.isWindows();
    const auto launchers = kind == HostKind::Java ? std::vector{windows ? "bin/java.exe" : "bin/java"}
                           : windows              ? std::vector{"python.exe", "Scripts/python.exe"}
                                                  : std::vector{"bin/python3", "bin/python"};
    for (const auto* launcher : launchers)
        if (known->second == nullptr)
            known->second = read(joinPath(home, launcher));
    return known->second;
}

const HostProgram* Hosts::pythonThatImports(const Binary& library, const std::string& home) {
    const auto below = std::string_view(library.path).substr(home == "/" ? 0 : home.size());
    const bool own = below.starts_with("/lib/python") || below.starts_with("/lib64/python");
    const std::string ofFolder = pythonVersionOfFolder(below);
    if (!own && ofFolder.empty())
        return nullptr;
    // Several Pythons share "/usr", and the folder names the one that looks there.
    const std::string version = ofFolder.empty() ? pythonVersionFor(library) : ofFolder;
    const HostProgram* usual = inHome(home, HostKind::Python);
    if (version.empty() || (usual != nullptr && usual->info.version == version))
        return usual;
    if (const HostProgram* named = read(joinPath(home, "bin/python" + version)))
        return named;
    // An environment has one Python only, even if that was upgraded under it.
    const bool environment =
        files_.isFile(joinPath(home, "pyvenv.cfg")) || files_.isFolder(joinPath(home, "conda-meta"));
    return own && (environment || ofFolder.empty()) ? usual : nullptr;
}

const HostProgram* Hosts::enclosing(const Binary& library, HostKind kind) {
    for (auto folder = folderOf(library.path); !folder.empty(); folder = folderOf(folder)) {
        const std::string home(folder);
        const HostProgram* host = kind == HostKind::Python && !target_.isWindows()
                                      ? pythonThatImports(library, home)
                                      : inHome(home, kind);
        // "/usr" and the like hold a java link and much else besides, so only a real home counts.
        if (host != nullptr &&
            (kind != HostKind::Java || isWithin(files_.realPath(library.path), host->home)))
            return host;
    }
    return nullptr;
}

std::vector<std::string> Hosts::homesInEnvironment(HostKind kind) const {
    std::vector<std::string> homes;
    // Our environment says nothing about another machine, unless it points into that machine or at its OS.
    const bool otherOs = target_.platform.os != thisPlatform().os;
    for (const auto* name :
         kind == HostKind::Java ? std::vector{"JAVA_HOME"} : std::vector{"VIRTUAL_ENV", "CONDA_PREFIX"})
        if (const std::string value = environmentValue(name); !value.empty() && !request_.clean)
            if (std::string home = absolutePath(trim(value, "\""));
                target_.kind == MachineKind::This || otherOs || isWithin(home, target_.root))
                homes.push_back(std::move(home));
    return homes;
}

std::vector<std::string> Hosts::programsOnPath(HostKind kind) {
    const bool windows = target_.isWindows();
    const auto folders = windows                             ? target_.searchPath
                         : target_.kind == MachineKind::This ? environmentFolders("PATH")
                                                             : std::vector<std::string>();
    std::vector<std::string> programs;
    for (const auto& folder : folders) {
        if (!isAbsolute(folder))
            continue;
        if (kind == HostKind::Java) {
            programs.push_back(joinPath(folder, windows ? "java.exe" : "java"));
        } else if (folder.ends_with("pyenv/shims")) {
            // A shim is a script that starts the selected version.
            const std::string pyenv(folderOf(folder));
            std::string version = environmentValue("PYENV_VERSION");
            if (version.empty())
                version = files_.text(joinPath(pyenv, "version"));
            programs.push_back(
                fmt::format("{}/versions/{}/bin/python3", pyenv, split(version, ": \r\n").front()));
        } else {
            programs.push_back(joinPath(folder, windows ? "python.exe" : "python3"));
        }
    }
    return programs;
}

const HostProgram* Hosts::discover(HostKind kind, const Visit& wanted) {
    const auto accepts = [&](const HostProgram* host) {
        return host != nullptr && host->info.kind == kind && wanted(*host);
    };
    const auto firstIn = [&](const std::vector<std::string>& homes) -> const HostProgram* {
        for (const auto& home : homes)
            if (const HostProgram* host = inHome(home, kind); accepts(host))
                return host;
        return nullptr;
    };
    if (const HostProgram* host = firstIn(homesInEnvironment(kind)))
        return host;
    // Oracle's java.exe on PATH has no JVM beside it, and starts the one in the registry.
    for (const auto& path : programsOnPath(kind))
        if (const HostProgram* host = read(path);
            host != nullptr && !(host->assumedRuntime && contains(path, "Oracle/Java")) && accepts(host))
            return host;
    if (const HostProgram* host =
            firstIn(kind == HostKind::Java ? target_.windows.javaHomes : target_.windows.pythonHomes))
        return host;
    return firstIn(target_.usualFolders(toString(kind), files_));
}

std::vector<const HostProgram*> Hosts::all(HostKind kind) {
    std::vector<const HostProgram*> hosts;
    discover(kind, [&](const HostProgram& host) {
        const auto same = [&](const HostProgram* other) {
            return other->file == host.file && other->sitePackages == host.sitePackages;
        };
        if (std::ranges::none_of(hosts, same))
            hosts.push_back(&host);
        return false;
    });
    return hosts;
}

const HostProgram& Hosts::assumed(HostKind kind) {
    return assumed_.try_emplace(kind, assumedHost(kind)).first->second;
}

const HostProgram& Hosts::hostOf(const Binary* library, std::optional<HostKind> preferred) {
    const auto requested = kindNamed(request_.host);
    if (!request_.host.empty() && !requested) {
        if (const HostProgram* named = read(absolutePath(request_.host)))
            return *named;
        throw Error(
            fmt::format("the host {} is no program for {}", request_.host, describe(target_.platform.os)));
    }
    if (requested)
        preferred = requested;
    const HostKind kind = preferred            ? *preferred
                          : library != nullptr ? kindCalledForBy(*library)
                                               : HostKind::Generic;
    const bool loose = library != nullptr && !files_.isMounted(library->path);
    std::string version = kind == HostKind::Python && library != nullptr ? pythonVersionFor(*library) : "";
    if (version.empty() && loose && kind == HostKind::Python)
        version = pythonVersionOfFolder(library->path);
    const auto fits = [&](const HostProgram& host) {
        return host.info.cpu == target_.platform.cpu &&
               host.file->identity.platforms.front().musl == target_.platform.musl &&
               (version.empty() || host.info.version == version);
    };
    // A library of a JDK or Python belongs to it, also when it is only another's dependency.
    for (const HostKind owner : {HostKind::Java, HostKind::Python})
        if (loose && (kind == owner || (kind == HostKind::Generic && !preferred && target_.isWindows())))
            if (const HostProgram* host = enclosing(*library, owner);
                host != nullptr && host->info.cpu == target_.platform.cpu)
                return *host;
    if (kind == HostKind::Generic)
        return assumed(kind);
    const auto [known, fresh] = defaults_.try_emplace({kind, version}, nullptr);
    if (fresh)
        known->second = discover(kind, fits);
    return known->second != nullptr ? *known->second : assumed(kind);
}

} // namespace loadlens
