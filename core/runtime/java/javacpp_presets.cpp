#include "runtime/java/javacpp_presets.h"

#include "binary/class_file.h"
#include "model/paths.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// "name@.4" stands for libname.so.4, libname.4.so or libname.so; ":file" for that very file.
std::vector<std::string> fileNamesOf(std::string_view entry, std::string_view platformName) {
    const bool windows = platformName.starts_with("windows");
    if (entry.starts_with(':'))
        return {std::string(entry.substr(1))};
    const auto at = std::min(entry.find('@'), entry.size());
    const auto name = entry.substr(0, at);
    const auto version = trim(entry.substr(at), "@");
    const std::string_view prefix = windows ? "" : "lib";
    const std::string_view suffix = windows ? ".dll" : platformName.starts_with("macos") ? ".dylib" : ".so";
    return {fmt::format("{}{}{}{}", prefix, name, suffix, version),
            fmt::format("{}{}{}{}", prefix, name, version, suffix),
            fmt::format("{}{}{}", prefix, name, suffix)};
}

void addEntry(std::string_view entry, std::string_view platformName, JavaCppPresets& presets) {
    entry = trim(entry, "!");
    if (entry.empty() || entry.ends_with('#'))
        return;
    const auto hash = entry.find('#');
    const auto sources = fileNamesOf(entry.substr(0, hash), platformName);
    const auto targets =
        hash == std::string_view::npos ? sources : fileNamesOf(entry.substr(hash + 1), platformName);
    for (std::size_t i = 0; i < sources.size(); ++i)
        presets.loaded.emplace_back(sources[i], targets[std::min(i, targets.size() - 1)]);
}

bool applies(const Annotation& platform, std::string_view platformName) {
    const auto matches = [&](const Annotation& name) {
        return platformName.starts_with(name.text.substr(0, name.text.find(".*")));
    };
    const auto& extensions = platform["extension"];
    const bool extended =
        extensions.empty() || std::ranges::any_of(extensions, [&](const Annotation& extension) {
            return platformName.ends_with(extension.text);
        });
    return extended && (platform["value"].empty() || std::ranges::any_of(platform["value"], matches)) &&
           std::ranges::none_of(platform["not"], matches);
}

void addPreset(const ClassFile& preset, std::string_view platformName, JavaCppPresets& presets) {
    const auto properties = std::ranges::find(
        preset.annotations, "Lorg/bytedeco/javacpp/annotation/Properties;", &Annotation::name);
    if (properties == preset.annotations.end())
        return;
    for (const auto* element : {"preload", "link"}) {
        // Each @Platform that applies replaces the earlier value.
        const std::vector<Annotation>* entries = nullptr;
        for (const auto& platform : (*properties)["value"])
            if (applies(platform, platformName) && !platform[element].empty())
                entries = &platform[element];
        if (entries != nullptr)
            for (const auto& entry : *entries)
                addEntry(entry.text, platformName, presets);
    }
    const std::string package(folderOf(folderOf(preset.name)));
    appendUnique(presets.packages, package);
    auto& inherited = presets.modules[lowerAscii(fileNameOf(preset.name))];
    for (const Annotation& other : (*properties)["inherit"])
        if (other.text.starts_with('L' + package + '/'))
            inherited.push_back(lowerAscii(trim(fileNameOf(other.text), ";")));
    // The base preset's code only adds folders.
    if (package != "org/bytedeco/javacpp" && holds(preset.interfaces, "org/bytedeco/javacpp/LoadEnabled"))
        presets.rewritten = true;
}

} // namespace

JavaCppPresets readJavaCppPresets(const Inputs& inputs, std::string_view platformName) {
    constexpr std::size_t largestClass = 4U << 20U;
    JavaCppPresets presets;
    for (const auto& archive : inputs.archives)
        for (const auto& entry : archive->entries())
            if (entry.name.ends_with(".class") && folderOf(entry.name).ends_with("/presets") &&
                !contains(entry.name, "$")) {
                const auto bytes = archive->read(entry, largestClass);
                if (const auto preset = readClassFile(Bytes(bytes)))
                    addPreset(*preset, platformName, presets);
            }
    return presets;
}

} // namespace loadlens
