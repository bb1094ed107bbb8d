#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loadlens {

constexpr std::string_view wordEnds = " \t\n'\"():,;[]{}<>=|";

/// The surroundings of a phrase in a log, with wrapped lines joined and markup removed.
struct Excerpt {
    std::string text;
    /// The phrase, and the line that holds it.
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t lineBegin = 0;
    std::size_t lineEnd = 0;

    std::string_view part(std::size_t from, std::size_t to) const {
        return std::string_view(text).substr(from, to - from);
    }
    std::string_view line() const { return part(lineBegin, lineEnd); }
    /// The phrase's line with some of its neighbours.
    std::string_view lines(int above, int below) const;
    std::string wordBefore() const;
    std::string wordAfter() const;
};

Excerpt excerptOf(std::string_view log, std::size_t begin, std::size_t end);

/// "a.B.f" in both "a.B.f(I)V" and "'void a.B.f(int)'"; empty for any other message.
std::string nativeMethodIn(std::string_view message);

/// A file that a text names.
struct Mention {
    std::string name;
    /// Absolute, with '/'; empty when the text gives none.
    std::string path;
    /// Where the name starts.
    std::size_t at = 0;
};

std::vector<Mention> filesIn(std::string_view text, bool (*isWanted)(std::string_view name));
std::vector<Mention> librariesIn(std::string_view text);

} // namespace loadlens
