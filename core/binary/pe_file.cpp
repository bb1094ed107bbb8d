#include "binary/pe_file.h"

#include "binary/name_budget.h"
#include "model/text.h"

#include <fmt/format.h>

namespace loadlens {
namespace {

enum Directory : std::uint8_t {
    Exports = 0,
    Imports = 1,
    Resources = 2,
    Certificates = 4,
    Relocations = 5,
    LoadConfig = 10,
    DelayImports = 13,
    Clr = 14
};

constexpr std::size_t mostImportedSymbols = 1U << 20U;
constexpr std::size_t mostImportedLibraries = 1U << 16U;

} // namespace

PeSymbol PeSymbol::fromLabel(std::string_view label) {
    return label.starts_with('#') ? PeSymbol{{}, static_cast<std::uint32_t>(leadingNumber(label.substr(1)))}
                                  : PeSymbol{label};
}

std::string PeSymbol::label() const {
    return name.empty() ? fmt::format("#{}", ordinal) : std::string(name);
}

std::optional<Cpu> peCpu(Bytes head) {
    const Bytes header = head.slice(head.u32(60));
    if (!head.text().starts_with("MZ") || header.u32(0) != 0x4550)
        return std::nullopt;
    switch (header.u16(4)) {
    case 0x14C: return Cpu::X86;
    case 0x8664: return Cpu::X64;
    case 0xAA64: return Cpu::Arm64;
    case 0x1C0:
    case 0x1C2:
    case 0x1C4: return Cpu::Arm;
    default: return Cpu::Unknown;
    }
}

PeFile::PeFile(Bytes file) : file_(file) {
    requireBytes(file, 0, 64);
    const std::uint64_t start = file.u32(60);
    requireBytes(file, start, 24);
    const auto cpu = peCpu(file);
    if (!cpu)
        throw DamagedFile(
            "has no PE header where its first bytes point; a text filter may have rewritten it");
    cpu_ = *cpu;
    dll_ = (file.u16(start + 22) & 0x2000U) != 0;
    const std::uint16_t sectionCount = file.u16(start + 6);
    const std::uint64_t optionalSize = file.u16(start + 20);
    requireBytes(file, start + 24, optionalSize + std::uint64_t{40} * sectionCount);
    optional_ = file.slice(start + 24, optionalSize);
    wide_ = optional_.u16(0) == 0x20B;
    if (!wide_ && optional_.u16(0) != 0x10B)
        throw DamagedFile("has a corrupt PE header");
    hasCode_ = optional_.u32(4) != 0 || optional_.u32(16) != 0;
    readSections(file.slice(start + 24 + optionalSize), sectionCount);
    requireContentsToTheEnd();

    const Bytes clr = directory(Clr);
    constexpr std::uint32_t ilOnly = 0x1;
    constexpr std::uint32_t requires32Bit = 0x2;
    constexpr std::uint32_t prefers32Bit = 0x20000;
    const std::uint32_t clrFlags = clr.u32(16);
    managed_ = !clr.empty();
    anyCpu_ =
        !wide_ && (clrFlags & ilOnly) != 0 && (clrFlags & (requires32Bit | prefers32Bit)) != requires32Bit;

    exportDirectory_ = directory(Exports);
    const auto exportTable = [&](std::uint64_t field, std::uint64_t countField, std::uint64_t entrySize) {
        return at(exportDirectory_.u32(field)).slice(0, exportDirectory_.u32(countField) * entrySize);
    };
    exportAddresses_ = exportTable(28, 20, 4);
    exportNames_ = exportTable(32, 24, 4);
    exportSlots_ = exportTable(36, 24, 2);
    readLoadConfig();
    readImports();
}

void PeFile::readSections(Bytes table, std::uint16_t count) {
    for (std::uint64_t i = 0; i < count; ++i) {
        const Bytes entry = table.slice(40 * i, 40);
        const std::uint32_t rawSize = entry.u32(20) == 0 ? 0 : entry.u32(16);
        const std::uint32_t virtualSize = entry.u32(8) != 0 ? entry.u32(8) : rawSize;
        // Padding may be cut off the last section without harm.
        if (rawSize != 0)
            requireBytes(file_, entry.u32(20), std::min(rawSize, virtualSize));
        hasCode_ = hasCode_ || (entry.u32(36) & 0x20000000U) != 0;
        sections_.push_back(
            {entry.slice(0, 8).string(0), entry.u32(12), file_.slice(entry.u32(20), rawSize)});
    }
    std::ranges::stable_sort(sections_, {}, &Section::address);
}

/// A download or copy that is cut off may leave a file of the full size, with zeros for the rest.
void PeFile::requireContentsToTheEnd() const {
    constexpr std::uint32_t emptyImportTable = 20;
    const auto isAmongLastZeros = [&](Bytes table) {
        const auto rest = table.empty() ? Bytes() : file_.slice(table.span().data() - file_.span().data());
        return !rest.empty() && rest.text().find_first_not_of('\0') == std::string_view::npos;
    };
    const auto isLost = [&](Directory index, std::uint32_t sizeWhenEmpty) {
        return directoryField(index, 1) > sizeWhenEmpty && isAmongLastZeros(directory(index));
    };
    if (file_.u64(file_.size() - 8) == 0 && (isLost(Relocations, 8) || isLost(Imports, emptyImportTable) ||
                                             isLost(Exports, 0) || isAmongLastZeros(at(optional_.u32(16)))))
        throw DamagedFile(
            "has only zeros where its code or tables should be; a download or copy was probably "
            "interrupted");
}

void PeFile::readLoadConfig() {
    Bytes config = directory(LoadConfig);
    config = config.slice(0, config.u32(0));
    dependentLoadFlags_ = config.u16(wide_ ? 78 : 54);
    hybrid_ = wide_ && config.u64(0xC8) != 0;
}

void PeFile::readImports() {
    if (directoryField(Imports, 0) != 0 && directory(Imports).empty())
        throw DamagedFile("has a corrupt import table");
    for (Bytes entry = directory(Imports); entry.u32(12) != 0 && entry.u32(16) != 0; entry = entry.slice(20))
        readImport(entry.u32(12), entry.u32(0) != 0 ? entry.u32(0) : entry.u32(16), false, 0);
    // Visual C++ 6 wrote addresses here, where later linkers write offsets.
    for (Bytes entry = directory(DelayImports); entry.u32(4) != 0; entry = entry.slice(32))
        readImport(entry.u32(4), entry.u32(16), true,
                   (entry.u32(0) & 1U) != 0 || wide_ ? 0 : optional_.u32(28));

    NameBudget budget(file_.size());
    const auto spellsTooMuch = [&](const PeImport& import) {
        return import.library.size() > longestLibraryPath || !budget.allows(import.library) ||
               !std::ranges::all_of(import.symbols,
                                    [&](const PeSymbol& symbol) { return budget.allows(symbol.name); });
    };
    const auto excess = std::ranges::find_if(imports_, spellsTooMuch);
    if (excess != imports_.end() && !excess->delayed)
        throw DamagedFile("has a corrupt import table");
    imports_.erase(excess, imports_.end());
}

void PeFile::readImport(std::uint64_t name, std::uint64_t thunks, bool delayed, std::uint64_t base) {
    PeImport import{at(name - base).string(0), delayed, {}};
    const std::uint64_t ordinalFlag = std::uint64_t{1} << (wide_ ? 63U : 31U);
    bool sound = !import.library.empty() && imports_.size() < mostImportedLibraries;
    for (Bytes table = at(thunks - base); sound && table.word(0, wide_) != 0;
         table = table.slice(wide_ ? 8 : 4)) {
        const std::uint64_t thunk = table.word(0, wide_);
        const bool byOrdinal = (thunk & ordinalFlag) != 0;
        import.symbols.push_back(byOrdinal ? PeSymbol{{}, static_cast<std::uint16_t>(thunk)}
                                           : PeSymbol{at(thunk - base).string(2)});
        sound =
            (byOrdinal || !import.symbols.back().name.empty()) && ++importedSymbols_ < mostImportedSymbols;
    }
    // The loader never reads delay imports, so damage there does not stop a load.
    if (!sound && !delayed)
        throw DamagedFile("has a corrupt import table");
    if (sound)
        imports_.push_back(std::move(import));
}

Bytes PeFile::at(std::uint64_t address) const {
    if (address == 0)
        return {};
    const auto after = std::ranges::upper_bound(sections_, address, {}, &Section::address);
    if (after == sections_.begin())
        return file_.slice(0, optional_.u32(60)).slice(address);
    const Section& holder = *std::prev(after);
    return holder.data.slice(address - holder.address);
}

std::uint32_t PeFile::directoryField(unsigned index, unsigned field) const {
    const std::uint64_t table = wide_ ? 112 : 96;
    return index < optional_.u32(table - 4)
               ? optional_.u32(table + std::uint64_t{8} * index + std::uint64_t{4} * field)
               : 0;
}

Bytes PeFile::directory(unsigned index) const {
    return at(directoryField(index, 0));
}

Bytes PeFile::clrHeader() const {
    return directory(Clr);
}

Bytes PeFile::section(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &Section::name);
    return found == sections_.end() ? Bytes() : found->data;
}

bool PeFile::importsSymbol(std::string_view name) const {
    return std::ranges::any_of(imports_, [&](const PeImport& import) {
        return std::ranges::find(import.symbols, name, &PeSymbol::name) != import.symbols.end();
    });
}

std::string_view PeFile::exportName(std::uint32_t index) const {
    return at(exportNames_.u32(std::uint64_t{index} * 4)).string(0);
}

std::uint32_t PeFile::firstExportNotBefore(std::string_view name) const {
    std::uint32_t low = 0;
    for (auto high = static_cast<std::uint32_t>(exportNames_.size() / 4); low < high;) {
        const std::uint32_t middle = low + (high - low) / 2;
        if (exportName(middle) < name)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

std::optional<PeExport> PeFile::exportAt(std::uint32_t slot, std::string_view name) const {
    const std::uint32_t address = exportAddresses_.u32(std::uint64_t{slot} * 4);
    if (address == 0)
        return std::nullopt;
    const bool forwards = address - directoryField(Exports, 0) < directoryField(Exports, 1);
    return PeExport{{name, slot + exportDirectory_.u32(16)}, forwards ? at(address).string(0) : ""};
}

std::optional<PeExport> PeFile::findExport(const PeSymbol& symbol) const {
    if (symbol.name.empty())
        return exportAt(symbol.ordinal - exportDirectory_.u32(16), {});
    const std::uint32_t index = firstExportNotBefore(symbol.name);
    if (exportName(index) != symbol.name)
        return std::nullopt;
    return exportAt(exportSlots_.u16(std::uint64_t{index} * 2), symbol.name);
}

Bytes PeFile::variable(std::string_view name) const {
    const auto found = findExport({name});
    if (!found || !found->forwarder.empty())
        return {};
    return at(exportAddresses_.u32(std::uint64_t{found->symbol.ordinal - exportDirectory_.u32(16)} * 4));
}

std::vector<PeExport> PeFile::exports() const {
    std::vector<PeExport> exports;
    std::vector<bool> named(exportAddresses_.size() / 4);
    NameBudget budget(file_.size());
    const auto add = [&](const PeExport& entry) {
        budget.spend(entry.symbol.name);
        budget.spend(entry.forwarder);
        exports.push_back(entry);
    };
    for (std::uint32_t index = 0; index < exportNames_.size() / 4; ++index) {
        const std::uint16_t slot = exportSlots_.u16(std::uint64_t{index} * 2);
        if (const auto found = exportAt(slot, exportName(index))) {
            add(*found);
            named[slot] = true;
        }
    }
    for (std::uint32_t slot = 0; slot < named.size(); ++slot)
        if (const auto found = exportAt(slot, {}); found && !named[slot])
            add(*found);
    return exports;
}

bool PeFile::exportsPrefix(std::string_view prefix) const {
    return exportName(firstExportNotBefore(prefix)).starts_with(prefix);
}

Bytes PeFile::resource(std::uint32_t type, std::optional<std::uint32_t> id) const {
    const Bytes root = directory(Resources);
    const auto child = [&](Bytes folder, std::optional<std::uint32_t> wanted) {
        const std::uint64_t count = std::uint64_t{folder.u16(12)} + folder.u16(14);
        for (std::uint64_t i = 0; i < count; ++i)
            if (!wanted || folder.u32(16 + 8 * i) == *wanted)
                return root.slice(folder.u32(20 + 8 * i) & 0x7FFFFFFFU);
        return Bytes();
    };
    const Bytes anyLanguage = child(child(child(root, type), id), std::nullopt);
    return at(anyLanguage.u32(0)).slice(0, anyLanguage.u32(4));
}

std::string PeFile::fileVersion() const {
    const Bytes fixed = resource(16, std::nullopt).slice(40);
    if (fixed.u32(0) != 0xFEEF04BD || fixed.u64(8) == 0)
        return {};
    return fmt::format("{}.{}.{}.{}", fixed.u16(10), fixed.u16(8), fixed.u16(14), fixed.u16(12));
}

bool PeFile::isOfWindows() const {
    constexpr std::size_t longest = 4096;
    const std::u16string texts = resource(16, std::nullopt).slice(0, longest).utf16();
    return texts.find(u"Microsoft\u00AE Windows\u00AE Operating System") != std::u16string::npos;
}

bool PeFile::isSigned() const {
    return directoryField(Certificates, 1) != 0;
}

Bytes PeFile::manifest(std::uint32_t id) const {
    return resource(24, id);
}

} // namespace loadlens
