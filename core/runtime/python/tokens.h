#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Python source as statements of tokens. See "Lexical analysis" in the Python Language Reference.
namespace loadlens::python {

struct Token {
    /// A number counts as a name, and each other character is a symbol of its own.
    enum class Kind : std::uint8_t { Name, String, Symbol };

    Kind kind = Kind::Name;
    /// A string's is without its quotes.
    std::string_view text = {};

    /// It is this name or symbol.
    bool is(std::string_view word) const { return kind != Kind::String && text == word; }
};

using Tokens = std::span<const Token>;

/// One simple statement, or the header of a block without its colon.
struct Statement {
    std::size_t indent = 0;
    std::size_t first = 0;
    std::size_t count = 0;
};

/// Views point into the source. Text that is not Python gives tokens all the same.
struct Statements {
    explicit Statements(std::string_view source);

    Tokens tokensOf(const Statement& statement) const {
        return Tokens(tokens).subspan(statement.first, statement.count);
    }

    std::vector<Token> tokens;
    std::vector<Statement> list;
};

} // namespace loadlens::python
