// Failures that a wrapper or a thread hides, and harmless ones that look like them.

#include "scene.h"

#include "support/oracle.h"
#include "support/suite.h"

#include <thread>

namespace loadlens::test {
namespace {

using enum FindingCode;

/// The program of fixtures/program.cpp, run by a shell that does `rest` too.
Report tracedInShell(const std::string& words, const std::string& rest = {}) {
    const std::string script =
        native(LOADLENS_PROGRAM) + ' ' + words + (rest.empty() && !onWindows ? "; exit $?" : rest);
    return traced({{onWindows ? "cmd" : "sh", onWindows ? "/c" : "-c", script}});
}

/// The program of fixtures/Steps.java.
Report tracedJava(std::vector<std::string> words) {
    std::ranges::transform(words, words.begin(), native);
    words.insert(words.begin(), {realHost("java"), "-cp", javaClasses, "Steps"});
    return traced({words});
}

std::string jniLibrary(bool loads) {
    auto pe = dll().exports({"Java_Steps_f"});
    auto elf = library().defines({"Java_Steps_f"});
    if (!loads) {
        pe.imports(named("gone"));
        elf.needs(named("gone"));
    }
    return onWindows ? pe.bytes() : elf.bytes();
}

} // namespace

class TraceVerdictTest : public QObject {
    Q_OBJECT

private slots:
    void aWrapperHidesNoCrash() {
        Scene scene;
        scene.set("LOADLENS_TEST_CRASH", "1");
        const std::string load = "load " + native(scene.subject());
        const Report report = tracedInShell(load);
        EXPECT(findsOnly(report, {InitializationFailed, named("subject"), {"crashed"}}));
        EXPECT(shows(report, named("subject"), Observed::NotLoaded));
        EXPECT(findsOnly(tracedInShell(load, onWindows ? " & exit 0" : "; true"),
                         {InitializationFailed, named("subject"), {}, Severity::Warning}));
    }

    void aCrashAfterALoadInStartUpCodeKeepsItsCulprit() {
        Scene scene;
        scene.set("LOADLENS_TEST_OPEN", scene.add("other", "extra"));
        scene.set("LOADLENS_TEST_CRASH", "1");
        EXPECT(findsOnly(tracedProgram({"load", scene.subject()}), {InitializationFailed, named("subject")}));
    }

    void closingDescriptorsIsNoCrash() {
        Scene scene;
        scene.set("LOADLENS_TEST_CLOSE", "1");
        EXPECT(isSilent(tracedProgram({"require", scene.subject()})));
    }

    void aStopInsideALoadNamesIt() {
        Scene scene;
        std::stop_source finish;
        const std::jthread user([&](const std::stop_token& over) {
            while (!over.stop_requested() && !scene.hasChild())
                std::this_thread::sleep_for(std::chrono::milliseconds(20));
            finish.request_stop();
        });
        TraceRequest request{{LOADLENS_PROGRAM, "load", scene.hangingSubject()}};
        request.finish = finish.get_token();
        const Report report = traced(request);
        EXPECT(endsAs(report, RunEnding::Stopped));
        EXPECT(findsOnly(report, {InitializationFailed, named("subject"), {"still loading"}}));
        EXPECT(shows(report, named("subject"), Observed::NotLoaded));
    }

    void aChildsFailureNeedsNoWords() {
        Scene scene;
        const std::string page = onWindows ? "page.dll" : "page.txt";
        EXPECT(findsOnly(tracedInShell("require " + native(scene.write(page, "<html>Not found</html>"))),
                         {DamagedFile, page}));
        EXPECT(findsOnly(tracedInShell("require " + named("absent")), {MissingLibrary, named("absent")}));
        EXPECT(isSilent(tracedInShell("load " + named("absent"))));
        if (!onWindows)
            EXPECT(findsOnly(tracedInShell("load libabsent.so", "; /bin/false"),
                             {MissingLibrary, "libabsent.so", {}, Severity::Warning}));
    }

    void aLaunchersHelperIsNotBlamed() {
        if (onWindows)
            QSKIP("Windows tells each process's status");
        const Scene scene;
        EXPECT(isSilent(tracedInShell("load libabsent.so", "; exec /bin/false")));
    }

    void aLazyCallEndsAChild() {
#ifdef LOADLENS_LAZY
        Scene scene;
        const std::string lazy = scene.write("liblazy.so", readFile(LOADLENS_LAZY));
        EXPECT(findsOnly(tracedInShell("call " + lazy + " work 2>/dev/null"),
                         {MissingSymbol, "liblazy.so", {"absent"}}));
        // Its last word is a miss of dlsym.
        EXPECT(isSilent(tracedInShell("load " + scene.add("lib", "top") + " quit")));
#else
        QSKIP("Windows binds at once");
#endif
    }

    void aNamesakeHidesNoFailure() {
        Scene scene;
        const std::string good = scene.add("one", "plugin");
        const std::string bad = scene.add("two", "plugin", {"gone"});
        EXPECT(findsOnly(tracedProgram({"require", good, "require", bad}), {MissingLibrary, named("gone")}));
        EXPECT(findsOnly(tracedProgram({"require", bad, "require", good}),
                         {MissingLibrary, named("gone"), {"stand in"}, Severity::Warning}));
        EXPECT(isSilent(tracedProgram({"load", bad, "require", good})));
    }

    void aLoadedLibraryMakesGoodItsLinkerScript() {
        if (onWindows)
            QSKIP("it is about names such as libm.so");
        Scene scene;
        const std::string real = scene.write("libx.so.6", library("libx.so.6"));
        const std::string script = scene.write("libx.so", "/* GNU ld script */\nGROUP ( libx.so.6 )\n");
        QVERIFY(QFile::link(QString::fromStdString(real), QString::fromStdString(scene.path("libalias.so"))));
        const Report report = tracedProgram(
            {"require", real, "load", script, "require", real, "require", scene.path("libalias.so"), "quit"});
        EXPECT(holdsIn(report, report.findings.empty() && report.run->exitStatus != 0));
    }

    void anErrorInAJavaThreadCounts() {
        NEEDS(!realHost("java").empty(), "Java");
        Scene scene;
        EXPECT(fails(tracedJava({"thread", scene.path(named("absent"))})));
        EXPECT(findsOnly(tracedJava({"thread", "call"}), {JniMismatch, "Steps.f"}));
    }

    void theJvmTellsOfErrorsThatTheProgramHides() {
        NEEDS(!realHost("java").empty(), "Java");
        Scene scene;
        const std::string bad = scene.write(named("bad"), jniLibrary(false));
        EXPECT(
            findsOnly(tracedJava({"hide", "nowhere"}), {NotOnLibraryPath, "nowhere", {"Steps", "went on"}}));
        EXPECT(
            findsOnly(tracedJava({"hide", scene.path(named("absent"))}), {MissingLibrary, named("absent")}));
        EXPECT(findsOnly(tracedJava({"hide", "call"}), {JniMismatch, "Steps.f"}));
        EXPECT(findsOnly(tracedJava({"hide", bad, "hide", "call", "require", scene.add("lib", "other")}),
                         {MissingLibrary, named("gone")}));
        // A script between us and the JVM, with the output gone.
        const std::string script = native(realHost("java")) + " -cp " + native(javaClasses) +
                                   " Steps try nowhere " +
                                   (onWindows ? ">NUL 2>NUL" : ">/dev/null 2>&1; true");
        EXPECT(findsOnly(traced({{onWindows ? "cmd" : "sh", onWindows ? "/c" : "-c", script}}),
                         {NotOnLibraryPath, "nowhere"}));
    }

    void java8TellsOfThemToo() {
        if (onWindows)
            QSKIP("the real inputs hold Java 8 only for Linux");
        const std::string java = LOADLENS_REAL_INPUTS "/jdk-8/bin/java";
        NEEDS(allExist(java), "Java 8");
        const Scene scene;
        EXPECT(findsOnly(traced({{java, "-cp", javaClasses, "Steps", "hide", "nowhere"}}),
                         {NotOnLibraryPath, "nowhere"}));
        const Report inScript = traced({{"sh", "-c", java + " -cp " + javaClasses + " Steps hide nowhere"}});
        QCOMPARE(inScript.run->exitStatus, 0);
        EXPECT(mentions(joined(inScript.notChecked, "\n"), {"kept no log"}));
    }

    void neitherALikeNameNorAnOptionHidesAnError() {
        NEEDS(!realHost("java").empty(), "Java");
        Scene scene;
        EXPECT(findsOnly(tracedJava({"require", scene.add("lib", "core_util"), "hide", "core"}),
                         {NotOnLibraryPath, "core"}));
        EXPECT(findsOnly(
            traced({{realHost("java"), "-Xlog:disable", "-cp", javaClasses, "Steps", "hide", "core"}}),
            {NotOnLibraryPath, "core"}));
    }

    void aScriptStillReadsJavasVersion() {
        if (onWindows)
            QSKIP("the script is for a POSIX shell");
        NEEDS(!realHost("java").empty(), "Java");
        Scene scene;
        const std::string script =
            scene.write("start.sh", "case $(" + realHost("java") +
                                        " -version 2>&1 | head -1) in\n*version*) ;; *) exit 9; esac");
        const Report report = traced({{"sh", script}});
        QCOMPARE(report.run->exitStatus, 0);
        EXPECT(mentions(joined(report.notChecked, "\n"), {"kept no log"}));
    }

    void theProgramsOutputShowsNothingOfTheLog() {
        NEEDS(!realHost("java").empty(), "Java");
        const Scene scene;
        std::string output;
        traced({.command = {realHost("java"), "-cp", javaClasses, "Steps", "hide", "nowhere"},
                .onOutput = [&](std::string_view bytes) { output += bytes; }});
        QCOMPARE(output, "");
    }

    void aJavaFallbackIsNoError() {
        NEEDS(!realHost("java").empty(), "Java");
        Scene scene;
        const std::string gpu = scene.write(named("gpu"), jniLibrary(false));
        const std::string cpu = scene.write(named("cpu"), jniLibrary(true));
        const Expected warning{MissingLibrary, named("gone"), {"stand in"}, Severity::Warning};
        EXPECT(findsOnly(tracedJava({"try", gpu, "require", cpu}), warning));
        EXPECT(findsOnly(tracedJava({"try", gpu, "require", cpu, "throw"}), warning));
        EXPECT(isSilent(tracedJava({"try", "cpu", "require", cpu, "throw"})));
        EXPECT(findsOnly(tracedJava({"require", "cpu"}), {NotOnLibraryPath, "cpu"}));
    }

    void anExceptionFromJniOnLoadFailsTheLoad() {
        NEEDS(!realHost("java").empty(), "Java");
        Scene scene;
        const std::string jni = scene.write(named("jni"), readFile(LOADLENS_JNI));
        const Report report = tracedJava({"require", jni});
        EXPECT(fails(report));
        EXPECT(mentions(textOf(report.findings.front()), {"JNI_OnLoad", "com/x/N"}));
        const Report hidden = tracedJava({"hide", jni});
        EXPECT(fails(hidden));
        EXPECT(mentions(textOf(hidden.findings.front()), {"JNI_OnLoad", "com/x/N"}));
        // Wine may keep a freed DLL mapped.
        if (!onWindows)
            EXPECT(shows(report, named("jni"), Observed::NotLoaded));
    }

    void aReportThatWouldBeLostIsRefusedFirst() {
        Scene scene;
        scene.set("LOADLENS_TEST_MARK", scene.path("mark"));
        const std::string subject = scene.subject();
        for (const std::string& output : {scene.path("no/folder/report.md"), scene.path("lib")}) {
            QCOMPARE(run({LOADLENS_CLI, {"try", subject, "-o", output}}).status, 2);
            QCOMPARE(
                run({LOADLENS_CLI, {"trace", "-o", output, "--", LOADLENS_PROGRAM, "load", subject}}).status,
                2);
        }
        QVERIFY(!allExist(scene.path("mark")));
        QCOMPARE(run({LOADLENS_CLI, {"try", subject, "-o", scene.makeFolder("out") + "/report.md"}}).status,
                 0);
        QCOMPARE(QDir(QString::fromStdString(scene.path("out"))).entryList(QDir::Files),
                 QStringList("report.md"));
    }
};

LOADLENS_TEST(TraceVerdictTest)

} // namespace loadlens::test

#include "trace_verdict_test.moc"
