#include "runtime/python/source.h"

#include "model/text.h"

#include <array>
#include <set>

namespace loadlens::python {
namespace {

/// Takes "a.b.c" off the front.
std::string takeDottedName(Tokens& tokens) {
    std::string name;
    while (!tokens.empty() && tokens.front().kind == Token::Kind::Name && !tokens.front().is("import")) {
        name += tokens.front().text;
        const bool goesOn = tokens.size() > 1 && tokens[1].is(".");
        tokens = tokens.subspan(goesOn ? 2 : 1);
        if (!goesOn)
            break;
        name += '.';
    }
    return name;
}

/// The first of each item in "a as b, c".
std::vector<std::string> namesInList(Tokens tokens) {
    std::vector<std::string> names;
    while (!tokens.empty()) {
        if (tokens.front().is("("))
            tokens = tokens.subspan(1);
        if (std::string name = takeDottedName(tokens); !name.empty())
            names.push_back(std::move(name));
        const auto comma = std::ranges::find_if(tokens, [](const Token& token) { return token.is(","); });
        tokens = {comma == tokens.end() ? comma : comma + 1, tokens.end()};
    }
    return names;
}

bool opensLibrary(std::string_view function) {
    constexpr std::array<std::string_view, 7> names = {
        "CDLL", "WinDLL", "PyDLL", "LoadLibrary", "LoadLibraryExW", "dlopen", "load_library"};
    return holds(names, function);
}

class SourceReader {
public:
    SourceReader(std::string_view text, const Interpreter& interpreter)
        : statements_(text), interpreter_(interpreter) {}

    Source read() {
        constexpr std::size_t longestWord = 100;
        const auto names = [&](std::string_view name) {
            return std::ranges::any_of(statements_.tokens,
                                       [&](const Token& token) { return token.is(name); });
        };
        source_.sharesSymbols = names("RTLD_GLOBAL");
        source_.makesModules = names("modules") || names("meta_path") || names("__path__");
        for (const Token& token : statements_.tokens)
            if (token.kind == Token::Kind::String && (token.text.size() > 1 || token.text == "c") &&
                token.text.size() <= longestWord && !contains(token.text, " "))
                source_.words.emplace_back(token.text);
        readBlock({0, statements_.list.size()}, {.actions = &source_.actions[""]});
        return std::move(source_);
    }

private:
    struct Range {
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    struct Place {
        std::vector<Action>* actions = nullptr;
        Reach reach = Reach::Surely;
        std::string_view className = {};
        int depth = 0;

        Place atMost(Reach most) const { return {actions, std::min(reach, most), className, depth + 1}; }
    };

    Tokens tokensAt(std::size_t index) const { return statements_.tokensOf(statements_.list[index]); }

    /// The statements that are indented below this one.
    Range blockOf(std::size_t header, std::size_t end) const {
        Range block{header + 1, header + 1};
        while (block.end < end && statements_.list[block.end].indent > statements_.list[header].indent)
            ++block.end;
        return block;
    }

    bool startsWith(std::size_t index, std::size_t end, std::string_view keyword) const {
        return index < end && tokensAt(index).front().is(keyword);
    }

    void readBlock(Range range, Place place) {
        // Python allows no more.
        constexpr int deepest = 100;
        for (std::size_t at = range.begin;
             at < range.end && place.reach != Reach::Never && place.depth <= deepest;) {
            const Tokens tokens = tokensAt(at);
            const Token& first = tokens[tokens.size() > 1 && tokens.front().is("async") ? 1 : 0];
            if (first.is("if")) {
                at = readIf(at, range.end, place);
                continue;
            }
            if (first.is("try")) {
                at = readTry(at, range.end, place);
                continue;
            }
            const Range block = blockOf(at, range.end);
            const std::string_view name = &first != &tokens.back() ? (&first)[1].text : "";
            if (first.is("def")) {
                const std::string_view key =
                    name == "__init__" && !place.className.empty() ? place.className : name;
                readBlock(block, {.actions = &source_.actions[std::string(key)], .depth = place.depth + 1});
            } else if (first.is("class")) {
                readBlock(block, {place.actions, place.reach, name, place.depth + 1});
            } else {
                readSimple(tokens, place);
                const auto isSuppress = [](const Token& token) { return token.is("suppress"); };
                readBlock(block, place.atMost(!first.is("with")                         ? Reach::Perhaps
                                              : std::ranges::any_of(tokens, isSuppress) ? Reach::Tolerated
                                                                                        : Reach::Surely));
            }
            at = block.end;
        }
    }

    /// Lowers the place's reach where a branch may return, since the rest then may not run.
    std::size_t readIf(std::size_t at, std::size_t end, Place& place) {
        Place rest = place;
        for (bool isElse = false; !isElse;) {
            isElse = tokensAt(at).front().is("else");
            const Range block = blockOf(at, end);
            const auto value = isElse ? std::optional(true)
                                      : valueOfCondition(tokensAt(at).subspan(1), interpreter_, switches_);
            readSimple(tokensAt(at), rest);
            const Place branch = rest.atMost(!value ? Reach::Perhaps : *value ? Reach::Surely : Reach::Never);
            readBlock(block, branch);
            if (branch.reach == Reach::Never)
                noteSkippedImports(block);
            if (branch.reach != Reach::Never && block.end != block.begin &&
                tokensAt(block.end - 1).front().is("return"))
                place.reach = std::min(place.reach, branch.reach == Reach::Surely && value ? Reach::Never
                                                                                           : Reach::Perhaps);
            rest.reach = std::min(rest.reach, !value   ? Reach::Perhaps
                                              : *value ? Reach::Never
                                                       : Reach::Surely);
            at = block.end;
            if (!startsWith(at, end, "elif") && !startsWith(at, end, "else"))
                break;
        }
        return at;
    }

    void noteSkippedImports(Range block) {
        for (std::size_t at = block.begin; at < block.end; ++at)
            if (const Tokens tokens = tokensAt(at); tokens.front().is("import") || tokens.front().is("from"))
                for (const Token& token : tokens)
                    source_.skippedImports.emplace_back(token.text);
    }

    bool isSureBranch(std::size_t header) const {
        return tokensAt(header).front().is("if") &&
               valueOfCondition(tokensAt(header).subspan(1), interpreter_, switches_).value_or(false);
    }

    /// An "except" that would catch a failed load, and neither raises nor exits.
    bool swallowsFailure(std::size_t header, Range block) const {
        const Tokens caught = tokensAt(header).subspan(1);
        const auto isWide = [](const Token& token) {
            return isOneOf(token.text, "ImportError OSError Exception BaseException");
        };
        // What a variable holds is unknown, and the code is written to go on.
        const bool isVariable = caught.size() == 1 && lowerAscii(caught.front().text) == caught.front().text;
        for (std::size_t at = block.begin; at < block.end; ++at)
            if (const Tokens tokens = tokensAt(at);
                tokens.front().is("raise") ||
                (tokens.size() > 2 && tokens[0].is("sys") && tokens[2].is("exit")))
                // Only in some cases, such as when a variable demands the native code.
                if (statements_.list[at].indent == statements_.list[block.begin].indent ||
                    at + 1 == block.end || isSureBranch(at - 1))
                    return false;
        return caught.empty() || isVariable || std::ranges::any_of(caught, isWide);
    }

    std::size_t readTry(std::size_t at, std::size_t end, const Place& place) {
        const Range body = blockOf(at, end);
        std::vector<Range> handlers;
        bool swallows = false;
        for (at = body.end; startsWith(at, end, "except"); at = handlers.back().end) {
            handlers.push_back(blockOf(at, end));
            swallows = swallows || swallowsFailure(at, handlers.back());
        }
        const std::size_t bodyStart = place.actions->size();
        readBlock(body, place.atMost(swallows ? Reach::Tolerated : Reach::Surely));
        const std::size_t handlersStart = place.actions->size();
        for (const Range& handler : handlers)
            readBlock(handler, place.atMost(Reach::Tolerated));
        if (place.reach > Reach::Tolerated)
            demandLibraries(std::span(*place.actions).subspan(handlersStart));
        demandSecondTries(*place.actions, bodyStart, handlersStart, place.reach);
        for (; startsWith(at, end, "else") || startsWith(at, end, "finally"); at = blockOf(at, end).end)
            readBlock(blockOf(at, end), place.atMost(swallows ? Reach::Perhaps : Reach::Surely));
        return at;
    }

    /// "from . import a" and "import a" are one module, and so are "from .a import b" and "from a import b".
    static std::string keyOf(const Action& action) {
        const Import& import = action.import;
        return std::string(
            trim(std::string(split(import.module, ".").back()) + '.' + join(import.names, ","), "."));
    }

    /// A handler that imports the same module in another way is no fallback, and neither is one for PyPy.
    static void demandSecondTries(std::vector<Action>& actions, std::size_t body, std::size_t handlers,
                                  Reach reach) {
        std::map<std::string, Action*> again;
        for (std::size_t i = handlers; i < actions.size(); ++i)
            if (actions[i].kind == Action::Kind::Import)
                again.emplace(keyOf(actions[i]), &actions[i]);
        if (std::ranges::any_of(again, [](const auto& each) { return isForPyPy(each.second->import); }))
            for (std::size_t i = body; i < handlers; ++i)
                actions[i].reach = std::min(reach, Reach::Perhaps);
        for (std::size_t i = body; i < handlers; ++i)
            if (const auto second = again.find(keyOf(actions[i]));
                second != again.end() && actions[i].reach == Reach::Tolerated)
                actions[i].reach = second->second->reach = std::min(reach, Reach::Perhaps);
    }

    static void demandLibraries(std::span<Action> actions) {
        for (Action& action : actions)
            if (action.kind == Action::Kind::LoadLibrary && action.reach == Reach::Tolerated)
                action.reach = Reach::Perhaps;
    }

    void readSimple(Tokens tokens, const Place& place) {
        if (place.reach == Reach::Never)
            return;
        const auto addImport = [&](Import import) {
            place.actions->push_back({.reach = place.reach, .import = std::move(import)});
        };
        // Code that tries several libraries gives up in the end, if only in the function's caller.
        if (tokens.front().is("raise"))
            for (std::vector<Action>* actions : opening_)
                if (actions == place.actions || actions != &source_.actions.at(""))
                    demandLibraries(*actions);
        if (tokens.front().is("import")) {
            for (std::string& name : namesInList(tokens.subspan(1)))
                addImport({.module = std::move(name)});
        } else if (tokens.front().is("from")) {
            Import import;
            for (tokens = tokens.subspan(1); !tokens.empty() && tokens.front().is(".");
                 tokens = tokens.subspan(1))
                ++import.level;
            import.module = takeDottedName(tokens);
            import.names = namesInList(tokens.subspan(std::min<std::size_t>(1, tokens.size())));
            addImport(std::move(import));
        } else {
            if (tokens.size() > 2 && tokens[1].is("=") && !tokens[2].is("=")) {
                switches_.erase(tokens.front().text);
                if (const auto value = valueOfSwitch(tokens.subspan(2)))
                    switches_.emplace(tokens.front().text, *value);
            }
            for (std::size_t i = 0; i + 1 < tokens.size(); ++i)
                if (tokens[i].kind == Token::Kind::Name && tokens[i + 1].is("("))
                    readCall(tokens, i, place);
        }
    }

    void readCall(Tokens tokens, std::size_t at, const Place& place) {
        const std::string_view function = tokens[at].text;
        const bool hasConstant = at + 3 < tokens.size() && tokens[at + 2].kind == Token::Kind::String &&
                                 (tokens[at + 3].is(")") || tokens[at + 3].is(","));
        const std::string_view qualifier = at >= 2 && tokens[at - 1].is(".") ? tokens[at - 2].text : "";
        const bool isOwnFunction =
            source_.actions.contains(function) && (qualifier.empty() || qualifier == "self");
        Action action{.kind = Action::Kind::Call, .reach = place.reach};
        if ((function == "import_module" || function == "__import__") && hasConstant) {
            const std::string_view name = tokens[at + 2].text;
            action.kind = Action::Kind::Import;
            action.import = {static_cast<int>(std::min(name.find_first_not_of('.'), name.size())),
                             std::string(trim(name, "."))};
        } else if (opensLibrary(function) && !isOwnFunction) {
            action.kind = Action::Kind::LoadLibrary;
            opening_.insert(place.actions);
            if (hasConstant || (at + 2 < tokens.size() && tokens[at + 2].is("None")))
                action.library = tokens[at + 2].text;
        } else if (function == "add_dll_directory" || function == "AddDllDirectory" ||
                   function == "SetDllDirectoryW") {
            action.kind = Action::Kind::AddDllFolder;
        } else {
            action.function = function;
            action.qualifier = qualifier;
        }
        source_.asksTheMachine = source_.asksTheMachine || function.ends_with("find_library");
        source_.loadsByHand = source_.loadsByHand || action.kind > Action::Kind::Call;
        place.actions->push_back(std::move(action));
    }

    const Statements statements_;
    const Interpreter& interpreter_;
    Switches switches_;
    /// The functions that open libraries.
    std::set<std::vector<Action>*> opening_;
    Source source_;
};

} // namespace

bool isForPyPy(const Import& import) {
    return import.module != "cffi" && (contains(import.module, "cffi") ||
                                       (import.names.size() == 1 && contains(import.names.front(), "cffi")));
}

Source readSource(std::string_view text, const Interpreter& interpreter) {
    return SourceReader(text, interpreter).read();
}

} // namespace loadlens::python
