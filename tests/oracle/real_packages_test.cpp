#include "real_inputs.h"
#include "support/fake_windows.h"
#include "support/oracle.h"
#include "support/process.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

std::string linuxWheel(const std::string& release) {
    return realInput("wheels/" + release + "-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl");
}

Check agreesWith(const Finished& real, const Report& report) {
    return holdsIn(report, report.verdict == (real.status == 0 ? Verdict::Loads : Verdict::Fails),
                   "the real run says: " + real.errors);
}

} // namespace

/// Published packages, against the JVM and Python of this machine where those can load them.
class RealPackagesTest : public QObject {
    Q_OBJECT

private slots:
    void lwjglIsJudgedAsItLoads_data() {
        QTest::addColumn<QStringList>("jars");
        QTest::addColumn<QString>("advice");
        const QStringList core = {"lwjgl-3.3.6", "lwjgl-3.3.6-natives-linux"};
        const QStringList stb = {"lwjgl-stb-3.3.6", "lwjgl-stb-3.3.6-natives-linux"};
        QTest::newRow("whole") << core + stb << "";
        QTest::newRow("no natives for a module")
            << core + stb.first(1) << "org.lwjgl:lwjgl-stb:3.3.6:natives-linux";
        QTest::newRow("another platform's") << stb + QStringList{core[0], "lwjgl-3.3.6-natives-windows"}
                                            << "org.lwjgl:lwjgl:3.3.6:natives-linux";
        QTest::newRow("another release's") << stb + QStringList{core[0], "lwjgl-3.2.3-natives-linux"}
                                           << "of release 3.2.3, but its classes are of 3.3.6";
    }

    void lwjglIsJudgedAsItLoads() {
        NEEDS(allExist(realJar("lwjgl-3.2.3-natives-linux")) && !findProgram("javac").empty(),
              "LWJGL's jars and a JDK");
        QFETCH(QStringList, jars);
        QFETCH(QString, advice);
        Request request{.host = findProgram("java")};
        for (const QString& jar : jars)
            request.inputs.push_back(realJar(jar.toStdString()));
        TempFolder folder;
        const auto source = folder.write("Use.java",
                                         R"(class Use { public static void main(String[] a) throws Exception {
            Class.forName("org.lwjgl.system.Callback");
            org.lwjgl.stb.STBImage.stbi_failure_reason(); } })");
        const Finished real =
            run({request.host,
                 {"-Djava.io.tmpdir=" + folder.path(), "-XX:ErrorFile=" + folder.path("crash"), "-cp",
                  joined(request.inputs, ":"), source}});
        const Report report = predict(request);
        EXPECT(agreesWith(real, report));
        QCOMPARE(real.status == 0, advice.isEmpty());
        if (!advice.isEmpty())
            EXPECT(mentions(textOf(report.findings.front()), {advice.toStdString()}));
    }

    void installedPackagesAreJudgedAsTheyImport() {
        const std::string python = findProgram("python3");
        NEEDS(allExist(linuxWheel("pygame-2.6.1"), linuxWheel("jpype1-1.5.2")) &&
                  run({python, {"-V"}}).output.starts_with("Python 3.11"),
              "the wheels of pygame and JPype, and Python 3.11");
        TempFolder folder;
        const std::string site = folder.makeFolder("vendor");
        for (const char* release : {"pygame-2.6.1", "jpype1-1.5.2"})
            runOrThrow({python, {"-m", "zipfile", "-e", linuxWheel(release), site}});
        const auto import = [&] {
            return run({python, {"-B", "-c", "import pygame, _jpype"}, {{"PYTHONPATH", site}}});
        };
        QCOMPARE(import().status, 0);
        const Report report = predict({.inputs = {site}});
        EXPECT(isSilent(report));
        QVERIFY(report.host.kind == HostKind::Python);

        for (const auto& entry : std::filesystem::directory_iterator(site + "/pygame.libs"))
            if (entry.path().filename().string().starts_with("libSDL2-"))
                std::filesystem::remove(entry.path());
        QVERIFY(import().status != 0);
        const Report broken = predict({.inputs = {site}});
        EXPECT(fails(broken));
        EXPECT(mentions(broken.findings.front().message, {"libSDL2-", "missing from the installed pygame"}));
    }

    void workingPackagesDrawNoError_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("platform");
        QTest::newRow("Vosk unpacks its own DLLs") << "jars/vosk-0.3.45.jar" << "windows-x86_64";
        QTest::newRow("jssc has builds for odd CPUs") << "jars/jssc-2.9.6.jar" << "linux-x86_64";
        QTest::newRow("SWT has two toolkits")
            << "jars/org.eclipse.swt.gtk.linux.x86_64-3.132.0.jar" << "linux-x86_64";
        QTest::newRow("pyodbc has a data folder")
            << "wheels/pyodbc-5.5.0-cp311-cp311-win_amd64.whl" << "windows-x86_64";
        QTest::newRow("numba's TBB pool is optional")
            << "wheels/numba-0.61.2-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64.whl"
            << "linux-x86_64";
    }

    void workingPackagesDrawNoError() {
        QFETCH(QString, file);
        QFETCH(QString, platform);
        const std::string input = realInput(file.toStdString());
        NEEDS(allExist(input), "the published packages");
        const Report report =
            predict({.inputs = {input}, .platform = parsePlatform(platform.toStdString()), .clean = true});
        EXPECT(loads(report));
        QVERIFY(!report.modules.empty());
    }

    void swtDemandsOnlyOneToolkit() {
        const std::string jar = realJar("org.eclipse.swt.gtk.linux.x86_64-3.132.0");
        NEEDS(allExist(jar), "SWT's jar");
        const Report report = predict({.inputs = {jar}});
        for (const Finding& finding : report.findings)
            EXPECT(holdsIn(report, finding.severity != Severity::Error ||
                                       finding.subject.find("gtk-4") == std::string::npos));
        QVERIFY(moduleNamed(report, "libgtk-4.so.1") != nullptr);
    }

    void aJdkLoadsInItsOwnOrder() {
        NEEDS(allExist(realInput("jdk-8")) && !findProgram("jlink").empty(), "JDK 8, and jlink");
        TempFolder folder;
        runOrThrow(
            {findProgram("jlink"), {"--add-modules", "java.desktop", "--output", folder.path("runtime")}});
        for (const std::string& home : {folder.path("runtime"), realInput("jdk-8")}) {
            const Report report = predict({.inputs = {home}});
            EXPECT(loads(report));
            EXPECT(holdsIn(report, moduleNamed(report, "libfontmanager.so")->missingSymbols.empty()));
        }
    }
};

LOADLENS_TEST(RealPackagesTest)
#include "real_packages_test.moc"
