#include "runtime/runtime.h"

#include <array>

namespace loadlens {

std::span<const Runtime* const> runtimes() {
    static const std::array registry = {
        &android(), &cpython(), &node(), &dotNet(), &jvm(), &unknownProgram(),
    };
    return registry;
}

const Runtime* runtimeNamed(std::string_view name) {
    const auto found = std::ranges::find(runtimes(), name, &Runtime::name);
    return found != runtimes().end() ? *found : nullptr;
}

std::vector<Platform> platformsCalledForBy(const Inputs& inputs, const Platform& here, Files& files) {
    for (const Runtime* runtime : runtimes())
        if (auto platforms = runtime->platformsFor(inputs, here, files); !platforms.empty())
            return platforms;
    return {};
}

const Runtime& unknownProgram() {
    static const Runtime runtime({.name = "generic", .kind = HostKind::Generic, .isUnknownProgram = true});
    return runtime;
}

const Runtime& usersProgram() {
    static const Runtime runtime({.name = "program", .isUsersProgram = true});
    return runtime;
}

Process Runtime::planFile(const Context& context, const Library& library, const HostProgram& host) const {
    const bool resolved = rules.resolvesLinks && context.files.open(library.path).binary->elf;
    return {.host = &host,
            .steps = {{.path = resolved ? context.files.realPath(library.path) : library.path,
                       .flags = rules.loadFlags}},
            .unlessProgramLoads = !library.named && context.launch.program.empty()};
}

} // namespace loadlens
