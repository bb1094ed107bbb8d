#include "binary/binary.h"

#include "model/paths.h"
#include "model/text.h"

namespace loadlens {

Binary::Binary(std::string filePath, Mapping contents)
    : path(std::move(filePath)), mapping(std::move(contents)), identity(identify(bytes())) {
    try {
        if (identity.format == Format::Elf) {
            identity.platforms = {elf.emplace(bytes()).platform()};
        } else if (identity.format == Format::Pe) {
            const PeFile& file = pe.emplace(bytes());
            identity.platforms = {{Os::Windows, file.isAnyCpu() ? Cpu::Unknown : file.cpu()}};
        } else if (identity.format == Format::MachO) {
            machO = readMachOSlices(bytes());
            identity.platforms.clear();
            for (const MachOFile& slice : machO)
                appendUnique(identity.platforms, slice.platform());
        } else if (!identity.isBinary()) {
            impostor = impostorOf(bytes());
            damage = describeImpostor(bytes());
        }
    } catch (const DamagedFile& error) {
        damage = error.what();
    }
}

std::string_view Binary::name() const {
    return fileNameOf(path);
}

bool Binary::isProgram() const {
    // Programs from before the PIE flag look like libraries, apart from their interpreter and name.
    if (elf)
        return elf->isExecutable() ||
               (!elf->interpreter().empty() && elf->soname().empty() && !osOfLibraryName(name()));
    return (pe && !pe->isDll()) || std::ranges::any_of(machO, &MachOFile::isProgram);
}

bool Binary::isForGlibc() const {
    const Platform own = elf ? elf->platform() : Platform{};
    return elf && own.os == Os::Linux && !own.musl && elf->namesLibc();
}

const MachOFile* Binary::sliceFor(Cpu cpu) const {
    const auto found =
        std::ranges::find(machO, cpu, [](const MachOFile& slice) { return slice.platform().cpu; });
    return found != machO.end() ? &*found : nullptr;
}

bool Binary::exports(std::string_view name) const {
    return (elf && elf->defines(ElfQuery(name))) || (pe && pe->findExport(PeSymbol::fromLabel(name))) ||
           std::ranges::any_of(
               machO, [&](const MachOFile& slice) { return slice.defines("_" + std::string(name)); });
}

bool Binary::exportsPrefix(std::string_view prefix) const {
    return (elf && elf->exportsPrefix(prefix)) || (pe && pe->exportsPrefix(prefix)) ||
           std::ranges::any_of(
               machO, [&](const MachOFile& slice) { return slice.exportsPrefix("_" + std::string(prefix)); });
}

std::vector<std::string_view> Binary::neededNames() const {
    if (elf)
        return elf->needed();
    std::vector<std::string_view> names;
    if (pe)
        for (const auto& import : pe->imports())
            names.push_back(import.library);
    for (const MachOFile& slice : machO)
        for (const auto& dependency : slice.dependencies())
            appendUnique(names, fileNameOf(dependency.name));
    return names;
}

std::vector<std::string> Binary::exportedNames(Cpu cpu) const {
    std::vector<std::string> names;
    if (elf)
        for (const ElfSymbol& symbol : elf->exports())
            names.emplace_back(symbol.name);
    if (pe)
        for (const PeExport& entry : pe->exports())
            if (!entry.symbol.name.empty())
                names.emplace_back(entry.symbol.name);
    if (const MachOFile* slice = sliceFor(cpu))
        for (const std::string& name : slice->exports())
            names.push_back(name.substr(name.starts_with('_') ? 1 : 0));
    return names;
}

Bytes Binary::constants() const {
    const Bytes section = elf ? elf->section(".rodata") : pe ? pe->section(".rdata") : Bytes();
    return section.empty() ? bytes() : section;
}

std::string whyUnusable(const Binary& file, Format wanted) {
    return file.identity.isBinary() && file.identity.format != wanted
               ? "is a binary for " + std::string(describe(file.identity.platforms.front().os))
               : file.damage;
}

} // namespace loadlens
