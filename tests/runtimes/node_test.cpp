#include "native.h"

#include <loadlens/input_kind.h>
#include <loadlens/prove.h>
#include <loadlens/snapshot.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

const std::string node20 = realInput("node-20/bin/node");
const std::string node22 = realInput("node-22/bin/node");
const std::string windowsNode = realInput("node-22-win/node.exe");

std::string addOn(std::vector<std::string> options, System system = System::Linux) {
    options.emplace_back("-O1");
    return compile(system, readFile(LOADLENS_FIXTURES "/add_on.c"), options);
}

/// A project that requires the package "a".
class Project : public TempFolder {
public:
    Project() { write("app/package.json", R"({"dependencies": {"a": "1"}})"); }

    void addPackage(const std::string& name, const std::string& main, const std::string& fields = {}) {
        write("app/node_modules/" + name + "/package.json",
              R"({"version": "1.0.0")" + (fields.empty() ? "" : ", " + fields) + '}');
        write("app/node_modules/" + name + "/index.js", main);
    }

    /// As node-gyp leaves it.
    std::string addBuilt(const std::string& bytes, const std::string& name = "a") {
        addPackage(name, "module.exports = require('./build/Release/a.node')");
        write("app/node_modules/" + name + "/binding.gyp", "{}");
        return write("app/node_modules/" + name + "/build/Release/a.node", bytes);
    }

    Request request(const std::string& node) const {
        return node == windowsNode ? inWinePrefix(path("app"), node)
                                   : Request{.inputs = {path("app")}, .host = node};
    }

    Finished run(const std::string& node) {
        const std::string script = write("app/main.js", "require('a'); console.log('it works')");
        return test::run(node == windowsNode
                             ? underWine(node, {"-r", toWindowsPath(LOADLENS_FIXTURES "/plain_streams.cjs"),
                                                toWindowsPath(script)})
                             : Command{node, {script}});
    }

    /// The real Node, the check and, on Linux, the try all say the same.
    Check decide(const std::string& node, const std::optional<Expected>& flaw,
                 const std::string& words = {}) {
        if (Check checked = agrees(run(node), predict(request(node)), flaw, words);
            !checked.passed() || node == windowsNode)
            return checked;
        const ScopedVariable probe("LOADLENS_PROBE", LOADLENS_PROBE);
        const Report tried = tryLoad(request(node), std::chrono::seconds(60));
        if (!flaw || flaw->severity != Severity::Error)
            return loads(tried);
        const auto isConfirmed = [&](const Finding& finding) {
            return finding.observed && finding.code == flaw->code;
        };
        return holdsIn(tried, std::ranges::any_of(tried.findings, isConfirmed),
                       "the try does not confirm it");
    }
};

const std::string platformPackages =
    R"("optionalDependencies": {"a-linux-x64-gnu": "1", "a-linux-x64-musl": "1", "a-win32-x64-msvc": "1", "a-darwin-arm64": "1"})";
const std::string platformLoader = "module.exports = require(process.platform == 'win32' ? "
                                   "'a-win32-x64-msvc/a.node' : 'a-linux-x64-gnu/a.node')";

} // namespace

/// Each case is decided by a real Node: 20.18 and 22 on Linux, and 22 under Wine.
class NodeTest : public QObject {
    Q_OBJECT

private slots:
    void init() { NEEDS(allExist(node20, node22, windowsNode), "the real Nodes"); }

    void nodeApiLoadsInEveryRelease() {
        Project project;
        const std::string file = project.addBuilt(addOn({"-DAPI_LEVEL=8", "-DCALLS=uv_version"}));
        EXPECT(project.decide(node20, {}));
        EXPECT(project.decide(node22, {}));
        // With a typical Node, what it takes from its host draws no warning.
        EXPECT(isSilent(predict({.inputs = {file}, .clean = true})));
        QVERIFY(predict({.inputs = {file}}).host.kind == HostKind::Node);
    }

    void theAbiNumberMustMatch() {
        Project project;
        project.addBuilt(addOn({"-DABI=115"}));
        EXPECT(project.decide(node20, {}));
        EXPECT(project.decide(node22,
                              {{FindingCode::WrongRelease, "a.node", {"Node 20", "127", "npm rebuild"}}},
                              "NODE_MODULE_VERSION 115"));
        project.addBuilt(addOn({"-DENTRY=node_register_module_v127"}));
        EXPECT(project.decide(node22, {}));
        EXPECT(project.decide(node20, {{FindingCode::WrongRelease, "a.node", {"Node 22"}}},
                              "did not self-register"));
        project.addBuilt(addOn({"-DABI=119"}));
        EXPECT(project.decide(node20, {{FindingCode::WrongRelease, "a.node", {"Electron 28"}}}));
    }

    void anotherInstalledNodeIsOfferedAndChecked() {
        Project project;
        project.addBuilt(addOn({"-DABI=115"}));
        const ScopedVariable path("PATH", realInput("node-22/bin:") + realInput("node-20/bin"));
        const Report report = predict({.inputs = {project.path("app")}});
        EXPECT(findsOnly(report, {FindingCode::WrongRelease, "a.node"}));
        const Fix& fix = report.findings.front().fixes.front();
        EXPECT(holdsIn(report, fix.effect == FixEffect::Cures && fix.change && fix.change->host == node20));
    }

    void nodeApiHasLevels() {
        Project project;
        project.addBuilt(addOn({"-DAPI_LEVEL=10"}));
        EXPECT(project.decide(node22, {}));
        EXPECT(agrees(project.run(node20), predict(project.request(node20)),
                      {{FindingCode::RuntimeTooOld, "a.node", {"level 10", "level 9"}}}));
    }

    void aFunctionThatTheHostLacks() {
        Project project;
        project.addBuilt(addOn({"-DAPI_LEVEL=8", "-DCALLS=node_api_create_buffer_from_arraybuffer"}));
        EXPECT(agrees(project.run(node20), predict(project.request(node20)),
                      {{FindingCode::MissingSymbol, "a.node", {"node_api_create_buffer_from_arraybuffer"}}},
                      "undefined symbol"));
        EXPECT(isSilent(predict(project.request(node22))));
    }

    void aFileWithoutAnEntryOrADamagedOne() {
        Project project;
        project.addBuilt(addOn({}));
        EXPECT(
            project.decide(node22, {{FindingCode::InitializationFailed, "a.node"}}, "did not self-register"));
        project.addBuilt("version https://git-lfs.github.com/spec/v1\noid "
                         "sha256:0000000000000000000000000000000\nsize 1\n");
        EXPECT(project.decide(node22, {{FindingCode::DamagedFile, "a.node", {"Git LFS"}}},
                              "invalid ELF header"));
    }

    void nodeModulesFromAnotherOs() {
        NEEDS(hasWine(), "Wine");
        Project project;
        project.addBuilt(addOn({"-DAPI_LEVEL=8"}, System::Windows));
        EXPECT(project.decide(windowsNode, {}));
        EXPECT(project.decide(node22,
                              {{FindingCode::WrongArchitecture, "a.node", {"Windows x64", "npm rebuild"}}},
                              "invalid ELF header"));
        EXPECT(fails(predict({.inputs = {project.path("app/node_modules")}})));
        project.addBuilt(addOn({"-DAPI_LEVEL=8"}));
        EXPECT(project.decide(windowsNode, {{FindingCode::WrongArchitecture, "a.node", {"Linux x64"}}}));
        project.addBuilt(addOn({"-DAPI_LEVEL=8"}, System::Windows32));
        EXPECT(project.decide(windowsNode, {{FindingCode::WrongArchitecture, "a.node", {"Windows x86"}}}));
    }

    void onWindowsTheAddOnsFolderIsSearched() {
        NEEDS(hasWine(), "Wine");
        Project project;
        project.addBuilt(
            addOn({"-DAPI_LEVEL=8", "-DCALLS=help", standIn(System::Windows, project, "helper.dll", "help")},
                  System::Windows));
        EXPECT(project.decide(windowsNode, {{FindingCode::MissingLibrary, "helper.dll"}}));
        project.write("app/node_modules/a/build/Release/helper.dll",
                      compile(System::Windows, "void help(void) {}"));
        EXPECT(project.decide(windowsNode, {}));
        const std::string registration =
            standIn(System::Windows, project, "node.exe", "node_module_register");
        project.addBuilt(addOn({"-DABI=127", registration}, System::Windows));
        EXPECT(project.decide(windowsNode, {}));
        project.addBuilt(addOn({"-DABI=115", registration}, System::Windows));
        EXPECT(project.decide(windowsNode, {{FindingCode::WrongRelease, "a.node", {"Node 20"}}},
                              "NODE_MODULE_VERSION 115"));
    }

    void onLinuxItsFolderIsNot() {
        Project project;
        const std::string helper = standIn(System::Linux, project, "libhelper.so", "help");
        project.write("app/node_modules/a/build/Release/libhelper.so", readFile(helper));
        project.addBuilt(addOn({"-DAPI_LEVEL=8", "-DCALLS=help", helper}));
        EXPECT(project.decide(node22, {{FindingCode::UnreachableLibrary, "libhelper.so"}},
                              "cannot open shared object"));
        project.addBuilt(addOn({"-DAPI_LEVEL=8", "-DCALLS=help", helper, "-Wl,-rpath,$ORIGIN"}));
        EXPECT(project.decide(node22, {}));
    }

    void ofManyPrebuildsOnlyTheFittingOneCounts() {
        Project project;
        project.addPackage(
            "a",
            "module.exports = require(`./prebuilds/linux-x64/node.abi${process.versions.modules}.node`)");
        project.write("app/node_modules/a/prebuilds/linux-x64/node.abi108.node", addOn({"-DABI=108"}));
        project.write("app/node_modules/a/prebuilds/linux-x64/node.abi115.node", addOn({"-DABI=115"}));
        project.write(
            "app/node_modules/a/prebuilds/linux-x64/node.abi115.musl.node",
            addOn({"-DABI=115", "-DCALLS=f", standIn(System::Linux, project, "libc.musl-x86_64.so.1", "f")}));
        project.write("app/node_modules/a/prebuilds/win32-x64/node.napi.node",
                      addOn({"-DAPI_LEVEL=8"}, System::Windows));
        EXPECT(project.decide(node20, {}));
        EXPECT(agrees(project.run(node22), predict(project.request(node22)),
                      {{FindingCode::WrongRelease, "node.abi115.node", {"supports Node 22"}}}));
        EXPECT(findsOnly(predict({.inputs = {project.path("app")}, .platform = parsePlatform("linux-arm64")}),
                         {FindingCode::NoNativeForPlatform, "a", {"Windows x64"}}));
    }

    void aPackageForEachPlatform() {
        Project project;
        project.addPackage("a", platformLoader, platformPackages);
        EXPECT(project.decide(
            node22, {{FindingCode::NoNativeForPlatform, "a", {"a-linux-x64-gnu", "optional dependencies"}}}));
        project.addPackage("a-win32-x64-msvc", "");
        project.write("app/node_modules/a-win32-x64-msvc/a.node", addOn({"-DAPI_LEVEL=8"}, System::Windows));
        EXPECT(project.decide(
            node22, {{FindingCode::NoNativeForPlatform, "a", {"a-win32-x64-msvc", "rm -rf node_modules"}}}));
        project.write("app/package-lock.json", R"({"packages": {"node_modules/a-linux-x64-gnu": {}}})");
        EXPECT(
            findsOnly(predict(project.request(node22)), {FindingCode::NoNativeForPlatform, "a", {"npm ci"}}));
        project.addPackage("a-linux-x64-gnu", "");
        project.write("app/node_modules/a-linux-x64-gnu/a.node", addOn({"-DAPI_LEVEL=8"}));
        EXPECT(project.decide(node22, {}));
        // The package alone leads to its build too.
        const Report alone = predict({.inputs = {project.path("app/node_modules/a")}, .host = node22});
        EXPECT(holdsIn(alone, alone.verdict == Verdict::Loads && moduleNamed(alone, "a.node") != nullptr));
    }

    void aPackageThatWasNeverBuilt() {
        Project project;
        project.addBuilt("");
        project.remove("app/node_modules/a/build/Release/a.node");
        EXPECT(project.decide(node22,
                              {{FindingCode::NoNativeForPlatform, "a", {"never built", "npm rebuild"}}}));
        project.addPackage("a", "try { module.exports = require('./build/Release/a.node') } catch (e) { "
                                "module.exports = require('fs') }");
        EXPECT(project.decide(
            node22, {{FindingCode::NoNativeForPlatform, "a", {"without its add-on"}, Severity::Warning}}));
    }

    void anOptionalDependencyOnlyWarns() {
        Project project;
        project.addPackage("a", "try { require('b') } catch {}", R"("optionalDependencies": {"b": "1"})");
        project.addBuilt(addOn({"-DABI=108"}), "b");
        EXPECT(agrees(project.run(node22), predict(project.request(node22)),
                      {{FindingCode::WrongRelease, "a.node", {"optional"}, Severity::Warning}}));
    }

    void ofTheAddOnsThatAPackageBundlesOneMustLoad() {
        Project project;
        const std::string helper = standIn(System::Linux, project, "libhelper.so", "help");
        const std::string needy = addOn({"-DAPI_LEVEL=8", "-DCALLS=help", helper});
        project.addPackage("a", "require('./dist/parser.node')");
        project.write("app/node_modules/a/dist/parser.node", addOn({"-DAPI_LEVEL=8"}));
        project.write("app/node_modules/a/dist/keyring.node", needy);
        EXPECT(
            project.decide(node22, {{FindingCode::MissingLibrary, "libhelper.so", {}, Severity::Warning}}));
        project.write("app/node_modules/a/dist/parser.node", needy);
        EXPECT(project.decide(node22, {{FindingCode::MissingLibrary, "libhelper.so"}}));
    }

    void aHelperForAnotherSystemOnlyWarns() {
        Project project;
        project.addPackage("a", "if (process.platform == 'win32') require('./a.node')");
        project.write("app/node_modules/a/a.node", addOn({"-DAPI_LEVEL=8"}, System::Windows));
        project.write("app/examples/hello/package.json", "{}");
        project.write("app/examples/hello/binding.gyp", "{}");
        EXPECT(project.decide(
            node22, {{FindingCode::NoNativeForPlatform, "a", {"only on those systems"}, Severity::Warning}}));
    }

    void aWorkspaceOrAnArchiveGivesTheSameAnswer() {
        Project project;
        project.addPackage("a", platformLoader, platformPackages);
        project.addPackage("a-win32-x64-msvc", "");
        project.write("app/node_modules/a-win32-x64-msvc/a.node", addOn({"-DAPI_LEVEL=8"}, System::Windows));
        project.write("app/packages/web/package.json", R"({"dependencies": {"a": "1"}})");
        QVERIFY(kindOfInput(project.path("app/package.json")) == InputKind::Checkable);
        runOrThrow({"tar", {"-czf", project.path("app.tgz"), "-C", project.path(), "app"}});
        for (const auto* input : {"app/packages/web", "app/package.json", "app.tgz"})
            EXPECT(findsOnly(predict({.inputs = {project.path(input)}}),
                             {FindingCode::NoNativeForPlatform, "a", {"a-linux-x64-gnu"}}));
    }

    /// No real Electron is at hand; this one is a program with its marks.
    void electronHasNumbersOfItsOwn() {
        Project project;
        const std::string electron = program()
                                         .defines({"napi_create_function", "node_module_register"})
                                         .section(".rodata.agent", "Chrome/120.0.6099.109 Electron/28.1.0")
                                         .linkerOptions({"--export-dynamic"})
                                         .bytes();
        project.write("app/package.json",
                      R"({"dependencies": {"a": "1"}, "devDependencies": {"electron": "28", "b": "1"}})");
        project.addPackage("electron", "");
        project.writeProgram("app/node_modules/electron/dist/electron", electron);
        project.addBuilt(addOn({"-DABI=127"}));
        project.addBuilt(addOn({"-DABI=127"}), "b");
        const ScopedVariable path("PATH", realInput("node-22/bin:/usr/bin"));
        EXPECT(findsOnly(predict({.inputs = {project.path("app")}}),
                         {FindingCode::WrongRelease, "a.node", {"Electron 28.1.0", "electron-rebuild"}}));
        project.writeProgram("packed/my-app", electron);
        const auto packed = project.write(
            "packed/resources/app.asar.unpacked/node_modules/a/build/Release/a.node", addOn({"-DABI=119"}));
        EXPECT(isSilent(predict({.inputs = {packed}})));
        EXPECT(isSilent(predict({.inputs = {project.path("packed")}})));
    }

    void aSnapshotAnswersAsTheMachineDid() {
        Project project;
        project.addPackage("b", platformLoader, platformPackages);
        project.addBuilt(addOn({"-DABI=115"}));
        const std::string file = project.write("a.llsnap", takeSnapshot(project.request(node22)));
        project.remove("app");
        const Report replayed = predict({.root = file});
        EXPECT(finds(replayed, {FindingCode::WrongRelease, "a.node", {"Node 20"}}));
        EXPECT(finds(replayed, {FindingCode::NoNativeForPlatform, "b"}));
    }
};

LOADLENS_TEST(NodeTest)

#include "node_test.moc"
