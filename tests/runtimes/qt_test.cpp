#include "native.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

const std::string programSource = LOADLENS_FIXTURES "/qt_program.c";
namespace fs = std::filesystem;

const std::string wheelsQt = realInput("pyqt-6/PyQt6/Qt6");
const std::string windowsQt = realInput("pyqt-6-win/PyQt6/Qt6");
const std::string otherWindowsQt = realInput("pyqt-5-win/PyQt5/Qt5");
const std::string systemsPlugIn = LOADLENS_QT_PLUGINS "/platforms/libqoffscreen.so";

/// A program with its own copy of Qt 6.7 in lib/, for the platform that needs no display.
class LinuxApplication : public TempFolder {
public:
    explicit LinuxApplication(const std::vector<std::string>& options = {}) {
        for (const auto* name : {"Qt6Core.so.6", "Qt6Gui.so.6", "Qt6DBus.so.6"})
            fs::copy_file(wheelsQt + "/lib/lib" + name, prepare(std::string("app/lib/lib") + name));
        for (const auto* name : {"icudata.so.73", "icui18n.so.73", "icuuc.so.73"})
            symlink(std::string("app/lib/lib") + name, wheelsQt + "/lib/lib" + name);
        std::vector<std::string> arguments = {programSource,
                                              "-o",
                                              prepare("app/bin/program"),
                                              R"(-DCONSTRUCTOR="_ZN15QGuiApplicationC1ERiPPci")",
                                              "-Wl,-rpath,$ORIGIN/../lib",
                                              path("app/lib/libQt6Gui.so.6"),
                                              path("app/lib/libQt6Core.so.6")};
        arguments.insert(arguments.end(), options.begin(), options.end());
        runOrThrow({"gcc", arguments});
        variables_.set("QT_QPA_PLATFORM", "offscreen");
    }

    void addPlugIn(const std::string& folder,
                   const std::string& from = wheelsQt + "/plugins/platforms/libqoffscreen.so") {
        write(folder + "/libqoffscreen.so", readFile(from));
    }

    void set(const std::string& name, const std::string& value) { variables_.set(name, value); }

    Check decide(const std::optional<Expected>& flaw, const std::string& words = {}) const {
        const Finished real = run({path("app/bin/program")});
        if (Check check = agrees(real, predict({.inputs = {path("app/bin/program")}}), flaw, words);
            !check.passed())
            return check;
        return agrees(real, predict({.inputs = {path("app")}}), flaw);
    }

private:
    ChangedVariables variables_;
};

const Expected absentPlugIn{
    FindingCode::MissingLibrary, "libqoffscreen.so", {"no Qt platform plugin could be initialized"}};

} // namespace

/// Each case is decided by the real Qt of PyQt's wheels, on Linux and under Wine.
class QtTest : public QObject {
    Q_OBJECT

private slots:
    void init() { NEEDS(allExist(wheelsQt, windowsQt, otherWindowsQt), "PyQt's wheels"); }

    void thePlacesThatQtSearches() {
        EXPECT(LinuxApplication().decide(absentPlugIn, "Could not find the Qt platform plugin"));
        for (const auto* folder : {"app/bin/platforms", "app/plugins/platforms"}) {
            LinuxApplication app;
            app.addPlugIn(folder);
            EXPECT(app.decide({}));
        }
        for (const auto* folder : {"app/bin", "app/bin/plugins/platforms"}) {
            LinuxApplication app;
            app.addPlugIn(folder);
            EXPECT(app.decide(absentPlugIn));
        }
    }

    void qtConfReplacesTheBuiltInFolder() {
        LinuxApplication app;
        app.addPlugIn("app/plugins/platforms");
        app.write("app/bin/qt.conf", "[Paths]\nPrefix = ..\nPlugins = extras\n");
        EXPECT(app.decide(absentPlugIn));
        app.addPlugIn("app/extras/platforms");
        EXPECT(app.decide({}));
        app.set("EXTRAS", app.path("app/extras"));
        app.write("app/bin/qt.conf",
                  "[DevicePaths]\nPlugins=/nowhere\n[Paths]\nPlugins=$(EXTRAS) ; a remark\n");
        EXPECT(app.decide({}));
        app.write("app/bin/qt.conf", "");
        EXPECT(app.decide({{FindingCode::MissingLibrary, "libqoffscreen.so", {"qt.conf has Qt look in"}}}));
    }

    void variablesAddFolders() {
        LinuxApplication app;
        app.addPlugIn("elsewhere/platforms");
        app.set("QT_PLUGIN_PATH", app.path("elsewhere"));
        EXPECT(app.decide({}));
    }

    void thePrintedFixWorks() {
        LinuxApplication app;
        app.addPlugIn("app/bin/plugins/platforms");
        const Report report = predict({.inputs = {app.path("app/bin/program")}});
        EXPECT(findsOnly(report, absentPlugIn));
        const std::string line = report.findings.front().fixes.front().command;
        EXPECT(mentions(run({"sh", {"-c", line + "; " + app.path("app/bin/program")}}).output, {"it works"}));
        app.set("QT_QPA_PLATFORM_PLUGIN_PATH", app.path("app/bin/plugins/platforms"));
        EXPECT(app.decide({}));
    }

    void aPlugInOfANewerReleaseIsPassedOver() {
        LinuxApplication app;
        std::string plugIn = readFile(wheelsQt + "/plugins/platforms/libqoffscreen.so");
        constexpr std::size_t minorFromMarker = 14;
        plugIn[plugIn.find("qt-project!") + minorFromMarker] = 9;
        app.write("app/plugins/platforms/libqoffscreen.so", plugIn);
        EXPECT(app.decide({{FindingCode::WrongRelease, "libqoffscreen.so", {"Qt 6.9", "Qt 6.7.3"}}}));
        app.addPlugIn("app/bin/platforms");
        EXPECT(app.decide({}));
    }

    void oneOfAnOlderReleaseEndsTheSearch() {
        NEEDS(allExist(systemsPlugIn) && std::string(qVersion()).starts_with("6.4."), "Qt 6.4");
        LinuxApplication app;
        app.addPlugIn("app/plugins/platforms", systemsPlugIn);
        app.addPlugIn("app/bin/platforms");
        EXPECT(app.decide({{FindingCode::ShadowedLibrary, "libQt6Gui.so.6", {"libqoffscreen.so"}}},
                          "even though it was found"));
    }

    void aPlugInThatBringsASecondQt() {
        LinuxApplication app;
        app.write("app/bin/platforms/libqoffscreen.so", library().needs("libQt6Core-1a2b3c4d.so.6.7.3"));
        EXPECT(findsOnly(predict({.inputs = {app.path("app/bin/program")}}),
                         {FindingCode::WrongRelease, "libqoffscreen.so", {"second copy", "headless"}}));
    }

    void aPyInstallerBundleIsLeftOpen() {
        TempFolder folder;
        folder.write("app/_internal/base_library.zip", ZipBuilder().add("os.pyc", "code"));
        folder.write("app/_internal/libplugin.so", library().needs("libgone.so"));
        EXPECT(leavesOpen(predict({.inputs = {folder.path("app")}}),
                          {FindingCode::MissingLibrary, "libgone.so", {"trace"}}));
    }

    void thePlugInsOwnNeeds() {
        LinuxApplication app;
        app.set("QT_QPA_PLATFORM", "xcb");
        app.write("app/plugins/platforms/libqxcb.so", readFile(wheelsQt + "/plugins/platforms/libqxcb.so"));
        const Finished real = run({app.path("app/bin/program")});
        EXPECT(mentions(real.errors, {"even though it was found"}));
        EXPECT(fails(predict({.inputs = {app.path("app/bin/program")}})));
    }

    void aProgramThatAddsFoldersIsLeftOpen() {
        LinuxApplication app({"-Wl,-u,_ZN16QCoreApplication14addLibraryPathERK7QString"});
        EXPECT(leavesOpen(predict({.inputs = {app.path("app/bin/program")}}),
                          {FindingCode::MissingLibrary, "libqoffscreen.so", {"trace"}}));
    }

    void pyQtFindsItsOwn() {
        const std::string python = realInput("python-3.11-win/python.exe");
        NEEDS(hasWine() && allExist(python), "Wine and Python");
        TempFolder folder;
        fs::copy(realInput("pyqt-6-win"), folder.path("site-packages"), fs::copy_options::recursive);
        const std::string module = folder.path("site-packages/PyQt6/QtGui.pyd");
        QVERIFY(edgeNamed(predict(inWinePrefix(module, python)), "qwindows.dll") != nullptr);
        folder.remove("site-packages/PyQt6/Qt6/plugins/platforms");
        EXPECT(findsOnly(predict(inWinePrefix(module, python)),
                         {FindingCode::MissingLibrary, "qwindows.dll", {"Install PyQt"}}));
    }

    void pyQtOnLinux() {
        const std::string python = "/usr/bin/python3.11";
        NEEDS(allExist(python), "Python 3.11");
        TempFolder folder;
        fs::copy(realInput("pyqt-6"), folder.path("site-packages"), fs::copy_options::recursive);
        const ScopedVariable platform("QT_QPA_PLATFORM", "offscreen");
        const auto decide = [&](const std::optional<Expected>& flaw) {
            return agrees(
                run({python,
                     {"-c", "from PyQt6.QtGui import *; a = QGuiApplication([]); print('it works')"},
                     {{"PYTHONPATH", folder.path("site-packages")}}}),
                predict({.inputs = {folder.path("site-packages/PyQt6/QtGui.abi3.so")}, .host = python}),
                flaw);
        };
        EXPECT(decide({}));
        folder.remove("site-packages/PyQt6/Qt6/plugins/platforms/libqoffscreen.so");
        EXPECT(decide(absentPlugIn));
    }

    void onWindows() {
        NEEDS(hasWine(), "Wine");
        TempFolder app;
        for (const auto* name : {"Qt6Core.dll", "Qt6Gui.dll", "msvcp140.dll", "msvcp140_1.dll",
                                 "msvcp140_2.dll", "vcruntime140.dll", "vcruntime140_1.dll"})
            fs::copy_file(windowsQt + "/bin/" + name, app.prepare(std::string("app/") + name));
        const std::string constructor = "??0QGuiApplication@@QEAA@AEAHPEAPEADH@Z";
        const std::string program = app.path("app/program.exe");
        runOrThrow({"x86_64-w64-mingw32-gcc",
                    {programSource, "-o", program, R"(-DCONSTRUCTOR="construct")",
                     standIn(System::Windows, app, "Qt6Gui.dll", "construct == \"" + constructor + '"'),
                     standIn(System::Windows, app, "Qt6Core.dll", "qVersion")}});
        // Without a display no window can open, so the plug-in that needs none lies there too, for the real
        // run.
        const auto decide = [&](const std::string& qt, const std::string& folder,
                                const std::optional<Expected>& flaw) {
            for (const auto* name : {"/qwindows.dll", "/qoffscreen.dll"})
                app.write(folder + name, readFile(qt + "/plugins/platforms" + name));
            Command command = underWine(program, {"-platform", "offscreen"});
            command.environment["QT_FORCE_STDERR_LOGGING"] =
                command.environment["QT_ASSUME_STDERR_HAS_CONSOLE"] = "1";
            command.environment["QT_FATAL_WARNINGS"] = "1";
            command.environment["WINEDLLOVERRIDES"] += ";winedbg.exe=";
            const Check check = agrees(run(command), predict(inWinePrefix(app.path("app"), "")), flaw);
            for (const auto* name : {"/qwindows.dll", "/qoffscreen.dll"})
                app.remove(folder + name);
            return check;
        };
        EXPECT(decide(windowsQt, "app/platforms", {}));
        EXPECT(decide(windowsQt, "app/plugins/platforms", {}));
        EXPECT(decide(windowsQt, "app/plugins",
                      {{FindingCode::MissingLibrary, "qwindows.dll", {"windeployqt"}}}));
        EXPECT(decide(otherWindowsQt, "app/platforms",
                      {{FindingCode::WrongRelease, "qwindows.dll", {"Qt 5.15"}}}));
    }
};

LOADLENS_TEST(QtTest)

#include "qt_test.moc"
