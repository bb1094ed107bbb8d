#include "support/fake_linux.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

/// What a report says about failures under glibc. The search itself is compared with dlopen elsewhere.
class LinuxTest : public QObject {
    Q_OBJECT

private slots:
    void cudnn8IsNeededAndCudnn9IsInstalled() {
        FakeLinux pc;
        const auto torch = pc.write(
            "djl/libtorch_cuda.so",
            library("libtorch_cuda.so")
                .needs("libcudnn.so.8", {"cudnnCreate@libcudnn.so.8", "cudnnDestroy@libcudnn.so.8"}));
        pc.write("usr/lib/libcudnn.so.9.1.1", library("libcudnn.so.9"));
        pc.symlink("usr/lib/libcudnn.so.9", "libcudnn.so.9.1.1");
        const auto report = predict(pc.request(torch));
        EXPECT(findsOnly(report, {FindingCode::MissingLibrary,
                                  "libcudnn.so.8",
                                  {"9.1.1", pc.path("usr/lib"), "interchangeable", "cuDNN 8", "install"}}));
        EXPECT(omits(textOf(report.findings.front()), {"ln -s"}));

        pc.write(
            "usr/lib/libcudnn.so.8",
            library("libcudnn.so.8").defines({"cudnnCreate@@libcudnn.so.8", "cudnnDestroy@@libcudnn.so.8"}));
        EXPECT(isSilent(predict(pc.request(torch))));
    }

    void anEmptyElementOfAPastedPathIsTheCurrentFolder() {
        FakeLinux pc;
        Request request = pc.request(pc.write("app/liba.so", library().needs("libb.so")));
        pc.write("work/libb.so", library("libb.so"));
        request.currentFolder = pc.path("work");
        request.searchPath = splitSearchPath("/nowhere:");
        EXPECT(isSilent(predict(request)));
        request.searchPath = splitSearchPath("/nowhere");
        EXPECT(findsOnly(predict(request), {FindingCode::UnreachableLibrary, "libb.so"}));
    }

    void cudnn5IsNeededAndCudnn7IsInstalled() {
        FakeLinux pc;
        const auto request = pc.request(pc.write("torch/libbinding.so", library().needs("libcudnn.so.5")), {},
                                        {"usr/local/cuda/lib64"});
        pc.write("usr/local/cuda/lib64/libcudnn.so.7", library("libcudnn.so.7"));
        EXPECT(findsOnly(
            predict(request),
            {FindingCode::MissingLibrary, "libcudnn.so.5", {"libcudnn.so.7", "usr/local/cuda/lib64"}}));
        pc.write("usr/local/cuda/lib64/libcudnn.so.5", library("libcudnn.so.5"));
        EXPECT(isSilent(predict(request)));
    }

    void condasOlderCppRuntimeWinsThroughTheInterpretersRpath() {
        FakeLinux pc;
        const auto python = pc.write("conda/bin/python3", program().rpath("$ORIGIN/../lib"));
        const auto module =
            pc.write("pkg/fast.so",
                     library().defines({"PyInit_fast"}).needs("libstdc++.so.6", {"wait@GLIBCXX_3.4.30"}));
        const auto system =
            pc.write("usr/lib/libstdc++.so.6",
                     library("libstdc++.so.6").defines({"old@@GLIBCXX_3.4.26", "wait@@GLIBCXX_3.4.30"}));
        EXPECT(isSilent(predict(pc.request(module, python))));

        pc.write("conda/lib/libstdc++.so.6", library("libstdc++.so.6").defines({"old@@GLIBCXX_3.4.26"}));
        EXPECT(findsOnly(
            predict(pc.request(module, python)),
            {FindingCode::ShadowedLibrary, "libstdc++.so.6", {"GLIBCXX_3.4.30", "conda/", "RPATH", system}}));
    }

    void aNewerGlibcIsNeverTheFix() {
        FakeLinux pc;
        const auto report = predict(
            pc.request(pc.write("lib/libnew.so", library().needs("libc.so.6", {"future@GLIBC_2.99"}))));
        EXPECT(findsOnly(report, {FindingCode::MissingVersion, "libc.so.6", {"GLIBC_2.99", "2.34"}}));
        QCOMPARE(edgeNamed(report, "libc.so.6")->missingVersions, std::vector<std::string>{"GLIBC_2.99"});
        EXPECT(omits(textOf(report.findings.front()), {"upgrade glibc"}));
    }

    void aLazilyBoundFunctionThatIsMissingIsAnError() {
        FakeLinux pc;
        const auto request = pc.request(pc.write("lib/libtop.so", library().needs("libdep.so.1", {"added"})));
        pc.write("usr/lib/libdep.so.1", library("libdep.so.1"));
        EXPECT(findsOnly(predict(request), {FindingCode::MissingSymbol, "libtop.so", {"added"}}));
        pc.write("usr/lib/libdep.so.1", library("libdep.so.1").defines({"added"}));
        EXPECT(isSilent(predict(request)));
    }

    void aSiblingWithoutAnRpathIsUnreachable() {
        FakeLinux pc;
        pc.write("opt/libdep.so.1", library("libdep.so.1"));
        auto top = library().needs("libdep.so.1");
        EXPECT(
            findsOnly(predict(pc.request(pc.write("opt/libtop.so", top))),
                      {FindingCode::UnreachableLibrary, "libdep.so.1", {pc.path("opt"), "LD_LIBRARY_PATH"}}));
        EXPECT(isSilent(predict(pc.request(pc.write("opt/libtop.so", top.runpath("$ORIGIN"))))));
    }

    void aCopyForAnotherCpuIsNamed() {
        FakeLinux pc;
        const auto request = pc.request(pc.write("opt/libtop.so", library().needs("libdep.so.1")));
        for (const Cpu cpu : {Cpu::X86, Cpu::Arm64}) {
            const auto copy = pc.write("usr/lib/libdep.so.1", library("libdep.so.1").cpu(cpu));
            EXPECT(findsOnly(
                predict(request),
                {FindingCode::WrongArchitecture, "libdep.so.1", {copy, std::string(describe(cpu))}}));
        }
    }

    void aLinkerScriptIsNoLibrary() {
        FakeLinux pc;
        pc.write("usr/lib/libdep.so",
                 "/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( libdep.so.1 libdep_extra.a )\n");
        EXPECT(findsOnly(predict(pc.request(pc.write("opt/libtop.so", library().needs("libdep.so")))),
                         {FindingCode::DamagedFile, "libdep.so", {"linker script"}}));
    }

    void weakReferencesMayStayUnresolved() {
        FakeLinux pc;
        EXPECT(
            isSilent(predict(pc.request(pc.write("opt/libtop.so", library().readsIfPresent("optional"))))));
    }

    void symbolsFromAnUnknownHostAreAWarning() {
        FakeLinux pc;
        const auto addon = pc.write("opt/plugin.so", library().calls("lua_pushnil"));
        EXPECT(findsOnly(predict(pc.request(addon)),
                         {FindingCode::MissingSymbol, "plugin.so", {"lua_pushnil"}, Severity::Warning}));
    }

    void anAssumedHostSuppliesItsOwnSymbolsAndLibraries() {
        FakeLinux pc;
        EXPECT(isSilent(predict(pc.request(pc.write(
            "opt/fast.so",
            library().defines({"PyInit_fast"}).calls("PyModule_Create2").reads("_Py_NoneStruct"))))));
        EXPECT(isSilent(predict(pc.request(
            pc.write("opt/libnative.so",
                     library().defines({"Java_A_run"}).needs("libjvm.so", {"JNI_GetCreatedJavaVMs"}))))));
    }

    void aProgramsOriginIsWhereItsSymlinkLeads() {
        FakeLinux pc;
        pc.write("opt/tool/bin/tool", program().needs("libdep.so.1").runpath("$ORIGIN/../lib"));
        pc.write("opt/tool/lib/libdep.so.1", library("libdep.so.1"));
        EXPECT(isSilent(predict(pc.request(pc.symlink("usr/bin/tool", "../../opt/tool/bin/tool")))));
    }

    void aLibraryLoadedUnderThatSonameIsNotMissing() {
        FakeLinux pc;
        auto request = pc.request(pc.write("opt/libtop.so", library().needs("libdep.so.1")));
        request.preloads = {pc.write("elsewhere/renamed.so", library("libdep.so.1"))};
        EXPECT(isSilent(predict(request)));
        request.preloads = {pc.write("elsewhere/libdep.so.1", library("libother.so.1"))};
        EXPECT(fails(predict(request)));
    }

    void absolutePathsStayInsideTheRoot() {
        FakeLinux pc;
        pc.write("opt/real/libdep.so.1.2", library("libdep.so.1"));
        pc.symlink("opt/vendor/libdep.so.1", "/opt/real/libdep.so.1.2");
        EXPECT(isSilent(predict(
            pc.request(pc.write("opt/libtop.so", library().needs("libdep.so.1").runpath("/opt/vendor"))))));
    }

    void loadLibraryPointsOutAWindowsName() {
        FakeLinux pc;
        pc.write("natives/foo.dll", dll());
        auto request = pc.request({}, "java");
        request.libraries = {"foo"};
        request.libraryPath = {{pc.path("natives")}};
        EXPECT(findsOnly(predict(request),
                         {FindingCode::NotOnLibraryPath, "libfoo.so", {"foo.dll", pc.path("natives")}}));
        pc.write("natives/libfoo.so", library());
        EXPECT(isSilent(predict(request)));
    }

    void aWheelFindsItsLibsFolderThroughItsRpath() {
        FakeLinux pc;
        ZipBuilder wheel;
        wheel.add("fast/_fast.so", library()
                                       .defines({"PyInit__fast"})
                                       .needs("libblas-0123abcd.so.3")
                                       .rpath("$ORIGIN/../fast.libs")
                                       .bytes());
        wheel.add("fast.libs/libblas-0123abcd.so.3", library("libblas-0123abcd.so.3").bytes());
        const auto report = predict(pc.request(pc.write("fast-1.0-cp311-cp311-linux_x86_64.whl", wheel)));
        EXPECT(isSilent(report));
        EXPECT(resolvesBy(report, "libblas-0123abcd.so.3", SearchRule::Rpath));
    }

    void onlyTheBestFitOfAJarIsJudged() {
        TempFolder folder;
        ZipBuilder jar;
        jar.add("a/libnative.so", library().needs("libc.musl-x86_64.so.1").bytes());
        jar.add("b/libnative.so", library().needs("libc.so.6", {"puts@GLIBC_2.2.5"}).bytes());
        jar.add("c/native.dll", dll().imports("gone.dll").bytes());
        const auto report =
            predict({.inputs = {folder.write("a.jar", jar)}, .searchPath = std::vector<std::string>{}});
        EXPECT(isSilent(report));
        QCOMPARE(toString(report.platform), "linux-x86_64");
        QCOMPARE(report.platforms.size(), 3U);
    }

    void javaHomeComesBeforePath() {
        TempFolder folder;
        for (const std::string version : {"11.0.2", "21.0.7"}) {
            folder.write(version + "/release", "JAVA_VERSION=\"" + version + "\"\n");
            folder.write(version + "/lib/server/libjvm.so", library("libjvm.so"));
            folder.write(version + "/bin/java", program());
        }
        const Request request{.inputs = {folder.write("libnative.so", library())}, .host = "java"};
        folder.symlink("bin/java", folder.path("11.0.2/bin/java"));
        const ScopedVariable path("PATH", folder.path("bin"));
        const ScopedVariable staleHome("JAVA_HOME", folder.path("removed"));
        QCOMPARE(predict(request).host.version, "11.0.2");
        const ScopedVariable home("JAVA_HOME", folder.path("21.0.7"));
        QCOMPARE(predict(request).host.version, "21.0.7");
    }

    void thisMachinesJavaHomeSaysNothingAboutAnother() {
        FakeLinux pc;
        TempFolder ours;
        ours.write("bin/java", program());
        const ScopedVariable home("JAVA_HOME", ours.path());
        const auto report = predict(pc.request(pc.write("opt/libnative.so", library()), "java"));
        QVERIFY(report.host.kind == HostKind::Java);
        QCOMPARE(report.host.path, "");
        EXPECT(mentions(joined(report.assumed, "\n"), {"typical JVM"}));
    }

    void aProviderWithoutVersionsFailsOnlyWhereItIsBound() {
        FakeLinux pc;
        auto request = pc.request(pc.write("opt/libtop.so", library().needs("libdep.so.1", {"f@V1"})));
        pc.write("usr/lib/libdep.so.1", library("libdep.so.1").defines({"f"}));
        EXPECT(findsOnly(predict(request), {FindingCode::MissingVersion, "libdep.so.1", {"V1"}}));
        request.preloads = {pc.write("opt/libfirst.so", library().defines({"f@@V1"}))};
        EXPECT(isSilent(predict(request)));
    }

    void anExecutableStackIsRefusedFromGlibc241() {
        TempFolder folder;
        Request request{.inputs = {folder.write("libold.so", library().linkerOptions({"-z", "execstack"}))}};
        request.platform = parsePlatform("linux-x86_64@2.40");
        EXPECT(isSilent(predict(request)));
        request.platform = parsePlatform("linux-x86_64@2.41");
        EXPECT(findsOnly(predict(request), {FindingCode::BlockedByPolicy, "libold.so", {"noexecstack"}}));
    }

    void whatAProgramMayLoadAtItsStartIsStillRefusedToAPlugIn() {
        TempFolder folder;
        folder.write("libold.so", library("libold.so").linkerOptions({"-z", "execstack"}));
        folder.write("libmiddle.so", library("libmiddle.so").needs("libold.so").runpath("$ORIGIN"));
        Request request{.inputs = {folder.write("tool", program().needs("libmiddle.so").runpath("$ORIGIN"))},
                        .platform = parsePlatform("linux-x86_64@2.41")};
        EXPECT(isSilent(predict(request)));
        request.inputs.push_back(
            folder.write("liblate.so", library().needs("libmiddle.so").runpath("$ORIGIN")));
        EXPECT(findsOnly(predict(request), {FindingCode::BlockedByPolicy, "libold.so"}));
    }

    void aModuleBelongsToThePythonThatItsFolderNames() {
        FakeLinux pc;
        pc.write("usr/bin/python3.11", program());
        pc.symlink("usr/bin/python3", "python3.11");
        pc.symlink("bin", "usr/bin");
        pc.write("usr/bin/python3.12", program());
        const auto hostFor = [&](const std::string& site, const std::string& tag) {
            const std::string name = "/fast.cpython-" + tag + "-x86_64-linux-gnu.so";
            const auto report =
                predict(pc.request(pc.write(site + name, library().defines({"PyInit_fast"}))));
            return report.host.version + (report.verdict == Verdict::Loads ? " loads" : " fails");
        };
        QCOMPARE(hostFor("home/u/.local/lib/python3.12/site-packages", "312"), "3.12 loads");
        QCOMPARE(hostFor("usr/lib64/python3.12/site-packages", "312"), "3.12 loads");
        QCOMPARE(hostFor("usr/lib/python3/dist-packages", "311"), "3.11 loads");
        QCOMPARE(hostFor("usr/local/lib/python3.11/dist-packages", "312"), "3.11 fails");
        QVERIFY(hostFor("home/u/.local/lib/python3.13/site-packages", "313").ends_with("loads"));
        QVERIFY(hostFor("home/u/lib64/python", "312").ends_with("loads"));
        pc.symlink("home/v/.local/bin/python3", "../../../../usr/bin/python3.11");
        QCOMPARE(hostFor("home/v/.local/lib/python3.12/site-packages", "312"), "3.12 loads");
        // An environment whose Python was upgraded under it.
        pc.write("venv/pyvenv.cfg", "");
        pc.symlink("venv/bin/python3", "../../usr/bin/python3.12");
        QCOMPARE(hostFor("venv/lib/python3.10/site-packages", "310"), "3.12 fails");
        QCOMPARE(hostFor("venv/lib/python3.12/site-packages/a/lib/python3.9", "312"), "3.12 loads");
    }

    void aMuslLibraryIsOneFinding() {
        FakeLinux pc;
        const auto input = pc.write("opt/libalpine.so", library().needs("libc.musl-x86_64.so.1", {"a", "b"}));
        EXPECT(findsOnly(predict(pc.request(input)), {FindingCode::WrongLibc, "libalpine.so", {"musl"}}));
    }

    void aProgramOfTheWantedNameIsNoCopy() {
        FakeLinux pc;
        pc.write("opt/libdep.so.1", program());
        EXPECT(findsOnly(predict(pc.request(pc.write("opt/libtop.so", library().needs("libdep.so.1")))),
                         {FindingCode::MissingLibrary, "libdep.so.1"}));
    }

    void aLaterLoadSuppliesALazyCallback() {
        FakeLinux pc;
        const auto under = pc.write("opt/libunder.so", library("libunder.so").calls("callback"));
        auto top = library().needs("libunder.so");
        auto request = pc.request(pc.write("opt/libtop.so", top), "java");
        request.preloads = {under};
        EXPECT(findsOnly(predict(request), {FindingCode::MissingSymbol, "libunder.so", {"callback"}}));
        pc.write("opt/libtop.so", top.defines({"callback"}));
        EXPECT(isSilent(predict(request)));
    }

    void anAssumedJvmHasItsOwnSymbolsAndLibm() {
        FakeLinux pc;
        pc.write("usr/lib/libm.so.6", library("libm.so.6").defines({"cos"}));
        const auto native =
            pc.write("opt/libnative.so", library().calls("cos").calls("JNI_GetCreatedJavaVMs"));
        EXPECT(isSilent(predict(pc.request(native, "java"))));
        EXPECT(fails(predict(pc.request(native, "generic"))));
    }

    void aModuleTaggedForAnotherPythonIsNotImported() {
        FakeLinux pc;
        const auto python = pc.write("py/bin/python3.11", program());
        const auto module = library().defines({"PyInit_fast"});
        pc.write("pkg/fast.cpython-39-x86_64-linux-gnu.so", module);
        const auto request = pc.request(pc.path("pkg"), python);
        EXPECT(findsOnly(
            predict(request),
            {FindingCode::NoNativeForPlatform, "fast.cpython-39-x86_64-linux-gnu.so", {"3.9", "3.11"}}));
        pc.write("pkg/fast.cpython-311-x86_64-linux-gnu.so", module);
        EXPECT(isSilent(predict(request)));
    }

    void aMissingSonameLinkIsNotAnotherVersion() {
        FakeLinux pc;
        const auto request = pc.request(pc.write("opt/libtop.so", library().needs("libcudnn.so.8")));
        const auto real = pc.write("usr/lib/libcudnn.so.8.9.7", library("libcudnn.so.8"));
        const auto report = predict(request);
        EXPECT(findsOnly(report, {FindingCode::UnreachableLibrary, "libcudnn.so.8", {real, "link"}}));
        EXPECT(omits(textOf(report.findings.front()), {"interchangeable"}));
        pc.symlink("usr/lib/libcudnn.so.8", "libcudnn.so.8.9.7");
        EXPECT(isSilent(predict(request)));
    }

    void aFoldersLibrariesAreJudgedInTheProgramThatLoadsThem() {
        FakeLinux pc;
        pc.write("app/lib/libbase.so", library("libbase.so"));
        pc.write("app/lib/libmiddle.so", library("libmiddle.so").needs("libbase.so"));
        pc.write("app/lib/._libbase.so", "attributes");
        pc.write("app/share/man/man8/ld.so.8", ".TH ld.so 8");
        const auto request = pc.request(pc.path("app"));
        EXPECT(findsOnly(predict(request), {FindingCode::UnreachableLibrary, "libbase.so"}));
        pc.write("app/bin/tool", program().needs("libmiddle.so").rpath("$ORIGIN/../lib"));
        EXPECT(isSilent(predict(request)));
    }

    void aBsdBuildInAJarIsNotJudgedOnLinux() {
        FakeLinux pc;
        ZipBuilder jar;
        jar.add("a/libnative.so", library().needs("libc.so.8").bytes());
        jar.add("b/libnative.so", library().needs("libc.so.6").bytes());
        EXPECT(isSilent(predict(pc.request(pc.write("a.jar", jar)))));
    }
};

LOADLENS_TEST(LinuxTest)
#include "linux_test.moc"
