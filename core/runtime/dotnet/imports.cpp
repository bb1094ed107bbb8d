// P/Invoke: .NET loads a [DllImport]'s library at the first call. It tries several spellings of the name,
// each in the folders of the application's native files, beside the assembly, and then through the system's
// loader. See nativelibrary.cpp in CoreCLR's source.

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/dotnet/application.h"
#include "runtime/dotnet/names.h"
#include "runtime/dotnet/shipped.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

class ImportPlanner {
public:
    ImportPlanner(const Context& context, const DotNetApplication& application, const HostProgram& host)
        : context_(context), target_(context.target), application_(application), process_{.host = &host},
          chosen_(chooseAssets(application.assets, target_.platform)), shipped_(context, application) {}

    Process run(std::vector<const Library*>& libraries, Plan& plan) {
        readAssemblies();
        addRuntime(plan);
        for (const auto& [path, assembly] : assemblies_)
            addAssembly(path, assembly);
        takeNatives(libraries, plan);
        removeRepeats(skipped_);
        if (!skipped_.empty())
            plan.notChecked.push_back("P/Invoke calls for other systems: " + listOf(skipped_));
        return std::move(process_);
    }

private:
    void readAssemblies() {
        std::set<std::string> leftOut;
        std::vector<std::string> paths = application_.assemblies;
        for (const DotNetAsset& asset : application_.assets.files)
            if (!asset.isNative && (asset.isOfRuntime || !holds(chosen_, &asset)))
                leftOut.insert(asset.path);
        for (const DotNetAsset* asset : chosen_) {
            if (asset->isNative)
                appendUnique(nativeFolders_, std::string(folderOf(asset->path)));
            else if (!asset->isOfRuntime && (application_.folder.empty() || !application_.mains.empty() ||
                                             application_.named.empty()))
                paths.push_back(asset->path);
            if (asset->isOfProject)
                own_.insert(asset->path);
        }
        if (application_.assets.files.empty())
            nativeFolders_ = {application_.folder};
        own_.insert(application_.mains.begin(), application_.mains.end());
        own_.insert(application_.named.begin(), application_.named.end());
        for (const std::string& path : paths) {
            const bool isInUse =
                !leftOut.contains(path) && !isOneOf(fileNameOf(folderOf(path)), "ref refs") &&
                (!contains(path.substr(application_.folder.size()), "/runtimes/") || isChosen(path));
            if (const Assembly* assembly =
                    isInUse || application_.named.contains(path) ? context_.files.assembly(path) : nullptr)
                assemblies_.emplace(path, *assembly);
        }
        for (const auto& [path, assembly] : assemblies_)
            if (own_.contains(path)) {
                usedByOwn_.insert(assembly.references.begin(), assembly.references.end());
                ownLoadsByHand_ = ownLoadsByHand_ || assembly.loadsByHand;
                ownTestsPlatform_ =
                    ownTestsPlatform_ || assembly.testsPlatform || servesSeveralSystems(assembly);
            }
    }

    bool isChosen(const std::string& path) const {
        return std::ranges::find(chosen_, path, &DotNetAsset::path) != chosen_.end();
    }

    bool isUsedByOwn(const std::string& path) const {
        const auto name = fileNameOf(path);
        return own_.contains(path) || usedByOwn_.contains(std::string(name.substr(0, name.rfind('.'))));
    }

    /// A project of bindings declares far more than its program uses.
    bool isCalledByProgram(const std::string& path, const NativeImport& import) const {
        if (!own_.contains(path) || application_.named.contains(path) || holds(application_.mains, path))
            return own_.contains(path);
        return !import.visibleName.empty() &&
               std::ranges::any_of(application_.mains, [&](const std::string& main) {
                   return context_.files.spells(*context_.files.open(main).binary, import.visibleName + '\0');
               });
    }

    void addAssembly(const std::string& path, const Assembly& assembly) {
        std::map<std::string, std::vector<const NativeImport*>> byLibrary;
        for (const NativeImport& import : assembly.imports) {
            if (!import.mayBeCalled() || isListed(import.library, "dotnet-supplies") || import.library == "*")
                continue;
            if (isOfAnotherOs(import.library, target_.platform.os) &&
                !shipped_.isMeantForAll(import.library) &&
                (ownTestsPlatform_ || !isCalledByProgram(path, import)))
                skipped_.push_back(import.library);
            else
                byLibrary[import.library].push_back(&import);
        }
        LoadStep step{.path = path,
                      .flags = load_flag::alteredSearchPath,
                      .objection = objectionTo(path, assembly),
                      .isManaged = true};
        if (byLibrary.empty() && !assembly.isMixed && !step.objection && !own_.contains(path))
            return;
        // Only an assembly that a program names is sure to be loaded; one in a subfolder is usually a
        // plug-in.
        const bool isListedAsset =
            application_.folder.empty() || folderOf(path) == application_.folder || isChosen(path);
        if (!isUsedByOwn(path) && (!isListedAsset || assembly.isMixed || step.objection)) {
            step.stake = Stake::Optional;
            step.role = fmt::format("The program's own code does not name {}, so it may do without it.",
                                    fileNameOf(path));
        }
        process_.steps.push_back(std::move(step));
        for (const auto& [library, imports] : byLibrary)
            process_.openings.emplace(path, openingOf(path, assembly, imports, byLibrary.size() == 1));
    }

    std::optional<Objection> objectionTo(const std::string& path, const Assembly& assembly) const {
        const PeFile& file = *context_.files.open(path).binary->pe;
        const Platform own{Os::Windows, file.cpu()};
        const bool isForWindows = assembly.isMixed && !target_.isWindows();
        if (!isForWindows && (file.isAnyCpu() || own.cpu == Cpu::Unknown || own.cpu == target_.platform.cpu))
            return std::nullopt;
        return Objection{
            FindingCode::WrongArchitecture,
            fmt::format("is built for {}", isForWindows ? describe(own) : std::string(describe(own.cpu))),
            {.evidence = {fmt::format("The process is {}, so .NET refuses the assembly.",
                                      describe(target_.platform))},
             .fixes = {
                 {isForWindows
                      ? "It is C++/CLI, so run the program on Windows"
                      : fmt::format(
                            "Use its build for {} or for any CPU, or set the program's PlatformTarget to {}",
                            describe(target_.platform.cpu), describe(own.cpu))}}}};
    }

    void addPlaces(const std::string& path, const NativeImport& import, Opening& opening) const {
        const std::uint32_t flags = import.searchFlags.value_or(NativeImport::besideAssembly);
        const std::vector<std::string> spellings =
            spellingsOfImport(replaced(import.library, "\\", "/"), target_);
        opening.step.flags = (flags & load_flag::anySearchFlag) != 0 ? flags & load_flag::anySearchFlag
                                                                     : load_flag::alteredSearchPath;
        std::vector<std::string> folders =
            application_.isOfFramework ? std::vector<std::string>() : nativeFolders_;
        if ((flags & NativeImport::besideAssembly) != 0)
            appendUnique(folders, std::string(folderOf(path)));
        for (const std::string& name : spellings) {
            for (const std::string& folder : isAbsolute(name) ? std::vector<std::string>() : folders)
                opening.places.push_back({lexicallyNormal(joinPath(folder, name))});
            if (!isAbsolute(name) || target_.isMacOs())
                opening.places.push_back({name, {}, true});
            else if (!target_.isClean())
                opening.places.push_back(
                    {target_.isWindows() ? target_.programsPath(name) : target_.locate(name).value_or(name)});
        }
        const bool isBare = !osOfLibraryName(import.library) && !target_.isWindows() && spellings.size() > 2;
        opening.step.path = !isBare ? (target_.isWindows() ? spellings.front() : import.library)
                                    : spellings[import.library.starts_with("lib") ? 0 : 1];
    }

    Opening openingOf(const std::string& path, const Assembly& assembly,
                      const std::vector<const NativeImport*>& imports, bool isOnlyLibrary) {
        const std::string& library = imports.front()->library;
        const bool isOwn = std::ranges::any_of(
            imports, [&](const NativeImport* import) { return isCalledByProgram(path, *import); });
        Opening opening;
        opening.step.symptom =
            fmt::format("{} calls it through P/Invoke; the first such call throws.", fileNameOf(path));
        addPlaces(path, *imports.front(), opening);
        imported_.insert(stemOfImport(library));
        const bool loadsByHand = assembly.loadsByHand || ownLoadsByHand_;
        const bool isReached = std::ranges::any_of(opening.places, [&](const Opening::Place& place) {
            const Binary* file = place.isForSystem ? nullptr : context_.files.open(place.path).binary;
            return file != nullptr && file->identity.isBinary() &&
                   suits({place.path, file->identity.platforms}, target_.platform);
        });
        if (const std::string fitting = loadsByHand && !isReached ? shipped_.fittingFile(library) : "";
            !fitting.empty()) {
            opening.places.push_back({fitting});
            opening.step.guess =
                fmt::format("The code that loads libraries by hand picks {}", displayPath(fitting));
        }
        opening.whenAbsent = shipped_.adviceOnAbsent(*imports.front(), path, chosen_);
        const bool isForAnother = isOfAnotherOs(library, target_.platform.os);
        const bool isPlain = !assembly.testsPlatform && !loadsByHand && !isForAnother;
        if (shipped_.isMeantForAll(library) || (isPlain && (isOwn || (isOnlyLibrary && isUsedByOwn(path))))) {
            opening.step.stake = Stake::Essential;
        } else if (isOwn) {
            opening.step.stake = Stake::Undecided;
            opening.step.guess =
                loadsByHand ? "The code that loads libraries by hand does not supply it"
                            : "The program makes such a call on this system, and does not catch its failure";
        } else {
            opening.step.stake = isPlain ? Stake::Optional : Stake::Delayed;
            opening.step.role = "Only some calls need it, perhaps only on another system.";
        }
        const bool isSure = !assembly.testsPlatform && !application_.named.contains(path);
        for (const NativeImport* import : imports)
            opening.calls.push_back(callOf(*import, !isCalledByProgram(path, *import) ? Stake::Delayed
                                                    : isSure                          ? Stake::Essential
                                                                                      : Stake::Optional));
        return opening;
    }

    Opening::Call callOf(const NativeImport& import, Stake stake) const {
        Opening::Call call{{import.function}, stake};
        if (target_.isWindows() && !import.suffix.empty())
            call.spellings.push_back(import.function + import.suffix);
        if (target_.isWindows() && target_.platform.cpu == Cpu::X86)
            call.spellings.push_back('_' + import.function + '@');
        return call;
    }

    /// A self-contained program brings .NET's own libraries, of which every start needs a few.
    void addRuntime(Plan& plan) {
        for (const DotNetAsset* asset : chosen_) {
            const std::string name(fileNameOf(asset->path));
            if (!asset->isNative || !asset->isOfRuntime || !isListed(name, "dotnet-essentials"))
                continue;
            process_.steps.push_back({.path = asset->path, .flags = load_flag::alteredSearchPath});
            if (!context_.files.isFile(asset->path))
                process_.lost.push_back(
                    {name,
                     std::string(fileNameOf(application_.folder)),
                     "The deps.json lists it as a part of .NET.",
                     {"Publish or install the program again, and copy its whole folder"}});
            appendUnique(plan.notChecked, "The libraries of .NET itself that not every program needs");
        }
    }

    /// A folder without a deps.json may hold anything else too, so there only what is imported belongs to
    /// .NET.
    void takeNatives(std::vector<const Library*>& libraries, Plan& plan) {
        const auto isAssembly = [&](const Library& library) {
            return holds(application_.assemblies, library.path);
        };
        const auto isOtherProgram = [&](const Library& library) {
            return holds(libraries, &library) && isProgram(library, context_.files) &&
                   !isListed(fileNameOf(library.path), "dotnet-supplies");
        };
        const auto belongs = [&](const Library& library) {
            return application_.holds(library) && !plan.explained.contains(&library) &&
                   (isAssembly(library) ||
                    (imported_.contains(stemOfImport(library.path)) && !library.named) ||
                    (!application_.assets.files.empty() && !library.named &&
                     library.path != application_.launcher && !isOtherProgram(library)) ||
                    application_.folder.empty());
        };
        std::vector<std::string> others;
        std::set<const Library*> taken;
        for (const Library& library : context_.inputs.libraries)
            if (belongs(library))
                taken.insert(&library);
        for (const Library* library :
             takeLibraries(libraries, [&](const Library& each) { return taken.contains(&each); })) {
            const Binary& file = *context_.files.open(library->path).binary;
            if ((file.pe && file.pe->isManaged()) || imported_.contains(stemOfImport(library->path)) ||
                isListed(file.name(), "dotnet-supplies"))
                continue;
            if (isProgram(*library, context_.files) ||
                (contains(library->path, "/runtimes/") && !isChosen(library->path)))
                others.emplace_back(file.name());
            else if (assemblies_.empty())
                process_.steps.push_back({.path = library->path, .flags = load_flag::alteredSearchPath});
            else
                process_.steps.push_back(
                    {.path = library->path,
                     .stake = Stake::Optional,
                     .flags = load_flag::alteredSearchPath,
                     .role = fmt::format("No P/Invoke names {}, so the program may do without it.",
                                         file.name())});
        }
        if (!others.empty())
            plan.notChecked.push_back("Other programs, and builds that .NET does not pick: " +
                                      listOf(others));
        // A package of natives alone is judged like any other archive.
        if (!assemblies_.empty())
            plan.explained.insert(taken.begin(), taken.end());
    }

    const Context& context_;
    const Machine& target_;
    const DotNetApplication& application_;
    Process process_;
    std::vector<const DotNetAsset*> chosen_;
    ShippedNatives shipped_;
    std::vector<std::string> nativeFolders_;
    std::map<std::string, const Assembly&> assemblies_;
    /// The paths of the program's own assemblies, and the names of those that they use.
    std::set<std::string> own_;
    std::set<std::string> usedByOwn_;
    bool ownLoadsByHand_ = false;
    bool ownTestsPlatform_ = false;

    std::set<std::string> imported_;
    std::vector<std::string> skipped_;
};

} // namespace

Process planDotNetApplication(const Context& context, const DotNetApplication& application,
                              const HostProgram& host, std::vector<const Library*>& libraries, Plan& plan) {
    return ImportPlanner(context, application, host).run(libraries, plan);
}

} // namespace loadlens
