#include "binary/qt_marks.h"

#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

/// They follow each other: headers, libraries, helpers, programs, plug-ins. The newest releases have them in
/// UTF-16, whose characters are 2 bytes wide.
void readQtFolders(std::string_view text, std::size_t width, QtBuild& build) {
    constexpr std::string_view end("\0", 1);
    constexpr std::size_t room = 512;
    std::string last;
    for (const char letter : std::string_view("plugins\0", 8))
        last += letter + std::string(width - 1, '\0');
    for (auto at = text.find(last, room); at != std::string_view::npos && build.plugIns.empty();
         at = text.find(last, at + 1)) {
        std::string narrow;
        for (std::size_t i = at - room; i < at + last.size() - width; i += width)
            narrow += text[i];
        const auto names = split(narrow, end);
        if (const std::size_t count = names.size(); count > 5 && contains(names[count - 5], "include")) {
            build.libraries = names[count - 4];
            build.programs = names[count - 2];
            build.plugIns = names[count - 1];
        }
    }
}

} // namespace

QtBuild readQtBuild(Bytes constants) {
    const auto text = constants.text();
    QtBuild build{.wantsSameRelease = contains(text, "mismatching Qt versions")};
    // "Qt 6.4.2 (x86_64-little_endian-lp64 shared".
    const auto stringAround = [&](std::size_t at) {
        return at == std::string_view::npos ? "" : constants.string(text.rfind('\0', at) + 1);
    };
    if (const auto words = split(stringAround(text.find(" shared (dynamic) ")), " "); words.size() > 1)
        build.version = words[1];
    constexpr std::string_view marker = "qt_prfxpath=";
    if (const auto at = text.find(marker); at != std::string_view::npos)
        build.prefix = constants.string(at + marker.size());
    readQtFolders(text, 1, build);
    readQtFolders(text, 2, build);
    return build;
}

std::string releaseOfPlugIn(Bytes file) {
    for (const std::string_view marker :
         {std::string_view("QTMETADATA !"), std::string_view("qt-project!\0", 12)})
        if (const auto at = file.text().find(marker); at != std::string_view::npos)
            return fmt::format("{}.{}", file.u8(at + marker.size() + 1), file.u8(at + marker.size() + 2));
    return {};
}

} // namespace loadlens
