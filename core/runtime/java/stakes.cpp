// Jars carry libraries that few users need: one for each toolkit, each CPU feature, each of fifty modules.

#include "binary/jni_names.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/java_planning.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// A library whose stake is still open.
struct Part {
    LoadStep* step = nullptr;
    const Binary* file = nullptr;
    bool isJni = false;
    std::vector<std::pair<const JavaClass*, const Jar*>> served = {};
};

void makeOptional(LoadStep& step, std::string role) {
    step.stake = Stake::Optional;
    step.role = std::move(role);
}

void makeAlternatives(const std::vector<const Part*>& parts) {
    std::vector<std::string> names;
    for (const Part* part : parts)
        appendUnique(names, std::string(fileNameOf(part->step->path)));
    const std::string choice = names.size() == 1 ? "the builds of " + names.front() : listOf(names);
    for (const Part* part : parts) {
        makeOptional(*part->step, fmt::format("One of {} is enough.", choice));
        part->step->choice = choice;
    }
}

bool toleratesFailure(const Jar& jar) {
    bool loads = false;
    for (const JavaClass& each : jar.classes)
        for (const LibraryLoad& load : each.loads) {
            if (!load.tolerated)
                return false;
            loads = true;
        }
    return loads;
}

/// The libraries of one archive.
class ArchiveStakes {
public:
    ArchiveStakes(const ClassPath& classPath, const Machine& target, std::vector<Part> parts)
        : classPath_(classPath), target_(target), open_(std::move(parts)),
          jar_(classPath.jarHolding(open_.front().step->path)),
          hasJni_(std::ranges::any_of(open_, &Part::isJni)) {}

    void assign() {
        assignKnown();
        if (std::ranges::any_of(open_, [](const Part& part) { return !isPlugIn(*part.file); }))
            settle([](const Part& part) { return isPlugIn(*part.file); },
                   "It is a plug-in, which loads only when it is asked for.");
        if (jar_ == nullptr)
            return;
        if (jar_->isDependency && toleratesFailure(*jar_))
            settle([](const Part&) { return true; },
                   fmt::format("{} catches the failure, and can go on without it.", jar_->name()));
        if (hasJni_)
            assignHelpers();
        assignByClasses();
    }

private:
    /// Makes the parts that pass the test optional.
    void settle(const std::function<bool(const Part&)>& test, const std::string& role) {
        std::erase_if(open_, [&](const Part& part) {
            const bool passes = test(part);
            if (passes)
                makeOptional(*part.step, role);
            return passes;
        });
    }

    void assignKnown() {
        std::vector<const JavaPackage*> owners;
        std::set<const LoadStep*> settled;
        const auto assignRow = [&](const JavaPackage& row) {
            // JavaCPP's modules are many, and none of them is the main one.
            if (row.knownBy.empty() || row.need == JavaPackage::Need::System)
                return;
            for (const auto& patterns : row.librariesOn(target_.platform.os)) {
                std::vector<const Part*> matching;
                for (const auto pattern : patterns)
                    for (const Part& part : open_)
                        if (matchesLibrary(part.step->path, pattern) && settled.insert(part.step).second)
                            matching.push_back(&part);
                if (matching.size() > 1)
                    makeAlternatives(matching);
                if (!matching.empty())
                    owners.push_back(&row);
            }
        };
        for (const Jar& jar : classPath_.jars())
            std::ranges::for_each(jar.known, assignRow);
        if (!classPath_.hasClasses())
            std::ranges::for_each(javaPackages(), assignRow);
        std::erase_if(open_, [&](const Part& part) { return settled.contains(part.step); });
        std::erase_if(owners, [](const JavaPackage* row) { return row->need > JavaPackage::Need::Unpacked; });
        if (owners.empty())
            return;
        // In a jar that several projects were merged into, the rest may be another's.
        const auto isOfTheRows = [](const Part& part) {
            return std::ranges::all_of(part.served, [](const auto& served) {
                return served.second->packageCovering(served.first->name) != nullptr;
            });
        };
        settle(isOfTheRows, fmt::format("Only some uses of {} need it.", owners.front()->name));
    }

    /// Beside JNI libraries, the others matter as far as those need them, or as the classes load them.
    void assignHelpers() {
        std::erase_if(open_, [&](const Part& part) {
            if (part.isJni)
                return false;
            const auto namesIt = [name = bareNameOfLibrary(part.step->path)](const JavaClass& each) {
                return std::ranges::any_of(
                    each.strings, [&](const std::string& text) { return bareNameOfLibrary(text) == name; });
            };
            makeOptional(*part.step, "No JNI library needs it, and no class that loads libraries names it.");
            if (jar_->packages.empty() || std::ranges::any_of(jar_->classes, namesIt)) {
                part.step->stake = Stake::Undecided;
                part.step->role.clear();
                part.step->guess = fmt::format("The package's code loads {}", fileNameOf(part.step->path));
            }
            return true;
        });
    }

    /// Builds for the same classes, or of the same name, stand in for each other.
    std::vector<std::vector<const Part*>> variants() const {
        std::vector<std::vector<const Part*>> groups;
        std::map<std::string, std::size_t> groupOfKey;
        for (const Part& part : open_) {
            std::string key = part.served.empty() ? bareNameOfLibrary(part.step->path) : "";
            for (const auto& [served, jar] : part.served)
                key += served->name + ' ';
            const auto [known, fresh] = groupOfKey.try_emplace(key, groups.size());
            if (fresh)
                groups.emplace_back();
            groups[known->second].push_back(&part);
        }
        return groups;
    }

    void assignByClasses() {
        const auto groups = variants();
        const auto isMain = [&](const std::vector<const Part*>& group) {
            const auto& served = group.front()->served;
            return served.empty() || std::ranges::any_of(served, [&](const auto& each) {
                       const auto package = folderOf(each.first->name);
                       return each.second->topPackages.contains(package) ||
                              classPath_.isUsedByApplication(std::string(package) + '/');
                   });
        };
        const bool hasMain = std::ranges::any_of(groups, isMain);
        for (const auto& group : groups) {
            if (group.size() > 1)
                makeAlternatives(group);
            if (groups.size() == 1 || isMain(group))
                continue;
            const std::string package =
                replaced(folderOf(group.front()->served.front().first->name), "/", ".");
            for (const Part* part : group) {
                makeOptional(*part->step, fmt::format("Only the classes in {} need it.", package));
                part->step->choice = hasMain ? "" : "the JNI libraries in " + jar_->name();
            }
        }
    }

    const ClassPath& classPath_;
    const Machine& target_;
    std::vector<Part> open_;
    const Jar* jar_;
    bool hasJni_;
};

} // namespace

std::vector<std::pair<const JavaClass*, const Jar*>> classesServedBy(const Binary& library, Cpu cpu,
                                                                     const ClassPath& classPath) {
    std::set<std::string> names;
    if (classPath.hasClasses() && library.damage.empty() && isJniLibrary(library))
        for (const std::string& symbol : library.exportedNames(cpu))
            if (auto meant = readJniExport(symbol))
                names.insert(std::move(meant->className));
    std::vector<std::pair<const JavaClass*, const Jar*>> served;
    for (const std::string& name : names)
        if (const auto found = classPath.find(name); found.first != nullptr)
            served.push_back(found);
    return served;
}

void assignStakes(const Context& context, const ClassPath& classPath, std::vector<Process>& processes) {
    std::map<std::string_view, std::vector<Part>> partsOfArchive;
    for (Process& process : processes)
        for (LoadStep& step : process.steps)
            if (const Binary* file = context.files.open(step.path).binary;
                step.stake == Stake::Essential && step.role.empty() && file != nullptr &&
                file->damage.empty())
                partsOfArchive[archiveTopOf(step.path)].push_back({.step = &step, .file = file});
    for (auto& [archive, parts] : partsOfArchive) {
        if (archive.empty())
            continue;
        for (Part& part : parts) {
            part.isJni = isJniLibrary(*part.file);
            if (parts.size() > 1)
                part.served = classesServedBy(*part.file, context.target.platform.cpu, classPath);
        }
        ArchiveStakes(classPath, context.target, std::move(parts)).assign();
    }
    // What may fail comes last, so that it wins no name from what must load.
    for (Process& process : processes)
        std::ranges::stable_partition(process.steps,
                                      [](const LoadStep& step) { return step.stake != Stake::Optional; });
}

} // namespace loadlens
