#include "support/suite.h"

#include <loadlens/explain.h>
#include <loadlens/share.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Words = std::vector<std::string>;

const std::string secret = "hunter2";

/// Every form in which a report is meant to be passed on.
std::string shared(const Report& report) {
    std::string all = renderJson(withoutNames(report, {})) + renderJson(onlyLoadingFacts(report));
    for (const auto format :
         {ReportFormat::Markdown, ReportFormat::Html, ReportFormat::Svg, ReportFormat::Dot})
        all += render(report, format);
    return all;
}

// Outside the class, since moc cannot read raw strings.
const std::vector<std::pair<Words, std::string>> commandsAndWhatStays = {
    {{"app", "-Ddb.password=hunter2", "--token", "hunter2"}, "app …"},
    {{"java", "-Xmx1g", "-Dkey=hunter2", "-Djava.library.path=my libs", "-cp", "a.jar:lib/*", "a.Main", "-p",
      "hunter2"},
     "java … -Djava.library.path=my libs -cp a.jar:lib/* a.Main …"},
    {{R"(C:\jdk\bin\JAVA.EXE)", "-javaagent:apm.jar=key=hunter2", "--add-opens", "a/b=c", "-jar", "a.jar",
      "hunter2"},
     R"(C:\jdk\bin\JAVA.EXE -javaagent:apm.jar … -jar a.jar …)"},
    {{"java", "--password", "hunter2", "Main"}, "java … Main"},
    {{"java", "@options", "hunter2"}, "java @options …"},
    {{"./run.sh", "-Djna.library.path=lib", "-p", "hunter2"}, "./run.sh -Djna.library.path=lib …"},
    {{"sh", "-c", "-Djava.io.tmpdir=x app --token hunter2"}, "sh …"},
    {{"env", "TOKEN=hunter2", "LD_PRELOAD=a.so", "python3", "-u", "-m", "app", "hunter2"},
     "env … LD_PRELOAD=a.so python3 … -m app …"},
    {{"python", "-c", "connect('hunter2') # a.py"}, "python …"}};

const std::vector<std::pair<std::string, std::string>> linesAndWhatStays = {
    {"POST /login user=bob password=hunter2 error=./lib/a.so: undefined symbol: f",
     "./lib/a.so: undefined symbol: f"},
    {"/opt/run with hunter2 could not use lib/a.so: invalid ELF header", "lib/a.so: invalid ELF header"},
    {R"(C:\run.bat --password hunter2 native\a.dll: Can't find dependent libraries)",
     R"(native\a.dll: Can't find dependent libraries)"},
    {"no foo in java.library.path: /usr/lib:/lib /reset/hunter2",
     "no foo in java.library.path: /usr/lib:/lib"},
    {"liba.so: cannot open shared object file dsn=pg://u:hunter2@db.acme.so",
     "liba.so: cannot open shared object file"},
    {"UnsatisfiedLinkError: /opt/a.so: libb.so.1: cannot open shared object file: No such file or directory "
     "dsn=postgres://u:hunter2@db",
     "UnsatisfiedLinkError: /opt/a.so: libb.so.1: cannot open shared object file: No such file or directory"},
    {"IllegalStateException: login hunter2 failed, since /opt/a.so: invalid ELF header; key hunter2",
     "IllegalStateException … /opt/a.so: invalid ELF header"},
    {R"(pw=hunter2 no foo in java.library.path: C:\Program Files\jdk\bin;C:\Windows;. url=http://hunter2/x)",
     R"(no foo in java.library.path: C:\Program Files\jdk\bin;C:\Windows;.)"},
    {R"({"token":"hunter2","msg":"/opt/a.so: undefined symbol: run_it, version V2","pw":"hunter2"})",
     "/opt/a.so: undefined symbol: run_it, version V2"},
    {"OSError: https://u:hunter2@host/hunter2/liba.so: invalid ELF header", "liba.so: invalid ELF header"},
    {"java.lang.UnsatisfiedLinkError: 'int a.B.f(long)' session=hunter2",
     "java.lang.UnsatisfiedLinkError: 'int a.B.f(long)'"},
    {R"(D:\My App\a.dll: Can't find dependent libraries,password=hunter2)",
     R"(D:\My App\a.dll: Can't find dependent libraries)"}};

} // namespace

/// What is made for sharing holds only what loading depends on.
class SecretsTest : public QObject {
    Q_OBJECT

private slots:
    void aCommandKeepsOnlyItsLoadingArguments() {
        for (const auto& [command, expected] : commandsAndWhatStays) {
            const Report report{.run = RealRun{.kind = RunKind::Trace, .command = command}};
            QCOMPARE(joined(onlyLoadingFacts(report).run->command, " "), expected);
            QCOMPARE(joined(onlyLoadingFacts(onlyLoadingFacts(report)).run->command, " "), expected);
            EXPECT(omits(shared(report), {secret}));
            EXPECT(mentions(renderJson(report), {secret}));
        }
    }

    void aQuotationEndsWithTheError() {
        for (const auto& [line, expected] : linesAndWhatStays) {
            const Report report = explain({.errorText = line});
            QVERIFY2(report.findings.front().evidence.front().ends_with(expected),
                     report.findings.front().evidence.front().c_str());
            EXPECT(omits(shared(report) + renderText(report), {secret}));
        }
    }

    void soDoATracedProgramsWords() {
        for (const auto& [line, expected] : linesAndWhatStays) {
            const Report report{.findings = {{.evidence = {"The real load says: " + line}}},
                                .run = RealRun{.errorText = line, .failed = {{.text = line}}}};
            QVERIFY2(onlyLoadingFacts(report).run->errorText.ends_with(expected),
                     onlyLoadingFacts(report).run->errorText.c_str());
            EXPECT(omits(shared(report), {secret}));
        }
        const Report crash{.run = RealRun{.errorText = "connecting with hunter2; last words"}};
        QCOMPARE(onlyLoadingFacts(crash).run->errorText, "…");
    }

    void theCommandLineSharesNoMoreEvenWithNames() {
        for (const Words& options : {Words{"--format", "markdown"},
                                     {"--format", "html", "--keep-names"},
                                     {"--json", "--remove-names"}}) {
            Words arguments = {"trace",   "--",  LOADLENS_CLI, "--version", "-Ddb.password=hunter2",
                               "--token", secret};
#ifndef _WIN32
            // A static program cannot be traced.
            arguments[2] = "/bin/true";
#endif
            arguments.insert(arguments.begin() + 1, options.begin(), options.end());
            const Finished result = run({LOADLENS_CLI, arguments});
            EXPECT(mentions(result.output, {"loads", "…"}));
            EXPECT(omits(result.output, {secret}));
        }
    }
};

LOADLENS_TEST(SecretsTest)
#include "secrets_test.moc"
