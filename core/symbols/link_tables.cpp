#include "symbols/link_tables.h"

#include "binary/binary.h"
#include "model/paths.h"
#include "model/text.h"
#include "system/disk.h"

#include <loadlens/error.h>

namespace loadlens {
namespace {

constexpr int mostLinks = 8;

LinkTables tablesOf(const PeFile& file) {
    LinkTables tables;
    for (const PeImport& import : file.imports())
        for (const PeSymbol& symbol : import.symbols)
            tables.symbols.imports.push_back({.name = printable(symbol.label()),
                                              .library = printable(import.library),
                                              .optional = import.delayed});
    for (const PeExport& entry : file.exports())
        tables.symbols.exports.push_back({.name = printable(entry.symbol.label()),
                                          .version = '#' + std::to_string(entry.symbol.ordinal),
                                          .library = printable(entry.forwarder)});
    return tables;
}

LinkTables tablesOf(const ElfFile& file) {
    LinkTables tables{.sharesOneScope = true};
    const auto uses = file.symbolUses();
    for (const ElfSymbol& symbol : file.imports()) {
        const ElfVersion version = symbol.version != nullptr ? *symbol.version : ElfVersion();
        const bool unused = symbol.index >= uses.size() || uses[symbol.index] == ElfUse::Unused;
        tables.symbols.imports.push_back({.name = printable(symbol.name),
                                          .version = printable(version.name),
                                          .library = printable(version.library),
                                          .optional = symbol.weak || unused});
    }
    for (const ElfSymbol& symbol : file.exports())
        tables.symbols.exports.push_back(
            {.name = printable(symbol.name),
             .version = printable(symbol.version != nullptr ? symbol.version->name : "")});
    return tables;
}

LinkTables tablesOf(const MachOFile& file) {
    LinkTables tables{.underscored = true};
    for (const MachOImport& symbol : file.imports()) {
        const bool named = symbol.library > 0 && symbol.library <= std::ssize(file.dependencies());
        tables.symbols.imports.push_back(
            {.name = printable(symbol.name),
             .library = printable(named ? file.dependencies()[symbol.library - 1].name : ""),
             .optional = symbol.weak});
    }
    for (const std::string& name : file.exports())
        tables.symbols.exports.push_back({.name = printable(name)});
    return tables;
}

} // namespace

const LinkTableReader::Opened& LinkTableReader::open(const std::string& shown) {
    if (const auto known = archives_.find(shown); known != archives_.end())
        return known->second;
    Opened opened;
    try {
        opened.archive = openArchive(shown, archiveKindOfName(shown), contentsOf(shown, 0), budget_, {});
    } catch (const DamagedFile& damage) {
        throw Error(std::string("its archive ") + damage.what());
    } catch (const UnreadableArchive& obstacle) {
        throw Error(std::string("its archive ") + obstacle.what());
    }
    for (const Archive::Entry& entry : opened.archive->entries())
        opened.entries.emplace(printable(opened.archive->pathOf(entry).substr(shown.size() + 1)), &entry);
    return archives_.emplace(shown, std::move(opened)).first->second;
}

Mapping LinkTableReader::contentsOf(const std::string& shown, int linksLeft) {
    if (!isInArchive(shown))
        return mapNamedFile(shown);
    const std::string top(archiveTopOf(shown));
    const std::string inside = shown.substr(top.size());
    const auto& [archive, entries] = open(top.substr(0, top.size() - 1));
    const auto found = entries.find(inside);
    if (found == entries.end())
        throw Error("the archive no longer holds it");
    const Archive::Entry& entry = *found->second;
    if (archive->isLink(entry) && linksLeft > 0) {
        const auto target = archive->read(entry, identifyBytes);
        return contentsOf(top + lexicallyNormal(joinPath(folderOf(inside), Bytes(target).text())),
                          linksLeft - 1);
    }
    constexpr std::uint64_t mostInMemory = std::uint64_t{64} << 20U;
    auto unpacked = archive->packed(entry).unpack(entry.size <= mostInMemory);
    if (!unpacked)
        throw Error("the archive is corrupt");
    return std::move(*unpacked);
}

LinkTables LinkTableReader::read(const Module& module) {
    const Binary file(*module.path, contentsOf(*module.path, mostLinks));
    if (file.pe)
        return tablesOf(*file.pe);
    if (file.elf)
        return tablesOf(*file.elf);
    if (file.machO.empty())
        throw Error("it " + (file.damage.empty() ? "has a format that Loadlens does not read" : file.damage));
    const MachOFile* slice = file.sliceFor(module.cpu);
    return tablesOf(slice != nullptr ? *slice : file.machO.front());
}

} // namespace loadlens
