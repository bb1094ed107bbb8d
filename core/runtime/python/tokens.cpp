#include "runtime/python/tokens.h"

#include "model/text.h"

#include <array>

namespace loadlens::python {
namespace {

bool isNamePart(char c) {
    const char lower = lowerAscii(c);
    return (lower >= 'a' && lower <= 'z') || isDigit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

bool opensBlock(const Token& first) {
    constexpr std::array<std::string_view, 12> keywords = {
        "if", "elif", "else", "try", "except", "finally", "with", "for", "while", "def", "class", "async"};
    return first.kind == Token::Kind::Name && holds(keywords, first.text);
}

class Tokenizer {
public:
    Tokenizer(std::string_view source, Statements& result) : rest_(source), result_(result) {}

    void run() {
        if (rest_.starts_with("\xEF\xBB\xBF"))
            rest_.remove_prefix(3);
        startLine();
        while (!rest_.empty()) {
            const char c = rest_.front();
            if (c == ' ' || c == '\t' || c == '\r' || (c == '\n' && depth_ > 0))
                rest_.remove_prefix(1);
            else if (isNamePart(c))
                add(Token::Kind::Name, std::ranges::find_if_not(rest_, isNamePart) - rest_.begin());
            else if (c == '"' || c == '\'')
                readString();
            else if (c == '#')
                skip(rest_.find('\n'));
            else if (c == '\\')
                skip(rest_.substr(1).starts_with('\r') ? 3 : 2);
            else
                readSymbol(c);
        }
        endStatement();
    }

private:
    void skip(std::size_t length) { rest_.remove_prefix(std::min(length, rest_.size())); }

    void add(Token::Kind kind, std::size_t length) {
        result_.tokens.push_back({kind, rest_.substr(0, length)});
        skip(length);
    }

    void startLine() {
        indent_ = std::min(rest_.find_first_not_of(" \t"), rest_.size());
        skip(indent_);
    }

    void endStatement() {
        if (result_.tokens.size() > first_)
            result_.list.push_back({indent_, first_, result_.tokens.size() - first_});
        first_ = result_.tokens.size();
    }

    void readSymbol(char c) {
        const bool endsHeader =
            c == ':' && depth_ == 0 && result_.tokens.size() > first_ && opensBlock(result_.tokens[first_]);
        if (c != '\n' && !endsHeader && (c != ';' || depth_ > 0)) {
            depth_ += c == '(' || c == '[' || c == '{' ? 1 : 0;
            depth_ -= depth_ > 0 && (c == ')' || c == ']' || c == '}') ? 1 : 0;
            add(Token::Kind::Symbol, 1);
            return;
        }
        endStatement();
        skip(1);
        // What follows the colon on the same line is the block.
        indent_ += endsHeader ? 1 : 0;
        if (c == '\n')
            startLine();
    }

    void readString() {
        const bool isLong = rest_.starts_with(R"(""")") || rest_.starts_with("'''");
        const std::string_view quote = rest_.substr(0, isLong ? 3 : 1);
        skip(quote.size());
        std::size_t end = 0;
        while (end < rest_.size() && (isLong || rest_[end] != '\n') &&
               (rest_[end] != quote.front() || !rest_.substr(end).starts_with(quote)))
            end += rest_[end] == '\\' ? 2 : 1;
        add(Token::Kind::String, end);
        if (rest_.starts_with(quote))
            skip(quote.size());
    }

    std::string_view rest_;
    Statements& result_;
    std::size_t indent_ = 0;
    std::size_t first_ = 0;
    /// Of brackets, within which a line does not end.
    std::size_t depth_ = 0;
};

} // namespace

Statements::Statements(std::string_view source) {
    Tokenizer(source, *this).run();
}

} // namespace loadlens::python
