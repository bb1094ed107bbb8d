#include "explain/clues.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens {
namespace {

using Rank = ErrorCase::Rank;

/// Whether `other` tells the same failure better.
bool isOutdoneBy(const Clue& clue, const Clue& other) {
    const bool sameLine = clue.excerpt.line() == other.excerpt.line();
    const bool sameSubject = clue.finding.subject == other.finding.subject;
    if (other.rank < clue.rank)
        return clue.rank != Rank::Vague || sameSubject || sameLine || clue.finding.subject.empty();
    if (other.rank > clue.rank || other.finding.code == clue.finding.code)
        return false;
    if (clue.finding.code == FindingCode::LoadFailed)
        return true;
    // A file that was refused, or whose own need is missing, is not itself missing.
    return clue.finding.code == FindingCode::MissingLibrary &&
           (sameSubject || (sameLine && other.finding.code == FindingCode::WrongLibc));
}

bool wasFoundElsewhere(const Clue& clue, const Clue& other) {
    return clue.finding.code == FindingCode::MissingLibrary && other.rank == Rank::Cause &&
           other.finding.subject != clue.finding.subject && !other.loadedPath.empty() &&
           fileNameOf(other.loadedPath) == clue.finding.subject;
}

/// "Skia" for Skia, libSkia.so and liblibSkia.
std::string_view bareNameOf(std::string_view name) {
    name = fileNameOf(name);
    while (name.starts_with("lib"))
        name.remove_prefix(3);
    return name.substr(0, name.size() - (name.ends_with(".so") ? 3 : 0));
}

bool areNear(const Clue& a, const Clue& b) {
    constexpr std::size_t longestMessage = 6000;
    return std::max(a.at, b.at) - std::min(a.at, b.at) < longestMessage;
}

/// .NET and JNA try many spellings of a name in many folders, and list each miss.
bool isGuess(const Clue& clue, const std::vector<Clue>& all) {
    return clue.finding.code == FindingCode::MissingLibrary && clue.platform.os == Os::Linux &&
           std::ranges::any_of(all, [&](const Clue& other) {
               return !other.askedFor.empty() && areNear(clue, other) &&
                      bareNameOf(other.askedFor) == bareNameOf(clue.excerpt.wordBefore());
           });
}

/// Keeps one guess of a message, and none if the message also tells a cause.
std::vector<Clue> withoutGuesses(const std::vector<Clue>& all) {
    std::vector<Clue> kept;
    std::vector<Clue> guesses;
    for (const Clue& clue : all)
        (isGuess(clue, all) ? guesses : kept).push_back(clue);
    std::ranges::stable_partition(guesses, [](const Clue& clue) {
        const std::string& name = clue.finding.subject;
        return name.starts_with("lib") && !name.starts_with("liblib");
    });
    for (const Clue& guess : guesses)
        if (std::ranges::none_of(
                kept, [&](const Clue& clue) { return clue.rank == Rank::Cause && areNear(clue, guess); }))
            kept.push_back(guess);
    std::ranges::stable_sort(kept, {}, &Clue::at);
    return kept;
}

} // namespace

std::vector<Clue> realFailuresAmong(const std::vector<Clue>& clues) {
    const std::vector<Clue> all = withoutGuesses(clues);
    std::vector<Clue> real;
    for (const Clue& clue : all)
        if (std::ranges::none_of(all, [&](const Clue& other) {
                return isOutdoneBy(clue, other) || wasFoundElsewhere(clue, other);
            }))
            real.push_back(clue);
    // Failures that blame each other must not cancel out.
    return real.empty() ? all : real;
}

} // namespace loadlens
