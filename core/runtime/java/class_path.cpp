#include "runtime/java/class_path.h"

#include "model/paths.h"
#include "model/text.h"
#include "system/parallel.h"

#include <utility>

namespace loadlens {
namespace {

/// Where a war and a Spring Boot jar have the application's own classes.
bool isInApplicationFolder(std::string_view entry) {
    return entry.starts_with("BOOT-INF/classes/") || entry.starts_with("WEB-INF/classes/");
}

bool isClassEntry(std::string_view name) {
    // A class for a newer Java may never be the one that runs.
    return name.ends_with(".class") && !name.starts_with("META-INF/") && !name.ends_with("module-info.class");
}

void addName(Jar::Names& names, std::string_view name) {
    if (!names.contains(name))
        names.emplace(name);
}

class JarReader {
public:
    explicit JarReader(Jar& jar) : jar_(jar) {}

    void readArchive(const Progress& progress) {
        const Archive& archive = *jar_.archive;
        jar_.coordinates = coordinatesOf(archive);
        const std::string main = replaced(manifestValue(archive, "Main-Class"), ".", "/");
        // A class of the unnamed package has no kin.
        const auto parts = split(main, "/");
        jar_.programPrefix = parts.size() > 2    ? std::string(parts[0]) + '/' + std::string(parts[1]) + '/'
                             : parts.size() == 2 ? std::string(parts[0]) + '/'
                                                 : main;
        EntryReader reader;
        for (const Archive::Entry& entry : archive.entries())
            if (entry.name.starts_with("META-INF/maven/") && entry.name.ends_with("/pom.xml")) {
                addDeclared(reader.read(archive, entry, longestClassFile).text());
            } else if (isClassEntry(entry.name)) {
                progress.throwIfStopped();
                add(reader.read(archive, entry, longestClassFile),
                    isInApplicationFolder(entry.name) ||
                        (!main.empty() && folderOf(entry.name) == folderOf(main)));
            }
        finish();
    }

    void readFiles(const std::vector<std::string>& paths, const Progress& progress) {
        for (const std::string& path : paths) {
            progress.throwIfStopped();
            const OpenedFile file = openFile(path);
            add(Bytes(file.mapping.span()).slice(0, longestClassFile), true);
        }
        finish();
    }

private:
    void addDeclared(std::string_view pom) {
        constexpr std::string_view tag = "<artifactId>";
        for (auto at = pom.find(tag, pom.find("<dependencies>")); at != std::string_view::npos;
             at = pom.find(tag, at + 1))
            addName(jar_.declaredArtifacts,
                    pom.substr(at + tag.size(), pom.find('<', at + 1) - at - tag.size()));
        jar_.declaredArtifacts.erase(jar_.coordinates.artifact);
    }

    void add(Bytes bytes, bool isOfApplication) {
        constexpr std::size_t longestName = 1000;
        const auto file = readClassFile(bytes);
        if (!file)
            return;
        const auto package = folderOf(file->name);
        addName(jar_.packages, package);
        recognise(file->name);
        isOfApplication = isOfApplication || (hasMainMethod(*file) && jar_.isOwn(file->name));
        if (isOfApplication)
            addName(jar_.applicationClasses, file->name);
        for (std::size_t index = 1; index < file->constants.size(); ++index) {
            const auto used = file->classAt(index).substr(0, longestName);
            if (!used.empty() && !used.starts_with("java/") && !used.starts_with('[')) {
                if (const auto usedPackage = folderOf(used); usedPackage != package)
                    addName(jar_.usedPackages, usedPackage);
                if (isOfApplication)
                    addName(jar_.applicationUses, folderOf(used));
            }
            const MethodName called =
                isOfApplication || !jar_.readsArchives ? file->methodAt(index) : MethodName{};
            jar_.readsArchives = jar_.readsArchives || called.name.starts_with("getResource") ||
                                 called.name.starts_with("getSystemResource") ||
                                 called.owner.starts_with("java/util/zip/Zip") ||
                                 called.owner.starts_with("java/util/jar/");
            if (isOfApplication && !called.name.empty() && !called.owner.starts_with("java/") &&
                called.owner.size() + called.name.size() < longestName)
                jar_.applicationCalls.insert(std::string(called.owner) + '.' + std::string(called.name));
        }
        if (auto described = describeClass(*file))
            jar_.classes.push_back(std::move(*described));
    }

    void recognise(std::string_view className) {
        static const auto rowsOfSimpleName = [] {
            std::unordered_multimap<std::string_view, const JavaPackage*> rows;
            for (const JavaPackage& row : javaPackages())
                rows.emplace(fileNameOf(row.knownBy), &row);
            return rows;
        }();
        const auto [first, last] = rowsOfSimpleName.equal_range(fileNameOf(className));
        for (auto each = first; each != last; ++each) {
            const JavaPackage& row = *each->second;
            const auto plain = trim(row.knownBy, "*");
            if (plain.size() == row.knownBy.size() ? className != plain : !className.ends_with(plain))
                continue;
            const auto relocation = className.substr(0, className.size() - plain.size());
            JavaPackage& known = jar_.known.emplace_back(row);
            known.knownBy = className;
            if (plain.size() != row.knownBy.size()) {
                known.covers = replaced(row.covers, "*", relocation);
                known.wayIn = replaced(row.wayIn, "*", replaced(relocation, "/", "."));
                // Netty puts the same prefix before the names of its libraries.
                known.libraries = replaced(row.libraries, "*netty_",
                                           replaced(replaced(relocation, "_", "*"), "/", "_") + "netty_");
            }
        }
        if (const auto parts = className.starts_with("org/bytedeco/") ? split(className, "/")
                                                                      : std::vector<std::string_view>();
            parts.size() == 5 && parts[3] == "global" && jar_.packageCovering(className) == nullptr)
            jar_.known.push_back(javaCppPackage(parts[2]));
    }

    /// JNA may bind a class that never names it, since the call of Native.register can be anywhere.
    void leaveToJna() {
        const auto usesJni = [](const JavaClass& each) {
            return std::ranges::any_of(
                each.loads, [](const LibraryLoad& load) { return load.way <= LibraryLoad::Way::ByPath; });
        };
        std::set<std::string> registered;
        for (const JavaClass& each : jar_.classes)
            for (const LibraryLoad& load : each.loads)
                if (load.way == LibraryLoad::Way::ThroughJna)
                    registered.insert(load.boundClass);
        const bool onlyJna = jar_.usedPackages.contains("com/sun/jna") &&
                             !jar_.packages.contains("com/sun/jna") &&
                             std::ranges::none_of(jar_.classes, usesJni);
        for (JavaClass& each : jar_.classes)
            if (onlyJna || registered.contains(each.name))
                for (JavaClass::Method& method : std::exchange(each.nativeMethods, {}))
                    each.jnaFunctions.push_back(std::move(method.name));
    }

    void finish() {
        leaveToJna();
        const auto depthOf = [](const std::string& package) {
            return package.empty() ? 0 : 1 + std::ranges::count(package, '/');
        };
        // The row that speaks for the fewest classes comes first.
        std::ranges::sort(jar_.known, {}, [](const JavaPackage& row) {
            return std::pair(-static_cast<int>(row.covers.size()), std::string_view(row.knownBy));
        });
        if (jar_.packages.empty())
            return;
        const auto least = depthOf(*std::ranges::min_element(jar_.packages, {}, depthOf));
        for (const std::string& package : jar_.packages)
            if (depthOf(package) == least)
                jar_.topPackages.insert(package);
    }

    Jar& jar_;
};

bool anyStartsWith(const Jar::Names& names, std::string_view prefix) {
    const auto first = names.lower_bound(trim(prefix, "/"));
    return first != names.end() && (*first + '/').starts_with(prefix);
}

} // namespace

std::string Jar::name() const {
    return std::string(fileNameOf(path));
}

const JavaPackage* Jar::packageCovering(std::string_view className) const {
    const auto row = std::ranges::find_if(known, [&](const JavaPackage& package) {
        return !package.covers.empty() &&
               (package.covers.starts_with('*') ? contains(className, trim(package.covers, "*"))
                                                : className.starts_with(package.covers));
    });
    return row != known.end() ? &*row : nullptr;
}

ClassPath::ClassPath(const Inputs& inputs, const Progress& progress) {
    // A class path has its folders of classes before its jars.
    for (const auto& [folder, files] : inputs.classFiles)
        jars_.push_back({.path = folder});
    for (const auto& archive : inputs.archives)
        if (archive->kind() == ArchiveKind::Jar)
            jars_.push_back({.path = archive->path(), .archive = archive.get()});
    const Progress quiet{{}, progress.stop};
    inParallel(jars_.size(), progress, [&](std::size_t i, bool onCallersThread) {
        if (onCallersThread)
            progress.report("Reading classes", i, jars_.size());
        if (jars_[i].archive != nullptr)
            JarReader(jars_[i]).readArchive(quiet);
        else
            JarReader(jars_[i]).readFiles(inputs.classFiles.at(jars_[i].path), quiet);
    });
    for (const Jar& jar : jars_)
        for (const JavaClass& each : jar.classes)
            classes_.try_emplace(each.name, &each, &jar);
    markDependencies();
}

void ClassPath::markDependencies() {
    std::unordered_set<std::string_view> usedFromOutside;
    std::unordered_set<std::string_view> declared;
    std::unordered_map<std::string_view, int> holders;
    for (const Jar& jar : jars_) {
        for (const std::string& package : jar.packages)
            ++holders[package];
        declared.insert(jar.declaredArtifacts.begin(), jar.declaredArtifacts.end());
        for (const std::string& package : jar.usedPackages)
            if (!jar.packages.contains(package))
                usedFromOutside.insert(package);
    }
    for (Jar& jar : jars_) {
        // A jar may slip a class into a package of one that it uses.
        const auto isItsAlone = [&](const std::string& package) { return holders[package] == 1; };
        const bool hasOwnPackage = std::ranges::any_of(jar.packages, isItsAlone);
        jar.isDependency = std::ranges::any_of(jar.packages, [&](const std::string& package) {
            return usedFromOutside.contains(package) && (!hasOwnPackage || isItsAlone(package));
        });
        jar.isDeclared = declared.contains(jar.coordinates.artifact);
        // Many libraries can be run as tools.
        if ((jar.isDependency || jar.isDeclared) && jar.archive != nullptr)
            jar.applicationClasses = jar.applicationUses = jar.applicationCalls = {};
    }
}

bool ClassPath::hasClasses() const {
    return std::ranges::any_of(jars_, [](const Jar& jar) { return !jar.packages.empty(); });
}

const Jar* ClassPath::jarHolding(std::string_view path) const {
    const Jar* holder = nullptr;
    for (const Jar& jar : jars_)
        if (path.starts_with(jar.path) &&
            isWithin(path, jar.archive != nullptr ? jar.path + '!' : jar.path) &&
            (holder == nullptr || jar.path.size() > holder->path.size()))
            holder = &jar;
    return holder;
}

std::pair<const JavaClass*, const Jar*> ClassPath::find(std::string_view className) const {
    const auto found = classes_.find(className);
    return found != classes_.end() ? found->second : std::pair<const JavaClass*, const Jar*>();
}

bool ClassPath::isSubject(const Jar& jar) const {
    return !jar.isDependency && std::ranges::none_of(jars_, [&](const Jar& other) {
        return &other != &jar && (!other.applicationClasses.empty() ||
                                  (other.declaredArtifacts.contains(jar.coordinates.artifact) &&
                                   !other.coordinates.isKinOf(jar.coordinates)));
    });
}

bool ClassPath::isOnlySubject(const Jar& jar) const {
    return !jar.isDependency && std::ranges::none_of(jars_, [&](const Jar& other) {
        return &other != &jar && !other.isDependency && !other.usedPackages.empty() &&
               (!other.isDeclared || other.coordinates.isKinOf(jar.coordinates));
    });
}

bool ClassPath::hasApplication() const {
    return std::ranges::any_of(jars_, [](const Jar& jar) { return !jar.applicationClasses.empty(); });
}

bool ClassPath::isUsedByApplication(std::string_view prefix) const {
    return std::ranges::any_of(jars_,
                               [&](const Jar& jar) { return anyStartsWith(jar.applicationUses, prefix); });
}

bool ClassPath::isCalledByApplication(std::string_view method) const {
    return std::ranges::any_of(jars_, [&](const Jar& jar) {
        if (!method.starts_with('.'))
            return jar.applicationCalls.contains(method);
        return std::ranges::any_of(jar.applicationCalls,
                                   [&](const std::string& call) { return call.ends_with(method); });
    });
}

bool ClassPath::isCalled(const JavaClass& each, const Jar& jar) const {
    const auto usesPackage = [&](const Jar& user) {
        return user.applicationUses.contains(folderOf(each.name));
    };
    return jar.applicationClasses.contains(each.name) ||
           ((each.isPublic || jar.packages.size() == 1) && std::ranges::any_of(jars_, usesPackage));
}

bool ClassPath::isMain(const JavaClass& each, const Jar& jar) const {
    // A library that has much else keeps an optional helper out of sight.
    return isCalled(each, jar) || (jar.isOwn(each.name) && jar.topPackages.contains(folderOf(each.name)) &&
                                   (each.isPublic || jar.packages.size() == 1));
}

bool ClassPath::isKnownLibrary(std::string_view path) const {
    return std::ranges::any_of(jars_, [&](const Jar& jar) {
        return std::ranges::any_of(
            jar.known, [&](const JavaPackage& row) { return !row.covers.empty() && row.owns(path); });
    });
}

bool ClassPath::loadsAnything(LibraryLoad::Way way) const {
    return std::ranges::any_of(classes_, [&](const auto& entry) {
        const auto& loads = entry.second.first->loads;
        return std::ranges::find(loads, way, &LibraryLoad::way) != loads.end();
    });
}

bool anyClass(const Jar& jar, const std::function<bool(const ClassFile&)>& visit) {
    EntryReader reader;
    return jar.archive != nullptr &&
           std::ranges::any_of(jar.archive->entries(), [&](const Archive::Entry& entry) {
               const auto file = isClassEntry(entry.name)
                                     ? readClassFile(reader.read(*jar.archive, entry, longestClassFile))
                                     : std::nullopt;
               return file && visit(*file);
           });
}

bool anyClassStrings(const Jar& jar, const std::function<bool(const std::vector<std::string_view>&)>& visit) {
    return anyClass(jar, [&](const ClassFile& file) {
        constexpr std::size_t longestString = 1000;
        std::vector<std::string_view> strings;
        for (std::size_t index = 1; index < file.constants.size(); ++index)
            if (const auto text = file.stringAt(index); !text.empty())
                strings.push_back(text.substr(0, longestString));
        return visit(strings);
    });
}

bool mentionsAnywhere(const Jar& jar, std::string_view word) {
    const auto holdsWord = [lower = lowerAscii(word)](std::string_view text) {
        return contains(lowerAscii(text), lower);
    };
    const auto anyHoldsWord = [&](const auto& strings) { return std::ranges::any_of(strings, holdsWord); };
    if (std::ranges::any_of(jar.classes, anyHoldsWord, &JavaClass::strings) ||
        anyClassStrings(jar, anyHoldsWord))
        return true;
    constexpr std::size_t longestList = 1U << 16U;
    EntryReader reader;
    return jar.archive != nullptr &&
           std::ranges::any_of(jar.archive->entries(), [&](const Archive::Entry& entry) {
               const Bytes bytes =
                   entry.name.ends_with(".class") ? Bytes() : reader.read(*jar.archive, entry, longestList);
               return !identify(bytes).isBinary() && holdsWord(bytes.text());
           });
}

} // namespace loadlens
