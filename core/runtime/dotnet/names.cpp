#include "runtime/dotnet/names.h"

#include "knowledge/tables.h"
#include "knowledge/windows_tables.h"
#include "model/paths.h"
#include "model/text.h"

#include <array>

namespace loadlens {

std::string stemOfImport(std::string_view path) {
    std::string name = lowerAscii(split(path, "/\\").back());
    if (osOfLibraryName(name) || name.ends_with(".drv"))
        name.resize(std::min(name.find(".so."), name.rfind('.')));
    return name.starts_with("lib") ? name.substr(3) : name;
}

std::vector<std::string> spellingsOfImport(const std::string& name, const Machine& target) {
    if (target.isWindows()) {
        const bool isComplete = name.ends_with('.') || isOneOf(extensionOf(name), "dll exe");
        return isComplete                        ? std::vector{name}
               : contains(fileNameOf(name), ".") ? std::vector{name + ".dll", name}
                                                 : std::vector{name + ".dll"};
    }
    if (isAbsolute(name))
        return {name};
    const std::string suffix = target.isMacOs() ? ".dylib" : ".so";
    const bool hasSuffix = name.ends_with(suffix) || contains(name, suffix + '.');
    std::vector<std::string> spellings;
    for (const std::string& ending :
         hasSuffix ? std::array<std::string, 2>{"", suffix} : std::array<std::string, 2>{suffix, ""})
        for (const std::string& each :
             {name + ending, contains(name, "/") ? name + ending : "lib" + name + ending})
            appendUnique(spellings,
                         each == "libc" && !target.isMacOs() && !target.platform.musl ? "libc.so.6" : each);
    return spellings;
}

bool isOfAnotherOs(const std::string& name, Os os) {
    const std::string stem = stemOfImport(name);
    const bool isOfUnix =
        isListed(stem, "unix-libraries") || osOfLibraryName(name) == Os::Linux || name.starts_with('/');
    const bool isOfApple =
        isListed(stem, "apple-libraries") || isListed(name, "apple-libraries") || name.ends_with(".dylib");
    const bool isOfWindows = !name.starts_with("lib") && (windowsDll(stem + ".dll") != nullptr ||
                                                          windowsDll(lowerAscii(name)) != nullptr ||
                                                          isListed(stem, "dotnet-windows-libraries"));
    return os == Os::Windows ? !isOfWindows && (isOfUnix || isOfApple)
                             : isOfWindows || endsWithIgnoringCase(name, ".dll") ||
                                   (os == Os::MacOs ? osOfLibraryName(name) == Os::Linux : isOfApple);
}

bool servesSeveralSystems(const Assembly& assembly) {
    const auto callsOtherThan = [&](Os os) {
        return std::ranges::any_of(assembly.imports, [&](const NativeImport& import) {
            return import.mayBeCalled() && isOfAnotherOs(import.library, os);
        });
    };
    return callsOtherThan(Os::Windows) && callsOtherThan(Os::Linux);
}

} // namespace loadlens
