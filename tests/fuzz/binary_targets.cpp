#include "targets.h"

#include "binary/api_set_schema.h"
#include "binary/assembly.h"
#include "binary/cuda_file.h"
#include "binary/jni_names.h"
#include "binary/ld_cache.h"
#include "binary/manifest.h"
#include "binary/symbol_names.h"
#include "model/text.h"
#include "package/archive.h"
#include "runtime/java/java_class.h"

#include <loadlens/error.h>

namespace loadlens::test {
namespace {

Mapping mappingOf(std::string_view bytes) {
    auto* data = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    return {{std::shared_ptr<void>(), data}, bytes.size()};
}

Bytes viewOf(std::string_view bytes) {
    return Bytes(mappingOf(bytes).span());
}

/// Reads both ends, so that the sanitizer sees a view that leaves the file.
void touch(std::string_view text) {
    [[maybe_unused]] const volatile int ends = text.empty() ? 0 : text.front() + text.back();
}

void walk(const PeFile& file) {
    for (const PeImport& import : file.imports())
        for (const PeSymbol& symbol : import.symbols)
            file.findExport(PeSymbol::fromLabel(symbol.label()));
    for (const PeExport& entry : file.exports()) {
        file.findExport(entry.symbol);
        touch(entry.forwarder);
        touch(file.variable(entry.symbol.name).text());
    }
    readAssembly(file);
    file.importsSymbol("Sleep");
    file.isWineBuiltin();
    file.fileVersion();
    readManifest(file.manifest(1));
    readManifest(file.manifest(2));
    touch(file.section(".apiset").text());
}

void walk(const ElfFile& file) {
    for (const auto& symbols : {file.imports(), file.exports()})
        for (const ElfSymbol& symbol : symbols) {
            ElfQuery query(symbol.name.substr(0, 64), symbol.version != nullptr ? symbol.version->name : "");
            file.defines(query);
            query.byMusl = true;
            file.defines(query);
            touch(file.variable(query.name).text());
        }
    for (const ElfVersion& version : file.versions())
        touch(version.library);
    for (const auto text :
         {file.interpreter(), file.soname(), file.rpath().value_or(""), file.runpath().value_or("")})
        touch(text);
    file.definesVersion("GLIBC_2.2.5");
    file.symbolUses();
    file.hasInitialExecTls();
    file.staticTlsBytes();
    file.wantsExecutableStack();
}

void walk(const MachOFile& file) {
    for (const MachOImport& import : file.imports())
        file.defines(import.name);
    for (const std::string& name : file.exports())
        file.defines(name);
    for (const auto rpath : file.rpaths())
        touch(rpath);
    touch(file.installName());
    touch(file.signature().team);
    file.minimumOs();
}

void walkNames(std::vector<std::string> names) {
    constexpr std::size_t enough = 8;
    names.resize(std::min(names.size(), enough));
    for (const std::string& name : names) {
        printable(demangled(name));
        readJniExport(name);
    }
    if (!names.empty())
        nearestSymbol(names.front(), names);
}

void walk(const Annotation& annotation) {
    touch(annotation.name);
    touch(annotation.text);
    for (const Annotation& child : annotation.children)
        walk(child);
}

bool walkGpuCode(const Binary& file) {
    const ReadAt read = [&](std::uint64_t offset, std::span<std::uint8_t> buffer) {
        const auto piece = file.bytes().slice(offset, buffer.size()).span();
        std::ranges::copy(piece, buffer.begin());
        return piece.size();
    };
    readCudaMarks(file, read);
    const Fatbin fatbin = readFatbin(file, read);
    for (const GpuImage& image : fatbin.images) {
        image.label();
        image.runsOn(86);
    }
    return hasFatbin(file) && fatbin.complete;
}

} // namespace

bool readBinary(std::string_view bytes) try {
    const Binary file("library", mappingOf(bytes));
    if (file.pe)
        walk(*file.pe);
    if (file.elf)
        walk(*file.elf);
    for (const MachOFile& slice : file.machO)
        walk(slice);
    for (const auto name : file.neededNames())
        touch(name);
    for (const Platform& platform : file.identity.platforms)
        walkNames(file.exportedNames(platform.cpu));
    file.isProgram();
    file.isForGlibc();
    file.exportsPrefix("Java_");
    whyUnusable(file, Format::Pe);
    return file.damage.empty();
} catch (const Error&) {
    return false;
}

bool readGpuCode(std::string_view bytes) {
    return walkGpuCode(Binary("library", mappingOf(bytes)));
}

bool readClass(std::string_view bytes) {
    const auto file = readClassFile(viewOf(bytes));
    if (!file)
        return false;
    describeClass(*file);
    for (const ClassFile::Method& method : file->methods)
        for (const Call& call : file->bodyOf(method).calls)
            touch(call.constantString);
    for (const auto name : file->interfaces)
        touch(name);
    for (const NativeMethod& method : file->nativeMethods)
        for (const std::string& name : jniNamesOf(file->name, method, true))
            readJniExport(name);
    for (const Annotation& annotation : file->annotations)
        walk(annotation);
    return true;
}

bool readLdCache(std::string_view bytes) {
    bool found = false;
    for (const Cpu cpu : {Cpu::X64, Cpu::Arm, Cpu::S390x}) {
        const LdCache cache(viewOf(bytes), cpu);
        const auto entries = cache.entries();
        for (const LdCache::Entry& entry : entries) {
            touch(entry.path);
            touch(entry.level);
        }
        found = found || (!entries.empty() && !cache.find(entries.back().name).empty());
        cache.find("libc.so.6");
    }
    return found;
}

bool readApiSets(std::string_view bytes) {
    const auto schema = ApiSetSchema::read(viewOf(bytes));
    return schema && schema->hostOf("api-ms-win-core-file-l1-1-0.dll", "kernel32.dll").has_value();
}

bool readArchive(std::string_view bytes) {
    try {
        UnpackBudget budget;
        const auto archive = openArchive("a", std::nullopt, mappingOf(bytes), budget, {});
        bool intact = true;
        for (const Archive::Entry& entry : archive->entries()) {
            const std::string path = archive->pathOf(entry);
            if (!path.starts_with("a!/") || contains(path + '/', "/../"))
                throw std::logic_error("an entry's name leaves the archive");
            archive->isLink(entry);
            archive->hasBackslashes(entry);
            archive->read(entry, identifyBytes);
            intact = archive->obstacleTo(entry).empty() && archive->packed(entry).unpack(true).has_value() &&
                     intact;
        }
        return intact;
    } catch (const std::runtime_error&) {
        // It is damaged, unreadable or past a limit.
        return false;
    }
}

} // namespace loadlens::test
