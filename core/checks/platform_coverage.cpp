#include "checks/blame.h"
#include "checks/copies.h"
#include "knowledge/java_packages.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/java/java_planning.h"
#include "runtime/python/import_walk.h"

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
    for (const std::string& path : analysis.launch.inputs)
        packages[path] = {path, true, {}};
    std::set<std::string_view> archives;
    for (const auto& archive : analysis.inputs.archives)
        archives.insert(archive->path());
    for (const Library& library : analysis.inputs.libraries) {
        // The launcher in front of a jar need not be for the CPU of the Java that it starts.
        if (archives.contains(library.path) || analysis.plan.explained.contains(&library))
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

Finding nothingFor(const Package& package, const Platform& platform, Severity severity) {
    const std::string name(fileNameOf(package.path));
    Finding finding{FindingCode::NoNativeForPlatform, severity, Certainty::Proven, name};
    finding.message = fmt::format("{} has nothing for {}", name, describe(platform));
    finding.cause = fmt::format("Some inputs have nothing for {}", describe(platform));
    finding.evidence = {fmt::format("{} is built for {}", name, describePlatforms(package.libraries))};
    const Library& first = *package.libraries.front();
    if (const auto known = javaPackageOwning(first.path); known && !known->artifact.empty())
        finding.fixes = {fixToAddNatives(*known, platform, {})};
    else if (first.archive != nullptr && first.archive->kind() == ArchiveKind::Wheel)
        finding.fixes = {{fmt::format("Install it with pip on {}, which picks the wheel for that platform",
                                      describe(platform))}};
    else
        finding.fixes = {{fmt::format("To run it on {1}, get the {0} for that platform",
                                      first.archive != nullptr ? "package" : "build", describe(platform))}};
    return finding;
}

Severity severityOfForeign(const Analysis& analysis, const Package& package) {
    const Archive* archive = package.libraries.front()->archive;
    const ArchiveKind kind = archive != nullptr ? archive->kind() : ArchiveKind::Plain;
    const auto isNamed = [&](const auto& test) {
        return std::ranges::any_of(package.libraries,
                                   [&](const Library* library) { return test(library->path); });
    };
    const bool isAskedAbout = package.named || analysis.selection.libraries.empty();
    // A wheel for any platform may carry helpers for some, and a jar may carry tools.
    const bool mayBeForAny = archive == nullptr
                                 ? analysis.inputs.sites.contains(package.path)
                                 : kind == ArchiveKind::Wheel && archive->path().ends_with("-any.whl");
    if (mayBeForAny && !isNamed(python::isNamedAsExtension))
        return Severity::Note;
    if (kind == ArchiveKind::Wheel)
        return isAskedAbout ? Severity::Error : Severity::Warning;
    // Beside classes, natives matter only if those need them, and the runtime has seen to that.
    if (kind == ArchiveKind::Jar && analysis.plan.classPath->hasClasses())
        return isNamed([](const std::string& path) { return osOfLibraryName(path).has_value(); })
                   ? Severity::Warning
                   : Severity::Note;
    return analysis.selection.asked && isAskedAbout ? Severity::Error : Severity::Warning;
}

/// What builds for different platforms share: a wheel's project, or else the library's name.
std::string purposeOf(const Library& library) {
    if (library.archive == nullptr || library.archive->kind() != ArchiveKind::Wheel)
        return stemOfLibrary(fileNameOf(library.path));
    const auto name = fileNameOf(library.archive->path());
    return lowerAscii(name.substr(0, name.find('-'))) + ".whl";
}

Finding noNativeCode(const Archive& archive) {
    const std::string name(fileNameOf(archive.path()));
    return {.code = FindingCode::NoNativeForPlatform,
            .severity = Severity::Note,
            .subject = name,
            .message = name + " holds no native code",
            .cause = "The archives hold no native code"};
}

bool hasUnjudgedEntry(const Inputs& inputs, const Archive& archive) {
    const std::string top = archive.path() + '!';
    return std::ranges::any_of(inputs.unjudged, [&](const UnjudgedFile& file) {
        return file.mayBeLoaded() && isWithin(file.path, top);
    });
}

} // namespace

void checkHostRelease(const Analysis& analysis, Findings& findings) {
    const auto isForAnother = [](const Link& link) {
        return link.from == none && link.step != nullptr && !link.step->builtForRelease.empty();
    };
    for (const Blame& blame : blameLinks(analysis.graph, isForAnother)) {
        const HostProgram& host = *blame.link.process->host;
        const std::string release =
            fmt::format("{} {}", host.rules().product, blame.link.step->builtForRelease);
        Finding finding = findingFor(analysis, blame, FindingCode::NoNativeForPlatform);
        finding.message = fmt::format("{} is built for {}", blame.node.name, release);
        finding.cause = "Modules are built for " + release;
        finding.evidence.push_back(
            fmt::format("{} {} does not look for such a file, and says that the module is not found.",
                        host.rules().product, host.info.version));
        finding.fixes = {
            {fmt::format("Install the package again with the {} that runs it", host.rules().product)}};
        findings.push_back(std::move(finding));
    }
}

void checkPlatformCoverage(const Analysis& analysis, Findings& findings) {
    const Selection& selection = analysis.selection;
    if (analysis.inputs.libraries.empty() && analysis.plan.processes.empty() &&
        analysis.plan.findings.empty())
        for (const auto& archive : analysis.inputs.archives)
            if (archive->kind() != ArchiveKind::Plain && !hasUnjudgedEntry(analysis.inputs, *archive))
                findings.push_back(noNativeCode(*archive));

    const Platform& judged = selection.platform;
    const bool elsewhere =
        !selection.asked && (judged.os != analysis.here.os || judged.cpu != analysis.here.cpu);
    if (!elsewhere && selection.libraries.size() == analysis.inputs.libraries.size())
        return;
    std::set<std::string> purposesJudged;
    for (const Library* library : selection.libraries)
        purposesJudged.insert(purposeOf(*library));
    // One platform's jar on a class path that also has this platform's is no fault.
    const auto isServed = [&](const Library* library) {
        return library->named ? holds(selection.libraries, library)
                              : purposesJudged.contains(purposeOf(*library));
    };
    const auto runsHere = [&](const Library* library) {
        return !analysis.target.isClean() && library->archive == nullptr &&
               analysis.files.open(library->path).binary->isProgram();
    };
    for (const Package& package : packagesOf(analysis)) {
        const bool served = std::ranges::any_of(package.libraries, isServed);
        const Archive* archive = package.libraries.front()->archive;
        if (!elsewhere && !served && !analysis.plan.accountedFor.contains(archive)) {
            const Severity severity = severityOfForeign(analysis, package);
            findings.push_back(nothingFor(package, judged, severity));
            const bool fatal = severity == Severity::Error;
            if (!fatal)
                findings.back().evidence.emplace_back(notJudged);
        } else if (elsewhere && !countPlatforms(package.libraries).empty() &&
                   !(served && std::ranges::all_of(package.libraries, runsHere))) {
            // A gate on clean machines must not hang on which machine runs it.
            const bool isGate = analysis.request.clean && analysis.request.strict;
            Finding& finding = findings.emplace_back(
                nothingFor(package, analysis.here, isGate ? Severity::Note : Severity::Warning));
            finding.message += ", this machine";
            finding.cause += ", this machine";
            finding.evidence.push_back(served ? fmt::format("The verdict is for {}.", describe(judged))
                                              : notJudged);
        }
    }
}

} // namespace loadlens
