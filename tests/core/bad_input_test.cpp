#include "support/byte_writer.h"
#include "support/class_builder.h"
#include "support/fake_windows.h"
#include "support/macho_builder.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

Check isRefusedInOneLine(const Request& request, const std::vector<std::string>& facts) {
    const auto message = refusalOf(request);
    if (linesOf(message).size() != 1)
        return {"the refusal should be one line: \"" + message + '"'};
    return mentions(message, facts);
}

std::string cutShort(const PeBuilder& binary) {
    const auto bytes = binary.bytes();
    return bytes.substr(0, bytes.size() - 600);
}

/// Makes a table's entries, `stride` bytes apart, start with the word that its first starts with.
std::string withRepeatedWord(std::string bytes, std::size_t first, std::size_t count, std::size_t stride) {
    for (std::size_t i = 1; i < count; ++i)
        bytes.replace(first + (i * stride), 4, bytes.substr(first, 4));
    return bytes;
}

/// One long name, and many short ones.
std::vector<std::string> longNameFirst(std::size_t count) {
    std::vector<std::string> names = {std::string(60'000, 'a')};
    while (names.size() < count)
        names.push_back("b" + std::to_string(names.size()));
    return names;
}

} // namespace

/// Inputs that are absent, damaged or something else.
class BadInputTest : public QObject {
    Q_OBJECT

private slots:
    void whatCannotBeJudgedIsRefusedInOneLine() {
        TempFolder folder;
        const auto good = folder.write("good.dll", dll());
        EXPECT(isRefusedInOneLine({}, {}));
        EXPECT(isRefusedInOneLine({.inputs = {good, folder.path("absent.dll")}}, {"absent.dll"}));
        EXPECT(isRefusedInOneLine({.inputs = {folder.write("notes.txt", "Some notes.\n")}}, {"notes.txt"}));
        EXPECT(isRefusedInOneLine({.inputs = {folder.makeFolder("empty")}}, {"empty"}));
        EXPECT(isRefusedInOneLine({.inputs = {good}, .host = folder.path("absent.exe")}, {"absent.exe"}));
        EXPECT(isRefusedInOneLine({.inputs = {good}, .root = folder.path("no-drive")}, {"no-drive"}));
        EXPECT(isRefusedInOneLine({.inputs = {good}, .preloads = {folder.path("first.dll")}}, {"first.dll"}));
    }

    void aFileNamedLikeALibraryIsToldForWhatItIs() {
        const std::vector<std::pair<std::string, std::string>> contentsAndFact = {
            {"version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 4096\n", "LFS"},
            {"<!DOCTYPE html><html><body>Not found</body></html>", "web page"},
            {"", "empty"},
            {cutShort(dll()), "short"}};
        TempFolder folder;
        for (const auto& [contents, fact] : contentsAndFact)
            EXPECT(findsOnly(predict(onCleanWindows({folder.write("native.dll", contents)})),
                             {FindingCode::DamagedFile, "native.dll", {fact}}));
    }

    void aDamagedDependencyIsOneBadNode() {
        FakeWindows pc;
        pc.write("app/broken.dll", cutShort(dll()));
        pc.write("app/sound.dll", dll());
        const auto report =
            predict(pc.request(pc.write("lib/top.dll", dll().imports("broken.dll").imports("sound.dll"))));
        EXPECT(findsOnly(report, {FindingCode::DamagedFile, "broken.dll"}));
        QVERIFY(moduleNamed(report, "broken.dll")->status == ModuleStatus::Rejected);
        QVERIFY(moduleNamed(report, "sound.dll")->status == ModuleStatus::Found);
    }

    void importsThatShareOneLongNameAreDamage() {
        constexpr std::size_t count = 2000;
        TempFolder folder;
        const auto bytes = dll().imports("kernel32.dll", longNameFirst(count)).bytes();
        EXPECT(isSilent(predict(onCleanWindows({folder.write("a.dll", bytes)}))));
        // The thunks follow the library's name, at the next multiple of eight.
        const auto thunks = (bytes.find("kernel32.dll") + 14 + 7) / 8 * 8;
        EXPECT(findsOnly(
            predict(onCleanWindows({folder.write("a.dll", withRepeatedWord(bytes, thunks, count, 8))})),
            {FindingCode::DamagedFile, "a.dll", {"import table"}}));
    }

    void exportsThatShareOneLongNameAreRefused() {
        constexpr std::size_t count = 2000;
        TempFolder folder;
        const auto bytes = dll().exports(longNameFirst(count)).bytes();
        const auto names = (bytes.find("fixture.dll") + 12 + 3) / 4 * 4;
        const auto jar = ZipBuilder()
                             .add("a.dll", withRepeatedWord(bytes, names, count, 4))
                             .add("A.class", javaClass("A", {{"f", "()V"}}));
        EXPECT(isRefusedInOneLine(onCleanWindows({folder.write("a.jar", jar)}), {"limit of 16 times"}));
    }

    void bindsThatShareOneLongNameAreRefused() {
        TempFolder folder;
        const MachOBuilder file = {.needs = {{"@loader_path/a.dylib", longNameFirst(2000)}}};
        // The table follows the header of the chained fixups, on the second page.
        const auto input = folder.write("a.dylib", withRepeatedWord(file.bytes(), 4096 + 28, 2000, 4));
        EXPECT(isRefusedInOneLine({.inputs = {input}}, {"limit of 16 times"}));
    }

    void symbolsThatShareOneLongNameAreRefused() {
        if (!canBuildElf)
            QSKIP("ELF fixtures are built on x86-64 Linux only");
        constexpr std::size_t count = 200;
        ElfBuilder file = library();
        for (const std::string& name : longNameFirst(count))
            file.reads(name);
        std::string bytes = file.bytes();
        // The names follow the symbols, each of which is the offset of its name and then the same 20 bytes.
        const std::size_t first = bytes.find('\x10' + std::string(19, '\0')) - 4;
        const std::size_t longName = bytes.find(std::string(100, 'a')) - (first + (count * 24));
        bytes.replace(first, 4, ByteWriter().u32(longName).data());
        TempFolder folder;
        const auto input = folder.write("liba.so", withRepeatedWord(bytes, first, count, 24));
        EXPECT(isRefusedInOneLine({.inputs = {input}}, {"limit of 16 times"}));
    }

    void aLibraryNameThatNoLoaderOpensIsDamage() {
        TempFolder folder;
        const std::string name(5000, 'a');
        EXPECT(findsOnly(predict(onCleanWindows({folder.write("a.dll", dll().imports(name))})),
                         {FindingCode::DamagedFile, "a.dll"}));
        if (canBuildElf)
            EXPECT(findsOnly(predict({.inputs = {folder.write("liba.so", library().needs(name))}}),
                             {FindingCode::DamagedFile, "liba.so"}));
    }

    void aVeryLongChainDoesNotExhaustTheStack() {
        constexpr int length = 3000;
        const auto name = [](int i) { return "link" + std::to_string(i) + ".dll"; };
        FakeWindows pc;
        for (int i = 0; i < length; ++i)
            pc.write("app/" + name(i), dll().imports(name(i + 1)));
        EXPECT(findsOnly(predict(pc.request(pc.path("app/" + name(0)))),
                         {FindingCode::MissingLibrary, name(length)}));
    }
};

LOADLENS_TEST(BadInputTest)
#include "bad_input_test.moc"
