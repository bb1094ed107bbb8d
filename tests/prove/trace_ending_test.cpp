#include "scene.h"

#include "support/oracle.h"
#include "support/suite.h"

#include <QProcess>

#include <thread>

namespace loadlens::test {
namespace {

/// `trace` gets a token, whose stop is requested once the program has made the file "work.ready".
template <typename Trace>
void traceUntilReady(const Scene& scene, Trace trace) {
    std::stop_source stop;
    const std::jthread user([&](const std::stop_token& over) {
        while (!over.stop_requested() && !allExist(scene.path("work.ready")))
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        stop.request_stop();
    });
    trace(stop.get_token());
}

Report finishedWhenReady(const Scene& scene, const std::vector<std::string>& command) {
    Report report;
    traceUntilReady(
        scene, [&](const std::stop_token& stop) { report = traced({.command = command, .finish = stop}); });
    return report;
}

Check isSaved(const Scene& scene) {
    const std::string text = allExist(scene.path("work")) ? readFile(scene.path("work")) : "no file";
    return text == "saved" ? scene.isClean() : Check{"the program's file holds: " + text};
}

} // namespace

/// A traced program gets to save its work, however the trace ends.
class TraceEndingTest : public QObject {
    Q_OBJECT

private slots:
    void atTheUsersRequest() {
        const Scene scene;
        const Report report = finishedWhenReady(scene, {LOADLENS_PROGRAM, "work", scene.path("work")});
        EXPECT(isSaved(scene));
        EXPECT(endsAs(report, RunEnding::Stopped));
        EXPECT(isSilent(report));
    }

    void atACancel() {
        const Scene scene;
        traceUntilReady(scene, [&](const std::stop_token& stop) {
            QCOMPARE(errorOf([&] { trace({{LOADLENS_PROGRAM, "work", scene.path("work")}}, {}, stop); }),
                     "cancelled");
        });
        EXPECT(isSaved(scene));
    }

    void atTheTimeLimit() {
        const Scene scene;
        const Report report = traced({.command = {LOADLENS_PROGRAM, "work", scene.path("work")},
                                      .timeLimit = std::chrono::seconds(onWindows ? 5 : 1)});
        EXPECT(isSaved(scene));
        EXPECT(endsAs(report, RunEnding::TimedOut));
    }

    void whenItIsLeftRunning() {
        const Scene scene;
        const Report report = tracedProgram({"leave-working", scene.path("work")});
        EXPECT(isSaved(scene));
        EXPECT(endsAs(report, RunEnding::Exited));
    }

    void aShutdownHookRuns() {
        NEEDS(!realHost("java").empty(), "Java");
        const Scene scene;
        const Report report = finishedWhenReady(
            scene, {realHost("java"), "-cp", javaClasses, "Steps", "work", native(scene.path("work"))});
        EXPECT(isSaved(scene));
        EXPECT(isSilent(report));
    }

    void aWindowIsClosed() {
        if (!onWindows)
            QSKIP("on Linux a program with a window gets the same signals");
        const Scene scene;
        finishedWhenReady(scene, {LOADLENS_PROGRAM, "edit", scene.path("work")});
        EXPECT(isSaved(scene));
    }

    void oneThatDoesNotListenIsKilled() {
        const Scene scene;
        const Report report = finishedWhenReady(
            scene, {LOADLENS_PROGRAM, "deaf", "leave", scene.ids(), "work", scene.path("work")});
        EXPECT(endsAs(report, RunEnding::Stopped));
        QVERIFY(scene.hasChild() && !allExist(scene.path("work")));
        EXPECT(mentions(report.run->summary, {"was killed"}));
        EXPECT(scene.isClean());
    }

    void ctrlCReachesItOnlyOnce() {
#ifdef _WIN32
        QSKIP("a test has no console of its own to press it in");
#else
        const Scene scene;
        QProcess loadlens;
        loadlens.setChildProcessModifier([] { ::setpgid(0, 0); });
        loadlens.start(LOADLENS_CLI, {"trace", "--", LOADLENS_PROGRAM, "work", scene.path("work").c_str()});
        QTRY_VERIFY_WITH_TIMEOUT(allExist(scene.path("work.ready")), 60'000);
        // As a terminal does.
        QCOMPARE(::kill(-static_cast<pid_t>(loadlens.processId()), SIGINT), 0);
        QVERIFY(loadlens.waitForFinished(60'000));
        EXPECT(isSaved(scene));
        EXPECT(mentions(loadlens.readAllStandardOutput().toStdString(), {"LOADS", "was stopped"}));
#endif
    }
};

LOADLENS_TEST(TraceEndingTest)

} // namespace loadlens::test

#include "trace_ending_test.moc"
