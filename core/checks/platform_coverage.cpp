#include "binary/class_file.h"
#include "checks/blame.h"
#include "checks/copies.h"
#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

constexpr const char* notJudged = "It was not judged; check it on its own.";

/// An input, or a jar inside one, that is expected to serve the platform.
struct Package {
    std::string path;
    bool named = false;
    std::vector<const Library*> libraries;
};

std::vector<Package> packagesOf(const Analysis& analysis) {
    std::map<std::string, Package, std::less<>> packages;
    for (const auto& input : analysis.request.inputs) {
        const std::string path = absolutePath(input);
        packages[path] = {path, true, {}};
    }
    std::set<std::string_view> archives;
    for (const auto& archive : analysis.inputs.archives)
        archives.insert(archive->path());
    for (const Library& library : analysis.inputs.libraries) {
        // The launcher in front of a jar need not be for the CPU of the Java that it starts.
        if (archives.contains(library.path))
            continue;
        if (library.archive != nullptr && library.archive->kind() != ArchiveKind::Plain)
            packages.try_emplace(library.archive->path(), Package{library.archive->path(), false, {}});
        for (std::string_view path = library.path; !path.empty(); path = folderOf(path))
            if (const auto package =
                    packages.find(path.ends_with('!') ? path.substr(0, path.size() - 1) : path);
                package != packages.end()) {
                package->second.libraries.push_back(&library);
                break;
            }
    }
    std::vector<Package> result;
    for (auto& [path, package] : packages)
        if (!package.libraries.empty())
            result.push_back(std::move(package));
    return result;
}

std::string platformsOf(const Package& package) {
    std::vector<std::string> names;
    for (const PlatformCount& count : countPlatforms(package.libraries))
        names.push_back(describe(count.platform));
    return names.empty() ? std::string(describe(package.libraries.front()->platforms.front().os))
                         : listOf(names, 12);
}

std::string javaCppClassifierOf(const Platform& platform) {
    return replaced(toString(Platform{platform.os, platform.cpu}), "macos-", "macosx-");
}

/// Of the jar's sibling for the platform; empty when its project's naming is unknown.
std::string classifierOf(const Package& package, const Platform& platform) {
    if (contains(package.libraries.front()->path, "/org/bytedeco/"))
        return javaCppClassifierOf(platform);
    for (const auto entry : nameList("classifiers"))
        if (const auto parts = split(entry, "=");
            matchesPattern(fileNameOf(package.path), parts.front()) &&
            parts.at(1) == toString(Platform{platform.os, platform.cpu, platform.musl}))
            return std::string(parts.back());
    return {};
}

Finding nothingFor(const Package& package, const Platform& platform, Severity severity) {
    const std::string name(fileNameOf(package.path));
    Finding finding{FindingCode::NoNativeForPlatform, severity, Certainty::Proven, name};
    finding.message = fmt::format("{} has nothing for {}", name, describe(platform));
    finding.cause = fmt::format("Some inputs have nothing for {}", describe(platform));
    finding.evidence = {fmt::format("{} is built for {}", name, platformsOf(package))};
    const Library& first = *package.libraries.front();
    if (const std::string classifier = classifierOf(package, platform); !classifier.empty())
        finding.fixes = {{fmt::format("Use the same artifact with the classifier {}; in Maven", classifier),
                          fmt::format("<classifier>{}</classifier>", classifier)}};
    else
        finding.fixes = {{fmt::format("To run it on {1}, get the {0} for that platform",
                                      first.archive != nullptr ? "package" : "build", describe(platform))}};
    return finding;
}

std::vector<std::string> classesWithNativeMethods(const Archive& jar) {
    std::vector<std::string> names;
    for (const auto& entry : jar.entries()) {
        if (!entry.name.ends_with(".class"))
            continue;
        const auto bytes = jar.read(entry, longestClassFile);
        if (const auto file = readClassFile(Bytes(bytes)); file && !file->nativeMethods.empty())
            names.push_back(replaced(file->name, "/", "."));
    }
    return names;
}

Finding noNativeCode(const Analysis& analysis, const Archive& archive) {
    const std::string name(fileNameOf(archive.path()));
    Finding finding{FindingCode::NoNativeForPlatform, Severity::Note, Certainty::Proven, name};
    finding.message = name + " holds no native code";
    finding.cause = "The archives hold no native code";
    const auto classes = classesWithNativeMethods(archive);
    if (classes.empty())
        return finding;
    const Platform& platform = analysis.target.platform;
    finding.severity = Severity::Warning;
    finding.message += ", but its classes need some";
    finding.cause += ", but their classes need some";
    finding.evidence = {fmt::format("{} declares native methods in {}", name, listOf(classes, 2))};
    finding.fixes = {
        {classes.front().starts_with("org.bytedeco.")
             ? fmt::format("Add the same artifact with the classifier {}, and check the jars together",
                           javaCppClassifierOf(platform))
             : fmt::format(
                   "Add the jar or library that holds its native code for {}, and check them together",
                   describe(platform))}};
    return finding;
}

/// JavaCPP's classes and their libraries come in separate jars. Its own library is optional.
bool lacksItsJavaCppJar(const Analysis& analysis, const Archive& jar) {
    const auto preset = std::ranges::find_if(jar.entries(), [](const Archive::Entry& entry) {
        return entry.name.starts_with("org/bytedeco/") && !entry.name.starts_with("org/bytedeco/javacpp/") &&
               folderOf(entry.name).ends_with("/presets");
    });
    if (preset == jar.entries().end())
        return false;
    const std::string package = fmt::format("/{}/", folderOf(folderOf(preset->name)));
    return std::ranges::none_of(analysis.inputs.libraries, [&](const Library& library) {
        return contains(library.path, package) || (library.archive == &jar);
    });
}

bool hasUnjudgedEntry(const Inputs& inputs, const Archive& archive) {
    const std::string top = archive.path() + '!';
    return std::ranges::any_of(inputs.unjudged,
                               [&](const UnjudgedFile& file) { return isWithin(file.path, top); });
}

} // namespace

void checkPythonVersion(const Analysis& analysis, Findings& findings) {
    // A package may hold a module for each of several versions.
    std::set<std::string> importable;
    const auto moduleOf = [&](const Link& link) {
        const Node& node = analysis.graph.nodes[link.to];
        return joinPath(folderOf(node.path), node.name.substr(0, node.name.find('.')));
    };
    const auto isForAnother = [&](const Link& link) {
        const Host& host = link.process->host->info;
        const std::string version = pythonVersionInTag(link.name);
        return link.from == none && host.kind == HostKind::Python && !host.version.empty() &&
               !version.empty() && version != host.version;
    };
    for (const Link& link : analysis.graph.links)
        if (link.from == none && link.process->host->info.kind == HostKind::Python && !isForAnother(link))
            importable.insert(moduleOf(link));
    for (const Blame& blame : blameLinks(analysis.graph, [&](const Link& link) {
             return isForAnother(link) && !importable.contains(moduleOf(link));
         })) {
        const std::string version = pythonVersionInTag(blame.link.name);
        Finding finding = findingFor(analysis, blame, FindingCode::NoNativeForPlatform);
        finding.message = fmt::format("{} is built for Python {}", blame.node.name, version);
        finding.cause = "Modules are built for Python " + version;
        finding.evidence.push_back(
            fmt::format("Python {} does not look for such a file, and raises ModuleNotFoundError.",
                        blame.link.process->host->info.version));
        finding.fixes = {{"Install the package again with the Python that runs it"}};
        findings.push_back(std::move(finding));
    }
}

void checkPlatformCoverage(const Analysis& analysis, Findings& findings) {
    const Selection& selection = analysis.selection;
    const bool noneAtAll = analysis.inputs.libraries.empty() && analysis.request.libraries.empty();
    for (const auto& archive : analysis.inputs.archives)
        if (archive->kind() != ArchiveKind::Plain && (noneAtAll || lacksItsJavaCppJar(analysis, *archive)) &&
            !hasUnjudgedEntry(analysis.inputs, *archive))
            findings.push_back(noNativeCode(analysis, *archive));
    const Platform& judged = selection.platform;
    const bool elsewhere =
        !selection.asked && (judged.os != analysis.here.os || judged.cpu != analysis.here.cpu);
    if (!elsewhere && selection.libraries.size() == analysis.inputs.libraries.size())
        return;
    std::set<std::string> stemsJudged;
    for (const Library* library : selection.libraries)
        stemsJudged.insert(stemOfLibrary(fileNameOf(library->path)));
    // One platform's jar on a class path that also has this platform's is no fault.
    const auto isServed = [&](const Library* library) {
        return library->named ? holds(selection.libraries, library)
                              : stemsJudged.contains(stemOfLibrary(fileNameOf(library->path)));
    };
    const auto runsHere = [&](const Library* library) {
        return analysis.target.kind != MachineKind::Clean && library->archive == nullptr &&
               analysis.files.open(library->path).binary->isProgram();
    };
    for (const Package& package : packagesOf(analysis)) {
        const bool served = std::ranges::any_of(package.libraries, isServed);
        if (!elsewhere && !served) {
            const bool fatal = selection.asked && (package.named || selection.libraries.empty());
            findings.push_back(nothingFor(package, judged, fatal ? Severity::Error : Severity::Warning));
            if (!fatal)
                findings.back().evidence.emplace_back(notJudged);
        } else if (elsewhere && !countPlatforms(package.libraries).empty() &&
                   !(served && std::ranges::all_of(package.libraries, runsHere))) {
            Finding& finding = findings.emplace_back(nothingFor(package, analysis.here, Severity::Warning));
            finding.message += ", this machine";
            finding.cause += ", this machine";
            finding.evidence.push_back(served ? fmt::format("The verdict is for {}.", describe(judged))
                                              : notJudged);
        }
    }
}

} // namespace loadlens
