#include "support/fake_linux.h"
#include "support/fake_windows.h"
#include "support/suite.h"

#include <loadlens/render.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

std::string withEach(const std::string& bytes, bool (*matches)(char), const std::string& replacement) {
    std::string result;
    for (const char byte : bytes)
        result += matches(byte) ? replacement : std::string(1, byte);
    return result;
}

} // namespace

/// Near symbols, damage, suppliers, Linux's limits, and the table of platforms.
class CausesTest : public QObject {
    Q_OBJECT

private slots:
    void theNearestSymbolIsExplained() {
        const std::vector<std::vector<std::string>> cases = {
            {"_ZN2ns1fESs", "_ZN2ns1fENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
             "_GLIBCXX_USE_CXX11_ABI"},
            {"_ZN2ns1fEi", "_ZN2ns1fEl", "ns::f(int)", "ns::f(long)", "signature"},
            {"_Z3addii", "add", "declaration lacks extern \"C\""},
            {"add", "?add@@YAHHH@Z", "definition lacks extern \"C\""},
            {"?f@ns@@YAHH@Z", "?f@ns@@YGHH@Z", "ns::f", "calling convention"},
            {"?f@ns@@YAHH@Z", "_ZN2ns1fEi", "MinGW"},
            {"_add@8", "add", "calling convention"},
            {"_add@8", "_add@12", "signature"},
            {"u_init_72", "u_init_74", "another release"},
        };
        for (const auto& row : cases) {
            FakeWindows pc;
            const auto request = pc.request(pc.write("app/top.dll", dll().imports("dep.dll", {row[0]})));
            pc.write("app/dep.dll", dll().exports({row[1], "_ZN5other1fEi"}));
            EXPECT(findsOnly(predict(request), {FindingCode::MissingSymbol, "dep.dll", row}));
            pc.write("app/dep.dll", dll().exports({row[0]}));
            EXPECT(isSilent(predict(request)));
        }
    }

    void aSymbolThatWouldExpandWithoutBoundStaysRaw() {
        std::string symbol = "_Z1f1aIiiE";
        for (const char level : std::string("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
            symbol += std::string("S_IS") + level + "_S" + level + "_E";
        FakeWindows pc;
        pc.write("app/dep.dll", dll());
        EXPECT(findsOnly(predict(pc.request(pc.write("app/top.dll", dll().imports("dep.dll", {symbol})))),
                         {FindingCode::MissingSymbol, "dep.dll", {"lacks  " + symbol}}));
    }

    void damageInsideAnArchiveIsThePublishers() {
        const std::string sound = jniDll().section(".text2", "\n\n\n\n\xFF\xFF\xFF\xFF").bytes();
        const std::string early = sound.substr(0, 80) + "\n" + sound.substr(81);
        const std::vector<std::pair<std::string, std::string>> cases = {
            {withEach(
                 early.substr(0, 81) + "\xFF" + early.substr(82), [](char c) { return (c & 0x80) != 0; },
                 "\xEF\xBF\xBD"),
             "resource filtering"},
            {withEach(
                 early, [](char c) { return c == '\n'; }, "\r\n"),
             "n.dll binary"},
            {sound.substr(0, sound.size() / 2), "cut short"},
            {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
            {std::string("\xFF\xFEM\0Z\0", 6), "PowerShell"},
            {"<?xml version=\"1.0\"?><Error/>", "server's error"},
        };
        TempFolder folder;
        for (const auto& [bytes, fact] : cases) {
            const auto packed =
                predict(onCleanWindows({folder.write("a.jar", ZipBuilder().add("n.dll", bytes))}));
            EXPECT(findsOnly(packed, {FindingCode::DamagedFile, "n.dll", {fact, "archive is intact"}}));
            EXPECT(mentions(renderText(packed), {"publisher's fix"}));
            EXPECT(mentions(renderText(predict(onCleanWindows({folder.write("n.dll", bytes)}))),
                            {fact, "user's fix"}));
        }
        EXPECT(isSilent(predict(onCleanWindows({folder.write("a.jar", ZipBuilder().add("n.dll", sound))}))));
    }

    void aToolchainsRuntimeIsThePublishersToShip() {
        TempFolder folder;
        for (const char* name :
             {"libwinpthread-1.dll", "cygwin1.dll", "libc++.dll", "ucrtbased.dll", "msvcp140.dll"}) {
            const auto report = predict(onCleanWindows({folder.write("a.dll", dll().imports(name))}));
            QCOMPARE(report.findings.size(), 1U);
            QCOMPARE(ownerOf(report.findings.front()) == Owner::User, name == std::string("msvcp140.dll"));
        }
    }

    void theClassifierForTheMissingPlatformIsNamed() {
        TempFolder folder;
        const auto jar = [&](const std::string& name, Cpu cpu) {
            return onCleanWindows({folder.write(name, ZipBuilder().add("lwjgl.dll", jniDll(cpu).bytes()))});
        };
        const std::string name = "lwjgl-3.3.4-natives-windows-arm64.jar";
        EXPECT(findsOnly(
            predict(jar(name, Cpu::Arm64)),
            {FindingCode::NoNativeForPlatform, name, {"ARM64", "<classifier>natives-windows</classifier>"}}));
        EXPECT(isSilent(predict(jar("lwjgl-3.3.4-natives-windows.jar", Cpu::X64))));
    }

    void aCleanCheckJudgesEveryPlatform() {
        TempFolder folder;
        const auto check = [&](const PeBuilder& x86, bool strict) {
            const auto jar = ZipBuilder()
                                 .add("x64/n.dll", jniDll().bytes())
                                 .add("x86/n.dll", x86.bytes())
                                 .add("arm64/n.dll", jniDll(Cpu::Arm64).imports("msvcr120.dll").bytes());
            return predict({.inputs = {folder.write("a.jar", jar)}, .clean = true, .strict = strict});
        };
        const auto report = check(jniDll(Cpu::X86).imports("gone.dll"), false);
        EXPECT(loads(report));
        EXPECT(finds(report, {FindingCode::MissingLibrary, "gone.dll", {"Windows x86"}, Severity::Warning}));
        QCOMPARE(report.platforms.size(), 3U);
        for (const PlatformCount& row : report.platforms) {
            QVERIFY(row.verdict == (row.platform.cpu == Cpu::X86 ? Verdict::Fails : Verdict::Loads));
            QCOMPARE(row.prerequisites.size(), row.platform.cpu == Cpu::Arm64 ? 1U : 0U);
        }
        EXPECT(mentions(renderText(report), {"loads  needs the Visual C++ 2013 Redistributable"}));
        QVERIFY(check(jniDll(Cpu::X86), false).platforms.back().verdict == Verdict::Loads);
        QVERIFY(check(jniDll(Cpu::X86), true).verdict == Verdict::Fails);
    }

    void theOldestGlibcIsThatOfTheNewestVersionNeeded() {
        if (!canBuildElf)
            QSKIP("needs the assembler");
        FakeLinux machine;
        const auto native = library("libn.so").needs("libc.so.6", {"a@GLIBC_2.9", "b@GLIBC_2.27"}).bytes();
        const auto jar = machine.write("a.jar", ZipBuilder().add("libn.so", native));
        QCOMPARE(predict({.inputs = {jar}, .clean = true}).platforms.at(0).oldest, std::string("glibc 2.27"));
        const auto installGlibc = [&](const std::string& version) {
            machine.write("lib/x86_64-linux-gnu/libc.so.6",
                          library("libc.so.6").defines({"a@@GLIBC_2.9", "b@@" + version}));
        };
        installGlibc("GLIBC_2.17");
        const auto report = predict(machine.request(jar));
        EXPECT(findsOnly(report, {FindingCode::MissingVersion, "libc.so.6", {"GLIBC_2.27", "GLIBC_2.17"}}));
        EXPECT(omits(renderText(report), {"upgrade"}));
        installGlibc("GLIBC_2.27");
        EXPECT(isSilent(predict(machine.request(jar))));
    }

    void aNoexecTempFolderBlocksAJar() {
        if (!canBuildElf)
            QSKIP("needs the assembler");
        FakeLinux machine;
        const auto native = library("libn.so").bytes();
        const auto jar = machine.request(machine.write("opt/a.jar", ZipBuilder().add("libn.so", native)));
        const auto loose = machine.request(machine.write("tmp/x/libn.so", native));
        machine.write("proc/mounts", "/dev/a / ext4 rw 0 0\ntmpfs /tmp tmpfs rw,noexec 0 0\n");
        for (const Request& request : {jar, loose})
            EXPECT(findsOnly(predict(request),
                             {FindingCode::BlockedByPolicy, "libn.so", {"noexec", "java.io.tmpdir"}}));
        machine.write("proc/mounts",
                      "/dev/a / ext4 rw 0 0\nt /tmp t noexec 0 0\nt /tmp t rw 0 0\nt /tm t noexec 0 0\n");
        for (const Request& request : {jar, loose})
            EXPECT(isSilent(predict(request)));
    }

    void muchStaticTlsIsARisk() {
        if (!canBuildElf)
            QSKIP("needs the assembler");
        FakeLinux machine;
        const auto with = [&](std::size_t bytes) {
            return predict(
                machine.request(machine.write("opt/libn.so", library("libn.so").initialExecTls(bytes))));
        };
        EXPECT(findsOnly(with(4096), {FindingCode::StaticTls, "libn.so", {"4096", "LD_PRELOAD"}}));
        EXPECT(findsOnly(with(1400),
                         {FindingCode::StaticTls, "libn.so", {"1400", "LD_PRELOAD"}, Severity::Warning}));
        EXPECT(isSilent(with(64)));
        machine.write("usr/lib/libn.so", library("libn.so").initialExecTls(4096));
        EXPECT(isSilent(predict(machine.request(machine.write("bin/p", program().needs("libn.so"))))));
    }

    void theDistributionsPackageIsNamed() {
        if (!canBuildElf)
            QSKIP("needs the assembler");
        FakeLinux machine;
        const auto request =
            machine.request(machine.write("opt/libn.so", library("libn.so").needs("libGL.so.1")));
        EXPECT(findsOnly(
            predict(request),
            {FindingCode::MissingLibrary, "libGL.so.1", {"apt install libgl1", "dnf install mesa-libGL"}}));
        machine.write("etc/os-release", "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n");
        EXPECT(omits(renderText(predict(request)), {"apt install"}));
        machine.write("usr/lib/libGL.so.1", library("libGL.so.1"));
        EXPECT(isSilent(predict(request)));
    }
};

LOADLENS_TEST(CausesTest)
#include "causes_test.moc"
