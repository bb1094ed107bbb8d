#include "runtime/python/conditions.h"

#include "model/text.h"

#include <array>

namespace loadlens::python {
namespace {

using Truth = std::optional<bool>;

bool has(Tokens tokens, std::string_view word) {
    return std::ranges::any_of(tokens, [&](const Token& token) { return token.is(word); });
}

/// The parts between the keyword, outside brackets.
std::vector<Tokens> splitAt(Tokens tokens, std::string_view keyword) {
    std::vector<Tokens> parts;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        depth += tokens[i].is("(") || tokens[i].is("[") ? 1 : tokens[i].is(")") || tokens[i].is("]") ? -1 : 0;
        if (depth == 0 && tokens[i].is(keyword)) {
            parts.push_back(tokens.subspan(start, i - start));
            start = i + 1;
        }
    }
    parts.push_back(tokens.subspan(start));
    return parts;
}

/// The values of sys.platform, os.name and platform.system() tell by themselves what is asked.
Truth asksForOs(Tokens tokens, Os os) {
    constexpr std::string_view others =
        "cygwin msys java emscripten wasi aix freebsd openbsd netbsd sunos5 ios android zos os400";
    constexpr std::string_view windows = "win32 windows nt win win64";
    constexpr std::string_view onLinux = "linux linux2 posix";
    constexpr std::string_view macOs = "darwin posix";
    Truth matches;
    for (const Token& token : tokens) {
        if (token.kind != Token::Kind::String)
            continue;
        if (std::ranges::none_of(std::array{others, windows, onLinux, macOs},
                                 [&](std::string_view names) { return isOneOf(token.text, names); }))
            return std::nullopt;
        matches = matches.value_or(false) || isOneOf(token.text, os == Os::Windows ? windows
                                                                 : os == Os::MacOs ? macOs
                                                                                   : onLinux);
    }
    return matches && (has(tokens, "!") || has(tokens, "not")) ? !*matches : matches;
}

/// sys.version_info >= (3, 8), and its like.
Truth asksForVersion(Tokens tokens, const std::string& version) {
    const auto sign =
        std::ranges::find_if(tokens, [](const Token& token) { return token.is("<") || token.is(">"); });
    std::vector<std::string> numbers;
    for (const Token& token : Tokens(sign, tokens.end()))
        if (token.kind == Token::Kind::Name)
            numbers.emplace_back(token.text);
    if (numbers.empty() || numbers.size() > 2 || !isOneOf(numbers.front(), "2 3"))
        return std::nullopt;
    // Every Python that is judged is 3.8 or later.
    const int order = compareVersions(version.empty() ? "3.8" : version, join(numbers, "."));
    if (version.empty() && order < 0)
        return std::nullopt;
    const bool orEqual = sign + 1 != tokens.end() && sign[1].is("=");
    return order == 0 ? Truth(orEqual         ? std::optional(sign->is(">"))
                              : sign->is("<") ? Truth(false)
                                              : std::nullopt)
                      : (order > 0) == sign->is(">");
}

/// The value by itself, or against what follows it: `== "a"`, `in ("a", "b")`, `is not None`.
Truth compare(std::string_view value, Tokens rest) {
    if (rest.empty())
        return !value.empty();
    const bool isNegated = rest.front().is("!") || has(rest, "not");
    if (rest.back().is("None"))
        return value.empty() != isNegated;
    const auto isString = [](const Token& token) { return token.kind == Token::Kind::String; };
    if (std::ranges::none_of(rest, isString) || !(rest.front().is("=") || isNegated || rest.front().is("in")))
        return std::nullopt;
    return std::ranges::any_of(
               rest, [&](const Token& token) { return isString(token) && token.text == value; }) != isNegated;
}

Truth asksForSwitch(Tokens tokens, const Switches& switches) {
    if (tokens.back().is("environ") && tokens.front().kind == Token::Kind::String)
        return has(tokens, "not");
    if (const auto known = switches.find(tokens.front().text);
        known != switches.end() && tokens.front().kind == Token::Kind::Name)
        return compare(known->second, tokens.subspan(1));
    const std::size_t callEnd = std::min(splitAt(tokens, ")").front().size() + 1, tokens.size());
    const auto value = has(tokens.first(callEnd), "python_implementation")
                           ? "CPython"
                           : valueOfSwitch(tokens.first(callEnd));
    return value ? compare(*value, tokens.subspan(callEnd)) : std::nullopt;
}

Truth valueOfAtom(Tokens tokens, const Interpreter& interpreter, const Switches& switches) {
    const auto hasString = [&](std::string_view text) {
        return std::ranges::any_of(tokens, [&](const Token& token) {
            return token.kind == Token::Kind::String && token.text == text;
        });
    };
    if (tokens.back().is("TYPE_CHECKING") ||
        (tokens.size() == 1 && (tokens[0].is("False") || tokens[0].is("0"))))
        return false;
    if (tokens.size() == 1 && (tokens[0].is("True") || tokens[0].is("__package__")))
        return true;
    if (has(tokens, "__name__") && hasString("__main__"))
        return has(tokens, "!");
    if (has(tokens, "hasattr") && hasString("add_dll_directory"))
        return interpreter.os == Os::Windows;
    if (const Truth value = asksForSwitch(tokens, switches))
        return value;
    return has(tokens, "version_info") ? asksForVersion(tokens, interpreter.version)
                                       : asksForOs(tokens, interpreter.os);
}

Truth evaluate(Tokens tokens, const Interpreter& interpreter, const Switches& switches, int depth) {
    constexpr int deepest = 20;
    if (tokens.empty() || depth > deepest)
        return std::nullopt;
    for (const bool isOr : {true, false})
        if (const auto parts = splitAt(tokens, isOr ? "or" : "and"); parts.size() > 1) {
            bool allKnown = true;
            for (const Tokens part : parts) {
                const Truth value = evaluate(part, interpreter, switches, depth + 1);
                if (value == isOr)
                    return isOr;
                allKnown = allKnown && value.has_value();
            }
            return allKnown ? Truth(!isOr) : std::nullopt;
        }
    if (tokens.front().is("not")) {
        const Truth value = evaluate(tokens.subspan(1), interpreter, switches, depth + 1);
        return value ? Truth(!*value) : value;
    }
    if (tokens.size() > 2 && tokens.front().is("(") &&
        splitAt(tokens, ")").front().size() + 1 == tokens.size())
        return evaluate(tokens.subspan(1, tokens.size() - 2), interpreter, switches, depth + 1);
    return valueOfAtom(tokens, interpreter, switches);
}

} // namespace

std::optional<std::string_view> valueOfSwitch(Tokens expression) {
    const auto open = std::ranges::find_if(expression, [](const Token& token) { return token.is("("); });
    const Tokens callee(expression.begin(), open);
    const Tokens arguments(open, expression.end());
    if (callee.empty() || arguments.size() < 3 ||
        !(callee.back().is("getenv") || (callee.back().is("get") && has(callee, "environ"))))
        return std::nullopt;
    if (arguments[2].is(")") ||
        (arguments.size() > 3 && (arguments[3].is("False") || arguments[3].is("None"))))
        return "";
    return arguments.size() > 3 && arguments[3].kind == Token::Kind::String ? std::optional(arguments[3].text)
                                                                            : std::nullopt;
}

std::optional<bool> valueOfCondition(Tokens condition, const Interpreter& interpreter,
                                     const Switches& switches) {
    return evaluate(condition, interpreter, switches, 0);
}

} // namespace loadlens::python
