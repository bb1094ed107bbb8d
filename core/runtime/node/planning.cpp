// Which add-on a package loads. Most follow one of two habits: they hold a build for each platform, of which
// node-gyp-build or their own code picks one; or they have a package for each platform among their optional
// dependencies, of which npm installs one.

#include "runtime/node/planning.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/node/packages.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// One of a package's add-ons.
struct Build {
    std::string path;
    std::vector<Platform> platforms;
    /// Its path below the package.
    std::string place;

    /// The installation has compiled or downloaded it.
    bool isLocal() const { return place.starts_with("build/Release/") || place.starts_with("build/Debug/"); }
};

bool wordsSuit(std::string_view text, const Platform& target) {
    const auto named = platformInWords(text);
    return !named || (named->os == target.os && (!named->musl || target.musl) &&
                      (named->cpu == target.cpu || named->cpu == Cpu::Unknown || contains(text, "+")));
}

/// What its builds for different hosts share: "bcrypt" for bcrypt.glibc.node, nothing for node.abi115.node.
std::string purposeOfAddOn(std::string_view path) {
    std::string purpose;
    for (const auto word : split(fileNameOf(path), "-_."))
        if (!isOneOf(word, "node napi electron glibc gnu msvc musl universal") &&
            !matchesPattern(word, "#") && !matchesPattern(word, "v#") && !matchesPattern(word, "abi#") &&
            !matchesPattern(word, "armv#") && !matchesPattern(word, "uv#") &&
            valuesFor(word, "node-os-words").empty() && valuesFor(word, "node-cpu-words").empty())
            purpose += word;
    return purpose;
}

class PackagePlanner {
public:
    PackagePlanner(const Context& context, const NodePackages& packages, const NodePackage& package,
                   Plan& plan)
        : context_(context), target_(context.target.platform), packages_(packages), package_(package),
          name_(package.manifest.name), plan_(plan) {}

    void run() {
        const auto& systems = package_.manifest.systems;
        const auto isOurs = [&](std::string_view word) {
            return platformInWords(word).value_or(Platform{}).os == target_.os;
        };
        if (std::ranges::any_of(
                systems,
                [&](const std::string& word) { return word.starts_with('!') && isOurs(word.substr(1)); }) ||
            (!systems.empty() && !systems.front().starts_with('!') && std::ranges::none_of(systems, isOurs) &&
             package_.isOptional))
            return;
        const std::vector<Build> own = buildsOf(package_);
        std::vector<Build> fitting = pickFitting(own);
        const auto local = std::ranges::find_if(own, &Build::isLocal);
        const bool prefersLocal =
            std::ranges::any_of(package_.manifest.required,
                                [](const std::string& name) { return name.starts_with("node-gyp-build"); });
        if (fitting.empty() && (local == own.end() || !prefersLocal))
            fitting = pickFromPlatformPackages();
        if (local != own.end() && std::ranges::none_of(fitting, &Build::isLocal) &&
            (fitting.empty() || prefersLocal))
            addProcess({*local});
        else if (!fitting.empty())
            addProcess(fitting);
        else if (!isServed_)
            explainAbsence(own);
    }

private:
    std::vector<Build> buildsOf(const NodePackage& package) const {
        std::map<std::string, std::vector<Platform>> found;
        for (const Library* library : package.libraries)
            if (isNamedAsAddOn(library->path))
                found[library->path] = library->platforms;
        // The files of a package outside the inputs are not listed, and a damaged add-on is no library.
        if (package.isOutside || package.owner != nullptr || package.manifest.isCompiled)
            for (const auto pattern :
                 nameList(package.isOutside ? "node-add-on-places" : "node-built-places"))
                for (const std::string& path : context_.files.expand(joinPath(package.folder, pattern)))
                    if (const Binary* file =
                            found.contains(path) ? nullptr : context_.files.open(path).binary)
                        found[path] =
                            file->identity.isBinary() ? file->identity.platforms : std::vector{target_};
        std::vector<Build> builds;
        for (const auto& [path, platforms] : found)
            if (const std::string place = path.substr(package.folder.size() + 1);
                !contains(place, "obj.target/") && !place.starts_with("test/"))
                builds.push_back({path, platforms, place});
        return builds;
    }

    std::vector<Build> pickFitting(std::vector<Build> builds) const {
        Platform ofGlibc = target_;
        ofGlibc.musl = false;
        const auto isFor = [&](const Build& build, const Platform& platform) {
            // A build for musl may name no C library, and then only its name tells.
            return wordsSuit(build.place, platform) && (suits({build.path, build.platforms}, platform) ||
                                                        (platform.musl && contains(build.place, "musl") &&
                                                         suits({build.path, build.platforms}, ofGlibc)));
        };
        // On musl, a loader that finds nothing better takes the build that is not marked as being for glibc.
        const bool hasOwn =
            std::ranges::any_of(builds, [&](const Build& build) { return isFor(build, target_); });
        std::erase_if(builds, [&](const Build& build) {
            return hasOwn ? !isFor(build, target_)
                          : !isFor(build, ofGlibc) || contains(build.place, "glibc") ||
                                contains(build.place, "gnu");
        });
        if (std::ranges::any_of(builds, &Build::isLocal))
            std::erase_if(builds, [](const Build& build) { return !build.isLocal(); });
        return builds;
    }

    std::vector<Build> pickFromPlatformPackages() {
        std::vector<std::string> names = platformPackagesOf(package_.manifest);
        const auto isForMusl = [](const std::string& name) {
            return platformInWords(name).value_or(Platform{}).musl;
        };
        for (const std::string& name : names)
            if (packages_.buildOf(package_, name) != nullptr)
                installed_.push_back(name);
        std::erase_if(names, [&](const std::string& name) { return !wordsSuit(name, target_); });
        if (std::ranges::any_of(names, isForMusl))
            std::erase_if(names, std::not_fn(isForMusl));
        std::vector<Build> fitting;
        for (const std::string& name : names) {
            const NodePackage* build = packages_.buildOf(package_, name);
            if (build == nullptr) {
                absent_.push_back(name);
                continue;
            }
            const std::vector<Build> all = buildsOf(*build);
            if (!all.empty()) {
                const std::vector<Build> own = pickFitting(all);
                fitting.insert(fitting.end(), own.begin(), own.end());
                if (own.empty())
                    fitting.push_back(all.front());
                ++servingPackages_;
            }
        }
        // Such a package may hold a program instead, and one for WebAssembly stands in for all.
        const auto isWasm = [&](const std::string& name) {
            return contains(name, "wasm") && !packages_.folderOfDependency(package_, name).empty();
        };
        isServed_ =
            (!names.empty() && absent_.empty()) || std::ranges::any_of(package_.manifest.optional, isWasm) ||
            (absent_.size() < names.size() && std::ranges::none_of(absent_, [&](const std::string& name) {
                 return std::ranges::all_of(
                     names, [&](const std::string& other) { return other.size() >= name.size(); });
             }));
        return fitting;
    }

    std::string whyDispensable() const {
        if (package_.manifest.hasFallback || isListed(name_, "node-self-sufficient"))
            return name_ + " also works without its add-on.";
        return package_.isOptional
                   ? name_ + " is an optional dependency, so what uses it should work without it."
                   : "";
    }

    /// Of several for one purpose: the one for this very host, else one that any host takes, else the newest.
    const Build& bestOf(const std::vector<const Build*>& builds, const HostProgram& host) const {
        return *std::ranges::max(builds, {}, [&](const Build* build) {
            const int abi = builds.size() > 1
                                ? readAddOn(*context_.files.open(build->path).binary, context_.files).abi
                                : 0;
            const bool isTagged =
                contains(fileNameOf(build->place), "abi") && !contains(build->place, "napi");
            const bool isForOther =
                isTagged && host.abi != 0 && !contains(build->place, std::to_string(host.abi));
            return std::tuple(abi == 0 || abi == host.abi || host.abi == 0, !isForOther,
                              contains(build->place, "electron") == (host.product == "Electron"),
                              abi == host.abi, abi, contains(build->place, "glibc"),
                              build->place.starts_with("build/Release/"));
        });
    }

    void addProcess(std::vector<Build> builds) {
        const auto registers = [&](const Build& build) {
            return readAddOn(*context_.files.open(build.path).binary, context_.files).registers;
        };
        // Beside an add-on, a file of this suffix may be something else, such as an extension of SQLite.
        if (builds.size() > 1 && std::ranges::any_of(builds, registers))
            std::erase_if(builds, std::not_fn(registers));
        std::map<std::string, std::vector<const Build*>> byPurpose;
        for (const Build& build : builds)
            byPurpose[servingPackages_ > 1 ? "" : purposeOfAddOn(build.path)].push_back(&build);
        const HostProgram& host = hostOfAddOn(context_, builds.front().path, package_.isForRunning);
        Process process{.host = &host, .entryPoints = wayIn()};
        for (const auto& [purpose, rivals] : byPurpose) {
            const std::vector<const Build*> tried = triedOf(rivals, host);
            for (const Build* build : tried) {
                const Binary& file = *context_.files.open(build->path).binary;
                LoadStep& step = process.steps.emplace_back(stepForAddOn(context_, build->path, host));
                step.isPrebuilt = !build->isLocal();
                if (isForeign(file))
                    step.objection = objectionToForeign(*build, host);
                step.role = whyDispensable();
                // A package that bundles the add-ons of others seldom needs all.
                const bool isBundled = byPurpose.size() > 1 && !package_.manifest.isCompiled;
                step.stake = tried.size() > 1                  ? Stake::Delayed
                             : step.role.empty() && !isBundled ? Stake::Essential
                                                               : Stake::Optional;
                if ((tried.size() > 1 || isBundled) && step.role.empty())
                    step.choice = "the add-ons of " + name_;
                addLost(file, process);
            }
        }
        plan_.processes.push_back(std::move(process));
    }

    /// Where builds in several folders would do, a package tries them until one loads.
    std::vector<const Build*> triedOf(const std::vector<const Build*>& rivals,
                                      const HostProgram& host) const {
        std::map<std::string_view, std::vector<const Build*>> byFolder;
        for (const Build* build : rivals)
            byFolder[folderOf(build->path)].push_back(build);
        std::vector<const Build*> tried = {&bestOf(rivals, host)};
        for (const auto& [folder, builds] : byFolder)
            if (const Build& best = bestOf(builds, host);
                !best.isLocal() && !stepForAddOn(context_, best.path, host).objection &&
                (host.abi != 0 || readAddOn(*context_.files.open(best.path).binary, context_.files).abi == 0))
                appendUnique(tried, &best);
        return tried;
    }

    bool isForeign(const Binary& file) const {
        return file.damage.empty() && std::ranges::none_of(file.identity.platforms, [&](const Platform& own) {
                   return own.os == target_.os && own.cpu == target_.cpu && (!own.musl || target_.musl);
               });
    }

    Objection objectionToForeign(const Build& build, const HostProgram& host) const {
        const Platform& own = context_.files.open(build.path).binary->identity.platforms.front();
        return {own.os == target_.os && own.cpu == target_.cpu ? FindingCode::WrongLibc
                                                               : FindingCode::WrongArchitecture,
                "is built for " + describe(own),
                {.cause = "node_modules was installed for " + describe(own),
                 .evidence = {"An add-on is built for the system that installs it, so node_modules cannot be "
                              "copied to another."},
                 .fixes = {build.isLocal() ? fixToRebuild(context_, build.path, host)
                                           : fixToInstallAgain(context_, build.path, name_)}}};
    }

    /// sharp keeps its libvips in a second package for each platform, to which the add-on's own search path
    /// leads.
    void addLost(const Binary& file, Process& process) const {
        for (const std::string& package : absent_)
            if (file.elf &&
                contains(file.elf->runpath().value_or(file.elf->rpath().value_or("")), fileNameOf(package)))
                for (const auto name : file.elf->needed())
                    if (!isListed(name, "linux-base"))
                        process.lost.push_back(
                            {std::string(name), name_,
                             fmt::format("It comes with {}, which is not installed.", package),
                             fixToInstallAgain(context_, package_.folder, package)});
    }

    std::vector<EntryPoint> wayIn() const {
        // A project's main script starts the application.
        if (!contains(package_.folder, "/node_modules/") || context_.files.isMounted(package_.folder))
            return {};
        return {{EntryPoint::Kind::RequirePackage, package_.folder}};
    }

    void explainAbsence(const std::vector<Build>& own) {
        Finding finding{
            .code = FindingCode::NoNativeForPlatform, .certainty = Certainty::Likely, .subject = name_};
        const HostProgram& host = context_.hosts.hostOf(nullptr, &node());
        const std::vector<std::string> offered = platformPackagesOf(package_.manifest);
        if (!absent_.empty()) {
            const std::string wanted = std::ranges::min(absent_, {}, &std::string::size);
            finding.message = fmt::format("{} lacks {}, its build for {}", name_, wanted, describe(target_));
            finding.cause = fmt::format("Packages lack their builds for {}", describe(target_));
            finding.evidence = {
                installed_.empty()
                    ? "None of its builds is installed, as happens when optional dependencies are left out."
                    : fmt::format("It has {} instead; node_modules or the lock file was probably made on "
                                  "another system.",
                                  listOf(installed_))};
            finding.fixes = {fixToInstallAgain(context_, package_.folder, wanted)};
        } else if (!own.empty() || !offered.empty()) {
            std::vector<std::string> platforms;
            for (const Build& build : own)
                for (const Platform& platform : build.platforms)
                    appendUnique(platforms, describe(platform));
            finding.message = fmt::format("{} has nothing for {}", name_, describe(target_));
            finding.evidence = {"It has builds for " + listOf(own.empty() ? offered : platforms, 8)};
            finding.fixes = {
                package_.manifest.isCompiled
                    ? fixToRebuild(context_, package_.folder, host)
                    : Fix{fmt::format("Use a release of it that supports {}", describe(target_))}};
        } else if (package_.manifest.isCompiled) {
            finding.message = name_ + " was never built";
            finding.cause = "Packages were never built";
            finding.evidence = {"It has a binding.gyp, but no add-on. Its install script has failed, or was "
                                "not allowed to run."};
            finding.fixes = {fixToRebuild(context_, package_.folder, host)};
        } else {
            return;
        }
        // Tools carry helpers for one system, which they load only there.
        const bool isHelper = absent_.empty() && offered.empty() && !package_.manifest.isCompiled &&
                              std::ranges::none_of(own, [&](const Build& build) {
                                  return build.platforms.front().os == target_.os;
                              });
        if (const std::string why = isHelper ? "It may need them only on those systems." : whyDispensable();
            !why.empty()) {
            finding.severity = Severity::Warning;
            finding.evidence.push_back(why);
            finding.cause += finding.cause.empty() ? "" : ", and can do without";
        } else if (package_.manifest.testsPlatform && absent_.empty()) {
            leaveOpen(finding,
                      fmt::format("{} asks for the platform, but needs its add-on on this one too", name_),
                      fixToTry());
        }
        plan_.findings.push_back(std::move(finding));
        if (const auto points = wayIn(); !points.empty())
            plan_.absences.try_emplace(name_, Process{.host = &host, .entryPoints = points});
    }

    const Context& context_;
    const Platform& target_;
    const NodePackages& packages_;
    const NodePackage& package_;
    const std::string& name_;
    Plan& plan_;
    /// Of its packages for each platform: all that are installed, and those for this one that are not.
    std::vector<std::string> installed_;
    std::vector<std::string> absent_;
    int servingPackages_ = 0;
    bool isServed_ = false;
};

} // namespace

LoadStep stepForAddOn(const Context& context, const std::string& path, const HostProgram& host) {
    const Binary& file = *context.files.open(path).binary;
    return {.path = file.elf && !file.isPacked ? context.files.realPath(path) : path,
            .flags = host.rules().loadFlags,
            .objection = host.runtime == &node() ? objectionToAddOn(context, file, host) : std::nullopt};
}

void planNodePackages(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    const NodePackages packages(context.inputs, context.files);
    std::set<const Library*> taken;
    for (const auto& [folder, package] : packages.all()) {
        if (package.owner == nullptr)
            PackagePlanner(context, packages, package, plan).run();
        // A project's own folder may hold anything else too, and so may a package that is asked about by
        // name.
        const auto isAddOn = [](const Library* library) { return isNamedAsAddOn(library->path); };
        const bool isProject =
            (!contains(folder, "/node_modules/") && !context.files.isMounted(folder)) ||
            (holds(context.launch.inputs, folder) && std::ranges::none_of(package.libraries, isAddOn));
        for (const Library* library : package.libraries)
            if (!isProject || isNamedAsAddOn(library->path))
                taken.insert(library);
    }
    std::set<std::string_view> needed;
    for (const Library* library : libraries)
        if (taken.contains(library))
            for (const auto name : context.files.open(library->path).binary->neededNames())
                needed.insert(name);
    std::vector<std::string> others;
    for (const Library* library :
         takeLibraries(libraries, [&](const Library& each) { return taken.contains(&each); }))
        if (!isNamedAsAddOn(library->path) && !needed.contains(fileNameOf(library->path)))
            others.emplace_back(fileNameOf(library->path));
    removeRepeats(others);
    if (!others.empty())
        plan.notChecked.push_back("Programs and libraries in packages that no add-on links: " +
                                  listOf(others));
    plan.explained.insert(taken.begin(), taken.end());
}

} // namespace loadlens
