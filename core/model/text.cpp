#include "model/text.h"

#include "model/bytes.h"

#include <fmt/format.h>
#include <utf8.h>

#include <charconv>
#include <iterator>
#include <unordered_set>

namespace loadlens {
namespace {

bool steersDisplay(char32_t c) {
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

std::string_view takeNumber(std::string_view& text) {
    const auto* first = std::find_if(text.data(), text.data() + text.size(), isDigit);
    const auto* last = std::find_if_not(first, text.data() + text.size(), isDigit);
    std::string_view number(first, last);
    text.remove_prefix(static_cast<std::size_t>(last - text.data()));
    number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
    return number;
}

} // namespace

std::string lowerAscii(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        c = lowerAscii(c);
    return lower;
}

bool equalsIgnoringCase(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, [](char x, char y) { return lowerAscii(x) == lowerAscii(y); });
}

bool startsWithIgnoringCase(std::string_view text, std::string_view prefix) {
    return equalsIgnoringCase(text.substr(0, prefix.size()), prefix);
}

bool endsWithIgnoringCase(std::string_view text, std::string_view suffix) {
    return text.size() >= suffix.size() &&
           equalsIgnoringCase(text.substr(text.size() - suffix.size()), suffix);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const auto end =
            separators.size() == 1 ? text.find(separators.front()) : text.find_first_of(separators);
        pieces.push_back(text.substr(0, end));
        if (end == std::string_view::npos)
            return pieces;
        text.remove_prefix(end + 1);
    }
}

std::string_view trim(std::string_view text, std::string_view characters) {
    const auto first = text.find_first_not_of(characters);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
    return fmt::to_string(fmt::join(items, separator));
}

void removeRepeats(std::vector<std::string>& items) {
    std::unordered_set<std::string_view> seen(items.size());
    std::size_t kept = 0;
    for (std::string& item : items)
        if (!seen.contains(item)) {
            item.swap(items[kept]);
            seen.insert(items[kept++]);
        }
    items.resize(kept);
}

std::string listOf(const std::vector<std::string>& items, std::size_t limit) {
    if (items.size() < 2)
        return join(items, "");
    const bool cut = items.size() > limit + 1;
    const auto shown = static_cast<std::ptrdiff_t>(cut ? limit : items.size() - 1);
    return fmt::format("{} and {}", fmt::join(items.begin(), items.begin() + shown, ", "),
                       cut ? fmt::format("{} more", items.size() - limit) : items.back());
}

std::string countOf(std::size_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

bool matchesPattern(std::string_view text, std::string_view pattern) {
    for (; !pattern.empty(); pattern.remove_prefix(1)) {
        if (pattern.front() == '*') {
            for (std::size_t skipped = 0; skipped <= text.size(); ++skipped)
                if (matchesPattern(text.substr(skipped), pattern.substr(1)))
                    return true;
            return false;
        }
        std::size_t length = 0;
        if (pattern.front() == '#')
            length = std::min(text.find_first_not_of("0123456789"), text.size());
        else if (!text.empty() && lowerAscii(text.front()) == lowerAscii(pattern.front()))
            length = 1;
        if (length == 0)
            return false;
        text.remove_prefix(length);
    }
    return text.empty();
}

int leadingNumber(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

bool isOneOf(std::string_view word, std::string_view list) {
    for (std::size_t start = 0; start < list.size();) {
        const auto end = std::min(list.find(' ', start), list.size());
        if (equalsIgnoringCase(word, list.substr(start, end - start)))
            return true;
        start = end + 1;
    }
    return false;
}

bool isPlainName(std::string_view text) {
    return !text.empty() && !text.starts_with('-') && std::ranges::all_of(text, [](char c) {
        return isDigit(c) || (lowerAscii(c) >= 'a' && lowerAscii(c) <= 'z') || contains(".-_:+", {&c, 1});
    });
}

std::string majorAndMinor(std::string_view version) {
    return std::string(version.substr(0, version.find('.', version.find('.') + 1)));
}

int compareVersions(std::string_view a, std::string_view b) {
    while (!a.empty() || !b.empty()) {
        const auto x = takeNumber(a);
        const auto y = takeNumber(b);
        if (x.size() != y.size())
            return x.size() < y.size() ? -1 : 1;
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c < 0x7F; }))
        return std::string(text);
    std::string valid;
    utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    std::string result;
    for (auto next = valid.begin(); next != valid.end();) {
        const char32_t c = utf8::unchecked::next(next);
        if (steersDisplay(c))
            result += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
        else
            utf8::unchecked::append(c, std::back_inserter(result));
    }
    return result;
}

bool isAscii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

bool isUtf8(std::string_view text) {
    return utf8::is_valid(text.begin(), text.end());
}

std::string decodeText(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        return fromUtf16(Bytes(bytes).withByteOrder(bytes[0] == '\xFE').slice(2).utf16());
    return std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

std::string fromUtf16(std::u16string_view text) {
    std::string result;
    try {
        utf8::utf16to8(text.begin(), text.end(), std::back_inserter(result));
    } catch (const utf8::exception&) {
        result += "\xEF\xBF\xBD";
    }
    return result;
}

} // namespace loadlens
