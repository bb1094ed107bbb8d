#include "runtime/java_frameworks.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/javacpp_presets.h"
#include "runtime/python_packages.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

Framework frameworkOfCache(std::string_view path) {
    if (matchesPattern(path, "*/.javacpp*/cache/*") || contains(path, ".jar/org/bytedeco/"))
        return Framework::JavaCpp;
    if (contains(path, "/.djl.ai/") || matchesPattern(path, "*/pytorch/#.#*-*-*/*"))
        return Framework::Djl;
    if (matchesPattern(fileNameOf(folderOf(path)), "onnxruntime-java#"))
        return Framework::OnnxRuntime;
    return Framework::None;
}

Framework frameworkOf(std::string_view path) {
    if (!isInArchive(path))
        return frameworkOfCache(path);
    const auto folder = trim(folderOf(path.substr(archiveTopOf(path).size())), "/");
    if (contains(folder, "org/bytedeco/"))
        return Framework::JavaCpp;
    if (contains(folder, "ai/onnxruntime/native/"))
        return Framework::OnnxRuntime;
    if (matchesPattern(folder, "pytorch/*/*-*") || matchesPattern(folder, "jnilib/*-*/*"))
        return Framework::Djl;
    const auto prefix = folder.starts_with("com/sun/jna/") ? fileNameOf(folder) : folder;
    const bool jna =
        prefix.starts_with("win32-") || isOneOf(prefix, "darwin darwin-x86-64 darwin-aarch64") ||
        isOneOf(prefix, "linux-x86-64 linux-x86 linux-aarch64 linux-arm linux-ppc64le linux-s390x");
    return jna && !contains(prefix, "/") ? Framework::Jna : Framework::None;
}

bool isJavaCppJni(std::string_view path) {
    return matchesPattern(fileNameOf(path), "jni*") || matchesPattern(fileNameOf(path), "libjni*");
}

/// The libraries of one folder.
struct Group {
    Framework framework = Framework::None;
    const Archive* archive = nullptr;
    std::vector<std::string> paths;
};

class ClassPathPlanner {
public:
    ClassPathPlanner(const Context& context, Plan& plan) : context_(context), plan_(plan) {}

    void plan(const std::vector<const Library*>& libraries) {
        for (const Library* library : libraries) {
            Group& group = groups_[std::string(folderOf(library->path))];
            group.framework = frameworkOf(library->path);
            group.archive = library->archive;
            group.paths.push_back(library->path);
            if (library->named)
                named_.insert(library->path);
        }
        // Of a plain and a "-gpu" folder, the second has the longer lists.
        const auto isJavaCpp = [](const auto& entry) { return entry.second.framework == Framework::JavaCpp; };
        std::string_view platformName;
        for (const auto& entry : groups_)
            if (const auto name = fileNameOf(entry.first);
                isJavaCpp(entry) && name.starts_with(toString(context_.target.platform.os)) &&
                name.size() > platformName.size())
                platformName = name;
        if (!platformName.empty())
            presets_ = readJavaCppPresets(context_.inputs, platformName);
        for (const auto& [folder, group] : groups_) {
            if (group.archive == nullptr)
                offerCache(folder, group.framework);
            else if (group.framework != Framework::Jna)
                for (const auto& path : group.paths)
                    offer(path, group.framework);
        }
        for (const auto& [folder, group] : groups_)
            planGroup(folder, group);
    }

private:
    void offerAs(std::string_view name, const std::string& path) {
        appendUnique((*preloads_)[context_.target.keyOf(name)], path);
    }

    void offer(const std::string& path, Framework framework) {
        const auto name = fileNameOf(path);
        if (framework == Framework::JavaCpp) {
            offerToJavaCpp(path);
        } else if (context_.target.isWindows()) {
            offerAs(name, path);
        } else if (const Binary* file = context_.files.open(path).binary) {
            // glibc knows a library that was loaded by path only under its soname, and dyld under its install
            // name.
            const MachOFile* slice = file->sliceFor(context_.target.platform.cpu);
            offerAs(file->elf ? file->elf->soname() : slice != nullptr ? slice->installName() : name, path);
        }
    }

    void offerToJavaCpp(const std::string& path) {
        const auto name = fileNameOf(path);
        const bool listsHold =
            !presets_.rewritten && std::ranges::any_of(presets_.packages, [&](const std::string& package) {
                return contains(path, "/" + package + "/");
            });
        for (const auto& [source, unpacked] : presets_.loaded)
            if (equalsIgnoringCase(source, name)) {
                offerAs(unpacked, path);
                if (const Binary* file =
                        context_.target.isWindows() ? nullptr : context_.files.open(path).binary;
                    file != nullptr && file->elf)
                    offerAs(file->elf->soname(), path);
            }
        if (listsHold && !isJavaCppJni(path))
            return;
        // Outside Windows, each preloaded file is also linked beside the later ones.
        offerAs(name, path);
        for (const auto rename : nameList("javacpp-renames"))
            if (const auto names = split(rename, "#"); names.front() == name)
                offerAs(names.back(), path);
    }

    void offerFolder(const std::string& folder, Framework framework) {
        if (!offered_.insert(folder).second)
            return;
        for (const auto& entry : context_.files.list(folder))
            if (osOfLibraryName(entry.name) == context_.target.platform.os)
                offer(joinPath(folder, entry.name), framework);
    }

    void offerCache(const std::string& folder, Framework framework) {
        offerFolder(folder, framework);
        const auto package = folder.find("/org/bytedeco/");
        if (framework != Framework::JavaCpp || package == std::string::npos)
            return;
        // The cache has a folder for each jar, and jars of one release end alike:
        // "-1.5.12-windows-x86_64.jar".
        const std::string jar = folder.substr(0, package);
        const auto platform = jar.rfind(fmt::format("-{}-", toString(context_.target.platform.os)));
        const auto release = platform == std::string::npos ? platform : jar.rfind('-', platform - 1);
        const std::string ending =
            release == std::string::npos ? "" : jar.substr(release, platform - release);
        const std::string siblings =
            fmt::format("{}/*{}*/org/bytedeco/*/{}-{}*", folderOf(jar), ending,
                        toString(context_.target.platform.os), toString(context_.target.platform.cpu));
        if (offered_.insert(siblings).second)
            for (const auto& other : context_.files.expand(siblings))
                offerFolder(other, framework);
    }

    void planGroup(const std::string& folder, const Group& group) {
        const bool plainZip = group.archive != nullptr && group.archive->kind() == ArchiveKind::Plain &&
                              group.framework == Framework::None;
        Process process;
        process.framework = group.framework;
        process.preloads = preloads_;
        for (const auto& path : group.paths) {
            const HostProgram& host = context_.hosts.hostOf(
                context_.files.open(path).binary, plainZip ? std::nullopt : std::optional(HostKind::Java));
            if (process.host == nullptr || process.host->info.kind == HostKind::Generic)
                process.host = &host;
        }
        for (const auto& path : group.paths)
            process.steps.push_back(
                {path, Stake::Essential, process.host->info.kind == HostKind::Python ? pythonLoadFlags : 0});
        switch (group.framework) {
        case Framework::JavaCpp: planJavaCpp(process, group); break;
        case Framework::Djl: planDjl(process, folder); break;
        case Framework::OnnxRuntime: planOnnxRuntime(process); break;
        case Framework::Jna: planJna(process); return;
        case Framework::None:
            demotePlugIns(process, context_);
            assume("The files keep their names, and what the class path holds is loaded first");
            break;
        }
        if (!process.steps.empty())
            plan_.processes.push_back(std::move(process));
    }

    /// Only the JNI libraries must load: JavaCPP swallows the failure of any other.
    void planJavaCpp(Process& process, const Group& group) {
        const bool hasJni = std::ranges::any_of(groups_, [](const auto& other) {
            return other.second.framework == Framework::JavaCpp &&
                   std::ranges::any_of(other.second.paths, isJavaCppJni);
        });
        if (hasJni)
            std::erase_if(process.steps, [&](const LoadStep& step) {
                return !isJavaCppJni(step.path) && context_.files.open(step.path).binary->damage.empty() &&
                       !named_.contains(step.path);
            });
        if (presets_.packages.empty() || presets_.rewritten)
            assume(group.archive != nullptr
                       ? "JavaCPP loads what the class path holds first, under its own names"
                       : "JavaCPP loads what its cache holds for this release first");
    }

    void planDjl(Process& process, const std::string& folder) {
        assume("DJL loads the libraries of PyTorch's folder before those that need them");
        if (!contains(folder, "!/jnilib/"))
            return;
        // The engine's jar has one library for each flavour, and PyTorch comes from another jar or a
        // download.
        const auto natives = std::ranges::find_if(
            groups_, [](const auto& other) { return contains(other.first, "!/pytorch/"); });
        if (natives == groups_.end()) {
            process.downloads = "djl-downloads";
            assume("DJL downloads the PyTorch libraries, which no jar here holds");
        } else if (fileNameOf(folderOf(natives->first)) != fileNameOf(folder)) {
            process.steps.clear();
        }
    }

    /// The JNI library follows the runtime, which then opens its providers itself.
    static void planOnnxRuntime(Process& process) {
        const auto rank = [](const LoadStep& step) {
            const auto name = fileNameOf(step.path);
            return contains(name, "4j_jni")             ? 1
                   : contains(name, "providers_shared") ? 2
                   : contains(name, "providers_")       ? 3
                                                        : 0;
        };
        std::ranges::stable_sort(process.steps, {}, rank);
        for (auto& step : process.steps) {
            step.flags = rank(step) >= 2 ? load_flag::alteredSearchPath : 0;
            step.global = rank(step) == 2;
            if (rank(step) == 3 && !contains(fileNameOf(step.path), "providers_cuda"))
                step.stake = Stake::Optional;
        }
    }

    void planJna(const Process& all) {
        for (const auto& step : all.steps)
            plan_.processes.push_back(
                {all.host,
                 false,
                 Framework::Jna,
                 {{step.path, Stake::Essential, load_flag::alteredSearchPath, true, false, true}}});
    }

    void assume(const std::string& assumption) { appendUnique(plan_.assumed, assumption); }

    const Context& context_;
    Plan& plan_;
    std::map<std::string, Group> groups_;
    std::set<std::string> named_;
    /// Folders, and patterns for them.
    std::set<std::string> offered_;
    JavaCppPresets presets_;
    std::shared_ptr<Preloads> preloads_ = std::make_shared<Preloads>();
};

} // namespace

bool isInFrameworkCache(std::string_view path) {
    return frameworkOfCache(path) != Framework::None;
}

void planClassPath(const Context& context, const std::vector<const Library*>& libraries, Plan& plan) {
    ClassPathPlanner(context, plan).plan(libraries);
}

} // namespace loadlens
