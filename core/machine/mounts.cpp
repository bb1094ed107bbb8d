#include "machine/mounts.h"

#include "model/paths.h"
#include "model/text.h"

#include <array>

namespace loadlens {
namespace {

/// Files under /proc have no size, so they cannot be mapped.
std::string textOfFile(const std::string& path) {
    constexpr std::size_t longest = 1U << 22U;
    std::string text;
    std::array<std::uint8_t, 8192> buffer = {};
    const ReadAt read = kindOf(path) == FileKind::File ? openForReads(path) : ReadAt();
    for (std::size_t count = 0; read && text.size() < longest && (count = read(text.size(), buffer)) != 0;)
        text += Bytes(buffer).slice(0, count).text();
    return text;
}

} // namespace

Mounts::Mounts(const Machine& target) {
    std::string table = textOfFile(target.root + "/proc/mounts");
    if (table.empty() && target.kind == MachineKind::Root)
        table = textOfFile(target.root + "/etc/fstab");
    for (const auto line : split(table, "\n")) {
        auto fields = split(line, " \t\r");
        std::erase(fields, "");
        if (fields.size() >= 4 && !fields[0].starts_with('#'))
            points_.emplace_back(replaced(fields[1], "\\040", " "), holds(split(fields[3], ","), "noexec"));
    }
}

std::string Mounts::noexecPointOf(std::string_view path) const {
    std::string_view holder;
    bool forbids = false;
    for (const auto& [point, noexec] : points_)
        // A later mount hides what was mounted at or below its point.
        if (point == "/" ? holder.size() <= 1 : isWithin(path, point)) {
            holder = point;
            forbids = noexec;
        }
    return std::string(forbids ? holder : "");
}

} // namespace loadlens
