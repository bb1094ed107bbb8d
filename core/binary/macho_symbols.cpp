#include "binary/macho_file.h"

#include "binary/name_budget.h"

#include <optional>
#include <set>
#include <utility>

namespace loadlens {
namespace {

/// Reads dyld's compressed tables from front to back.
class Cursor {
public:
    explicit Cursor(Bytes table, std::uint64_t offset = 0) : rest_(table.slice(offset)) {}

    bool atEnd() const { return rest_.empty(); }
    void skip(std::uint64_t count) { rest_ = rest_.slice(count); }

    unsigned byte() {
        const unsigned value = rest_.u8(0);
        skip(1);
        return value;
    }

    std::uint64_t number() { return rest_.takeLeb128(); }

    std::string_view string() {
        const auto text = rest_.string(0);
        skip(text.size() + 1);
        return text;
    }

private:
    Bytes rest_;
};

enum class BindOpcode : std::uint8_t {
    Done,
    SmallLibrary,
    Library,
    SpecialLibrary,
    Symbol,
    Type,
    Addend,
    Segment,
    Advance,
    Bind,
    BindAndAdvance,
    BindAndStep,
    BindRepeatedly,
    Threaded,
};

void readBinds(Bytes table, bool lazy, std::set<MachOImport>& imports) {
    using enum BindOpcode;
    MachOImport current{.name = {}, .lazy = lazy};
    NameBudget budget(table.size());
    // A symbol is often bound at thousands of places in a row.
    bool changed = true;
    for (Cursor cursor(table); !cursor.atEnd();) {
        const unsigned byte = cursor.byte();
        const auto opcode = static_cast<BindOpcode>(byte >> 4U);
        const unsigned operand = byte & 15U;
        // Each lazy entry ends as a whole table does.
        if (opcode == Done && !lazy)
            return;
        switch (opcode) {
        case SmallLibrary: current.library = static_cast<int>(operand); break;
        case Library: current.library = static_cast<int>(cursor.number()); break;
        case SpecialLibrary: current.library = operand == 0 ? 0 : static_cast<int>(operand) - 16; break;
        case Symbol:
            current.name = cursor.string();
            current.weak = (operand & 1U) != 0;
            break;
        case BindRepeatedly: cursor.number(); [[fallthrough]];
        case Addend:
        case Segment:
        case Advance:
        case BindAndAdvance: cursor.number(); break;
        default: break;
        }
        if (opcode == Threaded && operand == 0)
            cursor.number();
        changed = changed || (opcode >= SmallLibrary && opcode <= Symbol);
        if (opcode >= Bind && opcode <= BindRepeatedly && std::exchange(changed, false)) {
            budget.spend(current.name);
            imports.insert(current);
        }
    }
}

void readChainedImports(Bytes fixups, std::set<MachOImport>& imports) {
    const Bytes table = fixups.slice(fixups.u32(8));
    const Bytes names = fixups.slice(fixups.u32(12));
    const std::uint32_t format = fixups.u32(20);
    const bool wide = format == 3;
    const std::uint64_t entrySize = wide ? 16 : format == 2 ? 8 : 4;
    const unsigned libraryBits = wide ? 16 : 8;
    const int libraries = wide ? 0x10000 : 0x100;
    NameBudget budget(fixups.size());
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(fixups.u32(16), table.size() / entrySize); ++i) {
        const std::uint64_t entry = table.word(i * entrySize, wide);
        const auto library = static_cast<int>(entry & ((1U << libraryBits) - 1));
        const auto name = names.string(entry >> (wide ? 32U : 9U));
        budget.spend(name);
        imports.insert({name, library > libraries - 16 ? library - libraries : library,
                        ((entry >> libraryBits) & 1U) != 0});
    }
}

/// Calls `visit(label, offset)` for each child of a node of the export trie.
template <typename Visit>
void forEachChild(Bytes trie, std::uint64_t node, Visit visit) {
    Cursor cursor(trie, node);
    cursor.skip(cursor.number());
    for (unsigned left = cursor.byte(); left != 0; --left) {
        const auto label = cursor.string();
        visit(label, cursor.number());
    }
}

bool endsAName(Bytes trie, std::uint64_t node) {
    return Cursor(trie, node).number() != 0;
}

/// Whether the trie has this name, or for a prefix any name that starts so.
bool trieHas(Bytes trie, std::string_view text, bool isPrefix) {
    // Apple's newer linker also writes children without a label. A damaged trie may loop through such.
    int emptyLabelsLeft = 64;
    for (std::optional<std::uint64_t> node = 0; node && emptyLabelsLeft != 0;) {
        if (text.empty() && (isPrefix || endsAName(trie, *node)))
            return true;
        std::optional<std::uint64_t> next;
        std::optional<std::uint64_t> unlabelled;
        forEachChild(trie, *node, [&](std::string_view label, std::uint64_t child) {
            if (label.empty()) {
                unlabelled = child;
            } else if (!next && (text.starts_with(label) || (isPrefix && label.starts_with(text)))) {
                text.remove_prefix(std::min(label.size(), text.size()));
                next = child;
            }
        });
        emptyLabelsLeft -= next ? 0 : 1;
        node = next ? next : unlabelled;
    }
    return false;
}

} // namespace

std::vector<MachOImport> MachOFile::imports() const {
    std::set<MachOImport> imports;
    readBinds(binds_, false, imports);
    readBinds(lazyBinds_, true, imports);
    readChainedImports(chainedFixups_, imports);
    return {imports.begin(), imports.end()};
}

std::vector<std::string> MachOFile::exports() const {
    // A damaged trie may loop, or spell names far longer than itself.
    std::uint64_t budget = (exportTrie_.size() * 256) + 1;
    std::vector<bool> seen(exportTrie_.size());
    std::vector<std::string> names;
    std::vector<std::pair<std::uint64_t, std::string>> open = {{0, ""}};
    while (!open.empty() && budget != 0) {
        const auto node = std::move(open.back());
        open.pop_back();
        if (endsAName(exportTrie_, node.first))
            names.push_back(node.second);
        forEachChild(exportTrie_, node.first, [&](std::string_view label, std::uint64_t child) {
            budget -= std::min<std::uint64_t>(budget, node.second.size() + label.size());
            if (budget != 0 && child < seen.size() && !seen[child]) {
                seen[child] = true;
                open.emplace_back(child, node.second + std::string(label));
            }
        });
    }
    return names;
}

bool MachOFile::defines(std::string_view symbol) const {
    return trieHas(exportTrie_, symbol, false);
}

bool MachOFile::exportsPrefix(std::string_view prefix) const {
    return trieHas(exportTrie_, prefix, true);
}

} // namespace loadlens
