#include "scene.h"

#include "support/oracle.h"
#include "support/suite.h"

#include <loadlens/prove.h>

#include <QJsonDocument>
#include <QProcess>

namespace loadlens::test {

class TraceTest : public QObject {
    Q_OBJECT

private slots:
    void recordsLoadsAtRunTime() {
        Scene scene;
        const Report report =
            tracedProgram({"require", scene.add("lib", "dep"), "require", scene.add("lib", "top", {"dep"})});
        EXPECT(endsAs(report, RunEnding::Exited));
        EXPECT(holdsIn(report, report.findings.empty() && report.run->failed.empty()));
        EXPECT(shows(report, named("top"), Observed::Loaded));
        EXPECT(shows(report, onWindows ? "kernel32.dll" : "libc.so.6", Observed::Loaded));
        QVERIFY(edgeNamed(report, named("top"))->kind == EdgeKind::RunTime);
        QVERIFY(report.modules[edgeNamed(report, named("top"))->from].root);
        QCOMPARE(fileName(report.run->loaded.back()), named("top"));
        EXPECT(scene.isClean());
    }

    void namesTheMissingDependency() {
        Scene scene;
        const std::string top = scene.add("lib", "top", {"gone"});
        const Report report = tracedProgram({"require", top});
        EXPECT(findsOnly(report, {FindingCode::MissingLibrary, named("gone")}));
        QCOMPARE(report.findings.front().chain.size(), 3U);
        QVERIFY(report.findings.front().observed);
        QCOMPARE(report.run->exitStatus, 7);
        QCOMPARE(report.run->error, onWindows ? 126 : 0);
        QCOMPARE(report.run->failed.size(), 1U);
        EXPECT(shows(report, named("top"), Observed::NotLoaded));
        EXPECT(findsOnly(tracedProgram({"load", top}),
                         {FindingCode::MissingLibrary, named("gone"), {"went on"}, Severity::Warning}));
    }

    void namesItAfterTheProgramDeletedItsTempFile() {
        if (onWindows)
            QSKIP("Wine keeps a DLL that failed mapped, so it cannot be deleted");
        Scene scene;
        const std::string top = scene.add("temp/unpacked", "top", {"gone"});
        const Report report = tracedProgram({"require", top, "delete", top});
        QVERIFY(!allExist(top));
        EXPECT(findsOnly(report, {FindingCode::MissingLibrary, named("gone")}));
    }

    void namesAMissingSymbol() {
        if (onWindows)
            QSKIP("Wine puts a stub in its place");
        Scene scene;
        const std::string top = scene.write("libtop.so", library().reads("absent"));
        EXPECT(findsOnly(tracedProgram({"require", top}),
                         {FindingCode::MissingSymbol, "libtop.so", {"absent"}}));
    }

    void askingWhetherALibraryIsLoadedIsNoFailure() {
        const std::string python = realHost("python");
        if (onWindows)
            QSKIP("it is about RTLD_NOLOAD");
        NEEDS(!python.empty(), "Python");
        Scene scene;
        const Report report = traced(
            {{python, "-c",
              "import ctypes, os, sys\ntry: ctypes.CDLL(sys.argv[1], os.RTLD_NOLOAD)\nexcept OSError: pass",
              scene.add("lib", "top", {"gone"})}});
        EXPECT(holdsIn(report, report.findings.empty() && report.run->exitStatus == 0));
    }

    void namesADamagedFile() {
        Scene scene;
        const std::string top = scene.write(named("top"), "<html>Not found</html>");
        EXPECT(findsOnly(tracedProgram({"require", top}), {FindingCode::DamagedFile, named("top")}));
    }

    void aProbeIsNoFailureUnlessTheProgramDiesOfIt() {
        Scene scene;
        const Report healthy =
            tracedProgram({"load", named("absent"), "load", named("top"), "load", scene.add("lib", "top")});
        EXPECT(isSilent(healthy));
        EXPECT(holdsIn(healthy, healthy.run->failed.empty() && healthy.findings.size() == 1));
        QCOMPARE(healthy.findings.front().subject, named("absent"));
        EXPECT(findsOnly(tracedProgram({"load", named("optional"), "require", named("absent")}),
                         {FindingCode::MissingLibrary, named("absent")}));
    }

    void aProgramThatCannotStartIsExplained() {
        Scene scene;
        const std::string app = onWindows ? scene.write("app.exe", exe().imports("gone.dll"))
                                          : scene.writeProgram("app", program().needs("libgone.so").bytes());
        EXPECT(findsOnly(traced({{app}}), {FindingCode::MissingLibrary, named("gone")}));
    }

    void aCrashInStartUpCodeHasACulprit() {
        Scene scene;
        scene.set("LOADLENS_TEST_CRASH", "1");
        const Report report = tracedProgram({"load", scene.subject()});
        EXPECT(endsAs(report, RunEnding::Crashed));
        EXPECT(findsOnly(report, {FindingCode::InitializationFailed, named("subject")}));
    }

    void followsChildren() {
        Scene scene;
        const std::string top = scene.add("lib", "top");
        const std::string script = native(LOADLENS_PROGRAM) + " load " + native(top);
        const Report report = traced({{onWindows ? "cmd" : "sh", onWindows ? "/c" : "-c", script}});
        EXPECT(shows(report, named("top"), Observed::Loaded));
        QCOMPARE(report.modules[edgeNamed(report, named("top"))->from].name, fileName(LOADLENS_PROGRAM));
    }

    void endsWhatIsLeftRunning() {
        Scene scene;
        const Report report = tracedProgram({"leave", scene.ids()});
        QVERIFY(scene.hasChild());
        EXPECT(mentions(joined(report.notChecked, "\n"), {"--follow"}));
        EXPECT(scene.isClean());
    }

    void aTimeLimitStillGivesTheReport() {
        Scene scene;
        const Report report = traced(
            {.command = {LOADLENS_PROGRAM, "load", scene.add("lib", "top"), "leave", scene.ids(), "hang"},
             .timeLimit = std::chrono::seconds(onWindows ? 10 : 3)});
        EXPECT(endsAs(report, RunEnding::TimedOut));
        EXPECT(isSilent(report));
        EXPECT(shows(report, named("top"), Observed::Loaded));
        EXPECT(scene.isClean());
    }

    void tracesARealJavaProgram() {
#ifdef LOADLENS_JAVA_CLASSES
        const std::string java = realHost("java");
        NEEDS(!java.empty(), "Java");
        Scene scene;
        const auto load = [&](const std::string& library) {
            return traced({{ java, "-cp", LOADLENS_JAVA_CLASSES, "Load", native(library) }});
        };
        const Report healthy = load(scene.add("lib", "good"));
        EXPECT(isSilent(healthy));
        EXPECT(shows(healthy, named("jvm"), Observed::Loaded));
        EXPECT(shows(healthy, named("good"), Observed::Loaded));
        const std::string jni = onWindows ? dll().exports({"Java_A_f"}).imports("gone.dll").bytes()
                                          : library().defines({"Java_A_f"}).needs("libgone.so").bytes();
        EXPECT(findsOnly(load(scene.write(named("jni"), jni)), {FindingCode::MissingLibrary, named("gone")}));
        EXPECT(findsOnly(load(scene.add("lib", "plain", {"gone"})),
                         {FindingCode::MissingLibrary, named("gone")}));
        EXPECT(findsOnly(load("nowhere"), {FindingCode::NotOnLibraryPath, "nowhere"}));
#else
        NEEDS(false, "javac");
#endif
    }

    void aChainLeadsThroughTheLibraryThatFailed() {
        if (onWindows)
            QSKIP("Wine puts a stub in the place of a missing function");
        Scene scene;
        const std::string top =
            scene.write("libtop.so", library().needs("libdep.so", {"f@V2"}).runpath("$ORIGIN"));
        const Report report = tracedProgram(
            {"require", scene.write("libdep.so", library("libdep.so").defines({"f@@V1"})), "require", top});
        EXPECT(fails(report));
        const auto& chain = report.findings.front().chain;
        EXPECT(holdsIn(report, chain.size() >= 2 && report.modules[chain[0]].root &&
                                   report.modules[chain[1]].name == "libtop.so"));
    }

    void tracesARealPython() {
        const std::string python = realHost("python");
        NEEDS(!python.empty(), "Python");
        Scene scene;
        const auto load = [&](const std::string& library) {
            return traced(
                {{python, "-B", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", native(library)}});
        };
        const Report healthy = load(scene.add("lib", "good"));
        EXPECT(isSilent(healthy));
        EXPECT(mentions(joined(healthy.run->loaded, "\n"), {"_ctypes", named("good")}));
        const std::string failsOtherwise =
            "import ctypes\ntry: ctypes.CDLL('" + named("absent") + "')\nexcept OSError: pass\n1/0";
        EXPECT(isSilent(traced({{python, "-B", "-c", failsOtherwise}})));
        EXPECT(
            findsOnly(load(scene.add("lib", "bad", {"gone"})), {FindingCode::MissingLibrary, named("gone")}));
    }

    void theProgramKeepsItsStreamsAndArguments() {
        const Scene scene;
        QProcess loadlens;
        loadlens.start(LOADLENS_CLI, {"trace", "--", LOADLENS_PROGRAM, "say", "--json", "say", "", "say",
                                      "a \"b\" c\\", "echo"});
        loadlens.write("typed");
        loadlens.closeWriteChannel();
        QVERIFY(loadlens.waitForFinished(120'000));
        QCOMPARE(loadlens.exitCode(), 0);
        const QByteArray expected = "[--json][][a \"b\" c\\]typed";
        QCOMPARE(loadlens.readAllStandardOutput().left(expected.size()), expected);

        const Finished json =
            run({LOADLENS_CLI, {"trace", "--json", "--", LOADLENS_PROGRAM, "say", "hello"}});
        QVERIFY(QJsonDocument::fromJson(QByteArray::fromStdString(json.output)).isObject());
        EXPECT(mentions(json.errors, {"[hello]"}));
    }

    void refusesWhatItCannotStart() {
        const Scene scene;
        for (const std::vector<std::string>& arguments :
             {std::vector<std::string>{"trace"},
              {"trace", "--", "no-such-program"},
              {"trace", "--cwd", scene.path("absent"), "--", LOADLENS_PROGRAM}}) {
            const Finished refused = run({LOADLENS_CLI, arguments});
            QCOMPARE(refused.status, 2);
            QCOMPARE(linesOf(refused.errors).size(), 1U);
        }
    }
};

LOADLENS_TEST(TraceTest)

} // namespace loadlens::test

#include "trace_test.moc"
