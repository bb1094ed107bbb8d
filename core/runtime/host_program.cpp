#include "runtime/host_program.h"

#include "knowledge/tables.h"
#include "model/paths.h"
#include "model/text.h"
#include "runtime/runtime.h"
#include "runtime/shims.h"

#include <fmt/format.h>

namespace loadlens {

const HostRules& HostProgram::rules() const {
    return runtime->rules;
}

std::string HostProgram::name() const {
    return std::string(file != nullptr ? fileNameOf(path) : rules().typicalName);
}

bool HostProgram::supplies(std::string_view library) const {
    return assumedRuntime && isListed(library, rules().suppliedLibraries) &&
           runtime->isOfRelease(library, *this);
}

bool HostProgram::suppliesSymbol(std::string_view symbol) const {
    return assumedRuntime && isListed(symbol, rules().suppliedSymbols);
}

HostProgram assumedHost(const Runtime& runtime) {
    const std::string_view product = runtime.rules.product;
    return {
        .runtime = &runtime,
        .info = {.kind = runtime.rules.kind,
                 .description = product.empty() ? "a generic program" : fmt::format("a typical {}", product)},
        .assumedRuntime = !product.empty()};
}

namespace {

std::optional<HostProgram> readProgramItself(const std::string& path, Files& files, const Machine* target) {
    const auto& found = files.open(path);
    if (found.binary == nullptr || !found.binary->isProgram())
        return std::nullopt;
    const auto name = fileNameOf(found.path);
    const auto known = std::ranges::find_if(runtimes(), [&](const Runtime* runtime) {
        return runtime->isLauncher(name) || runtime->isEmbeddedIn(found.path, files);
    });
    const Runtime& runtime = known != runtimes().end() ? **known : usersProgram();
    HostProgram host{.runtime = &runtime,
                     .info = {.kind = runtime.rules.kind,
                              .path = displayPath(found.path),
                              .cpu = found.binary->identity.platforms.front().cpu},
                     .file = found.binary,
                     .path = found.binary->elf ? files.realPath(found.path) : found.path};
    host.product = runtime.readInstallation(host, found.path, files, target);
    const std::string product(trim(fmt::format("{} {}", host.product, host.info.version)));
    host.info.description =
        fmt::format("{} ({}{}{})", name, product, product.empty() ? "" : ", ",
                    host.info.cpu == Cpu::Unknown && found.binary->pe ? "any CPU" : describe(host.info.cpu));
    return host;
}

} // namespace

std::optional<HostProgram> readHostProgram(const std::string& path, Files& files, const Machine* target) {
    if (const std::string aliased = programOfAlias(path, files); !aliased.empty()) {
        auto host = readProgramItself(aliased, files, target);
        // It may only open the Store, or start the install manager, whose Pythons are in the registry.
        if (!host || host->rules().isUsersProgram || host->assumedRuntime)
            return std::nullopt;
        host->alias = path;
        host->info.path = displayPath(path);
        return host;
    }
    auto host = readProgramItself(path, files, target);
    const std::string shimmed = host && host->assumedRuntime ? programOfShim(host->path, files, target) : "";
    auto started = shimmed.empty() ? std::nullopt : readProgramItself(shimmed, files, target);
    return started && started->runtime == host->runtime ? started : host;
}

std::string valueOfKey(std::string_view text, std::string_view key) {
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

} // namespace loadlens
