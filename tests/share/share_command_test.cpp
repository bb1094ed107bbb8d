#include "support/fake_windows.h"
#include "support/suite.h"

#include <QDir>

using namespace loadlens;
using namespace loadlens::test;

namespace {

/// Anna's library, which misses gone.dll.
struct Scene {
    FakeWindows pc;
    std::string top = pc.write("Users/annak/top.dll", dll().imports("gone.dll"));
    std::string host = pc.write("Users/annak/app/app.exe", readFile(pc.path("app/app.exe")));

    Finished check(std::vector<std::string> options) {
        options.insert(options.begin(),
                       {"check", top, "--root", pc.path(), "--host", host, "--path", pc.makeFolder("empty")});
        return run({LOADLENS_CLI, options});
    }
};

} // namespace

/// The formats and saved reports, through the loadlens program.
class ShareCommandTest : public QObject {
    Q_OBJECT

private slots:
    void aPathWithSpacesStaysWholeInMarkdown() {
        Scene scene;
        scene.host = scene.pc.write("Program Files/Acme Tools/app.exe", readFile(scene.host));
        const std::string markdown = scene.check({"--format", "markdown"}).output;
        EXPECT(mentions(markdown, {"Program Files", "Acme Tools", "app.exe`"}));
        EXPECT(omits(markdown, {"Program`", "Acme`"}));
    }

    void namesGoFromWhatIsMadeForSharing() {
        Scene scene;
        for (const char* format : {"markdown", "html", "svg", "dot"}) {
            const Finished result = scene.check({"--format", format});
            QCOMPARE(result.status, 1);
            EXPECT(mentions(result.output, {"gone.dll"}));
            EXPECT(omits(result.output, {"annak"}));
        }
        EXPECT(mentions(scene.check({"--format", "html", "--keep-names"}).output, {"annak"}));
        EXPECT(mentions(scene.check({"--json"}).output, {"annak"}));
        const std::string shared = scene.check({"--json", "--remove-names"}).output;
        EXPECT(mentions(shared, {"USER"}));
        EXPECT(omits(shared, {"annak"}));
        QCOMPARE(scene.check({"--keep-names", "--remove-names"}).status, 2);
    }

    void theSuffixPicksTheFormatUnlessOneIsGiven() {
        Scene scene;
        for (const auto& [name, start] :
             std::vector<std::pair<std::string, std::string>>{{"r.HTML", "<!DOCTYPE"},
                                                              {"r.md", "### FAILS"},
                                                              {"r.svg", "<svg"},
                                                              {"r.dot", "digraph"},
                                                              {"r.json", "{"},
                                                              {"r.log", "FAILS"}}) {
            QCOMPARE(scene.check({"-o", scene.pc.path(name)}).status, 1);
            QVERIFY2(readFile(scene.pc.path(name)).starts_with(start), name.c_str());
        }
        scene.check({"-o", scene.pc.path("r.md"), "--format", "text"});
        QVERIFY(readFile(scene.pc.path("r.md")).starts_with("FAILS"));
    }

    void aSavedReportShowsWithoutItsFiles() {
        Scene scene;
        TempFolder elsewhere;
        const std::string saved = elsewhere.path("report.json");
        scene.check({"-o", saved});
        const std::string text = scene.check({}).output;
        const std::string page = scene.check({"--format", "html"}).output;
        scene.pc.remove("Users/annak/top.dll");
        const Finished shown = run({LOADLENS_CLI, {"show", saved}});
        QCOMPARE(shown.status, 1);
        QCOMPARE(shown.output, text);
        QCOMPARE(run({LOADLENS_CLI, {"show", saved, "--format", "html"}}).output, page);
        EXPECT(mentions(run({LOADLENS_CLI, {"show", saved, "--tree"}}).output, {"└─ gone.dll"}));
        QCOMPARE(run({LOADLENS_CLI, {"show", saved, "--format", "text", "-o", saved}}).status, 2);
        QCOMPARE(run({LOADLENS_CLI, {"show", saved, "--json"}}).output, readFile(saved));

        const Finished refused = run({LOADLENS_CLI, {"show", elsewhere.write("notes.json", "{\"a\": 1}")}});
        QCOMPARE(refused.status, 2);
        EXPECT(mentions(refused.errors, {"notes.json", "no report"}));
    }

    void noLibraryIsWrittenOver() {
        Scene scene;
        for (const std::string& file : {scene.top, scene.host, scene.pc.write("other.dll", dll())}) {
            const std::string before = readFile(file);
            QCOMPARE(scene.check({"--format", "html", "-o", file}).status, 2);
            QVERIFY(readFile(file) == before);
        }
    }

    void withoutTheWindowProgramAPngIsRefusedAndTheOldOneStays() {
        Scene scene;
        TempFolder alone;
        const std::string image = alone.write("graph.png", "the old image");
        const ScopedVariable programs("LOADLENS_PROBE", alone.path("loadlens-probe"));
        const Finished result = scene.check({"-o", image});
        QCOMPARE(result.status, 2);
        EXPECT(mentions(result.errors, {"loadlens-gui", "--format svg"}));
        QCOMPARE(readFile(image), "the old image");
        EXPECT(mentions(scene.check({"--format", "png"}).errors, {"--output"}));
    }

    void aFullDiskLeavesTheOldFile() {
#ifdef _WIN32
        QSKIP("Windows has no limit on a process's file sizes");
#else
        TempFolder folder;
        const std::string page = folder.write("r.html", "the old page");
        const Finished result = run({"/bin/sh",
                                     {"-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", LOADLENS_CLI,
                                      "show", LOADLENS_FORMAT_1, "-o", page}});
        QCOMPARE(result.status, 2);
        QCOMPARE(readFile(page), "the old page");
        QCOMPARE(QDir(QString::fromStdString(folder.path())).entryList(QDir::Files), QStringList{"r.html"});
#endif
    }
};

LOADLENS_TEST(ShareCommandTest)
#include "share_command_test.moc"
