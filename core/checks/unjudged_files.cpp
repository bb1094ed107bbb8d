#include "checks/checks.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

Finding damagedArchive(const UnjudgedFile& file, Files& files) {
    const std::string name(fileNameOf(file.path));
    const bool needed = file.why == UnjudgedFile::Why::DamagedAndNeeded;
    Finding finding{.code = FindingCode::DamagedFile,
                    .severity = needed ? Severity::Error : Severity::Warning,
                    .subject = name,
                    .message = name + " is damaged, so nothing in it can load",
                    .evidence = {file.describe()},
                    .fixes = {{"Download or build it again; if nothing needs it, remove it"}},
                    .cause = "Archives are damaged, so nothing in them can load"};
    if (files.isInArchive(file.path))
        finding.owner = Owner::Publisher;
    else if (archiveKindOfName(name) == ArchiveKind::Jar)
        finding.evidence.emplace_back("Java passes over such a jar on its class path without a word.");
    return finding;
}

Finding unreadFile(const UnjudgedFile& file, Files& files) {
    const std::string name(fileNameOf(file.path));
    Finding finding{.code = FindingCode::UnreadFile,
                    .severity = Severity::Warning,
                    .certainty = Certainty::Possible,
                    .subject = name,
                    .message = name + " was not read, so the verdict leaves it out",
                    .evidence = {file.describe()},
                    .cause = "Some files were not read, so the verdict leaves them out"};
    if (files.isInArchive(file.path) || files.isFile(file.path))
        finding.fixes = {{"Unpack it with a tool that can, and check what it holds"}};
    return finding;
}

Finding entryWithBackslashes(const std::string& path) {
    const std::string name(fileNameOf(path));
    return {.code = FindingCode::DamagedFile,
            .severity = Severity::Warning,
            .certainty = Certainty::Likely,
            .subject = name,
            .message = fmt::format("Java may not find {} in its jar", name),
            .evidence = {displayPath(path) + " is stored with backslashes between its folders",
                         "Java looks for a resource under a name with slashes. PowerShell's "
                         "Compress-Archive writes backslashes."},
            .fixes = {{"Pack the jar with the jar tool, Maven or Gradle"}},
            .cause = "Java may not find libraries in their jars",
            .owner = Owner::Publisher};
}

} // namespace

void checkUnjudgedFiles(const Analysis& analysis, Findings& findings) {
    for (const UnjudgedFile& file : analysis.inputs.unjudged)
        if (file.why != UnjudgedFile::Why::LeftAside && file.mayBeLoaded())
            findings.push_back(file.isDamaged() ? damagedArchive(file, analysis.files)
                                                : unreadFile(file, analysis.files));
    for (const Library* library : analysis.selection.libraries)
        if (!library->bystander && holds(analysis.inputs.misnamed, library->path))
            findings.push_back(entryWithBackslashes(library->path));
}

} // namespace loadlens
