#include "support/fake_linux.h"
#include "support/suite.h"

#include <elf.h>

#include <cstring>

using namespace loadlens;
using namespace loadlens::test;

namespace {

std::string forRiscv32() {
    std::string bytes = library().cpu(Cpu::X86).bytes();
    bytes[offsetof(Elf32_Ehdr, e_machine)] = static_cast<char>(EM_RISCV);
    return bytes;
}

/// Cuts the first segment in two inside a name, as patchelf may. The RELRO header makes room.
std::string splitInside(std::string bytes, const std::string& name) {
    Elf64_Ehdr header;
    std::memcpy(&header, bytes.data(), sizeof header);
    std::vector<Elf64_Phdr> segments(header.e_phnum);
    std::memcpy(segments.data(), &bytes[header.e_phoff], segments.size() * sizeof(Elf64_Phdr));
    std::erase_if(segments, [](const Elf64_Phdr& segment) { return segment.p_type == PT_GNU_RELRO; });
    Elf64_Phdr front = segments.front();
    front.p_filesz = front.p_memsz = bytes.find(name) + 2;
    Elf64_Phdr& back = segments.front();
    back.p_offset = back.p_vaddr = front.p_filesz;
    back.p_filesz = back.p_memsz -= front.p_filesz;
    segments.insert(segments.begin(), front);
    std::memcpy(&bytes[header.e_phoff], segments.data(), segments.size() * sizeof(Elf64_Phdr));
    return bytes;
}

} // namespace

/// What is told from an ELF file's own headers and tables.
class ElfReadingTest : public QObject {
    Q_OBJECT

private slots:
    void aStringTableMaySpanTwoSegments() {
        FakeLinux pc;
        pc.write("usr/lib/libneeded.so", library("libneeded.so"));
        const std::string bytes = library().needs("libneeded.so").linkerOptions({"-z", "relro"}).bytes();
        const Report report = predict(pc.request(pc.write("liba.so", splitInside(bytes, "libneeded.so"))));
        EXPECT(isSilent(report));
        EXPECT(resolves(report, "libneeded.so", pc.path("usr/lib/libneeded.so")));
    }

    void aBuildForAnUnknownCpuSuitsNoPlatform() {
        FakeLinux pc;
        const auto jar = pc.write(
            "a.jar", ZipBuilder().add("a/liba.so", library().bytes()).add("b/liba.so", forRiscv32()));
        EXPECT(isSilent(predict(pc.request(jar))));
        pc.write("natives/a/liba.so", library());
        const auto foreign = pc.write("natives/b/liba.so", forRiscv32());
        EXPECT(isSilent(predict(pc.request(pc.path("natives")))));
        EXPECT(findsOnly(predict(pc.request(foreign)), {FindingCode::WrongArchitecture, "liba.so"}));
    }

    void anotherUnixIsToldByItsCLibrary() {
        for (const auto& [libc, os] : {std::pair{"libc.so.7", Os::FreeBsd},
                                       {"libc.so.12", Os::NetBsd},
                                       {"libc.so.97.1", Os::OpenBsd},
                                       {"libc.so.1", Os::Solaris}}) {
            FakeLinux pc;
            const Report report =
                predict(pc.request(pc.write("a.jar", ZipBuilder()
                                                         .add("a/liba.so", library().bytes())
                                                         .add("b/liba.so", library().needs(libc).bytes()))));
            EXPECT(isSilent(report));
            QVERIFY(report.platforms.back().platform.os == os);
        }
    }

    void aFoldersNameDoesNotMakeAFileOneForSolaris() {
        FakeLinux pc;
        const auto jar =
            pc.write("a.jar", ZipBuilder().add("solaris/liba.so", library().needs("libc.so.6").bytes()));
        const Report report = predict(pc.request(jar));
        EXPECT(isSilent(report));
        QVERIFY(report.platforms.front().platform.os == Os::Linux);
    }
};

LOADLENS_TEST(ElfReadingTest)
#include "elf_reading_test.moc"
