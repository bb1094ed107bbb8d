#include "runtime/python_distributions.h"

#include "binary/identify.h"
#include "model/paths.h"
#include "model/text.h"

namespace loadlens {
namespace {

bool runsAtStartUp(std::string_view entry) {
    const auto name = fileNameOf(entry);
    return name.ends_with(".pth") || (name.ends_with(".py") && std::ranges::count(entry, '/') <= 2 &&
                                      (contains(name, "init") || contains(name, "load") ||
                                       contains(name, "dll") || contains(name, "bootstrap")));
}

bool loadsLibraries(std::string_view source) {
    return contains(source, "add_dll_directory") || contains(source, "CDLL(") ||
           contains(source, "WinDLL(") || contains(source, "LoadLibrary");
}

std::vector<std::string_view> recordsListing(const std::string& site, std::string_view package,
                                             Files& files) {
    const std::string start = std::string(package) + '/';
    std::vector<std::string_view> records;
    // Most distributions are named after their package, which saves reading the others.
    for (const std::string& pattern : {std::string(package) + "*.dist-info", std::string("*.dist-info")}) {
        for (const FolderEntry& entry : files.list(site))
            if (matchesPattern(entry.name, pattern))
                if (const auto text = files.text(joinPath(site, entry.name + "/RECORD"));
                    text.starts_with(start) || contains(text, '\n' + start))
                    records.push_back(text);
        if (!records.empty())
            break;
    }
    return records;
}

} // namespace

bool loadsByHand(const Archive& wheel) {
    constexpr std::size_t longestSource = 1U << 20U;
    return std::ranges::any_of(wheel.entries(), [&](const Archive::Entry& entry) {
        return runsAtStartUp(entry.name) && loadsLibraries(Bytes(wheel.read(entry, longestSource)).text());
    });
}

bool isInstalled(const std::string& site, std::string_view package, Files& files) {
    return !recordsListing(site, package, files).empty();
}

InstalledPackage readInstalledPackage(const std::string& site, std::string_view package, Files& files) {
    InstalledPackage installed;
    for (const auto record : recordsListing(site, package, files))
        for (const auto line : split(record, "\n")) {
            const auto entry = line.substr(0, line.find(','));
            if (osOfLibraryName(fileNameOf(entry)))
                appendUnique(installed.libraryFolders, lexicallyNormal(joinPath(site, folderOf(entry))));
            else if (!installed.loadsByHand && runsAtStartUp(entry))
                installed.loadsByHand = loadsLibraries(files.text(joinPath(site, entry)));
        }
    return installed;
}

} // namespace loadlens
