#include "package/typed_inputs.h"

#include "model/paths.h"
#include "model/text.h"
#include "package/files.h"
#include "package/native_signs.h"

#include <loadlens/input_kind.h>
#include <loadlens/request.h>

namespace loadlens {
namespace {

bool leadsToFile(const std::string& typed) {
    return kindOf(fileOnDisk(absolutePath(typed))) != FileKind::Absent;
}

/// Java prints "jar:file:/C:/my%20app/a.jar!/b.dll" for a resource.
std::string withoutUrlScheme(std::string_view typed) {
    typed.remove_prefix(typed.starts_with("jar:file:") ? 4 : 0);
    if (!typed.starts_with("file:/"))
        return std::string(typed);
    typed = typed.substr(typed.find('/'));
    typed.remove_prefix(typed.starts_with("///") ? 2 : 0);
    return replaced(typed.substr(hasDriveLetter(typed.substr(1)) ? 1 : 0), "%20", " ");
}

/// A wildcard also matches a folder's notes and pictures, which are no reason to refuse it.
bool isWorthChecking(const std::string& path) {
    const OpenedFile file = openFile(path);
    const Bytes bytes(file.mapping.span());
    const Identity identity = identify(bytes);
    return file.kind == FileKind::Unreadable || isLibrary(fileNameOf(path), identity) ||
           archiveKindOfName(path) || identity.isArchive() || (mayBeLauncher(bytes) && endsWithZip(bytes));
}

std::vector<std::string> matchesOf(const std::string& typed, bool inClassPath) {
    const std::string pattern = absolutePath(typed);
    std::vector<std::string> matches = Files().expand(pattern);
    // As to Java, "lib/*" does not mean the folders below, and in a class path it means only the jars.
    const bool meansFiles = pattern.ends_with("/*");
    std::erase_if(matches, [&](const std::string& path) {
        if (kindOf(path) == FileKind::Folder)
            return meansFiles;
        return meansFiles && inClassPath ? !endsWithIgnoringCase(path, ".jar") : !isWorthChecking(path);
    });
    return matches;
}

/// False when the element leads nowhere.
bool addElement(const std::string& element, bool inClassPath, std::vector<std::string>& paths) {
    const auto found = leadsToFile(element)     ? std::vector{element}
                       : contains(element, "*") ? matchesOf(element, inClassPath)
                                                : std::vector<std::string>();
    paths.insert(paths.end(), found.begin(), found.end());
    return !found.empty();
}

/// False when it is no class path, or leads to no file.
bool addClassPath(const std::string& typed, TypedInputs& inputs) {
    if (typed.find_first_of(":;") == std::string::npos)
        return false;
    const std::size_t pathsBefore = inputs.paths.size();
    std::vector<std::string> absent;
    for (const std::string& element : splitSearchPath(typed))
        if (!element.empty() && !addElement(element, true, inputs.paths))
            absent.push_back(element);
    if (inputs.paths.size() == pathsBefore)
        return false;
    inputs.absent.insert(inputs.absent.end(), absent.begin(), absent.end());
    return true;
}

} // namespace

TypedInputs expandInputs(const std::vector<std::string>& typed) {
    TypedInputs inputs;
    for (const std::string& each : typed) {
        if (each.empty())
            throw Error("an input's name is empty");
        if (addElement(each, false, inputs.paths))
            continue;
        const std::string path = withoutUrlScheme(each);
        if (path == each && addClassPath(each, inputs))
            continue;
        if (contains(each, "*"))
            throw Error(each + " matches no library, program or archive");
        inputs.paths.push_back(path);
    }
    return inputs;
}

} // namespace loadlens
