#include "support/fake_windows.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Jars = std::vector<std::pair<std::string, ZipBuilder>>;

Report judgeJars(const Jars& jars, const std::string& platform = "windows-x86_64") {
    TempFolder folder;
    Request request{.clean = true};
    request.platform = parsePlatform(platform);
    for (const auto& [name, jar] : jars)
        request.inputs.push_back(folder.write(name, jar));
    return predict(request);
}

ZipBuilder jarOf(const ClassBuilder& only) {
    return ZipBuilder().add(only);
}

ZipBuilder nativesWith(const std::string& path, const PeBuilder& library) {
    return ZipBuilder().add(path, library.bytes());
}

ZipBuilder lwjglClasses() {
    return jarOf(ClassBuilder("org/lwjgl/system/MemoryUtil").native("size").native("added"));
}

PeBuilder lwjglDll(Cpu cpu = Cpu::X64) {
    return dll(cpu).exports(
        {"Java_org_lwjgl_system_MemoryUtil_added", "Java_org_lwjgl_system_MemoryUtil_size"});
}

ZipBuilder nettyClasses(const std::string& transport, const std::string& relocation = {}) {
    return jarOf(ClassBuilder(relocation + "io/netty/channel/" + transport + "/Native").native("f"));
}

ZipBuilder jniClasses() {
    return jarOf(ClassBuilder("org/x/Api").native("f").loadsByName("x"));
}

} // namespace

/// What a class path needs, as its classes tell.
class JavaPackagesTest : public QObject {
    Q_OBJECT

private slots:
    void aModuleWithoutItsNativesIsNamedWithItsCoordinates() {
        Jars jars = {{"lwjgl-3.3.6.jar", lwjglClasses()},
                     {"lwjgl-3.3.6-natives-windows.jar", nativesWith("lwjgl.dll", lwjglDll())},
                     {"lwjgl-glfw-3.3.6.jar", jarOf(ClassBuilder("org/lwjgl/glfw/GLFW"))}};
        const Expected absent = {FindingCode::NoNativeForPlatform,
                                 "lwjgl-glfw-3.3.6.jar",
                                 {"org.lwjgl:lwjgl-glfw:3.3.6:natives-windows"}};
        EXPECT(findsOnly(judgeJars(jars), absent));
        jars.emplace_back("lwjgl-glfw-3.3.6-natives-windows-arm64.jar",
                          nativesWith("glfw.dll", dll(Cpu::Arm64)));
        EXPECT(findsOnly(judgeJars(jars), absent));
        jars.emplace_back("lwjgl-glfw-3.3.6-natives-windows.jar", nativesWith("glfw.dll", dll()));
        EXPECT(isSilent(judgeJars(jars)));
    }

    void nativesOfAnotherReleaseFailOnlyWithProof() {
        const auto with = [](const PeBuilder& library) {
            return judgeJars({{"lwjgl-3.3.6.jar", lwjglClasses()},
                              {"lwjgl-3.2.3-natives-windows.jar", nativesWith("lwjgl.dll", library)}});
        };
        const Expected mixed = {FindingCode::WrongRelease,
                                "lwjgl-3.2.3-natives-windows.jar",
                                {"3.2.3", "org.lwjgl:lwjgl:3.3.6:natives-windows"}};
        EXPECT(findsOnly(with(dll().exports({"Java_org_lwjgl_system_MemoryUtil_size"})), mixed));
        EXPECT(leavesOpen(with(lwjglDll()), mixed));
    }

    void aClassifierIsNamedOnlyWhereThereIsOne() {
        const auto onLinux = [](const std::string& transport) {
            return judgeJars(
                {{"netty-transport-classes-" + transport + "-4.1.1.Final.jar", nettyClasses(transport)}},
                "linux-x86_64");
        };
        EXPECT(findsOnly(onLinux("epoll"),
                         {FindingCode::NoNativeForPlatform,
                          "netty-transport-classes-epoll-4.1.1.Final.jar",
                          {"io.netty:netty-transport-native-epoll:4.1.1.Final:linux-x86_64"}}));
        const Report kqueue = onLinux("kqueue");
        EXPECT(fails(kqueue));
        EXPECT(mentions(textOf(kqueue.findings.front()), {"no build for Linux"}));
        EXPECT(omits(textOf(kqueue.findings.front()), {"classifier", "linux-x86_64"}));
    }

    void aModuleThatTheProgramAsksAboutMayBeAbsent() {
        const auto calling = [](const std::string& method) {
            return judgeJars(
                {{"app.jar",
                  jarOf(ClassBuilder("app/Main").inMain().calls("io/netty/channel/epoll/Epoll", method))},
                 {"epoll.jar", nettyClasses("epoll")}});
        };
        EXPECT(isSilent(calling("isAvailable")));
        EXPECT(fails(calling("ensureAvailability")));
    }

    void aRelocatedNettyNeedsItsLibraryRenamed() {
        const auto named = [](const std::string& name) {
            auto jar = jarOf(ClassBuilder("my/shade/io/netty/internal/tcnative/Library").native("f"))
                           .add(ClassBuilder("my/Client"));
            return judgeJars(
                {{"client.jar", jar.add("META-INF/native/" + name, dll().exports({"JNI_OnLoad"}).bytes())}});
        };
        EXPECT(isSilent(named("my_shade_netty_tcnative_windows_x86_64.dll")));
        EXPECT(findsOnly(named("netty_tcnative_windows_x86_64.dll"),
                         {FindingCode::NoNativeForPlatform,
                          "client.jar",
                          {"rename it to my_shade_netty_tcnative_windows_x86_64.dll"},
                          Severity::Warning}));
    }

    void aJniJarWithoutALibraryFailsOnAPlatformAndIsOtherwiseUnknown() {
        const Expected absent = {FindingCode::NoNativeForPlatform, "x.jar", {"org.x.Api"}};
        EXPECT(findsOnly(judgeJars({{"x.jar", jniClasses()}}), absent));
        TempFolder folder;
        EXPECT(leavesOpen(predict({.inputs = {folder.write("x.jar", jniClasses())}}), absent));
    }

    void nativeMethodsThatFewUseNeedNoLibrary() {
        const auto appender = jarOf(ClassBuilder("org/log/Logger"))
                                  .add(ClassBuilder("org/log/nt/Appender").native("f").loadsByName("nt"));
        EXPECT(isSilent(judgeJars({{"log.jar", appender}})));
        const auto driver = jarOf(ClassBuilder("org/db/Auth").native("f").catching().loadsByName("auth"));
        EXPECT(isSilent(judgeJars({{"driver.jar", driver}})));
        EXPECT(fails(judgeJars(
            {{"app.jar", jarOf(ClassBuilder("app/Main").inMain().calls("org/log/nt/Appender", "f"))},
             {"log.jar", appender}})));
    }

    void aDriverInAProgramsJarNeedsNoLibrary() {
        auto jar = ZipBuilder().add("META-INF/MANIFEST.MF", "Main-Class: com.shop.Main\r\n");
        jar.add(ClassBuilder("com/shop/Main").inMain().calls("org/db/Driver", "connect"))
            .add(ClassBuilder("org/db/Driver"));
        jar.add(ClassBuilder("org/db/sspi/Names")
                    .jnaFunction("f")
                    .calls("com/sun/jna/Native", "load", "NTDSAPI", "org/db/sspi/Names"));
        jar.add(ClassBuilder("org/Oci").native("f").loadsByName("oci"));
        for (const char* platform : {"windows-x86_64", "linux-x86_64"})
            EXPECT(isSilent(judgeJars({{"shop.jar", jar}}, platform)));
    }

    void eachLibraryThatIsSurelyAskedForMustBeOnThePath() {
        TempFolder folder;
        folder.write("lib/x.dll", dll().exports({"Java_org_x_Api_f"}));
        const auto judge = [&](const ClassBuilder& loader) {
            Request request = onCleanWindows({folder.write("x.jar", jarOf(loader))});
            request.libraryPath = {folder.path("lib")};
            return predict(request);
        };
        const auto api = ClassBuilder("org/x/Api").native("f");
        EXPECT(isSilent(judge(ClassBuilder(api).loadsByName("x"))));
        EXPECT(findsOnly(judge(ClassBuilder(api).loadsByName("x").loadsByName("extra")),
                         {FindingCode::NotOnLibraryPath, "extra.dll"}));
        EXPECT(findsOnly(judge(ClassBuilder(api).loadsByName("x.dll")),
                         {FindingCode::NotOnLibraryPath, "x.dll.dll", {"Pass only"}}));
        // A handler that ends the program is no fallback.
        EXPECT(fails(judge(ClassBuilder(api).catching().loadsByName("y").calls("java/lang/System", "exit"))));
    }

    void aHelperOnThePathDoesNotReplaceTheJarsOwnLibrary() {
        TempFolder folder;
        folder.write("lib/helper.dll", dll());
        const auto api =
            ClassBuilder("org/x/Api").native("f").catching().loadsByName("helper").unpacks("x.dll");
        Request request =
            onCleanWindows({folder.write("x.jar", jarOf(api).add("arm64/x.dll", dll(Cpu::Arm64).bytes()))});
        request.libraryPath = {folder.path("lib")};
        EXPECT(findsOnly(predict(request), {FindingCode::NoNativeForPlatform, "x.jar"}));
    }

    void aLibraryThatEveryOtherCpuHasIsMissed() {
        const auto library = [](Cpu cpu) { return dll(cpu).exports({"Java_org_x_Api_f"}).bytes(); };
        ZipBuilder jar = jarOf(ClassBuilder("org/x/Api").native("f").unpacks("core.dll").unpacks("extra.dll"))
                             .add("x86/core.dll", library(Cpu::X86))
                             .add("arm64/core.dll", library(Cpu::Arm64))
                             .add("arm64/extra.dll", library(Cpu::Arm64));
        EXPECT(isSilent(judgeJars({{"x.jar", ZipBuilder(jar).add("x64/core.dll", library(Cpu::X64))}})));
        EXPECT(findsOnly(judgeJars({{"x.jar", jar.add("x64/extra.dll", library(Cpu::X64))}}),
                         {FindingCode::MissingLibrary, "core.dll"}));
    }

    void speedUpsForAnotherSystemFailNothing() {
        const auto withNativesIn = [](const std::string& name) {
            return judgeJars({{"x.jar", jarOf(ClassBuilder("org/x/Api"))
                                            .add(ClassBuilder("org/x/util/Text"))
                                            .add(ClassBuilder(name).native("f").unpacks("x"))
                                            .add("x.dll", dll().bytes())}},
                             "linux-x86_64");
        };
        EXPECT(findsOnly(withNativesIn("org/x/Fast"), {FindingCode::NoNativeForPlatform, "x.jar"}));
        EXPECT(findsOnly(withNativesIn("org/x/fast/Fast"),
                         {FindingCode::NoNativeForPlatform, "x.jar", {}, Severity::Warning}));
    }

    void aLibraryThatJnrOpensShouldBeInstalled() {
        FakeWindows pc;
        const auto api = ClassBuilder("org/x/Api").calls("jnr/ffi/LibraryLoader", "load", "engine");
        const Request request = pc.request(pc.write("lib/x.jar", jarOf(api)));
        EXPECT(
            leavesOpen(predict(request), {FindingCode::MissingLibrary, "engine.dll", {}, Severity::Warning}));
        pc.writeSystem("engine.dll", dll());
        QVERIFY(predict(request).verdict == Verdict::Loads);
    }

    void aResourceAtAnotherPathIsNamed() {
        const auto jar =
            jarOf(ClassBuilder("a/Loader").unpacks("/native/x.dll")).add("natives/x.dll", jniDll().bytes());
        EXPECT(leavesOpen(judgeJars({{"x.jar", jar}}),
                          {FindingCode::UnreachableLibrary, "x.dll", {"/native/x.dll", "natives/x.dll"}}));
    }

    void anArchiveForOtherSystemsFailsHereAndHasItsOwnVerdict() {
        TempFolder folder;
        const Report report =
            predict({.inputs = {folder.write("arm.jar", nativesWith("n.dll", jniDll(Cpu::Arm64)))}});
        EXPECT(findsOnly(report,
                         {FindingCode::NoNativeForPlatform, "arm.jar", {"this machine", "Windows ARM"}}));
        QVERIFY(report.platforms.at(0).verdict == Verdict::Loads);
        EXPECT(loads(predict({.inputs = {folder.write("n.dll", jniDll(Cpu::Arm64))}})));
        EXPECT(loads(predict({.inputs = {folder.path("arm.jar")}, .clean = true})));
    }

    void aJarWithoutNativeCodeIsNotSaidToLoadAnything() {
        const Report report = judgeJars({{"plain.jar", jarOf(ClassBuilder("a/B"))}});
        QVERIFY(report.verdict == Verdict::Loads && report.noNativeCode);
        QVERIFY(!judgeJars({{"n.jar", nativesWith("n.dll", jniDll())}}).noNativeCode);
    }

    void loadLibraryFindsNothingInAJar() {
        const std::string library = dll().exports({"Java_org_x_Api_f"}).bytes();
        EXPECT(findsOnly(judgeJars({{"x.jar", jniClasses().add("x.dll", library)}}),
                         {FindingCode::NotOnLibraryPath, "x.dll", {"Unpack"}}));
        EXPECT(isSilent(judgeJars(
            {{"x.jar",
              jniClasses().add(ClassBuilder("org/x/Loader").unpacks("/x.dll")).add("x.dll", library)}})));
    }

    void aNeighbourThatTheCodeNeverNamesLeavesTheVerdictOpen() {
        const auto unpacking = [](const ClassBuilder& loader) {
            return judgeJars({{"x.jar", jarOf(loader)
                                            .add("n/x.dll", jniDll().imports("helper.dll").bytes())
                                            .add("n/helper.dll", dll().bytes())}});
        };
        EXPECT(leavesOpen(unpacking(ClassBuilder("a/Loader").unpacks("/n/x.dll")),
                          {FindingCode::UnreachableLibrary, "helper.dll", {"in the jar"}}));
        EXPECT(isSilent(unpacking(ClassBuilder("a/Loader").unpacks("/n/helper.dll").unpacks("/n/x.dll"))));
    }

    void aFoldersNameAloneDoesNotMakeItJnas() {
        for (const std::string folder : {"win32-x86-64/", "win32-x86_64/"})
            EXPECT(isSilent(judgeJars({{"x.jar", nativesWith(folder + "x.dll", dll().imports("dep.dll"))
                                                     .add(folder + "dep.dll", dll().bytes())}})));
    }

    void aJnaUserMayUnpackTheNeighboursItself() {
        const auto loader = ClassBuilder("a/Api")
                                .calls("java/lang/Class", "getResourceAsStream", "dep.dll")
                                .calls("com/sun/jna/Native", "register", "api");
        auto jar = jarOf(loader).add("win32-x86-64/api.dll", dll().imports("dep.dll").bytes());
        EXPECT(isSilent(judgeJars({{"x.jar", jar.add("win32-x86-64/dep.dll", dll().bytes())}})));
    }

    void aFunctionThatJnaWouldMissIsNamed() {
        auto jar = jarOf(ClassBuilder("a/Api").jnaFunction("open").jnaFunction("gone").calls(
            "com/sun/jna/Native", "load", "api", "a/Api"));
        jar.add("win32-x86-64/api.dll", dll().exports({"openW"}).bytes());
        EXPECT(findsOnly(judgeJars({{"x.jar", jar}}),
                         {FindingCode::MissingSymbol, "api.dll", {"gone", "a.Api"}, Severity::Warning}));
        jar.add(ClassBuilder("app/Main").inMain().calls("a/Api", "gone"));
        EXPECT(findsOnly(judgeJars({{"x.jar", jar}}), {FindingCode::MissingSymbol, "api.dll", {"gone"}}));
    }

    void oneOfSeveralBuildsIsEnough() {
        const auto with = [](const std::string& first, const std::string& second) {
            const auto build = [](const std::string& toolkit) {
                return dll().exports({"Java_a_Toolkit_f"}).imports(toolkit).bytes();
            };
            return judgeJars({{"x.jar", jarOf(ClassBuilder("a/Toolkit").native("f"))
                                            .add("v3.dll", build(first))
                                            .add("v4.dll", build(second))}});
        };
        EXPECT(findsOnly(with("user32.dll", "gone4.dll"), {FindingCode::MissingLibrary,
                                                           "gone4.dll",
                                                           {"One of v3.dll and v4.dll is enough"},
                                                           Severity::Warning}));
        const Report neither = with("gone3.dll", "gone4.dll");
        EXPECT(finds(neither, {FindingCode::MissingLibrary, "gone3.dll", {"none does"}}));
        EXPECT(finds(neither, {FindingCode::MissingLibrary, "gone4.dll", {}, Severity::Warning}));
    }

    void aFindingUnderAGuessIsNotProven() {
        FakeWindows pc;
        const auto java = pc.installJdk("jdk");
        const auto library = jniDll().imports("gone.dll");
        const Finding loose = predict(pc.request(pc.write("n.dll", library), java)).findings.at(0);
        QVERIFY(loose.certainty == Certainty::Proven && loose.guesses.empty());
        const Finding packed =
            predict(pc.request(pc.write("n.jar", nativesWith("n.dll", library)), java)).findings.at(0);
        QVERIFY(packed.certainty == Certainty::Likely && !packed.guesses.empty());
    }

    void aVersionFromAFilesNameStaysText() {
        const Report report = judgeJars({{"lwjgl-3.3.6&x.jar", lwjglClasses()}});
        EXPECT(fails(report));
        EXPECT(omits(report.findings.front().fixes.front().command, {"&"}));
    }
};

LOADLENS_TEST(JavaPackagesTest)
#include "java_packages_test.moc"
