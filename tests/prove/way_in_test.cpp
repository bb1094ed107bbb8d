// A try runs the package's own code, and reports what that did, whatever was predicted.

#include "scene.h"

#include "support/oracle.h"
#include "support/suite.h"

namespace loadlens::test {
namespace {

ZipBuilder jarOfUnpacker() {
    return ZipBuilder().add("Unpacker.class", readFile(std::string(javaClasses) + "/Unpacker.class"));
}

/// Python that opens a library of its own folder.
std::string codeToOpen(const std::string& name) {
    return "ctypes.CDLL(os.path.join(os.path.dirname(__file__), '" + named(name) + "'))\n";
}

ZipBuilder wheelRunning(const std::string& code) {
    return ZipBuilder()
        .add("demo/__init__.py", "import ctypes, os\n" + code)
        .add("demo-1.dist-info/RECORD", "demo/__init__.py,,\n");
}

std::string extensionNamed(const std::string& name) {
    return name + (onWindows ? ".pyd" : ".so");
}

constexpr const char* demoWheel = "demo-1-py3-none-any.whl";

#define NEEDS_HOST(kind)                                                                                     \
    const std::string host = realHost(kind);                                                                 \
    NEEDS(!host.empty(), kind)

} // namespace

class WayInTest : public QObject {
    Q_OBJECT

private slots:
    void aDeletedCopyIsKnownAsItsEntry() {
        NEEDS_HOST("java");
        Scene scene;
        const std::string jar =
            scene.write("a.jar", jarOfUnpacker().add(named("top"), libraryNeeding("top")));
        const Report report = tried({.inputs = {jar}, .host = host});
        EXPECT(loads(report));
        EXPECT(mentions(report.run->summary, {"ran Unpacker"}));
        EXPECT(shows(report, named("top"), Observed::Loaded));
        EXPECT(omits(joined(report.notChecked, "\n"), {"in that order"}));
        EXPECT(scene.isClean());
    }

    void aNeighbourThatIsNotUnpackedFails() {
        NEEDS_HOST("java");
        Scene scene;
        auto jar = jarOfUnpacker()
                       .add(named("top"), libraryNeeding("top", {"neighbour"}))
                       .add(named("neighbour"), libraryNeeding("neighbour"));
        const Request foreseen{.inputs = {scene.write("a.jar", jar)}, .host = host};
        QVERIFY(predict(foreseen).verdict == Verdict::Unknown);
        const Report report = tried(foreseen);
        EXPECT(
            finds(report, {FindingCode::UnreachableLibrary, named("neighbour"), {"in the jar", "unpack"}}));
        EXPECT(omits(textOf(report.findings.front()), {"loadlens try", "loadlens trace"}));

        // A jar that names the file is expected to unpack it.
        const Request unforeseen{.inputs = {scene.write("b.jar", jar.add("natives.txt", named("neighbour")))},
                                 .host = host};
        EXPECT(loads(predict(unforeseen)));
        EXPECT(finds(
            tried(unforeseen),
            {FindingCode::UnreachableLibrary, named("neighbour"), {"in the jar, but was not unpacked"}}));
    }

    void classesWithoutNativesAreTried() {
        NEEDS_HOST("java");
        Scene scene;
        const auto jar =
            jarOfUnpacker().add("Worker.class", readFile(std::string(javaClasses) + "/Worker.class"));
        const Request request{.inputs = {scene.write("a.jar", jar)}, .host = host};
        EXPECT(findsOnly(tried(request),
                         {FindingCode::NoNativeForPlatform, "a.jar", {"no library for this platform"}}));
    }

    void aClassThatCountsOnTheProgramsLoadIsNoWayIn() {
        NEEDS_HOST("java");
        Scene scene;
        const auto jar = ZipBuilder()
                             .add("Worker.class", readFile(std::string(javaClasses) + "/Worker.class"))
                             .add(named("top"), libraryNeeding("top"));
        EXPECT(endsAs(tried({.inputs = {scene.write("a.jar", jar)}, .host = host}), RunEnding::Loaded));
    }

    void aReplayIsCalledOne() {
        NEEDS_HOST("java");
        Scene scene;
        const std::string jar = scene.write("a.jar", ZipBuilder().add(named("top"), libraryNeeding("top")));
        EXPECT(mentions(joined(tried({.inputs = {jar}, .host = host}).notChecked, "\n"),
                        {named("top"), "in that order"}));
    }

    void anOptionalModuleDoesNotFailItsWheel() {
        NEEDS_HOST("python");
        Scene scene;
        const auto wheel = wheelRunning(codeToOpen("core") +
                                        "try:\n    from . import tbbpool\nexcept ImportError:\n    pass\n")
                               .add("demo/" + named("core"), libraryNeeding("core"))
                               .add("demo/" + extensionNamed("tbbpool"), libraryNeeding("tbbpool", {"gone"}));
        const Report report = tried({.inputs = {scene.write(demoWheel, wheel)}, .host = host});
        EXPECT(loads(report));
        EXPECT(endsAs(report, RunEnding::Loaded));
        EXPECT(scene.isClean());
    }

    void aFailedImportProvesItsPrediction() {
        NEEDS_HOST("python");
        Scene scene;
        const auto wheel =
            wheelRunning("from . import core\n")
                .add("demo-1.data/platlib/demo/" + extensionNamed("core"), libraryNeeding("core", {"gone"}));
        const Report report = tried({.inputs = {scene.write(demoWheel, wheel)}, .host = host});
        EXPECT(findsOnly(report, {FindingCode::MissingLibrary, named("gone"), {"The real load"}}));
        EXPECT(mentions(report.run->summary, {"import demo", "as predicted"}));
    }

    void thePackagesOwnCodeRefutesThePrediction() {
        NEEDS_HOST("python");
        Scene scene;
        scene.set("LOADLENS_TEST_OPEN", native(scene.add("elsewhere", "dep")));
        const auto wheel = wheelRunning("ctypes.CDLL(os.environ['LOADLENS_TEST_OPEN'])\n" + codeToOpen("top"))
                               .add("demo/" + named("top"), libraryNeeding("top", {"dep"}));
        const Request request{.inputs = {scene.write(demoWheel, wheel)}, .host = host};
        QVERIFY(predict(request).verdict != Verdict::Loads);
        const Report report = tried(request);
        EXPECT(isSilent(report));
        EXPECT(mentions(report.run->summary, {"import demo", "against the prediction"}));
    }

    void aCaughtFailureIsNoFailureOfThePackage() {
        NEEDS_HOST("python");
        Scene scene;
        const auto wheel = wheelRunning("try:\n    " + codeToOpen("top") + "except OSError:\n    pass\n")
                               .add("demo/" + named("top"), libraryNeeding("top", {"gone"}));
        EXPECT(loads(tried({.inputs = {scene.write(demoWheel, wheel)}, .host = host})));
    }

    void aLostModuleThatTheImportAsksForFails() {
        NEEDS_HOST("python");
        Scene scene;
        const auto wheel = ZipBuilder()
                               .add("demo/__init__.py", "__import__('demo.' + 'SPEED'.lower())\n")
                               .add("demo/" + extensionNamed("other"), libraryNeeding("other"))
                               .add("demo-1.dist-info/RECORD", "demo/" + extensionNamed("speed") + ",,\n");
        EXPECT(finds(tried({.inputs = {scene.write(demoWheel, wheel)}, .host = host}),
                     {FindingCode::MissingLibrary, extensionNamed("speed"), {"No module named"}}));
    }

    void anAbsentDependencySettlesNothing() {
        NEEDS_HOST("python");
        Scene scene;
        const auto wheel = wheelRunning("import loadlens_absent\n" + codeToOpen("top"))
                               .add("demo/" + named("top"), libraryNeeding("top"));
        const Report report = tried({.inputs = {scene.write(demoWheel, wheel)}, .host = host});
        EXPECT(loads(report));
        EXPECT(mentions(report.run->summary, {"not among the inputs", "settles nothing"}));
    }

    void anInstalledPackageIsImportedInPlaceAndLeftAsItIs() {
        NEEDS_HOST("python");
        Scene scene;
        scene.write("vendor/demo/__init__.py", "import ctypes, os\n" + codeToOpen("top"));
        scene.write("vendor/demo-1.dist-info/RECORD", "demo/__init__.py,,\ndemo/" + named("top") + ",,\n");
        scene.add("vendor/demo", "top");
        const Report report = tried({.inputs = {scene.path("vendor")}, .host = host});
        EXPECT(mentions(report.run->summary, {"import demo"}));
        EXPECT(shows(report, named("top"), Observed::Loaded));
        QVERIFY(!allExist(scene.path("vendor/demo/__pycache__")));
    }
};

LOADLENS_TEST(WayInTest)

} // namespace loadlens::test

#include "way_in_test.moc"
