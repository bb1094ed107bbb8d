#include "runtime/hosts.h"

#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/jpackage_layout.h"
#include "runtime/runtime.h"
#include "runtime/shims.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// The launcher of a runtime's home or an application image. Any other path is given back.
std::string programAt(const std::string& given, Files& files) {
    std::string path = files.disk().absolute(given);
    if (!files.isFolder(path))
        return path;
    std::vector<std::string> launchers = jpackageLaunchersIn(path, files);
    // Python comes first, since a conda environment may hold a JDK too. Images bring theirs in a folder.
    for (const auto* home : {"", "runtime/", "jre/", "Contents/Home/"})
        for (const Runtime* runtime : {&cpython(), &jvm(), &node(), &dotNet()})
            for (const Os os : {Os::Windows, Os::Linux}) {
                Machine system;
                system.platform.os = os;
                for (const auto launcher : runtime->launchers(system))
                    launchers.push_back(joinPath(path, home + std::string(launcher)));
            }
    const auto found =
        std::ranges::find_if(launchers, [&](const std::string& each) { return files.isFile(each); });
    if (found == launchers.end())
        throw Error(
            fmt::format("the host {} is a folder, but no JDK, Python, Node, .NET or application image",
                        displayPath(path)));
    return *found;
}

} // namespace

const Runtime& runtimeCalledForBy(const Binary& library) {
    const Runtime* best = &unknownProgram();
    auto bestClaim = Runtime::Claim::None;
    for (const Runtime* runtime : runtimes())
        if (const auto claim = runtime->claimOn(library); claim > bestClaim) {
            best = runtime;
            bestClaim = claim;
        }
    return *best;
}

std::optional<HostProgram> namedHost(const std::string& program, Files& files) {
    if (program.empty() || runtimeNamed(program) != nullptr)
        return std::nullopt;
    const std::string path = programAt(program, files);
    if (auto host = readHostProgram(path, files))
        return host;
    const Binary* file = files.open(path).binary;
    const std::string why = !programOfAlias(path, files).empty()
                                ? "is an alias that names no one Java or Python"
                            : file == nullptr      ? "was not found"
                            : file->damage.empty() ? "is no program"
                                                   : file->damage;
    std::vector<std::string> names;
    for (const Runtime* runtime : runtimes())
        if (runtime != &android())
            names.emplace_back(runtime->name());
    std::ranges::sort(names);
    throw Error(fmt::format("the host {} {}; give {} or a program's path", displayPath(path), why,
                            join(names, ", ")));
}

Hosts::Hosts(std::string program, const Machine& target, Files& files)
    : program_(std::move(program)), target_(target), files_(files) {}

const HostProgram* Hosts::read(const std::string& path) {
    auto known = programs_.find(path);
    if (known == programs_.end())
        known = programs_.emplace(path, readHostProgram(path, files_, &target_)).first;
    const auto& program = known->second;
    return program && program->file->identity.platforms.front().os == target_.platform.os ? &*program
                                                                                          : nullptr;
}

const HostProgram* Hosts::inHome(const std::string& home, const Runtime& runtime) {
    const auto [known, fresh] = homes_.try_emplace({home, &runtime}, nullptr);
    if (fresh)
        for (const auto launcher : runtime.launchers(target_))
            if (known->second == nullptr)
                known->second = read(joinPath(home, launcher));
    return known->second;
}

const HostProgram* Hosts::ownerOf(const Binary& library, const Runtime& runtime) {
    for (auto folder = folderOf(library.path); !folder.empty(); folder = folderOf(folder))
        if (const HostProgram* host = runtime.ownerIn(std::string(folder), library, *this))
            return host->info.cpu == target_.platform.cpu ? host : nullptr;
    return nullptr;
}

const HostProgram* Hosts::discover(const Runtime& runtime, const Visit& wanted) {
    const auto accepts = [&](const HostProgram* host) {
        return host != nullptr && host->runtime == &runtime && wanted(*host);
    };
    const auto firstIn = [&](const std::vector<std::string>& homes) -> const HostProgram* {
        for (const auto& home : homes)
            if (const HostProgram* host = inHome(home, runtime); accepts(host))
                return host;
        return nullptr;
    };
    if (runtime.rules.product.empty())
        return nullptr;
    const Runtime::Places places = runtime.placesOn(target_, files_);
    if (const HostProgram* host = firstIn(places.selectedHomes))
        return host;
    for (const auto& path : places.programs)
        if (const HostProgram* host = read(path); accepts(host))
            return host;
    if (const HostProgram* host = firstIn(places.registeredHomes))
        return host;
    return firstIn(target_.usualFolders(runtime.name(), files_));
}

std::vector<const HostProgram*> Hosts::all(const Runtime& runtime) {
    std::vector<const HostProgram*> hosts;
    discover(runtime, [&](const HostProgram& host) {
        const auto same = [&](const HostProgram* other) {
            return other->file == host.file && other->sitePackages == host.sitePackages;
        };
        if (std::ranges::none_of(hosts, same))
            hosts.push_back(&host);
        return false;
    });
    return hosts;
}

const HostProgram& Hosts::assumed(const Runtime& runtime) {
    return assumed_.try_emplace(&runtime, assumedHost(runtime)).first->second;
}

const HostProgram& Hosts::hostOf(const Binary* library, const Runtime* preferred) {
    if (const Runtime* requested = runtimeNamed(program_)) {
        preferred = requested;
    } else if (!program_.empty()) {
        if (const HostProgram* named = read(programAt(program_, files_)))
            return *named;
        throw Error(fmt::format("the host {} is no program for {}", program_, describe(target_.platform.os)));
    }
    const Runtime& runtime = preferred != nullptr ? *preferred
                             : library != nullptr ? runtimeCalledForBy(*library)
                                                  : unknownProgram();
    const bool loose = library != nullptr && !files_.isMounted(library->path);
    // A library of a JDK or Python belongs to it, also when it is only another's dependency.
    const bool anyOwner = runtime.rules.isUnknownProgram && preferred == nullptr && target_.isWindows();
    for (const Runtime* owner : runtimes())
        if (loose && (owner == &runtime || anyOwner))
            if (const HostProgram* host = ownerOf(*library, *owner))
                return *host;

    const std::string release = library != nullptr ? runtime.releaseFor(*library, loose) : "";
    const auto [known, fresh] = defaults_.try_emplace({&runtime, release}, nullptr);
    if (fresh)
        known->second = discover(runtime, [&](const HostProgram& host) {
            return host.info.cpu == target_.platform.cpu &&
                   host.file->identity.platforms.front().musl == target_.platform.musl &&
                   (release.empty() || host.info.version == release);
        });
    return known->second != nullptr ? *known->second : assumed(runtime);
}

} // namespace loadlens
