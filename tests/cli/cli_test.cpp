#include "support/fake_windows.h"
#include "support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace loadlens;
using namespace loadlens::test;

namespace {

Finished loadlensWith(std::vector<std::string> arguments) {
    return run({LOADLENS_CLI, std::move(arguments), {{"LD_LIBRARY_PATH", ""}}});
}

/// Runs a command against the drive, with an empty folder as PATH.
Finished onDrive(FakeWindows& pc, std::vector<std::string> arguments,
                 const std::string& host = "app/app.exe") {
    arguments.insert(arguments.end(),
                     {"--root", pc.path(), "--host", pc.path(host), "--path", pc.makeFolder("empty")});
    return loadlensWith(arguments);
}

Check exitsWith(int status, const Finished& result) {
    if (result.status == status)
        return {};
    return {"exit status " + std::to_string(result.status) + '\n' + result.output + result.errors};
}

QJsonObject parsed(const std::string& json) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(json)).object();
}

Check hasFields(const QJsonValue& value, const std::vector<const char*>& names) {
    for (const char* name : names)
        if (!value.toObject().contains(QLatin1String(name)))
            return {std::string("no field ") + name};
    return {};
}

std::string writeBroken(FakeWindows& pc, const std::string& folder = "lib") {
    pc.write("app/middle.dll", dll().fileVersion("1.2.3.4").imports("gone.dll"));
    return pc.write(folder + "/top.dll", dll().imports("middle.dll"));
}

} // namespace

/// The loadlens program, as a script sees it.
class CliTest : public QObject {
    Q_OBJECT

private slots:
    void aListOfPlatformsIsRefused() {
        TempFolder folder;
        const Finished result = loadlensWith(
            {"check", folder.write("a.dll", dll()), "--platform", "linux-x86_64@2.17,windows-x86_64"});
        EXPECT(exitsWith(2, result));
        EXPECT(mentions(result.errors, {"--platform"}));
    }

    void explainsALog() {
        TempFolder folder;
        const auto log = folder.write("run.log", "ImportError: libGL.so.1: cannot open shared object file");
        const Finished result = loadlensWith({"explain", log, "--json"});
        EXPECT(exitsWith(1, result));
        QCOMPARE(parsed(result.output).value("findings")[0]["subject"].toString(), "libGL.so.1");
        EXPECT(exitsWith(2, loadlensWith({"explain", log, "--output", log})));
        const Finished quiet = loadlensWith({"explain", folder.write("fine.log", "Server started")});
        EXPECT(exitsWith(2, quiet));
        EXPECT(mentions(quiet.errors, {"fine.log holds no load failure"}));
    }

    void theExitStatusIsTheVerdict() {
        FakeWindows pc;
        const auto top = writeBroken(pc);
        const auto failing = onDrive(pc, {"check", top});
        EXPECT(exitsWith(1, failing));
        QVERIFY(failing.output.starts_with("FAILS"));
        EXPECT(mentions(failing.output, {"top.dll", "app.exe", "gone.dll", "fix"}));
        EXPECT(omits(failing.output, {"\x1B"}));
        QCOMPARE(failing.errors, "");
        EXPECT(exitsWith(1, onDrive(pc, {"tree", top})));

        pc.write("app/gone.dll", dll());
        const auto loading = onDrive(pc, {"check", top});
        EXPECT(exitsWith(0, loading));
        QVERIFY(loading.output.starts_with("LOADS"));
    }

    void whatCannotBeDoneGivesOneLineAndStatus2() {
        TempFolder folder;
        const auto good = folder.write("good.dll", dll());
        const std::vector<std::pair<std::vector<std::string>, std::string>> argumentsAndCulprit = {
            {{"check", folder.path("absent.dll")}, "absent.dll"},
            {{"check", "--json", folder.write("notes.txt", "Some notes.\n")}, "notes.txt"},
            {{"check", good, "--platform", "plan9-z80"}, "plan9-z80"},
            {{"check", good, "--format", "braille"}, "braille"},
            {{"check", good, "--no-such-option"}, "--no-such-option"},
            {{"check", good, "--output", folder.path("absent/report.txt")}, "report.txt"},
            {{"check"}, ""}};
        for (const auto& [arguments, culprit] : argumentsAndCulprit) {
            const auto result = loadlensWith(arguments);
            EXPECT(exitsWith(2, result));
            EXPECT(mentions(result.errors, {culprit}));
            QVERIFY2(linesOf(result.errors).size() == 1, result.errors.c_str());
            QCOMPARE(result.output, "");
        }
    }

    void aDamagedLibraryIsAVerdictNotARefusal() {
        FakeWindows pc;
        EXPECT(exitsWith(1, onDrive(pc, {"check", pc.write("lib/top.dll", "Some notes.\n")})));
    }

    void strictFailsOnWarnings() {
        TempFolder folder;
        std::vector<std::string> arguments = {
            "check",          folder.write("top.dll", dll().imports("msvcp140.dll")),
            "--clean",        "--platform",
            "windows-x86_64", "--path",
            folder.path()};
        EXPECT(exitsWith(0, loadlensWith(arguments)));
        arguments.emplace_back("--strict");
        EXPECT(exitsWith(1, loadlensWith(arguments)));
    }

    void eachOptionReachesTheAnalysis() {
        FakeWindows pc;
        const auto top = pc.write("lib/top.dll", dll().imports("dep.dll"));
        const auto dep = pc.write("other/dep.dll", dll());
        EXPECT(exitsWith(1, onDrive(pc, {"check", top})));
        EXPECT(exitsWith(0, onDrive(pc, {"check", "--path", pc.path("other"), top})));
        EXPECT(exitsWith(0, onDrive(pc, {"check", "--cwd", pc.path("other"), top})));
        EXPECT(exitsWith(0, onDrive(pc, {"check", "--preload", dep, top})));

        pc.installJdk("jdk");
        EXPECT(exitsWith(1, onDrive(pc, {"check", "--library", "dep"}, "jdk/bin/java.exe")));
        EXPECT(exitsWith(0, onDrive(pc, {"check", "--library", "dep", "--library-path", pc.path("other")},
                                    "jdk/bin/java.exe")));
    }

    void ourCurrentFolderIsNotTheTargets() {
        FakeWindows pc;
        pc.write("lib/top.dll", dll().imports("dep.dll"));
        pc.write("lib/dep.dll", dll());
        EXPECT(
            exitsWith(1, run({.program = LOADLENS_CLI,
                              .arguments = {"check", "top.dll", "--root", "..", "--host", "../app/app.exe"},
                              .folder = pc.path("lib")})));
    }

    void jsonHoldsTheDocumentedFields() {
        FakeWindows pc;
        const auto top = writeBroken(pc);
        const auto output = onDrive(pc, {"check", top, "--json"}).output;
        QCOMPARE(onDrive(pc, {"check", top, "--format", "json"}).output, output);
        const auto json = parsed(output);
        EXPECT(
            hasFields(json, {"schema", "verdict", "modules", "edges", "findings", "assumed", "not_checked"}));
        QCOMPARE(json["schema"].toInt(), 1);
        QCOMPARE(json["verdict"].toString(), "fails");

        const auto finding = json["findings"][0];
        EXPECT(hasFields(finding, {"message", "evidence", "fixes"}));
        QCOMPARE(finding["code"].toString(), "missing-library");
        QCOMPARE(finding["severity"].toString(), "error");
        QCOMPARE(finding["certainty"].toString(), "proven");
        QCOMPARE(finding["subject"].toString(), "gone.dll");

        const auto edge = json["edges"].toArray().last().toObject();
        QCOMPARE(edge["kind"].toString(), "required");
        QVERIFY(!edge["tried"].toArray().isEmpty());
        const auto importer = json["modules"][edge["from"].toInt()];
        QCOMPARE(importer["status"].toString(), "found");
        QCOMPARE(importer["version"].toString(), "1.2.3.4");
        QVERIFY(samePath(importer["path"].toString().toStdString(), pc.path("app/middle.dll")));
        const auto missing = json["modules"][edge["to"].toInt()];
        QCOMPARE(missing["name"].toString(), "gone.dll");
        QCOMPARE(missing["status"].toString(), "missing");
        QVERIFY(missing["path"].isNull());
    }

    void outputGoesToTheNamedFile() {
        FakeWindows pc;
        const auto result =
            onDrive(pc, {"check", writeBroken(pc), "--json", "--output", pc.path("report.json")});
        EXPECT(exitsWith(1, result));
        QCOMPARE(result.output, "");
        QCOMPARE(parsed(readFile(pc.path("report.json")))["verdict"].toString(), "fails");
    }

    void theTreeIndentsAndNamesTheRule() {
        FakeWindows pc;
        const auto output = onDrive(pc, {"tree", writeBroken(pc)}).output;
        const auto lines = linesOf(output);
        const auto middle = std::ranges::find_if(
            lines, [](const auto& line) { return mentions(line, {"middle.dll"}).passed(); });
        QVERIFY2(lines.end() - middle >= 2, output.c_str());
        EXPECT(mentions(middle[0], {std::string(describe(SearchRule::ProgramFolder))}));
        EXPECT(mentions(middle[1], {"gone.dll", "missing"}));
        QVERIFY(middle[1].find("gone.dll") > middle[0].find("middle.dll"));
    }

    void theTreeEndsAtACycle() {
        FakeWindows pc;
        pc.write("app/pong.dll", dll().imports("ping.dll"));
        const auto result = onDrive(pc, {"tree", pc.write("app/ping.dll", dll().imports("pong.dll"))});
        EXPECT(exitsWith(0, result));
        QVERIFY(linesOf(result.output).size() < 15);
    }

    void pathsMayBeInAnyScript() {
        const std::string folder = "Müller 库 Ω 🙂";
        FakeWindows pc;
        const auto top = writeBroken(pc, folder);
        pc.write(folder + "/gone.dll", dll());
        EXPECT(mentions(onDrive(pc, {"check", top}).output, {pc.path(folder)}));
        const auto result = onDrive(pc, {"check", top, "--path", pc.path(folder), "--json"});
        EXPECT(exitsWith(0, result));
        QVERIFY(samePath(parsed(result.output)["modules"][0]["path"].toString().toStdString(), top));
    }

    void namesCannotSteerTheTerminal() {
        FakeWindows pc;
        const auto top = pc.write("lib/top.dll", dll().imports("red\x1B[31m\a\nLOADS\xFF.dll"));
        for (const char* command : {"check", "tree"}) {
            const auto result = onDrive(pc, {command, top});
            EXPECT(exitsWith(1, result));
            EXPECT(mentions(result.output, {"red"}));
            EXPECT(omits(result.output, {"\x1B", "\a", "\nLOADS"}));
            QVERIFY(result.output.find('\xFF') == std::string::npos);
        }
        QCOMPARE(parsed(onDrive(pc, {"check", top, "--json"}).output)["verdict"].toString(), "fails");
    }

    void helpAndVersionSucceed() {
        const auto help = loadlensWith({"--help"});
        EXPECT(exitsWith(0, help));
        EXPECT(mentions(help.output, {"check", "tree"}));
        EXPECT(mentions(loadlensWith({"--version"}).output, {LOADLENS_VERSION}));
    }
};

LOADLENS_TEST(CliTest)
#include "cli_test.moc"
