// A package works if importing it does. Its other modules and libraries are parts that only some use.

#include "model/paths.h"
#include "model/text.h"
#include "runtime/python/python_planning.h"
#include "runtime/runtime.h"

#include <fmt/format.h>

namespace loadlens::python {
namespace {

using LibraryOfPath = std::map<std::string_view, const Library*>;

/// The distributions that make up one package, as PyQt6 and its Qt do.
using Package = std::vector<const Distribution*>;

std::string canonical(std::string_view name) {
    return replaced(replaced(lowerAscii(name), "-", "_"), ".", "_");
}

class PackagePlanner {
public:
    PackagePlanner(const Context& context, Site& site, Modules& modules, const Package& package,
                   const LibraryOfPath& given, const HostProgram& host)
        : context_(context), site_(site), modules_(modules), package_(package), given_(given),
          process_{.host = &host}, rules_(process_, context), walk_(modules) {}

    Process plan() {
        findOwnFiles();
        for (const Distribution* distribution : package_)
            for (const std::string& name : distribution->pthFiles)
                walk_.run(modules_.readPth(*site_.find(name)));
        const std::vector<std::string> tops = topModules();
        for (const std::string& name : tops) {
            walk_.import(name);
            process_.entryPoints.push_back({EntryPoint::Kind::ImportModule, name});
        }
        importing_ = tops.empty() ? "" : "import " + listOf(tops, 2);
        for (const std::string& name : own_)
            if (isLoadedFirst(pathOf(name), context_.target))
                add(name, Stake::Essential, fmt::format("\"{}\" loads it.", importing_));
        addReached();
        addOpenedByHand();
        const auto isOwnAndReached = [&](const std::string& name) {
            return stepOf_.contains(name) && process_.steps[stepOf_.at(name)].stake > Stake::Optional;
        };
        const bool loadsOnImport = std::ranges::any_of(own_, isOwnAndReached);
        const bool hasFallback =
            std::ranges::any_of(own_, [&](const std::string& name) { return stepOf_.contains(name); });
        if (!loadsOnImport && !hasFallback)
            addPublicModules(tops);
        addTheRest(loadsOnImport || hasFallback);
        rules_.addLoadingByHand(walk_, site_);
        dropOtherReleases();
        std::ranges::stable_partition(process_.steps, [](const LoadStep& step) {
            return step.stake != Stake::Optional || !step.choice.empty();
        });
        return std::move(process_);
    }

private:
    const std::string& pathOf(const std::string& name) { return site_.find(name)->path; }
    bool isLost(const std::string& name) { return site_.isLost(*site_.find(name)); }
    const Binary* fileOf(const std::string& name) {
        return isLost(name) ? nullptr : context_.files.open(pathOf(name)).binary;
    }

    void findOwnFiles() {
        for (const Distribution* distribution : package_)
            for (const std::string& name : distribution->libraries) {
                const bool lost =
                    isLost(name) && osOfLibraryName(fileNameOf(name)) == context_.target.platform.os;
                if (lost)
                    noteLost(name);
                if (lost || given_.contains(pathOf(name)))
                    own_.push_back(name);
            }
    }

    void noteLost(const std::string& name) {
        const Distribution& distribution = *site_.find(name)->distribution;
        const std::string release = fmt::format("{}=={}", distribution.name, distribution.version);
        const bool isPlain =
            release.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+=") ==
                std::string::npos &&
            !distribution.version.empty();
        process_.lost.push_back(
            {.name = std::string(fileNameOf(name)),
             .package = distribution.wheel != nullptr ? std::string(fileNameOf(distribution.wheel->path()))
                                                      : "the installed " + distribution.name,
             .evidence = fmt::format("The package's RECORD lists {}.", name),
             .fix =
                 distribution.wheel != nullptr
                     ? Fix{"Download or build the wheel again"}
                     : Fix{"Install it again; if the file then goes once more, look in the virus scanner's "
                           "quarantine",
                           isPlain ? "python -m pip install --force-reinstall --no-deps " + release : ""}});
    }

    /// What a user imports. A folder without __init__.py only groups the packages in it.
    std::vector<std::string> topModules() {
        std::vector<std::string> names;
        std::vector<std::string> namesakes;
        for (const Distribution* distribution : package_)
            for (const std::string& top : distribution->topNames)
                if (!contains(top, ".") && modules_.find(top) != nullptr &&
                    !isOneOf(top, "test tests examples docs benchmarks"))
                    appendUnique(canonical(top) == canonical(distribution->name) ? namesakes : names, top);
        const auto isPrivate = [](const std::string& name) { return name.starts_with('_'); };
        if (!std::ranges::all_of(names, isPrivate))
            std::erase_if(names, isPrivate);
        return namesakes.empty() ? names : namesakes;
    }

    /// Null for a file of another platform. A step that is there already keeps the higher stake.
    LoadStep* add(const std::string& name, Stake stake, std::string role) {
        const bool isOfTarget =
            osOfLibraryName(fileNameOf(name)) == context_.target.platform.os || context_.target.isMacOs();
        const bool isOnDisk = site_.find(name)->distribution->wheel == nullptr;
        if (!given_.contains(pathOf(name)) && !(isOfTarget && (isOnDisk || isLost(name))))
            return nullptr;
        const auto [known, fresh] = stepOf_.try_emplace(name, process_.steps.size());
        if (fresh) {
            if (isLost(name) && process_.lostFile(name, context_.target) == nullptr)
                noteLost(name);
            process_.steps.push_back(rules_.stepFor(pathOf(name)));
        }
        LoadStep& step = process_.steps[known->second];
        if (fresh || stake > step.stake) {
            step.stake = stake;
            step.role = std::move(role);
        }
        return &step;
    }

    void addReached() {
        for (const auto& [name, reach] : walk_.extensions) {
            const std::string module = moduleNameOf(name);
            if (reach == Reach::Surely) {
                add(name, Stake::Essential, fmt::format("\"{}\" loads the module {}.", importing_, module));
            } else if (reach == Reach::Tolerated) {
                add(name, Stake::Optional,
                    fmt::format("Only the module {} needs it, and the package goes on without that.",
                                module));
            } else if (LoadStep* step = add(name, Stake::Undecided, {});
                       step != nullptr && step->stake == Stake::Undecided) {
                step->guess = fmt::format("The condition holds under which \"{}\" loads the module {}",
                                          importing_, module);
                step->stakeIfIncomplete = Stake::Essential;
            }
        }
    }

    bool isExtension(const std::string& name) {
        const Binary* file = fileOf(name);
        return isNamedAsExtension(name) &&
               (file != nullptr && file->damage.empty()
                    ? name.ends_with(".pyd") || file->exportsPrefix("PyInit_") ||
                          file->exportsPrefix("PyModExport_")
                    : !fileNameOf(name).starts_with("lib") ||
                          !name.ends_with(std::string(topNameOf(fileNameOf(name))) + ".so"));
    }

    /// Libraries for ctypes and cffi, which the reached code names.
    void addOpenedByHand() {
        const auto isOwn = [&](const Modules::Module* module) {
            return holds(package_, module->file->distribution);
        };
        if (std::ranges::none_of(walk_.sources, [&](const Modules::Module* module) {
                return isOwn(module) && module->source->loadsByHand;
            }))
            return;
        Reach reach = Reach::Never;
        for (const Distribution* distribution : package_)
            reach = std::max(reach, walk_.opensLibraries[distribution]);
        const auto stemOf = [](std::string_view name) {
            return std::string(trim(bareNameOfLibrary(replaced(name, "\\", "/")), "0123456789-._{}%s*"));
        };
        std::set<std::string> words;
        for (const Modules::Module* module : walk_.sources)
            if (isOwn(module))
                std::ranges::transform(module->source->words, std::inserter(words, words.end()), stemOf);
        const bool hasExtensions =
            std::ranges::any_of(own_, [&](const std::string& name) { return isExtension(name); });
        for (const std::string& name : own_) {
            if (stepOf_.contains(name) || isExtension(name) || !words.contains(stemOf(name)) ||
                (hasExtensions && reach == Reach::Never))
                continue;
            LoadStep* step = add(name, Stake::Optional, "The package's code opens it by hand.");
            step->stakeIfIncomplete = reach == Reach::Never ? Stake::Undecided : Stake::Essential;
            if (!hasExtensions)
                step->choice = fmt::format("the libraries that {} opens", package_.front()->name);
        }
    }

    /// Importing the package loads nothing, so its users import one of its modules. What all of those need,
    /// every user needs.
    void addPublicModules(const std::vector<std::string>& tops) {
        std::optional<std::vector<std::string>> common;
        std::string example;
        std::vector<std::string> open;
        for (const std::string& top : tops)
            std::ranges::copy(modules_.publicModulesIn(top), std::back_inserter(open));
        for (std::size_t next = 0; next < open.size(); ++next) {
            const std::string module = open[next];
            ImportWalk walk(modules_);
            walk.import(module);
            std::vector<std::string> needed;
            for (const auto& [name, reach] : walk.extensions)
                if (reach > Reach::Tolerated && holds(own_, name))
                    needed.push_back(name);
            for (Modules::Module* source : walk.sources)
                if (source->source->loadsByHand)
                    appendUnique(walk_.sources, source);
            if (needed.empty()) {
                std::ranges::copy(modules_.publicModulesIn(module), std::back_inserter(open));
            } else if (!common) {
                common = needed;
                example = module;
            } else {
                std::erase_if(*common, [&](const std::string& name) { return !holds(needed, name); });
            }
        }
        for (const std::string& name : common.value_or(std::vector<std::string>()))
            add(name, Stake::Essential,
                fmt::format("Every module of the package that uses native code needs {}.",
                            moduleNameOf(name)));
        if (!example.empty())
            process_.entryPoints.push_back({EntryPoint::Kind::ImportModule, example});
    }

    /// Compiled modules import others from C, where only their bytes tell of it.
    bool isNamedByCompiledCode(const std::string& name) {
        return std::ranges::any_of(walk_.extensions, [&, module = moduleNameOf(name)](const auto& reached) {
            const Binary* file = reached.second > Reach::Tolerated ? fileOf(reached.first) : nullptr;
            return file != nullptr && contains(file->bytes().text(), module);
        });
    }

    void addTheRest(bool importTells) {
        const bool hasExtensions =
            std::ranges::any_of(own_, [&](const std::string& name) { return isExtension(name); });
        const bool hasCore = importTells || !process_.steps.empty();
        for (const bool extensions : {true, false})
            for (const std::string& name : own_) {
                if (stepOf_.contains(name) || isExtension(name) != extensions)
                    continue;
                const Binary* file = fileOf(name);
                LoadStep* step =
                    add(name, Stake::Optional,
                        extensions ? fmt::format("Only the module {} needs it, which \"{}\" does not load.",
                                                 moduleNameOf(name), importing_)
                                   : fmt::format("Only {} needs it, which no module of the package loads.",
                                                 fileNameOf(name)));
                if (extensions) {
                    // Its own packages are imported first, and may add folders.
                    ImportWalk parents(modules_, 1);
                    parents.import(moduleNameOf(name));
                    for (Modules::Module* source : parents.sources)
                        if (source->source->loadsByHand)
                            appendUnique(walk_.sources, source);
                    step->choice = hasCore ? "" : fmt::format("the modules of {}", package_.front()->name);
                    if (!process_.lost.empty())
                        step->stakeIfIncomplete =
                            !hasCore || isNamedByCompiledCode(name) ? Stake::Essential : Stake::Optional;
                } else if (!hasExtensions && !hasCore && (file == nullptr || !isPlugIn(*file))) {
                    step->stake = Stake::Essential;
                    step->role = "The package is there for its libraries.";
                }
                if (file != nullptr && !file->damage.empty()) {
                    step->stake = Stake::Essential;
                    step->role.clear();
                }
            }
    }

    /// A wheel may hold a module for each of several Pythons.
    void dropOtherReleases() {
        const auto stemOf = [](const LoadStep& step) {
            return joinPath(folderOf(step.path), topNameOf(fileNameOf(step.path)));
        };
        std::set<std::string> fitting;
        const auto fits = [&](const LoadStep& step) {
            const std::string built = versionInTag(fileNameOf(step.path));
            return built.empty() || built == process_.host->info.version;
        };
        for (const LoadStep& step : process_.steps)
            if (fits(step))
                fitting.insert(stemOf(step));
        std::erase_if(process_.steps,
                      [&](const LoadStep& step) { return !fits(step) && fitting.contains(stemOf(step)); });
    }

    const Context& context_;
    Site& site_;
    Modules& modules_;
    const Package& package_;
    const LibraryOfPath& given_;
    Process process_;
    SearchRules rules_;
    ImportWalk walk_;
    /// The names of the package's libraries that are judged, or lost.
    std::vector<std::string> own_;
    std::map<std::string, std::size_t> stepOf_;
    std::string importing_;
};

Package packageOf(const Distribution& first, Site& site) {
    Package package = {&first};
    for (std::size_t next = 0; next < package.size(); ++next)
        for (const std::string& name : package[next]->libraries)
            for (const Distribution* other : site.distributionsOf(topNameOf(name)))
                if (!topNameOf(name).ends_with(".libs"))
                    appendUnique(package, other);
    return package;
}

/// Takes the libraries of these distributions out of the list.
void planSite(const Context& context, Site& site, const Package& asked,
              std::vector<const Library*>& libraries, Plan& plan) {
    std::set<std::string_view> paths;
    for (const Distribution* distribution : asked)
        for (const std::string& name : distribution->libraries)
            paths.insert(site.find(name)->path);
    LibraryOfPath given;
    const Binary* telling = nullptr;
    for (const Library* library :
         takeLibraries(libraries, [&](const Library& each) { return paths.contains(each.path); })) {
        given.emplace(library->path, library);
        const Binary* file = context.files.open(library->path).binary;
        if (telling == nullptr ||
            (cpython().releaseFor(*telling, false).empty() && isNamedAsExtension(library->path)))
            telling = file;
    }
    const HostProgram& host = context.hosts.hostOf(telling, &cpython());
    if (!asked.empty() && asked.front()->wheel != nullptr)
        context.files.overlayWheelsOn(host.sitePackages);
    Modules modules(site, {context.target.platform.os, host.info.version}, context.progress);
    std::set<const Distribution*> planned;
    // Those with native code first, so that a fault is told from the package that it is in.
    for (const bool withLibraries : {true, false})
        for (const Distribution* distribution : asked) {
            if (distribution->libraries.empty() == withLibraries || planned.contains(distribution) ||
                paths.empty())
                continue;
            const Package package = packageOf(*distribution, site);
            planned.insert(package.begin(), package.end());
            Process process = PackagePlanner(context, site, modules, package, given, host).plan();
            if (!process.steps.empty())
                plan.processes.push_back(std::move(process));
        }
}

/// Files that an installer puts outside the site, or that lack the name of a library.
void planOtherFiles(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    leaveOutTools(libraries, context, plan);
    for (const Library* library : libraries) {
        const HostProgram& host = context.hosts.hostOf(context.files.open(library->path).binary, &cpython());
        Process& process = plan.processes.emplace_back(Process{.host = &host});
        LoadStep& step = process.steps.emplace_back(SearchRules(process, context).stepFor(library->path));
        step.stake = Stake::Optional;
        step.role = "No module of the package loads it.";
    }
}

} // namespace

void planWheels(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    std::vector<const Archive*> wheels;
    for (const auto& archive : context.inputs.archives)
        if (archive->kind() == ArchiveKind::Wheel)
            wheels.push_back(archive.get());
    if (wheels.empty())
        return;
    auto packed = takeLibraries(libraries, [&](const Library& library) {
        return library.archive != nullptr && library.archive->kind() == ArchiveKind::Wheel;
    });
    // Of the wheels of one project for several platforms, only the fitting one is installed.
    std::ranges::stable_partition(wheels, [&](const Archive* wheel) {
        return std::ranges::find(packed, wheel, &Library::archive) != packed.end();
    });
    Site site(wheels, context.files);
    Package all;
    for (const Distribution& distribution : site.allDistributions())
        all.push_back(&distribution);
    planSite(context, site, all, packed, plan);
    planOtherFiles(context, packed, plan);
}

void planInstalledPackages(const Context& context, std::vector<const Library*>& libraries, Plan& plan) {
    std::set<std::string> sites = context.inputs.sites;
    for (const std::string& input : context.launch.inputs)
        if (context.files.isFolder(input))
            if (std::string site = siteHolding(input, context.files); !site.empty())
                sites.insert(std::move(site));
    for (const std::string& folder : sites) {
        Site site(folder, context.files);
        Package asked;
        if (context.inputs.sites.contains(folder))
            for (const Distribution& distribution : site.allDistributions())
                asked.push_back(&distribution);
        const auto isInstalled = [&](const Library& library) {
            if (library.named || library.archive != nullptr || !isWithin(library.path, folder))
                return false;
            const auto name = trim(std::string_view(library.path).substr(folder.size()), "/");
            const auto owners = site.distributionsOf(topNameOf(name));
            for (const Distribution* owner : owners)
                appendUnique(asked, owner);
            return !owners.empty() || (name.starts_with("bin/") && !asked.empty());
        };
        auto installed = takeLibraries(libraries, isInstalled);
        planSite(context, site, asked, installed, plan);
        planOtherFiles(context, installed, plan);
    }
}

} // namespace loadlens::python
