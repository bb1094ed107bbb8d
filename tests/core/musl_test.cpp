#include "support/fake_root.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

class FakeAlpine : public FakeRoot {
public:
    FakeAlpine() { write("lib/ld-musl-x86_64.so.1", library().defines({"puts", "fopen"})); }
};

Report onCleanAlpine(const std::string& input) {
    return predict({.inputs = {input}, .platform = parsePlatform("linux-musl-x86_64"), .clean = true});
}

} // namespace

/// What a report says about failures under musl. The search itself is compared with the real loader
/// elsewhere.
class MuslTest : public QObject {
    Q_OBJECT

private slots:
    void aGlibcLibraryIsOneFinding() {
        FakeAlpine alpine;
        const auto forGlibc = library()
                                  .needs("libc.so.6", {"puts@GLIBC_2.2.5", "__printf_chk@GLIBC_2.3.4"})
                                  .needs("ld-linux-x86-64.so.2");
        ZipBuilder jar;
        jar.add("linux/liba.so", forGlibc.bytes());
        for (const auto& input : {alpine.write("opt/liba.so", forGlibc), alpine.write("a.jar", jar)})
            for (const Report& report : {predict(alpine.request(input)), onCleanAlpine(input)})
                EXPECT(findsOnly(report,
                                 {FindingCode::WrongLibc, "liba.so", {"glibc", "__printf_chk", "Alpine"}}));
        jar.add("linux-musl/liba.so", library().needs("libc.musl-x86_64.so.1", {"puts"}).bytes());
        EXPECT(isSilent(predict(alpine.request(alpine.write("a.jar", jar)))));
    }

    void aGlibcLibraryThatMuslCanServeIsAWarning() {
        FakeAlpine alpine;
        const auto input = alpine.write("opt/liba.so", library().needs("libc.so.6", {"fopen64@GLIBC_2.2.5"}));
        EXPECT(findsOnly(predict(alpine.request(input)),
                         {FindingCode::WrongLibc, "liba.so", {}, Severity::Warning}));
    }

    void aCleanMuslLacksWhatNoReleaseOfItHas() {
        TempFolder folder;
        const auto needing = [&](const std::string& symbol) {
            return onCleanAlpine(
                folder.write("liba.so", library().needs("libc.so.6", {symbol + "@GLIBC_2.2.5"})));
        };
        for (const std::string symbol : {"argp_parse", "error", "random_r", "fcntl64"})
            EXPECT(findsOnly(needing(symbol), {FindingCode::WrongLibc, "liba.so", {symbol}}));
        for (const char* symbol : {"_Exit", "fopen64", "ynf"})
            EXPECT(findsOnly(needing(symbol), {FindingCode::WrongLibc, "liba.so", {}, Severity::Warning}));
    }

    void thePathFileReplacesTheDefaultFolders() {
        FakeAlpine alpine;
        const auto request = alpine.request(alpine.write("opt/liba.so", library().needs("libstdc++.so.6")));
        EXPECT(findsOnly(predict(request),
                         {FindingCode::MissingLibrary, "libstdc++.so.6", {"apk add libstdc++"}}));
        alpine.write("usr/lib/libstdc++.so.6", library());
        EXPECT(isSilent(predict(request)));
        alpine.write("etc/ld-musl-x86_64.path", "/lib\n/srv\n");
        EXPECT(fails(predict(request)));
        alpine.write("srv/libstdc++.so.6", library());
        EXPECT(isSilent(predict(request)));
    }
};

LOADLENS_TEST(MuslTest)
#include "musl_test.moc"
