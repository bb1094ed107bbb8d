#include "support/oracle.h"
#include "support/probe.h"
#include "support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Environment = std::map<std::string, std::string>;

/// What the command line predicts for a library, beside what glibc then does in the same environment.
struct Outcomes {
    Finished predicted;
    RealLoad real;

    Outcomes(const std::string& library, const Environment& environment,
             const std::vector<std::string>& launcher = {}) {
        const auto launched = [&](std::vector<std::string> words) {
            words.insert(words.begin(), launcher.begin(), launcher.end());
            return Command{words.front(), {words.begin() + 1, words.end()}, environment};
        };
        predicted = run(launched({LOADLENS_CLI, "check", "--json", "--host", LOADLENS_PROBE, library}));
        real = realLoad(launched({LOADLENS_PROBE, "load", library}));
    }

    QJsonValue firstFinding() const {
        return QJsonDocument::fromJson(QByteArray::fromStdString(predicted.output))["findings"][0];
    }

    Check disagreement() const {
        return {"glibc: " + (real.loaded ? "loads" : real.text + real.process.errors) + '\n' +
                predicted.output + predicted.errors};
    }
};

Check bothLoad(const std::string& library, const Environment& environment = {}) {
    const Outcomes outcomes(library, environment);
    return outcomes.real.loaded && outcomes.predicted.status == 0 ? Check{} : outcomes.disagreement();
}

Check bothRefuse(const Outcomes& outcomes, const QString& code, const std::string& realWords) {
    const bool agree = !outcomes.real.loaded && outcomes.predicted.status == 1 &&
                       outcomes.firstFinding()["code"] == code &&
                       mentions(outcomes.real.text + outcomes.real.process.errors, {realWords}).passed();
    return agree ? Check{} : outcomes.disagreement();
}

/// Each command of the first finding, typed into a shell, makes both the prediction and the real load
/// succeed.
Check itsCommandsCureIt(const std::string& library) {
    const QJsonArray commands = Outcomes(library, {}).firstFinding()["commands"].toArray();
    bool any = false;
    for (const auto& command : commands) {
        if (command.toString().isEmpty())
            continue;
        any = true;
        const Outcomes cured(library, {},
                             {"sh", "-c", command.toString().toStdString() + R"(; exec "$0" "$@")"});
        if (!cured.real.loaded || cured.predicted.status != 0)
            return cured.disagreement();
    }
    return any ? Check{} : Check{"no fix has a command"};
}

} // namespace

/// Each way in which glibc refuses a sound-looking library, against this machine's glibc.
class GlibcRulesTest : public QObject {
    Q_OBJECT

private slots:
    void nodlopen() {
        TempFolder folder;
        const std::string closed =
            folder.write("libclosed.so", library("libclosed.so").linkerOptions({"-z", "nodlopen"}));
        const std::string user =
            folder.write("libuser.so", library().needs("libclosed.so").runpath("$ORIGIN"));
        for (const std::string& input : {closed, user}) {
            EXPECT(bothRefuse({input, {}}, "blocked-by-policy", "cannot be dlopen()ed"));
            EXPECT(itsCommandsCureIt(input));
        }
        EXPECT(isSilent(
            predict({.inputs = {folder.write("app", program().needs("libclosed.so").runpath("$ORIGIN"))}})));
    }

    void aLesserCpu() {
        NEEDS(!findProgram("valgrind").empty(), "Valgrind, whose CPU has no AVX-512");
        TempFolder folder;
        const std::string input = folder.write("libnew.so", library().linkerOptions({"-z", "x86-64-v4"}));
        EXPECT(bothRefuse({input, {}, {"valgrind", "--quiet", "--tool=none"}}, "wrong-architecture",
                          "ISA level"));
        EXPECT(bothLoad(folder.write("libold.so", library().linkerOptions({"-z", "x86-64-v2"}))));
        EXPECT(findsOnly(predict({.inputs = {input}, .clean = true}),
                         {FindingCode::WrongArchitecture, "libnew.so", {"x86-64-v4"}, Severity::Warning}));
    }

    void addressSanitizer() {
        TempFolder folder;
        const std::string input = folder.path("libchecked.so");
        const std::string source = folder.write("a.c", "int first(int* numbers) { return *numbers; }");
        NEEDS(run({"gcc", {"-shared", "-fPIC", "-fsanitize=address", source, "-o", input}}).status == 0,
              "libasan");
        EXPECT(bothRefuse({input, {}}, "initialization-failed", "does not come first"));
        EXPECT(itsCommandsCureIt(input));
        EXPECT(bothLoad(input, {{"ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0"}}));
    }

    void filters() {
        TempFolder folder;
        const ElfBuilder base = library().reads("variable").runpath("$ORIGIN");
        const std::string filter =
            folder.write("libf.so", ElfBuilder(base).linkerOptions({"-F", "libreal.so"}));
        const std::string auxiliary =
            folder.write("liba.so", ElfBuilder(base).linkerOptions({"-f", "libreal.so"}));
        EXPECT(bothRefuse({filter, {}}, "missing-library", "libreal.so: cannot open"));
        EXPECT(bothRefuse({auxiliary, {}}, "missing-symbol", "undefined symbol: variable"));
        folder.write("libreal.so", library("libreal.so").defines({"variable"}));
        EXPECT(bothLoad(filter));
        EXPECT(bothLoad(auxiliary));
    }

    void staticTls() {
        TempFolder folder;
        const std::string large = folder.write("liblarge.so", library("liblarge.so").initialExecTls(100'000));
        EXPECT(bothRefuse({large, {}}, "static-tls", "static TLS block"));
        EXPECT(itsCommandsCureIt(large));
        EXPECT(bothLoad(folder.write("libsnug.so", library("libsnug.so").initialExecTls(1600))));
        const std::string both =
            folder.write("libboth.so", library().initialExecTls(200).needs("libsnug.so").runpath("$ORIGIN"));
        EXPECT(bothRefuse({both, {}}, "static-tls", "static TLS block"));
        EXPECT(itsCommandsCureIt(both));
    }

    void staticTlsOfAnotherLibrary() {
        TempFolder folder;
        const auto compile = [&](const std::string& name, const std::string& code,
                                 std::vector<std::string> options) {
            options.insert(options.begin(),
                           {"-shared", "-fPIC", folder.write("a.c", code), "-o", folder.path(name)});
            runOrThrow({"cc", options});
            return folder.path(name);
        };
        const std::string owner = compile("libowner.so", "__thread char large[100000];", {});
        const std::string code = "extern __thread char large[]; char* f(void) { return large; }";
        EXPECT(bothLoad(compile("libpolite.so", code, {owner})));
        const std::string user = compile("libuser.so", code, {"-ftls-model=initial-exec", owner});
        EXPECT(bothRefuse({user, {}}, "static-tls", "static TLS block"));
        EXPECT(itsCommandsCureIt(user));
    }

    void oddHeaders() {
        TempFolder folder;
        for (const auto& [offset, value, words] : std::vector<std::tuple<std::size_t, char, std::string>>{
                 {7, 64, "OS ABI invalid"}, {8, 1, "ABI version invalid"}, {12, 1, "nonzero padding"}}) {
            std::string bytes = library().bytes();
            bytes.at(offset) = value;
            EXPECT(bothRefuse({folder.write("libodd.so", bytes), {}}, "damaged-file", words));
        }
    }

    void packedRelocations() {
        TempFolder folder;
        const ElfBuilder packed = library().needs("libc.so.6", {"puts@GLIBC_2.2.5"}).reads("_DYNAMIC");
        std::string bytes = ElfBuilder(packed).linkerOptions({"-z", "pack-relative-relocs"}).bytes();
        const std::string input = folder.write("libpacked.so", bytes);
        EXPECT(bothLoad(input));
        EXPECT(finds(predict({.inputs = {input}, .platform = parsePlatform("linux-x86_64@2.28")}),
                     {FindingCode::MissingVersion, "libc.so.6", {"GLIBC_ABI_DT_RELR"}}));
        // LLVM's --pack-dyn-relocs=relr leaves that version out. Here an unused tag turns into DT_RELR.
        bytes =
            ElfBuilder(packed).linkerOptions({"-soname", "x", "--enable-new-dtags", "-z", "origin"}).bytes();
        const auto retag = [&](char from, char to, char value) {
            const auto entry = [](char number) { return number + std::string(7, '\0'); };
            // DT_SYMENT, which is 24, lies in the midst of the dynamic section.
            std::size_t at = bytes.find(entry(11) + entry(24));
            while (bytes.substr(at, 8) != entry(from))
                at += from > 20 ? 16 : -16;
            bytes.replace(at, 16, entry(to) + entry(value));
        };
        retag(30, 37, 8);
        retag(14, 36, 0);
        EXPECT(bothRefuse({folder.write("libpacked.so", bytes), {}}, "blocked-by-policy", "DT_RELR without"));
    }

    void ldPreloadSuppliesASymbol() {
        TempFolder folder;
        const std::string input = folder.write("libuser.so", library().reads("variable"));
        const std::string shim = folder.write("lib/libshim.so", library("libshim.so").defines({"variable"}));
        EXPECT(bothRefuse({input, {}}, "missing-symbol", "undefined symbol"));
        EXPECT(bothLoad(input, {{"LD_PRELOAD", shim}}));
        EXPECT(bothLoad(
            input, {{"LD_PRELOAD", "libabsent.so libshim.so"}, {"LD_LIBRARY_PATH", folder.path("lib")}}));
        const ScopedVariable preload("LD_PRELOAD", shim);
        const std::string needy = folder.write("libneedy.so", library().needs("libshim.so"));
        EXPECT(isSilent(predict({.inputs = {needy}})));
        EXPECT(fails(predict({.inputs = {needy}, .clean = true})));
    }
};

LOADLENS_TEST(GlibcRulesTest)
#include "glibc_rules_test.moc"
