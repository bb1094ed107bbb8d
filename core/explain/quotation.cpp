#include "explain/quotation.h"

#include "explain/excerpt.h"
#include "knowledge/tables.h"
#include "model/text.h"

namespace loadlens {
namespace {

struct Word {
    std::string_view text;
    /// The punctuation since the word before.
    std::string_view gap;
    std::size_t at = 0;
    bool kept = false;

    std::size_t end() const { return at + text.size(); }
};

bool isExceptionName(std::string_view word) {
    return (word.ends_with("Error") || word.ends_with("Exception")) &&
           word.find_first_of("/\\@0123456789") == std::string_view::npos;
}

/// An error's number, a status or a version.
bool isSmallNumber(std::string_view word) {
    constexpr std::size_t mostDigits = 5;
    return (matchesPattern(word, "#") && word.size() <= mostDigits) || matchesPattern(word, "#.#") ||
           matchesPattern(word, "#.#.#") ||
           (word.starts_with("0x") && word.size() <= std::string_view("0xC0000135").size());
}

bool isLoadersWord(std::string_view word) {
    word = trim(word, ".");
    return word.empty() || isSmallNumber(word) || isWordOfErrorText(word) || isListed(word, "loader-words");
}

/// What a loader or JVM puts behind these words is the name of a module, version or class.
bool isNameAfter(const Word& before, const Word& word) {
    const bool isQuoted = word.gap.ends_with('\'');
    return isOneOf(before.text, "importing version") ||
           (isQuoted && isOneOf(before.text, "library DLL have need")) ||
           matchesPattern(before.text, "*.NoClassDefFoundError") ||
           matchesPattern(before.text, "*.ClassNotFoundException") ||
           matchesPattern(before.text, "*.NoSuch*Error");
}

bool isPartOfFolderList(const Word& word) {
    // Only on Windows do folders often hold a space.
    if (word.gap == " " && !contains(word.text, "\\") && !isOneOf(word.text, "Files x86"))
        return false;
    return !contains(word.gap, "=") && !contains(word.text, "@") &&
           (word.text.size() == 1 || word.text.find_first_of("/\\") != std::string_view::npos ||
            isOneOf(word.text, "Files x86"));
}

/// What lies between an absolute path and a later relative one looks like a folder with many spaces.
bool holdsSentence(std::string_view path) {
    constexpr int mostSpaces = 3; // NVIDIA GPU Computing Toolkit
    return std::ranges::any_of(
        split(path, "/"), [](std::string_view name) { return std::ranges::count(name, ' ') > mostSpaces; });
}

class Quoter {
public:
    explicit Quoter(std::string_view text) : text_(text) {
        for (std::size_t at = text.find_first_not_of(wordEnds), end = 0; at != std::string_view::npos;
             at = text.find_first_not_of(wordEnds, end)) {
            const std::string_view gap = text.substr(end, at - end);
            end = std::min(text.find_first_of(wordEnds, at), text.size());
            words_.push_back(
                {text.substr(at, end - at), gap, at, isExceptionName(text.substr(at, end - at))});
        }
    }

    void keepMatch(const ErrorMatch& match) {
        const auto [first, last] = keep(match.begin, match.end);
        const Finding& told = match.errorCase->finding;
        const std::string fields = told.message + told.subject;
        if (contains(fields, "{before}") && first != 0)
            words_[first - 1].kept = true;
        if (contains(fields, "{after}") && last != words_.size())
            words_[last].kept = true;
        if (const auto rest = text_.substr(match.end);
            contains(fields, "{method}") && !nativeMethodIn(rest).empty())
            keep(match.end, match.end + std::min(rest.find(')'), rest.find('(') + longestSignature));
        for (std::size_t i = last;
             told.code == FindingCode::NotOnLibraryPath && i < words_.size() && isPartOfFolderList(words_[i]);
             ++i)
            words_[i].kept = true;
    }

    void keepLibraries() {
        for (const Mention& library : librariesIn(text_)) {
            // A login at a host whose name ends in ".so".
            if (contains(library.name, "@"))
                continue;
            const std::size_t end = library.at + library.name.size();
            const bool hasPath = !library.path.empty() && !holdsSentence(library.path);
            const std::size_t start = hasPath ? end - library.path.size() : library.at;
            const auto [first, last] = keep(start, end);
            // Of an address, which may hold a login or a token, only the file's name stays.
            const std::string_view whole = text_.substr(words_[first].at, end - words_[first].at);
            if (whole.find('@', 1) == std::string_view::npos && !whole.starts_with("//"))
                continue;
            for (std::size_t i = first; i + 1 < last; ++i)
                words_[i].kept = false;
            words_[last - 1] = {text_.substr(library.at, library.name.size()), "…/", library.at, true};
        }
    }

    /// A loader's words stay where they join up with what is kept, or make up all of the text's start.
    void keepLoadersWords() {
        for (std::size_t i = 0; i < words_.size(); ++i)
            if (!words_[i].kept && (i == 0 || words_[i - 1].kept))
                words_[i].kept =
                    (isLoadersWord(words_[i].text) && (i != 0 || !isDigit(words_[i].text.front()))) ||
                    (i != 0 && isNameAfter(words_[i - 1], words_[i]));
        for (std::size_t i = words_.size(); i-- > 1;)
            if (Word& word = words_[i - 1]; !word.kept && words_[i].kept)
                word.kept = words_[i].gap == " " && !isDigit(word.text.front()) && !contains(word.gap, "=") &&
                            isLoadersWord(word.text);
    }

    std::string write() const {
        constexpr std::size_t longest = 400;
        std::string result;
        for (std::size_t i = 0; i < words_.size() && result.size() < longest; ++i) {
            const Word& word = words_[i];
            if (!word.kept)
                continue;
            if (i != 0 && words_[i - 1].kept)
                result += word.gap;
            else
                result.append(result.empty() ? "" : " … ")
                    .append(word.gap.substr(word.gap.find_last_not_of("(['") + 1));
            result += word.text;
            if (const auto rest = text_.substr(word.end()); i + 1 == words_.size() || !words_[i + 1].kept)
                result += rest.substr(0, rest.find_first_not_of(")]'"));
        }
        return replaced(replaced(result, "\t", " "), "\n", " ");
    }

private:
    static constexpr std::size_t longestSignature = 200;

    /// Returns the indexes of the first word that overlaps the range, and of the one after the last.
    std::pair<std::size_t, std::size_t> keep(std::size_t from, std::size_t to) {
        const auto first = std::ranges::upper_bound(words_, from, {}, &Word::end);
        const auto last = std::ranges::lower_bound(first, words_.end(), to, {}, &Word::at);
        std::for_each(first, last, [](Word& word) { word.kept = true; });
        return {first - words_.begin(), last - words_.begin()};
    }

    std::string_view text_;
    std::vector<Word> words_;
};

} // namespace

std::string loadingWordsOf(std::string_view text, const std::vector<ErrorMatch>& matches) {
    Quoter quoter(text);
    for (const ErrorMatch& match : matches)
        quoter.keepMatch(match);
    quoter.keepLibraries();
    quoter.keepLoadersWords();
    return quoter.write();
}

} // namespace loadlens
