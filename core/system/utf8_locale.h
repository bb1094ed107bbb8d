#pragma once

#ifndef _WIN32
#include <clocale>
#endif

namespace loadlens {

/// While it lives, C libraries on this thread take text for UTF-8, whatever the program's locale is. On
/// Windows they use wide characters, and need nothing.
class Utf8Locale {
public:
    Utf8Locale() = default;
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;

#ifndef _WIN32
    ~Utf8Locale() { ::uselocale(previous_); }

private:
    static locale_t utf8() {
        static const locale_t locale =
            ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr); // NOLINT(misc-misplaced-const)
        return locale;
    }

    locale_t previous_ = ::uselocale(utf8());
#endif
};

} // namespace loadlens
