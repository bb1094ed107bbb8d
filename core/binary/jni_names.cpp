#include "binary/jni_names.h"

#include "binary/symbol_names.h"
#include "model/text.h"

#include <fmt/format.h>

#include <charconv>

namespace loadlens {
namespace {

constexpr std::string_view prefix = "Java_";

/// Class files hold modified UTF-8, in which each UTF-16 unit is encoded on its own.
std::string escaped(std::string_view text) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (isDigit(c) || (lowerAscii(c) >= 'a' && lowerAscii(c) <= 'z')) {
            result += c;
        } else if (c == '/') {
            result += '_';
        } else if (const auto code = std::string_view("_;[").find(c); code != std::string_view::npos) {
            result += fmt::format("_{}", code + 1);
        } else {
            unsigned unit = static_cast<std::uint8_t>(c);
            const auto length = static_cast<unsigned>(std::countl_one(static_cast<std::uint8_t>(c)));
            unit &= 0x7FU >> length;
            for (unsigned more = 1; more < length && i + 1 < text.size(); ++more)
                unit = (unit << 6U) | (static_cast<std::uint8_t>(text[++i]) & 0x3FU);
            result += fmt::format("_0{:04x}", unit);
        }
    }
    return result;
}

/// On a 32-bit stack, with the environment and the object or class.
std::size_t bytesOfArguments(std::string_view parameters) {
    std::size_t bytes = 8;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        bytes += parameters[i] == 'J' || parameters[i] == 'D' ? 8 : 4;
        i = std::min(parameters.find_first_not_of('[', i), parameters.size() - 1);
        if (parameters[i] == 'L')
            i = std::min(parameters.find(';', i), parameters.size());
    }
    return bytes;
}

} // namespace

std::string shortJniName(std::string_view className, const NativeMethod& method) {
    return fmt::format("{}{}_{}", prefix, escaped(className), escaped(method.name));
}

std::vector<std::string> jniNamesOf(std::string_view className, const NativeMethod& method, bool stdcall) {
    const auto parameters = trim(method.descriptor.substr(0, method.descriptor.find(')')), "(");
    const std::string plain = shortJniName(className, method);
    std::vector<std::string> names;
    for (const auto& name : {plain, fmt::format("{}__{}", plain, escaped(parameters))}) {
        if (stdcall)
            names.push_back(fmt::format("_{}@{}", name, bytesOfArguments(parameters)));
        names.push_back(name);
    }
    return names;
}

std::optional<JniExport> readJniExport(std::string_view symbol) {
    if (!contains(symbol.substr(0, 12), prefix))
        return std::nullopt;
    const std::string name = qualifiedNameOf(symbol);
    const auto start = name.find(prefix);
    if (start > 1)
        return std::nullopt;
    std::string path;
    std::size_t at = start + prefix.size();
    for (; at < name.size(); ++at) {
        const auto rest = std::string_view(name).substr(at);
        if (rest.starts_with("__") && !rest.starts_with("__0") && !rest.starts_with("__1"))
            break;
        if (rest.starts_with("_1")) {
            path += '_';
            ++at;
        } else if (std::uint16_t unit = 0; rest.starts_with("_0") && rest.size() >= 6) {
            std::from_chars(&rest[2], &rest[2] + 4, unit, 16);
            path += fromUtf16(std::u16string(1, unit));
            at += 5;
        } else {
            path += rest.front() == '_' ? '/' : rest.front();
        }
    }
    const auto slash = path.rfind('/');
    if (slash == std::string::npos)
        return std::nullopt;
    return JniExport{std::string(symbol), name.substr(start, at - start), path.substr(0, slash),
                     path.substr(slash + 1)};
}

bool isJniLibrary(const Binary& library) {
    return library.exportsPrefix(prefix) || (library.pe && library.exportsPrefix("_Java_")) ||
           mayRegisterNatives(library);
}

bool mayRegisterNatives(const Binary& library) {
    return library.elf ? library.elf->defines(ElfQuery("JNI_OnLoad"))
                       : library.exportsPrefix("JNI_OnLoad") || library.exportsPrefix("_JNI_OnLoad@");
}

} // namespace loadlens
