#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace loadlens {

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

constexpr char lowerAscii(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::string lowerAscii(std::string_view text);
bool equalsIgnoringCase(std::string_view a, std::string_view b);
bool startsWithIgnoringCase(std::string_view text, std::string_view prefix);
bool endsWithIgnoringCase(std::string_view text, std::string_view suffix);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
std::string join(const std::vector<std::string>& items, std::string_view separator);

/// Keeps the first of each. For lists that are too long for appendUnique().
void removeRepeats(std::vector<std::string>& items);

/// "a, b and c", or "a, b and 7 more" past the limit.
std::string listOf(const std::vector<std::string>& items, std::size_t limit = 4);

/// "1 symbol", "2 symbols".
std::string countOf(std::size_t count, std::string_view one, std::string_view many);

/// '*' stands for any run of characters, '#' for a run of digits. Ignores ASCII case.
bool matchesPattern(std::string_view text, std::string_view pattern);

/// 0 when the text does not start with a number.
int leadingNumber(std::string_view text);

/// Whether a space-separated list holds the word, ignoring ASCII case.
bool isOneOf(std::string_view word, std::string_view list);

/// It has only letters, digits and ".-_:+", and no leading dash, so it stays text in a command or in XML.
bool isPlainName(std::string_view text);
/// "12.3" of "12.3.101".
std::string majorAndMinor(std::string_view version);

/// Compares the runs of digits in two versions as numbers.
int compareVersions(std::string_view a, std::string_view b);

/// Valid UTF-8 with control and direction characters spelled out, so that a name cannot steer a terminal.
std::string printable(std::string_view text);

bool isAscii(std::string_view text);
bool isUtf8(std::string_view text);
std::string fromUtf16(std::u16string_view text);

/// A saved or pasted text as UTF-8. It is taken for UTF-16 only where a byte-order mark says so.
std::string decodeText(std::string_view bytes);

template <typename Range, typename Item>
bool holds(const Range& range, const Item& item) {
    return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

template <typename Item>
void appendUnique(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
    if (!holds(items, item))
        items.push_back(item);
}

} // namespace loadlens
