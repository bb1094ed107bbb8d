#include "package/native_signs.h"

#include "model/paths.h"
#include "model/text.h"
#include "package/archive.h"

namespace loadlens {

std::string_view withoutCompressionSuffix(std::string_view name) {
    const auto extension = extensionOf(name);
    const bool isCompressed = isOneOf(extension, "gz bz2 xz lzma zst") && name.size() > extension.size() + 1;
    return isCompressed ? name.substr(0, name.size() - extension.size() - 1) : name;
}

bool isSurelyData(std::string_view path) {
    if (path.ends_with(".class"))
        return true;
    const auto name = fileNameOf(path);
    // macOS stores a file's attributes under its name with this prefix, and debug information in such
    // folders.
    if (name.starts_with("._") || contains(path, ".dSYM/"))
        return true;
    if (path.starts_with("META-INF/") &&
        (path.starts_with("META-INF/services/") || isOneOf(name, "LICENSE NOTICE DEPENDENCIES")))
        return true;
    // Some builds give a library this suffix, to keep tools from touching it.
    if (name.ends_with(".txt") && osOfLibraryName(name.substr(0, name.size() - 4)))
        return false;
    return isOneOf(extensionOf(withoutCompressionSuffix(name)),
                   "py pyc pyi h hpp cuh c cpp java js ts json xml txt md html css properties csv "
                   "png svg gif jpg cmake mf mo o obj exp pdb debug ko sys mui npz docx xlsx pptx "
                   "xsd xsb dtd sql yaml yml proto factories schemas handlers kotlin_module tasty "
                   "mjs cjs mts cts jsx tsx map flow wasm cc gyp gypi dex arsc webp");
}

bool describesLoading(std::string_view path) {
    if (!path.ends_with(".json") && !path.ends_with(".gyp"))
        return false;
    return path.ends_with(".deps.json") || path.ends_with(".runtimeconfig.json") ||
           (isOneOf(fileNameOf(path), "package.json binding.gyp") && isInNodeModules(folderOf(path)));
}

bool isInNodeModules(std::string_view folder) {
    const auto parent = folderOf(folder);
    return fileNameOf(fileNameOf(parent).starts_with('@') ? folderOf(parent) : parent) == "node_modules";
}

bool isLibrary(std::string_view name, const Identity& identity) {
    return identity.isBinary() || (osOfLibraryName(name) && identity.format != Format::LinkerScript);
}

bool isUnknownWrapper(std::string_view name) {
    const auto extension = extensionOf(name);
    const auto inner = name.substr(0, name.size() - std::min(name.size(), extension.size() + 1));
    // These also wrap web pages and data, so the name inside decides.
    if (isOneOf(extension, "br lz lz4 lzf lzo sz snappy z zz zlib deflate pack enc b64 base64"))
        return osOfLibraryName(inner) || archiveKindOfName(inner) || inner.ends_with(".tar");
    return isOneOf(extension, "deb rpm msi cab dmg pkg iso squashfs snap asar");
}

bool isNamedForCode(std::string_view name) {
    const auto inner = withoutCompressionSuffix(name);
    return osOfLibraryName(inner) || archiveKindOfName(inner) ||
           isOneOf(extensionOf(inner), "tar tgz txz tbz tbz2 tzst");
}

bool mayBeLauncher(Bytes head) {
    const auto text = head.text();
    return text.starts_with("#!") || text.starts_with("MZ") || text.starts_with("\177ELF") ||
           startsWithIgnoringCase(text, "@echo") || text.starts_with(":;");
}

bool mayHoldNativeCode(std::string_view path, Bytes head) {
    const auto name = fileNameOf(path);
    const Identity identity = identify(head);
    return isLibrary(name, identity) || identity.isArchive() || archiveKindOfName(name) ||
           isUnknownWrapper(name) || mayBeLauncher(head) || describesLoading(path);
}

} // namespace loadlens
