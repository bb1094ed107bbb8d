#include "scene.h"

#include "support/oracle.h"
#include "support/suite.h"

#include <loadlens/prove.h>

#include <QProcess>

#include <thread>

namespace loadlens::test {
namespace {

using namespace std::chrono_literals;

std::string refusalToTry(const Request& request) {
    try {
        return "it tried: " + tryLoad(request).run->summary;
    } catch (const Error& error) {
        return error.what();
    }
}

void addHosts() {
    QTest::addColumn<QString>("kind");
    for (const char* kind : {"generic", "java", "python"})
        QTest::newRow(kind) << kind;
}

#define FETCH_HOST                                                                                           \
    QFETCH(const QString, kind);                                                                             \
    const std::string host = realHost(kind.toStdString());                                                   \
    NEEDS(!host.empty(), "that host")

} // namespace

class TryTest : public QObject {
    Q_OBJECT

private slots:
    void checkRunsNothingAndTryDoes_data() { addHosts(); }
    void checkRunsNothingAndTryDoes() {
        FETCH_HOST;
        Scene scene;
        scene.set("LOADLENS_TEST_MARK", scene.path("mark"));
        const std::string file = scene.subject();
        const std::string jar = scene.write("a.jar", ZipBuilder().add(named("subject"), readFile(file)));
        for (const char* command : {"check", "tree"})
            for (const std::string& input : {file, jar})
                QCOMPARE(run({LOADLENS_CLI, {command, input, "--host", host}}).status, 0);
        QVERIFY(!allExist(scene.path("mark")));

        const Report report = tried({.inputs = {file}, .host = host});
        QVERIFY(allExist(scene.path("mark")));
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(isSilent(report));
        EXPECT(shows(report, named("subject"), Observed::Loaded));
        EXPECT(shows(report, onWindows ? "kernel32.dll" : "libc.so.6", Observed::Loaded));
        EXPECT(mentions(joined(report.run->loaded, "\n"), {file}));
        EXPECT(scene.isClean());
    }

    void aFailureProvesItsPrediction_data() { addHosts(); }
    void aFailureProvesItsPrediction() {
        FETCH_HOST;
        Scene scene;
        const std::string jar =
            scene.write("a.jar", ZipBuilder().add("native/" + named("top"), libraryNeeding("top", {"gone"})));
        const Request request{.inputs = {jar}, .host = host};
        QVERIFY(predict(request).findings.front().certainty == Certainty::Likely);
        const Report report = tried(request);
        EXPECT(endsAs(report, RunEnding::Refused));
        EXPECT(findsOnly(report, {FindingCode::MissingLibrary, named("gone")}));
        QVERIFY(report.findings.front().observed);
        QVERIFY(report.findings.front().certainty == Certainty::Proven);
        QCOMPARE(report.run->error, onWindows ? 126 : 0);
        QVERIFY(!report.run->errorText.empty());
        EXPECT(omits(report.run->errorText, {scene.path("temp")}));
        EXPECT(mentions(report.run->summary, {"as predicted"}));
        EXPECT(shows(report, named("top"), Observed::NotLoaded));
        EXPECT(scene.isClean());
    }

    void aCrashIsAResult_data() { addHosts(); }
    void aCrashIsAResult() {
        FETCH_HOST;
        Scene scene;
        scene.set("LOADLENS_TEST_CRASH", "1");
        const Report report = tried({.inputs = {scene.subject()}, .host = host});
        EXPECT(endsAs(report, RunEnding::Crashed));
        EXPECT(findsOnly(report,
                         {FindingCode::InitializationFailed, named("subject"), {"crashed", "last words"}}));
        EXPECT(shows(report, named("subject"), Observed::NotLoaded));
        EXPECT(scene.isClean());
    }

    void closingDescriptorsIsNoCrash_data() { addHosts(); }
    void closingDescriptorsIsNoCrash() {
        FETCH_HOST;
        Scene scene;
        scene.set("LOADLENS_TEST_CLOSE", "1");
        const Report report = tried({.inputs = {scene.subject()}, .host = host});
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(isSilent(report));
    }

    void anExitIsNotCalledACrash() {
        if (onWindows)
            QSKIP("the fixture exits only on Linux");
        Scene scene;
        scene.set("LOADLENS_TEST_EXIT", "1");
        const Report report = tried({.inputs = {scene.subject()}});
        EXPECT(
            findsOnly(report, {FindingCode::InitializationFailed, named("subject"), {"ended the process"}}));
        EXPECT(omits(report.run->summary, {"crashed"}));
    }

    void aClassThatJniOnLoadLacksIsNoSuccess() {
        const std::string java = realHost("java");
        NEEDS(!java.empty(), "Java");
        Scene scene;
        const std::string anyClass = readFile(std::string(javaClasses) + "/Load.class");
        const auto withClass = [&](const std::string& entry) {
            const auto jar = ZipBuilder().add(named("jni"), readFile(LOADLENS_JNI)).add(entry, anyClass);
            return tried({.inputs = {scene.write("a.jar", jar)}, .host = java});
        };
        EXPECT(findsOnly(withClass("shaded/com/x/N.class"),
                         {FindingCode::InitializationFailed, named("jni"), {"shaded/com/x/N"}}));
        const Report open = withClass("Load.class");
        EXPECT(
            findsOnly(open, {FindingCode::InitializationFailed, named("jni"), {"jars"}, Severity::Warning}));
        EXPECT(mentions(open.run->summary, {"could not load"}));
        EXPECT(shows(open, named("jni"), Observed::NotLoaded));
    }

    void aHangIsEndedWithAllItsChildren() {
        Scene scene;
        const Report report = tried({.inputs = {scene.hangingSubject()}}, onWindows ? 10s : 3s);
        EXPECT(endsAs(report, RunEnding::TimedOut));
        EXPECT(findsOnly(report, {FindingCode::InitializationFailed, named("subject"), {"in time"}}));
        QVERIFY(scene.hasChild());
        EXPECT(scene.isClean());
    }

    void cancellingLeavesNothing() {
        Scene scene;
        const std::string jar =
            scene.write("a.jar", ZipBuilder().add(named("subject"), readFile(scene.hangingSubject())));
        std::stop_source stop;
        const std::jthread canceller([&](const std::stop_token& over) {
            while (!over.stop_requested() && !scene.hasChild())
                std::this_thread::sleep_for(20ms);
            stop.request_stop();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 tryLoad({.inputs = {jar}, .host = "generic"}, ample, {}, stop.get_token()));
        EXPECT(scene.isClean());
    }

    void killingLoadlensLeavesNothing() {
        Scene scene;
        QProcess loadlens;
        loadlens.start(LOADLENS_CLI,
                       {"try", "--timeout", "200", QString::fromStdString(scene.hangingSubject())});
        QTRY_VERIFY_WITH_TIMEOUT(scene.hasChild(), 100'000);
        loadlens.kill();
        loadlens.waitForFinished();
        QTRY_VERIFY_WITH_TIMEOUT(scene.isClean().passed(), 60'000);
    }

    void namesNeedNotBeAscii_data() { addHosts(); }
    void namesNeedNotBeAscii() {
        FETCH_HOST;
        if (kind == "java")
            QSKIP("that depends on the JVM's locale");
        Scene scene;
        const Report report =
            tried({.inputs = {scene.write("é 漢 'x'/" + named("ü"), libraryNeeding("top"))}, .host = host});
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(holdsIn(report, report.modules.front().observed == Observed::Loaded));
    }

    void theSearchPathAndPreloadsAreReal() {
        Scene scene;
        const std::string top = scene.add("lib", "top", {"dep"});
        const std::string dep = scene.add("other", "dep");
        EXPECT(endsAs(tried({.inputs = {top}}), RunEnding::Refused));
        for (const Request& request :
             {Request{.inputs = {top}, .searchPath = std::vector{scene.path("other")}},
              Request{.inputs = {top}, .preloads = {dep}}}) {
            const Report report = tried(request);
            EXPECT(isSilent(report));
            EXPECT(shows(report, named("dep"), Observed::Loaded));
        }
    }

    void aClassPathIsLoadedInTheOrderOfItsNeeds() {
        const std::string java = realHost("java");
        NEEDS(!java.empty(), "Java");
        Scene scene;
        const auto first = ZipBuilder()
                               .add(named("a"), libraryNeeding("a", {"b"}))
                               .add(named("b"), libraryNeeding("b", {"d"}));
        const auto second = ZipBuilder().add("deep/" + named("d"), libraryNeeding("d"));
        const Report report =
            tried({.inputs = {scene.write("1.jar", first), scene.write("2.jar", second)}, .host = java});
        EXPECT(isSilent(report));
        for (const char* name : {"a", "b", "d"})
            EXPECT(shows(report, named(name), Observed::Loaded));
        EXPECT(mentions(joined(report.run->loaded, "\n"), {"2.jar!/deep/" + named("d")}));
    }

    void javaCppsRenamedLibrariesLoad() {
        const std::string java = realHost("java");
        const std::string os = onWindows ? "-windows-x86_64" : "-linux-x86_64";
        const std::vector jars = {realJar("javacpp-1.5.12"), realJar("javacpp-1.5.12" + os),
                                  realJar("openblas-0.3.30-1.5.12"), realJar("openblas-0.3.30-1.5.12" + os)};
        NEEDS(!java.empty() && allExist(jars.back()), "Java and the real inputs");
        const Scene scene;
        const Report report = tried({.inputs = jars, .host = java});
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(shows(report, named("jniopenblas_nolapack"), Observed::Loaded));
        EXPECT(scene.isClean());
    }

    void loadLibrarySearchesTheLibraryPath() {
        const std::string java = realHost("java");
        NEEDS(!java.empty(), "Java");
        Scene scene;
        Request request{
            .host = java, .libraries = {"demo"}, .libraryPath = std::vector{scene.makeFolder("lib")}};
        const Report report = tried(request);
        EXPECT(holdsIn(report, report.findings.size() == 1 && report.findings.front().observed));
        EXPECT(mentions(report.run->errorText, {"no demo in java.library.path"}));
        scene.add("lib", "demo");
        EXPECT(shows(tried(request), named("demo"), Observed::Loaded));
    }

    void entriesStayInsideTheTempFolder() {
        Scene scene;
        ZipBuilder jar;
        for (const std::string& folder :
             {std::string("../"), std::string("a/../../../"), std::string("..\\..\\"), scene.path("temp/")})
            jar.add(folder + named("top"), libraryNeeding("top"));
        tried({.inputs = {scene.write("in/a.jar", jar)}, .host = "generic"});
        QCOMPARE(QDir(QString::fromStdString(scene.path("temp")))
                     .entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                 QStringList());
        QVERIFY(!allExist(scene.path(named("top"))));
    }

    void whatTheCodeOpensIsUnpredicted() {
        Scene scene;
        scene.set("LOADLENS_TEST_OPEN", scene.add("other", "extra"));
        const Report report = tried({.inputs = {scene.subject()}});
        EXPECT(shows(report, named("extra"), Observed::Unpredicted));
        QCOMPARE(report.modules[edgeNamed(report, named("extra"))->from].name, named("subject"));
    }

    void aRealSuccessWinsOverThePrediction() {
        Scene scene;
        scene.set("LOADLENS_TEST_OPEN", scene.add("other", "dep"));
        const Request request{.inputs = {scene.add("lib", "top", {"dep"})}, .preloads = {scene.subject()}};
        EXPECT(fails(predict(request)));
        const Report report = tried(request);
        EXPECT(isSilent(report));
        EXPECT(mentions(report.run->summary, {"against the prediction"}));
        EXPECT(shows(report, named("dep"), Observed::Elsewhere));
    }

    void aRealFailureWinsOverThePrediction() {
        if (!onWindows)
            QSKIP("only a DLL can refuse to start");
        Scene scene;
        scene.set("LOADLENS_TEST_REFUSE", "1");
        const Report report = tried({.inputs = {scene.subject()}});
        EXPECT(findsOnly(report,
                         {FindingCode::InitializationFailed, named("subject"), {}, Severity::Error, 1114}));
        EXPECT(mentions(report.run->summary, {"against the prediction"}));
    }

    void aLazyCallIsNotDisprovedByALoad() {
        const std::string java = realHost("java");
        if (onWindows)
            QSKIP("Windows binds at once");
        NEEDS(!java.empty(), "Java");
        Scene scene;
        const Report report =
            tried({.inputs = {scene.write("libtop.so", library().calls("absent"))}, .host = java});
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(fails(report));
    }

    void publishedPackagesLoad_data() {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("input");
        QTest::newRow("jar") << "java" << "jars/sqlite-jdbc-3.50.3.0.jar";
        // Importing NumPy calls a function that Wine lacks.
        QTest::newRow("wheel")
            << "python"
            << (onWindows ? "wheels/pyodbc-5.5.0-cp311-cp311-win_amd64.whl"
                          : "wheels/numpy-2.2.6-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl");
    }
    void publishedPackagesLoad() {
        FETCH_HOST;
        QFETCH(const QString, input);
        NEEDS(allExist(realInput(input.toStdString())), "the real inputs");
        const Scene scene;
        const Report report = tried({.inputs = {realInput(input.toStdString())}, .host = host});
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(isSilent(report));
        EXPECT(mentions(report.run->summary, {" ran "}));
        EXPECT(mentions(joined(report.run->loaded, "\n"), {input.toStdString() + "!/"}));
        EXPECT(scene.isClean());
    }

    void aJdksOldRuntimeIsProvenByItsCrash() {
        if (!onWindows)
            QSKIP("it is about Windows");
        const std::string java = windowsJdk("17.0.8") + "/bin/java.exe";
        const std::string file = realInput("onnxruntime-1.22-win/onnxruntime.dll");
        NEEDS(!realHost("java").empty() && allExist(java, file), "the real inputs");
        const Scene scene;
        const Report report = tried({.inputs = {file}, .host = java});
        // Wine takes its own runtime, unless WINEDLLOVERRIDES is set as ctest sets it.
        if (shows(report, "msvcp140.dll", Observed::Elsewhere).passed()) {
            EXPECT(loads(report));
            QSKIP("Wine replaced the old runtime");
        }
        EXPECT(findsOnly(report, {FindingCode::RuntimeTooOld, "msvcp140.dll"}));
        QVERIFY(report.findings.front().observed);
    }

    void refusesWhatItCannotRun() {
        Scene scene;
        const std::string file = scene.add("lib", "top");
        const std::string foreign = scene.write("arm.dll", dll(Cpu::Arm64));
        EXPECT(mentions(refusalToTry({.inputs = {foreign}}), {"no available host", "this machine"}));
        EXPECT(mentions(refusalToTry({.inputs = {file}, .clean = true}), {"only on this machine"}));
        EXPECT(mentions(refusalToTry({.inputs = {LOADLENS_PROGRAM}}), {"is a program", "trace"}));
        EXPECT(mentions(refusalToTry({.inputs = {file}, .host = LOADLENS_PROGRAM}), {"trace"}));
        const std::string module = scene.write(
            onWindows ? "m.cp399-win_amd64.pyd" : "m.cpython-399-x86_64-linux-gnu.so", readFile(file));
        EXPECT(mentions(refusalToTry({.inputs = {module}, .host = "python"}), {"no fitting Python"}));
        if (onWindows)
            EXPECT(mentions(refusalToTry({.inputs = {scene.write("old.dll", dll(Cpu::X86))}}),
                            {"no available host"}));
    }

    void theCommandGivesTheVerdictAsItsStatus() {
        Scene scene;
        const std::string good = scene.add("lib", "good");
        QCOMPARE(run({LOADLENS_CLI, {"try", good}}).status, 0);
        const Finished failed = run({LOADLENS_CLI, {"try", scene.add("lib", "bad", {"gone"}), "--json"}});
        QCOMPARE(failed.status, 1);
        EXPECT(mentions(failed.output, {"The real load"}));
        const Finished refused = run({LOADLENS_CLI, {"try", good, "--timeout", "0"}});
        QCOMPARE(refused.status, 2);
        EXPECT(mentions(refused.errors, {"--timeout"}));
    }
};

LOADLENS_TEST(TryTest)

} // namespace loadlens::test

#include "try_test.moc"
