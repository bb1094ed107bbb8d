#include "binary/assembly.h"

#include "binary/name_budget.h"
#include "model/text.h"

#include <array>
#include <map>

namespace loadlens {
namespace {

enum ClrTable : std::uint8_t {
    TypeRef = 0x01,
    MethodDef = 0x06,
    MemberRef = 0x0A,
    CustomAttribute = 0x0C,
    ModuleRef = 0x1A,
    ImplMap = 0x1C,
    AssemblyRef = 0x23,
};

/// The columns of each table up to AssemblyRef. A digit is a number of that many bytes; s, g and b point into
/// the heaps of strings, GUIDs and blobs; a capital letter is one of `clrIndexes`.
constexpr auto clrColumns = std::to_array<std::string_view>(
    {"2sggg", "Rss", "4ssTFM", "F",   "2sb",  "M",  "422sbP", "P", "22s",       "DT", "Qsb", "2Cb",
     "AYb",   "Hb",  "2Sb",    "24D", "4F",   "b",  "DE",     "E", "2sT",       "DO", "O",   "2sb",
     "2MI",   "DNN", "s",      "b",   "2WsL", "4F", "44",     "4", "422224bss", "4",  "444", "22224bssb"});

/// A row of one of these tables, with the table's place in the list in its low bits.
struct ClrIndex {
    char letter = 0;
    unsigned tagBits = 0;
    std::vector<std::uint8_t> tables;
};

const std::vector<ClrIndex>& clrIndexes() {
    static const std::vector<ClrIndex> indexes = {
        {'D', 0, {0x02}},
        {'F', 0, {0x04}},
        {'M', 0, {0x06}},
        {'P', 0, {0x08}},
        {'E', 0, {0x14}},
        {'O', 0, {0x17}},
        {'L', 0, {0x1A}},
        {'T', 2, {0x02, 0x01, 0x1B}},
        {'C', 2, {0x04, 0x08, 0x17}},
        {'H', 1, {0x04, 0x08}},
        {'S', 2, {0x02, 0x06, 0x20}},
        {'Q', 3, {0x02, 0x01, 0x1A, 0x06, 0x1B}},
        {'I', 1, {0x14, 0x17}},
        {'N', 1, {0x06, 0x0A}},
        {'W', 1, {0x04, 0x06}},
        {'Y', 3, {0x06, 0x0A}},
        {'R', 2, {0x00, 0x1A, 0x23, 0x01}},
        {'A', 5, {0x06, 0x04, 0x01, 0x02, 0x08, 0x09, 0x0A, 0x00, 0x0E, 0x17, 0x14,
                  0x11, 0x1A, 0x1B, 0x20, 0x23, 0x26, 0x27, 0x28, 0x2A, 0x2C, 0x2B}},
    };
    return indexes;
}

class ClrTables {
public:
    explicit ClrTables(Bytes metadata) {
        constexpr std::uint32_t signature = 0x424A5342;
        Bytes header = metadata.u32(0) == signature ? metadata.slice(16).slice(metadata.u32(12)) : Bytes();
        Bytes tables;
        int left = header.u16(2);
        for (header = header.slice(4); left != 0 && !header.empty(); --left) {
            const auto name = header.slice(8, 32).string(0);
            if (Bytes* stream = name == "#~" || name == "#-" ? &tables
                                : name == "#Strings"         ? &strings_
                                : name == "#Blob"            ? &blobs_
                                                             : nullptr)
                *stream = metadata.slice(header.u32(0), header.u32(4));
            header = header.slice(8 + ((name.size() + 4) & ~std::size_t{3}));
        }
        layOut(tables);
    }

    bool isSound() const { return isSound_; }
    std::uint32_t rows(ClrTable table) const { return rows_.at(table); }

    /// Rows count from 1.
    std::uint32_t cell(ClrTable table, std::uint32_t row, std::size_t column) const {
        const auto& starts = starts_.at(table);
        const Bytes value =
            tables_.at(table).slice((row - std::uint64_t{1}) * starts.back()).slice(starts[column]);
        return row == 0 || row > rows(table)              ? 0
               : starts[column + 1] - starts[column] == 2 ? value.u16(0)
                                                          : value.u32(0);
    }
    std::string_view text(ClrTable table, std::uint32_t row, std::size_t column) const {
        return strings_.slice(cell(table, row, column), longestLibraryPath).string(0);
    }
    /// With its length in front.
    Bytes blob(ClrTable table, std::uint32_t row, std::size_t column) const {
        return blobs_.slice(cell(table, row, column));
    }

private:
    void layOut(Bytes stream) {
        const std::uint8_t wideHeaps = stream.u8(6);
        std::uint64_t offset = 24;
        for (std::size_t table = 0; table < rows_.size(); ++table)
            if (((stream.u64(8) >> table) & 1U) != 0) {
                rows_.at(table) = stream.u32(offset);
                offset += 4;
            }
        // Some obfuscators set this flag, which puts a spare number before the tables.
        offset += (wideHeaps & 0x40U) != 0 ? 4 : 0;
        for (std::size_t table = 0; table < clrColumns.size(); ++table) {
            auto& starts = starts_.at(table) = {0};
            for (const char column : clrColumns.at(table))
                starts.push_back(starts.back() + widthOf(column, wideHeaps));
            tables_.at(table) = stream.slice(offset, rows_.at(table) * starts.back());
            offset += rows_.at(table) * starts.back();
        }
        isSound_ = !stream.empty() && offset <= stream.size();
    }

    std::uint64_t widthOf(char column, std::uint8_t wideHeaps) const {
        if (isDigit(column))
            return static_cast<std::uint64_t>(column - '0');
        if (const auto heap = std::string_view("sgb").find(column); heap != std::string_view::npos)
            return ((wideHeaps >> heap) & 1U) != 0 ? 4 : 2;
        const ClrIndex& index = *std::ranges::find(clrIndexes(), column, &ClrIndex::letter);
        const auto isLarge = [&](std::uint8_t table) {
            return rows_.at(table) >= 1U << (16 - index.tagBits);
        };
        return std::ranges::any_of(index.tables, isLarge) ? 4 : 2;
    }

    Bytes strings_;
    Bytes blobs_;
    std::array<std::uint32_t, 64> rows_ = {};
    std::array<Bytes, clrColumns.size()> tables_;
    /// Of each column, and last the size of a row.
    std::array<std::vector<std::uint64_t>, clrColumns.size()> starts_;
    bool isSound_ = false;
};

/// The type of a member in another assembly, without its namespace.
std::string_view typeOfMember(const ClrTables& tables, std::uint32_t member) {
    const std::uint32_t parent = tables.cell(MemberRef, member, 0);
    return (parent & 7U) == 1 ? tables.text(TypeRef, parent >> 3U, 1) : "";
}

void readHabits(const ClrTables& tables, Assembly& assembly) {
    for (std::uint32_t type = 1; type <= tables.rows(TypeRef); ++type)
        assembly.testsPlatform =
            assembly.testsPlatform ||
            isOneOf(tables.text(TypeRef, type, 1), "DllNotFoundException EntryPointNotFoundException");
    for (std::uint32_t member = 1; member <= tables.rows(MemberRef); ++member) {
        const auto type = typeOfMember(tables, member);
        const auto name = tables.text(MemberRef, member, 1);
        if (type == "OperatingSystem" || type == "SupportedOSPlatformAttribute" || name == "IsOSPlatform" ||
            name == "get_ProcessArchitecture" || name == "get_Is64BitProcess")
            assembly.testsPlatform = true;
        if ((type == "NativeLibrary" && isOneOf(name, "SetDllImportResolver Load TryLoad")) ||
            name == "add_ResolvingUnmanagedDll" || name == "LoadUnmanagedDllFromPath")
            assembly.loadsByHand = true;
    }
}

/// By the row of the method; row 0 stands for the whole assembly.
std::map<std::uint32_t, std::uint32_t> readSearchFlags(const ClrTables& tables) {
    constexpr std::uint32_t onMethod = 0;
    constexpr std::uint32_t onAssembly = 14;
    constexpr std::uint32_t byMemberRef = 3;
    std::map<std::uint32_t, std::uint32_t> flags;
    for (std::uint32_t row = 1; row <= tables.rows(CustomAttribute); ++row) {
        const std::uint32_t parent = tables.cell(CustomAttribute, row, 0);
        const std::uint32_t constructor = tables.cell(CustomAttribute, row, 1);
        if (const std::uint32_t kind = parent & 31U;
            (kind == onMethod || kind == onAssembly) && (constructor & 7U) == byMemberRef &&
            typeOfMember(tables, constructor >> 3U) == "DefaultDllImportSearchPathsAttribute")
            flags[kind == onMethod ? parent >> 5U : 0] = tables.blob(CustomAttribute, row, 2).u32(3);
    }
    return flags;
}

/// Looks for the instructions "call" and "ldftn" anywhere in the code, so it may find a few too many.
std::vector<bool> findCalledMethods(const PeFile& file, const ClrTables& tables) {
    std::uint32_t first = UINT32_MAX;
    for (std::uint32_t method = 1; method <= tables.rows(MethodDef); ++method)
        if (const std::uint32_t address = tables.cell(MethodDef, method, 0); address != 0)
            first = std::min(first, address);
    std::vector<bool> called(tables.rows(MethodDef) + std::size_t{1});
    const Bytes code = file.at(first);
    for (auto end = code.text().find(MethodDef, 4); end != std::string_view::npos;
         end = code.text().find(MethodDef, end + 1))
        if (const std::uint32_t method = code.u32(end - 3) & 0xFFFFFFU;
            method < called.size() && (code.u8(end - 4) == 0x28 || code.u16(end - 5) == 0x06FE))
            called[method] = true;
    return called;
}

void readNativeImports(const PeFile& file, const ClrTables& tables, Assembly& assembly) {
    constexpr std::uint32_t exactSpelling = 1;
    constexpr std::uint32_t wideCharacters = 4;
    constexpr std::uint32_t firstVisibleAccess = 4;
    constexpr std::size_t mostImports = 100'000;
    const auto searchFlags = readSearchFlags(tables);
    const std::vector<bool> called = findCalledMethods(file, tables);
    for (std::uint32_t row = 1; row <= std::min<std::size_t>(tables.rows(ImplMap), mostImports); ++row) {
        const std::uint32_t flags = tables.cell(ImplMap, row, 0);
        const std::uint32_t method = tables.cell(ImplMap, row, 1) >> 1U;
        const auto library = tables.text(ModuleRef, tables.cell(ImplMap, row, 3), 0);
        // C++/CLI calls its own machine code through imports without a library.
        if (library.empty() || method >= called.size())
            continue;
        const auto own = searchFlags.find(searchFlags.contains(method) ? method : 0);
        const NativeImport& import = assembly.imports.emplace_back(NativeImport{
            .library = std::string(library),
            .function = std::string(tables.text(ImplMap, row, 2)),
            .suffix = (flags & exactSpelling) != 0    ? ""
                      : (flags & wideCharacters) != 0 ? "W"
                                                      : "A",
            .searchFlags = own != searchFlags.end() ? std::optional(own->second) : std::nullopt,
            .isCalled = called[method],
            .visibleName = std::string(!assembly.hasMain &&
                                               (tables.cell(MethodDef, method, 2) & 7U) >= firstVisibleAccess
                                           ? tables.text(MethodDef, method, 3)
                                           : "")});
        if (import.mayBeCalled() &&
            (import.function.starts_with("LoadLibrary") || import.function.starts_with("SetDllDirectory") ||
             isOneOf(import.function, "dlopen AddDllDirectory")))
            assembly.loadsByHand = true;
    }
}

} // namespace

std::optional<Assembly> readAssembly(const PeFile& file) {
    constexpr std::uint32_t withoutMachineCode = 0x1;
    constexpr std::uint32_t compiledAhead = 0x4;
    constexpr std::uint32_t nativeEntry = 0x10;
    constexpr std::uint32_t prefers32Bit = 0x20000;
    const Bytes header = file.clrHeader();
    if (header.empty())
        return std::nullopt;
    const ClrTables tables(file.at(header.u32(8)).slice(0, header.u32(12)));
    if (!tables.isSound())
        return std::nullopt;
    const std::uint32_t flags = header.u32(16);
    Assembly assembly{.hasMain = header.u32(20) != 0 && (flags & nativeEntry) == 0,
                      .isMixed = (flags & (withoutMachineCode | compiledAhead)) == 0,
                      .prefers32Bit = (flags & prefers32Bit) != 0};
    constexpr std::uint32_t mostReferences = 4096;
    for (std::uint32_t row = 1; row <= std::min(tables.rows(AssemblyRef), mostReferences); ++row)
        assembly.references.emplace_back(tables.text(AssemblyRef, row, 6));
    if (tables.rows(ImplMap) != 0)
        readNativeImports(file, tables, assembly);
    readHabits(tables, assembly);
    return assembly;
}

} // namespace loadlens
