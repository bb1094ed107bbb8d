#include "native.h"

#include <loadlens/snapshot.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

const std::string dotNetHome = realInput("dotnet-8/lib/dotnet");
const std::string dotNet = dotNetHome + "/dotnet";
const std::string windowsDotNet = realInput("dotnet-8-win/dotnet/dotnet.exe");
const std::string adder = "int add(int a, int b) { return a + b; }";

std::string onlyChildOf(const std::string& folder) {
    return std::filesystem::directory_iterator(folder)->path();
}

Command withoutIcu(Command command) {
    command.environment["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1";
    return command;
}

/// With the real compiler. Each assembly is compiled once.
std::string assembly(const std::string& name, const std::string& source,
                     std::vector<std::string> options = {}) {
    static std::map<std::string, std::string> known;
    static TempFolder built;
    std::string& bytes = known[name + source + joined(options, " ")];
    if (bytes.empty()) {
        const std::string references =
            onlyChildOf(dotNetHome + "/packs/Microsoft.NETCore.App.Ref") + "/ref/net8.0/System.";
        options.insert(
            options.begin(),
            {onlyChildOf(dotNetHome + "/sdk") + "/Roslyn/bincore/csc.dll", "-nologo", "-lib:" + built.path(),
             "-out:" + built.path(name + ".dll"), "-r:" + references + "Runtime.dll",
             "-r:" + references + "Console.dll", "-r:" + references + "Runtime.InteropServices.dll",
             built.write("a.cs", "using System; using System.Runtime.InteropServices;\n" + source)});
        runOrThrow(withoutIcu({dotNet, options}));
        bytes = readFile(built.path(name + ".dll"));
    }
    return bytes;
}

std::string importOf(const std::string& library) {
    return "[DllImport(\"" + library + "\")] public static extern int add(int a, int b);";
}

std::string programWith(const std::string& members, const std::string& statements = "add(1, 2);",
                        const std::vector<std::string>& options = {}) {
    return assembly("App",
                    "class App {" + members + " static void Main() { " + statements +
                        " Console.WriteLine(\"it works\"); } }",
                    options);
}

std::string wrapper(const std::string& platform = "anycpu") {
    return assembly("Wrapper",
                    "public class Wrapper {" + importOf("native") +
                        " [DllImport(\"native\")] public static extern void stray(); }",
                    {"-target:library", "-platform:" + platform});
}

class Application : public TempFolder {
public:
    explicit Application(const std::string& main) {
        write("app/App.dll", main);
        write(
            "app/App.runtimeconfig.json",
            R"({"runtimeOptions": {"tfm": "net8.0", "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}})");
    }

    /// A program that calls the package Wrapper, which has a native file for each of these RIDs.
    static std::string mainWithWrapper() {
        wrapper();
        return programWith("", "Wrapper.add(1, 2);", {"-r:Wrapper.dll"});
    }

    void addPackage(const std::vector<std::string>& rids, const std::string& natives = "Natives") {
        write("app/Wrapper.dll", wrapper());
        std::vector<std::string> assets;
        for (const std::string& rid : rids) {
            const bool isWindows = rid.starts_with("win");
            const std::string file = "runtimes/" + rid +
                                     (isWindows                ? "/native/native.dll"
                                      : rid.starts_with("osx") ? "/native/libnative.dylib"
                                                               : "/native/libnative.so");
            write("app/" + file, compile(isWindows ? System::Windows : System::Linux, adder));
            assets.push_back('"' + file + R"(": {"assetType": "native", "rid": ")" + rid + "\"}");
        }
        const std::string package = R"({"type": "package", "serviceable": false, "sha512": ""})";
        write(
            "app/App.deps.json",
            R"({"runtimeTarget": {"name": ".NETCoreApp,Version=v8.0"}, "targets": {".NETCoreApp,Version=v8.0": {
                  "App/1.0": {"runtime": {"App.dll": {}}}, "Wrapper/1.0": {"runtime": {"lib/net8.0/Wrapper.dll": {}}}, ")" +
                natives + R"(/1.0": {"runtimeTargets": {)" + joined(assets, ", ") +
                R"(}}}}, "libraries": {"App/1.0": {"type": "project", "serviceable": false, "sha512": ""}, "Wrapper/1.0": )" +
                package + ", \"" + natives + "/1.0\": " + package + "}}");
    }

    Check decide(const std::optional<Expected>& flaw, const std::string& words = {}) const {
        const Finished real = run(withoutIcu({dotNet, {path("app/App.dll")}}));
        // The folder and its main assembly are the same question.
        if (Check check = agrees(real, predict({.inputs = {path("app")}}), flaw, words); !check.passed())
            return check;
        return agrees(real, predict({.inputs = {path("app/App.dll")}, .host = dotNet}), flaw);
    }

    Check decideOnWindows(const std::optional<Expected>& flaw, const std::string& words = {}) const {
        return agrees(run(withoutIcu(underWine(windowsDotNet, {toWindowsPath(path("app/App.dll"))}))),
                      predict(inWinePrefix(path("app"), windowsDotNet)), flaw, words);
    }
};

} // namespace

/// Each case is decided by the real .NET 8, on Linux and under Wine.
class DotNetTest : public QObject {
    Q_OBJECT

private slots:
    void init() { NEEDS(allExist(dotNet, windowsDotNet), "the real .NET"); }

    void theNameIsTriedInSeveralSpellings() {
        const std::string native = compile(System::Linux, adder);
        for (const auto* file : {"libnative.so", "native.so", "libnative"}) {
            Application app(programWith(importOf("native")));
            app.write(std::string("app/") + file, native);
            EXPECT(app.decide({}));
        }
        Application app(programWith(importOf("native.dll")));
        app.write("app/libnative.so", native);
        EXPECT(app.decide({{FindingCode::MissingLibrary, "native.dll", {"libnative.so"}}},
                          "DllNotFoundException"));
        app.write("app/libnative.dll.so", native);
        EXPECT(app.decide({}));
    }

    void theLibraryOrWhatItNeedsIsMissing() {
        Application app(programWith(importOf("native")));
        EXPECT(app.decide({{FindingCode::MissingLibrary, "libnative.so", {"P/Invoke", "beside App.dll"}}},
                          "DllNotFoundException"));
        app.write("app/libnative.so",
                  compile(System::Linux, "void help(void); int add(void) { help(); return 3; }",
                          {standIn(System::Linux, app, "libhelper.so", "help")}));
        EXPECT(app.decide({{FindingCode::MissingLibrary, "libhelper.so"}}, "libhelper.so"));
    }

    void aFunctionIsMissing() {
        Application app(
            programWith(importOf("native") + " [DllImport(\"gone\")] static extern void neverCalled();"));
        app.write("app/libnative.so", compile(System::Linux, adder));
        EXPECT(app.decide({}));
        app.write("app/libnative.so", compile(System::Linux, adder, {"-Dadd=_Z3addii"}));
        EXPECT(app.decide({{FindingCode::MissingSymbol, "libnative.so", {"add", "extern \"C\""}}},
                          "EntryPointNotFoundException"));
    }

    void aCallForAnotherSystem() {
        const std::string members =
            R"([DllImport("kernel32.dll")] static extern int GetTickCount(); [DllImport("libc")] static extern int getpid();)";
        EXPECT(Application(
                   programWith(members, "if (OperatingSystem.IsWindows()) GetTickCount(); else getpid();"))
                   .decide({}));
        // Whether a plain catch stands around it, the tables do not tell.
        const Application unguarded(programWith(members, "GetTickCount();"));
        EXPECT(leavesOpen(predict({.inputs = {unguarded.path("app")}}),
                          {FindingCode::MissingLibrary, "kernel32.dll", {"trace"}}));
    }

    void depsJsonLeadsToTheFolderOfTheRid() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"linux-x64", "linux-arm64", "win-x64"});
        EXPECT(app.decide({}));
        app.remove("app/App.deps.json");
        EXPECT(app.decide({{FindingCode::MissingLibrary, "libnative.so", {"does not look there"}}}));
        app.addPackage({"linux-x64", "win-x64"});
        app.remove("app/runtimes/linux-x64");
        EXPECT(app.decide({{FindingCode::MissingLibrary, "libnative.so", {"deps.json lists"}}}));
    }

    void aPackageHasNoBuildForThisRid() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"win-x64", "osx"}, "Skia.NativeAssets.Win32");
        EXPECT(app.decide({{FindingCode::MissingLibrary,
                            "libnative.so",
                            {"win-x64", "dotnet add package Skia.NativeAssets.Linux --version 1.0"}}}));
        app.addPackage({"ubuntu.20.04-x64"});
        EXPECT(
            app.decide({{FindingCode::MissingLibrary, "libnative.so", {"ubuntu.20.04-x64", "UseRidGraph"}}}));
        app.addPackage({"linux"});
        EXPECT(app.decide({}));
    }

    void anAttributeLeavesOutTheAssemblysFolder() {
        Application app(
            programWith("[DefaultDllImportSearchPaths(DllImportSearchPath.System32)]" + importOf("native")));
        app.addPackage({});
        app.write("app/libnative.so", compile(System::Linux, adder));
        EXPECT(app.decide({{FindingCode::MissingLibrary, "libnative.so", {"DefaultDllImportSearchPaths"}}}));
    }

    void aResolverOfItsOwnIsAGuess() {
        Application app(programWith(
            importOf("native"), R"(NativeLibrary.SetDllImportResolver(typeof(App).Assembly, (name, a, b) =>
            NativeLibrary.Load(AppContext.BaseDirectory + "x64/libnative.so")); add(1, 2);)"));
        EXPECT(leavesOpen(predict({.inputs = {app.path("app")}}),
                          {FindingCode::MissingLibrary, "libnative.so", {"trace"}}));
        app.write("app/x64/libnative.so", compile(System::Linux, adder));
        EXPECT(app.decide({}));
    }

    void anAssemblyForAnotherCpu() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"linux-x64"});
        app.write("app/Wrapper.dll", wrapper("x64"));
        EXPECT(app.decide({}));
        app.write("app/Wrapper.dll", wrapper("x86"));
        EXPECT(app.decide({{FindingCode::WrongArchitecture, "Wrapper.dll", {"x86", "PlatformTarget"}}}));
    }

    void onWindows() {
        NEEDS(hasWine(), "Wine");
        Application app(programWith(importOf("native")));
        EXPECT(app.decideOnWindows({{FindingCode::MissingLibrary, "native.dll"}}, "DllNotFoundException"));
        app.write("app/native.dll", compile(System::Windows32, adder));
        EXPECT(app.decideOnWindows({{FindingCode::WrongArchitecture, "native.dll", {"x86"}}}));
        app.write("app/native.dll",
                  compile(System::Windows, "void help(void); int addA(void) { help(); return 3; }",
                          {standIn(System::Windows, app, "helper.dll", "help")}));
        EXPECT(app.decideOnWindows({{FindingCode::MissingLibrary, "helper.dll"}}));
        app.write("app/helper.dll", compile(System::Windows, "void help(void) {}"));
        EXPECT(app.decideOnWindows({}));

        Application packaged(Application::mainWithWrapper());
        packaged.addPackage({"linux-x64", "win-x64"});
        EXPECT(packaged.decideOnWindows({}));
    }

    /// No .NET Framework is at hand; its program is one that is named *.exe.
    void aProgramThatPrefers32Bit() {
        TempFolder folder;
        folder.write("app/App.exe",
                     programWith(importOf("native"), "add(1, 2);", {"-platform:anycpu32bitpreferred"}));
        folder.write("app/native.dll", compile(System::Windows, adder));
        EXPECT(findsOnly(predict({.inputs = {folder.path("app")}}),
                         {FindingCode::WrongArchitecture, "native.dll", {"x86"}}));
        folder.write("app/native.dll", compile(System::Windows32, adder));
        EXPECT(isSilent(predict({.inputs = {folder.path("app/App.exe")}})));
    }

    void nuGetPackages() {
        TempFolder folder;
        const auto managed = folder.write(
            "Wrapper.1.0.nupkg",
            ZipBuilder()
                .add("lib/net8.0/Wrapper.dll", wrapper())
                .add("lib/net45/Wrapper.dll", wrapper("x86"))
                .add("runtimes/win-x64/native/native.dll", compile(System::Windows, adder))
                .add("runtimes/linux-arm64/native/libnative.so", library().cpu(Cpu::Arm64).bytes()));
        const auto natives =
            folder.write("Natives.1.0.nupkg", ZipBuilder().add("runtimes/linux-x64/native/libnative.so",
                                                               compile(System::Linux, adder)));
        EXPECT(findsOnly(predict({.inputs = {managed}}),
                         {FindingCode::MissingLibrary, "libnative.so", {"win-x64", "not for linux-x64"}}));
        EXPECT(isSilent(predict({.inputs = {managed}, .platform = parsePlatform("windows-x86_64")})));
        EXPECT(isSilent(predict({.inputs = {managed, natives}})));
        EXPECT(isSilent(predict({.inputs = {natives}})));
    }

    void aProjectOfBindingsDeclaresMoreThanIsCalled() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"linux-x64"});
        std::string deps = readFile(app.path("app/App.deps.json"));
        app.write("app/App.deps.json",
                  deps.replace(deps.find("package"), std::string_view("package").size(), "project"));
        EXPECT(app.decide({}));
    }

    void aProjectsFolderAndAnArchiveGiveTheSameAnswer() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"linux-x64", "win-x64"});
        app.write("obj/project.assets.json", "{}");
        app.write("obj/Debug/Other.dll", programWith(importOf("native")));
        EXPECT(isSilent(predict({.inputs = {app.path()}})));
        app.remove("app/runtimes/linux-x64");
        runOrThrow({"tar", {"-czf", app.path("app.tgz"), "-C", app.path(), "app"}});
        EXPECT(findsOnly(predict({.inputs = {app.path("app.tgz")}}),
                         {FindingCode::MissingLibrary, "libnative.so", {"deps.json lists"}}));
    }

    void theRuntimesOwnLibraries() {
        TempFolder folder;
        const std::string runtime = onlyChildOf(dotNetHome + "/shared/Microsoft.NETCore.App");
        std::filesystem::copy(runtime, folder.path("runtime"));
        const Report whole = predict({.inputs = {folder.path("runtime")}});
        EXPECT(holdsIn(whole,
                       whole.verdict == Verdict::Loads && moduleNamed(whole, "libcoreclr.so") != nullptr));
        folder.remove("runtime/libcoreclr.so");
        EXPECT(findsOnly(predict({.inputs = {folder.path("runtime")}}),
                         {FindingCode::MissingLibrary, "libcoreclr.so"}));
    }

    void damagedFilesStillGetAVerdict() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"linux-x64", "win-x64"});
        for (const auto* name : {"app/App.dll", "app/Wrapper.dll", "app/App.deps.json"}) {
            const std::string sound = readFile(app.path(name));
            for (const int seed : seeds(100)) {
                app.write(name, mutated(sound, seed));
                QVERIFY2(refusalOf({.inputs = {app.path("app")}}).empty(), std::to_string(seed).c_str());
            }
            app.write(name, sound);
        }
    }

    void theSdkItselfHasNoError() {
        EXPECT(loads(predict({.inputs = {dotNetHome + "/sdk"}, .host = dotNet})));
    }

    void aSnapshotAnswersAsTheMachineDid() {
        Application app(Application::mainWithWrapper());
        app.addPackage({"linux-arm64", "win-x64"});
        const std::string file = app.write("a.llsnap", takeSnapshot({.inputs = {app.path("app")}}));
        app.remove("app");
        EXPECT(findsOnly(predict({.root = file}),
                         {FindingCode::MissingLibrary, "libnative.so", {"linux-arm64"}}));
    }
};

LOADLENS_TEST(DotNetTest)

#include "dotnet_test.moc"
