#include "runtime/host_program.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// From lines of KEY=value, as in a JDK's "release" and in pyvenv.cfg.
std::string valueIn(std::string_view text, std::string_view key) {
    for (const auto line : split(text, "\n"))
        if (const auto equals = line.find('=');
            equals != std::string_view::npos && trim(line.substr(0, equals)) == key)
            return std::string(trim(line.substr(equals + 1), " \t\r\""));
    return {};
}

std::string shortVersionOf(const Binary& program, std::size_t fields) {
    const std::string version = program.pe ? program.pe->fileVersion() : "";
    const auto parts = split(version, ".");
    return join({parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(std::min(fields, parts.size()))},
                ".");
}

std::string vendorOf(std::string_view release) {
    const std::string implementor = valueIn(release, "IMPLEMENTOR");
    for (const auto& [company, product] : {std::pair{"Azul", "Zulu"},
                                           {"Adoptium", "Temurin"},
                                           {"Amazon", "Corretto"},
                                           {"BellSoft", "Liberica"},
                                           {"Microsoft", "Microsoft"},
                                           {"JetBrains", "JetBrains"}})
        if (contains(implementor, company))
            return product;
    return "Java";
}

std::string readJava(HostProgram& host, Files& files) {
    const bool windows = host.file->pe.has_value();
    // conda's java.exe only starts the real one.
    if (const auto& real = files.open(joinPath(folderOf(folderOf(host.path)), "lib/jvm/bin/java.exe"));
        windows && real.binary != nullptr && real.binary->pe) {
        host.file = real.binary;
        host.path = real.path;
    }
    host.home = folderOf(folderOf(host.path));
    const auto release =
        files.text(joinPath(host.home, fileNameOf(host.home) == "jre" ? "../release" : "release"));
    host.info.version = valueIn(release, "JAVA_VERSION");
    if (host.info.version.empty())
        host.info.version = shortVersionOf(*host.file, 3);

    // Java 8 keeps its runtime under jre, and on Linux under a folder named for the CPU.
    const auto patterns =
        windows
            ? std::vector{"bin/server/jvm.dll", "bin/client/jvm.dll", "jre/bin/*/jvm.dll", "bin/*/jvm.dll"}
            : std::vector{"lib/server/libjvm.so", "lib/*/libjvm.so", "lib/*/server/libjvm.so",
                          "jre/lib/*/server/libjvm.so", "lib/server/libjvm.dylib"};
    std::vector<std::string> jvms;
    for (const auto* pattern : patterns)
        if (jvms.empty())
            jvms = files.expand(joinPath(host.home, pattern));
    host.assumedRuntime = jvms.empty();
    host.bootFolder = jvms.empty() ? folderOf(host.path) : folderOf(folderOf(jvms.front()));
    const auto startWith = [&](std::initializer_list<const char*> names) {
        for (const auto* name : names)
            if (std::string path = joinPath(host.bootFolder, name); files.isFile(path))
                host.startupLibraries.push_back(std::move(path));
    };
    if (windows)
        startWith({"vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"});
    if (!jvms.empty())
        host.startupLibraries.push_back(jvms.front());
    if (windows)
        startWith({"java.dll", "jimage.dll"});
    else
        startWith({"libjava.so", "libjimage.so", "libjava.dylib"});
    return vendorOf(release);
}

/// "3.11", from python311.dll or from the name python3.11.
std::string pythonVersionOf(const HostProgram& host, Files& files) {
    std::vector<std::string_view> names = host.file->neededNames();
    names.push_back(fileNameOf(host.path));
    for (const auto& entry : files.list(host.file->pe ? host.home : joinPath(host.home, "lib")))
        names.emplace_back(entry.name);
    for (const auto name : names)
        if (auto version = pythonVersionIn(name); !version.empty())
            return version;
    return shortVersionOf(*host.file, 2);
}

std::string readPython(HostProgram& host, const std::string& launcher, Files& files) {
    const bool windows = host.file->pe.has_value();
    const std::string environment(folderOf(folderOf(launcher)));
    const auto venv = files.text(joinPath(environment, "pyvenv.cfg"));
    // On Windows a venv's python.exe only starts the base installation's.
    if (const auto base = files.open(absolutePath(joinPath(valueIn(venv, "home"), "python.exe")));
        windows && !venv.empty() && base.binary != nullptr && base.binary->pe) {
        host.file = base.binary;
        host.path = base.path;
    }
    host.home = windows ? folderOf(host.path) : folderOf(folderOf(host.path));
    host.info.version = pythonVersionOf(host, files);
    host.assumedRuntime = windows && files.expand(joinPath(host.home, "python3*.dll")).empty();

    const std::string packages =
        windows ? "Lib/site-packages" : fmt::format("lib/python{}/*-packages", host.info.version);
    host.sitePackages = files.expand(joinPath(venv.empty() ? host.home : environment, packages));
    if (const std::string dll =
            joinPath(host.home, fmt::format("python{}.dll", replaced(host.info.version, ".", "")));
        windows && files.isFile(dll))
        host.startupLibraries.push_back(dll);
    const bool conda = files.isFolder(joinPath(host.home, "conda-meta"));
    if (conda && windows)
        for (const auto* folder :
             {"Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"})
            if (std::string path = joinPath(host.home, folder); files.isFolder(path))
                host.dllFolders.push_back(std::move(path));
    return !venv.empty() ? "venv of Python" : conda ? "conda Python" : "Python";
}

} // namespace

std::string pythonVersionIn(std::string_view name) {
    for (const std::string_view prefix : {"python", "libpython"}) {
        if (!startsWithIgnoringCase(name, prefix))
            continue;
        const auto rest = name.substr(prefix.size());
        if (matchesPattern(rest, "#.#*"))
            return fmt::format("{}.{}", rest[0], leadingNumber(rest.substr(2)));
        if (matchesPattern(rest, "#*.dll") && isDigit(rest[1]))
            return fmt::format("{}.{}", rest[0], leadingNumber(rest.substr(1)));
    }
    return {};
}

std::string pythonVersionInTag(std::string_view name) {
    for (const std::string_view tag : {".cpython-3", ".cp3"})
        if (const auto at = name.rfind(tag); at != std::string_view::npos)
            return fmt::format("3.{}", leadingNumber(name.substr(at + tag.size())));
    return {};
}

std::string HostProgram::name() const {
    if (file != nullptr)
        return std::string(fileNameOf(path));
    return info.kind == HostKind::Java ? "the JVM" : info.kind == HostKind::Python ? "Python" : "the program";
}

bool HostProgram::supplies(std::string_view library) const {
    return assumedRuntime &&
           isListed(library, info.kind == HostKind::Java ? "java-supplies" : "python-supplies");
}

HostProgram assumedHost(HostKind kind) {
    HostProgram host;
    host.info.kind = kind;
    host.assumedRuntime = kind == HostKind::Java || kind == HostKind::Python;
    host.info.description = kind == HostKind::Java     ? "a typical JVM"
                            : kind == HostKind::Python ? "a typical Python"
                                                       : "a generic program";
    return host;
}

std::optional<HostProgram> readHostProgram(const std::string& path, Files& files) {
    const auto& found = files.open(path);
    if (found.binary == nullptr || !found.binary->isProgram())
        return std::nullopt;
    HostProgram host;
    host.file = found.binary;
    host.path = host.file->elf ? files.realPath(found.path) : found.path;
    host.info = {
        HostKind::Program, displayPath(found.path), {}, host.file->identity.platforms.front().cpu, {}};
    const auto name = fileNameOf(found.path);
    std::string product;
    if (isOneOf(name, "java java.exe javaw.exe")) {
        host.info.kind = HostKind::Java;
        product = readJava(host, files);
    } else if (isOneOf(name, "python python.exe pythonw.exe python3.exe") ||
               matchesPattern(name, "python#") || matchesPattern(name, "python#.#") ||
               matchesPattern(name, "python#.#t")) {
        host.info.kind = HostKind::Python;
        product = readPython(host, found.path, files);
    }
    product = trim(fmt::format("{} {}", product, host.info.version));
    host.info.description =
        fmt::format("{} ({}{}{})", name, product, product.empty() ? "" : ", ", describe(host.info.cpu));
    return host;
}

std::vector<std::string> defaultJavaLibraryPath(const HostProgram& jvm, const Machine& target, Files& files) {
    std::vector<std::string> folders;
    const auto add = [&](std::string_view folder) {
        if (auto located = target.locate(folder))
            folders.push_back(std::move(*located));
    };
    if (target.isWindows()) {
        if (jvm.file != nullptr)
            folders.emplace_back(folderOf(jvm.path));
        if (const auto& windows = target.windows; !target.isClean())
            folders.insert(folders.end(),
                           {joinPath(windows.folder, "Sun/Java/bin"), windows.systemFolder, windows.folder});
        folders.insert(folders.end(), target.searchPath.begin(), target.searchPath.end());
        folders.emplace_back(".");
        return folders;
    }
    folders = target.searchPath;
    if (target.isMacOs()) {
        for (const auto* folder :
             {"/Library/Java/Extensions", "/System/Library/Java/Extensions", "/usr/lib/java"})
            add(folder);
        folders.emplace_back(".");
        return folders;
    }
    add("/usr/java/packages/lib");
    const bool debianBuild =
        !jvm.startupLibraries.empty() && contains(files.text(jvm.startupLibraries.front()), "/usr/lib/jni");
    const std::string multiarch = "/" + target.glibc.libToken;
    for (const auto& folder : debianBuild ? std::vector<std::string>{"/usr" + multiarch + "/jni", multiarch,
                                                                     "/usr" + multiarch, "/usr/lib/jni"}
                                          : std::vector<std::string>{"/usr/lib64", "/lib64"})
        add(folder);
    add("/lib");
    add("/usr/lib");
    return folders;
}

} // namespace loadlens
