#include "support/fake_windows.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Contents = std::map<std::string, std::string>;

std::string brokenModule(const std::string& name) {
    return pythonModule(name).imports("gone.dll").bytes();
}

/// A file without contents is only in the RECORD.
std::string recordOf(const Contents& contents) {
    std::string record;
    for (const auto& [name, bytes] : contents)
        record += name + ",,\r\n";
    return record;
}

ZipBuilder wheelOf(const std::string& name, const Contents& contents) {
    ZipBuilder wheel;
    for (const auto& [path, bytes] : contents)
        if (!bytes.empty())
            wheel.add(path, bytes);
    return wheel.add(name + "-1.dist-info/RECORD", recordOf(contents));
}

Report judgeWheels(const std::map<std::string, Contents>& wheels) {
    TempFolder folder;
    std::vector<std::string> inputs;
    inputs.reserve(wheels.size());
    for (const auto& [name, contents] : wheels)
        inputs.push_back(folder.write(name + "-1-cp311-cp311-win_amd64.whl", wheelOf(name, contents)));
    return predict(onCleanWindows(inputs));
}

Report judgeWheel(const Contents& contents) {
    return judgeWheels({{"pkg", contents}});
}

} // namespace

/// What importing a package reaches.
class PythonPackagesTest : public QObject {
    Q_OBJECT

private slots:
    void aModuleMattersAsTheImportReachesIt_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("verdict");
        const auto row = [](const char* verdict, const char* source) {
            QTest::addRow("%s", source) << source << verdict;
        };
        row("fails", "from . import _part");
        row("fails", "import os, pkg._part as p");
        row("fails", "from .sub import (\n  a,\n)");
        row("fails", "def f():\n    from ._part import x\nf()");
        row("fails", "import importlib; importlib.import_module('._part', __name__)");
        row("fails", "try:\n    from . import _part\nexcept ImportError as e:\n    raise RuntimeError(e)");
        row("fails", "try:\r\n\tfrom . import _part\r\nexcept KeyError:\r\n\tpass");
        row("fails", "if sys.platform == 'win32' and sys.version_info >= (3, 8): from . import _part");
        row("fails", "if os.name != 'nt':\n    pass\nelse:\n    from . import _part");
        row("fails", "mode = os.environ.get('M', 'c')\nif mode == 'c':\n    from . import _part");
        row("fails", "try:\n  from . import _part\nexcept ImportError:\n  if not os.getenv('A', False):\n    "
                     "raise\n  x = 1");
        row("loads",
            "try:\n  from . import _part\nexcept ImportError:\n  if os.getenv('A'):\n    raise\n  x = 1");
        row("loads", "# from . import _part");
        row("loads", "'''\nfrom . import _part\n'''");
        row("loads", "def f():\n    from . import _part");
        row("loads", "try: from . import _part\nexcept (OSError, ImportError): _part = None");
        row("loads", "with contextlib.suppress(ImportError):\n    from . import _part");
        row("loads", "if TYPE_CHECKING:\n    from . import _part");
        row("loads", "if sys.platform.startswith('linux'):\n    from . import _part");
        row("loads", "if os.getenv('USE_PART'):\n    from . import _part");
        row("loads", "if __name__ == '__main__':\n    from . import _part");
        row("unknown", "if _core.has_avx():\n    from . import _part");
    }

    void aModuleMattersAsTheImportReachesIt() {
        QFETCH(QString, source);
        QFETCH(QString, verdict);
        const Report report = judgeWheel({{"pkg/__init__.py", "from . import _core\n" + source.toStdString()},
                                          {"pkg/sub.py", "from ._part import a"},
                                          {"pkg/_core.pyd", pythonModule("_core").bytes()},
                                          {"pkg/_part.pyd", brokenModule("_part")}});
        const Expected missing = {FindingCode::MissingLibrary,
                                  "gone.dll",
                                  {},
                                  verdict == "fails" ? Severity::Error : Severity::Warning};
        EXPECT(verdict == "unknown" ? leavesOpen(report, missing) : findsOnly(report, missing));
        if (verdict != "unknown")
            EXPECT(mentions(textOf(report.findings.front()), {"pkg._part"}));
    }

    void whereTheImportLoadsNothingItsModulesDecide() {
        Contents contents = {{"pkg/__init__.py", "#"},
                             {"pkg/image.py", "from . import _image"},
                             {"pkg/webp.py", "from . import image, _webp"},
                             {"pkg/_image.pyd", pythonModule("_image").bytes()},
                             {"pkg/_webp.pyd", brokenModule("_webp")}};
        EXPECT(findsOnly(judgeWheel(contents),
                         {FindingCode::MissingLibrary, "gone.dll", {"pkg.webp"}, Severity::Warning}));
        contents["pkg/_image.pyd"] = brokenModule("_image");
        EXPECT(findsOnly(judgeWheel(contents), {FindingCode::MissingLibrary, "gone.dll", {"pkg._image"}}));
    }

    void aFileThatOnlyTheRecordHasIsLost() {
        const auto importing = [](const std::string& source) {
            return judgeWheel({{"pkg/__init__.py", source}, {"pkg/_fast.pyd", ""}});
        };
        EXPECT(findsOnly(importing("from ._fast import f"),
                         {FindingCode::MissingLibrary, "_fast.pyd", {"RECORD"}}));
        EXPECT(
            findsOnly(importing("try:\n  from ._fast import f\nexcept ImportError:\n  from ._slow import f"),
                      {FindingCode::MissingLibrary, "_fast.pyd", {"goes on"}, Severity::Warning}));
        EXPECT(findsOnly(judgeWheel({{"pkg/__init__.py", "lib = ctypes.CDLL(here + 'engine.dll')"},
                                     {"pkg/engine.dll", ""}}),
                         {FindingCode::MissingLibrary, "engine.dll", {"RECORD"}}));
    }

    void sourceStandsInForALostModuleUnlessCythonBuildsOnIt() {
        const auto besideModuleWith = [](const std::string& text) {
            return judgeWheel({{"pkg/__init__.py", "from . import user, base"},
                               {"pkg/user.pyd", pythonModule("user").section(".text2", text).bytes()},
                               {"pkg/base.py", "pass"},
                               {"pkg/base.pyd", ""}});
        };
        EXPECT(findsOnly(besideModuleWith("pkg.base"),
                         {FindingCode::MissingLibrary, "base.pyd", {"takes the source"}, Severity::Warning}));
        EXPECT(
            findsOnly(besideModuleWith("pkg.base __pyx_capi__"), {FindingCode::MissingLibrary, "base.pyd"}));
    }

    void aLostLibraryUnderSeveralPartsFailsThePackage() {
        const auto withSecondPartNeeding = [](const std::string& library) {
            return judgeWheel({{"pkg/__init__.py", "from . import _core"},
                               {"pkg/_core.pyd", pythonModule("_core").bytes()},
                               {"pkg/a/__init__.py", "from . import _a"},
                               {"pkg/a/_a.pyd", pythonModule("_a").imports("middle.dll").bytes()},
                               {"pkg/b/__init__.py", "from . import _b"},
                               {"pkg/b/_b.pyd", pythonModule("_b").imports(library).bytes()},
                               {"pkg.libs/middle.dll", dll().imports("base.dll").bytes()},
                               {"pkg.libs/other.dll", dll().bytes()},
                               {"pkg.libs/base.dll", ""}});
        };
        EXPECT(findsOnly(withSecondPartNeeding("middle.dll"), {FindingCode::MissingLibrary, "base.dll"}));
        EXPECT(findsOnly(withSecondPartNeeding("other.dll"),
                         {FindingCode::MissingLibrary, "base.dll", {}, Severity::Warning}));
    }

    void aLibraryThatIsOpenedByHandMattersUnlessTheCodeGoesOn() {
        const auto opening = [](const std::string& rest) {
            return judgeWheel(
                {{"pkg/__init__.py",
                  "lib = None\ntry:\n  lib = CDLL(here + 'engine.dll')\nexcept OSError:\n  pass\n" + rest},
                 {"pkg/engine.dll", dll().imports("gone.dll").bytes()}});
        };
        EXPECT(findsOnly(opening(""), {FindingCode::MissingLibrary, "gone.dll", {}, Severity::Warning}));
        EXPECT(findsOnly(opening("if lib is None:\n  raise ImportError()"),
                         {FindingCode::MissingLibrary, "gone.dll"}));
    }

    void aFunctionMayBeNamedAsTheCallThatItWraps() {
        const std::string source = "def dlopen(name):\n  return ffi.dlopen(name)\nlib = dlopen('engine.dll')";
        EXPECT(findsOnly(
            judgeWheel({{"pkg/__init__.py", source}, {"pkg/engine.dll", dll().imports("gone.dll").bytes()}}),
            {FindingCode::MissingLibrary, "gone.dll"}));
    }

    void aCompiledModuleThatWasNeverBuiltIsNamed() {
        EXPECT(leavesOpen(judgeWheel({{"pkg/__init__.py", "from ._fast import f"}}),
                          {FindingCode::MissingLibrary, "pkg._fast"}));
        EXPECT(isSilent(judgeWheel({{"pkg/__init__.py", "from ._fast import f"}, {"pkg/_fast.py", "#"}})));
    }

    void onlyCodeMakesALibraryFindable() {
        const auto startingWith = [](const std::string& source) {
            return judgeWheel({{"pkg/__init__.py", source + "\nfrom . import _core"},
                               {"pkg/_core.pyd", pythonModule("_core").imports("dep.dll").bytes()},
                               {"pkg/bin/dep.dll", dll().bytes()}});
        };
        EXPECT(isSilent(startingWith("os.add_dll_directory(folder)")));
        for (const char* words :
             {"", "# LoadLibrary(dep) and add_dll_directory(x) are not needed", "'ctypes.CDLL(x)'"})
            EXPECT(findsOnly(startingWith(words), {FindingCode::UnreachableLibrary, "dep.dll"}));
    }

    void anImportOfAnotherWheelLoadsItsLibrariesFirst() {
        const Contents base = {{"base/__init__.py", "from . import Base"},
                               {"base/Base.pyd", pythonModule("Base").imports("base.dll").bytes()},
                               {"base/base.dll", dll().bytes()}};
        const auto importing = [&](const std::string& source) {
            return judgeWheels({{"base", base},
                                {"pkg",
                                 {{"pkg/__init__.py", source},
                                  {"pkg/Core.pyd", pythonModule("Core").imports("base.dll").bytes()}}}});
        };
        EXPECT(isSilent(importing("def setup():\n    from base import Base\nsetup()")));
        EXPECT(fails(importing("#")));
    }

    void aNameLikeTorchsBringsNoFolder() {
        const auto needing = [](const std::string& name) {
            return judgeWheels(
                       {{"pkg",
                         {{"pkg/_C.pyd", pythonModule("_C").imports(name).imports("cublas64_12.dll").bytes()},
                          {"pkg/" + name, dll().bytes()}}},
                        {"nvidia_cublas", {{"nvidia/cublas/bin/cublas64_12.dll", dll().bytes()}}}})
                .verdict;
        };
        QVERIFY(needing("blowtorch.dll") == Verdict::Fails && needing("blowlamp.dll") == Verdict::Fails);
    }

    void aWheelsDataFolderIsMergedAsPipDoes() {
        for (const std::string scheme :
             {"pkg-1.data/platlib/", "pkg-1.data/purelib/", "pkg-1.data/data/lib/site-packages/"}) {
            const std::string module = pythonModule("pkg").imports("dep.dll").bytes();
            EXPECT(isSilent(judgeWheel({{"pkg.pyd", module}, {scheme + "dep.dll", dll().bytes()}})));
            EXPECT(isSilent(judgeWheel({{scheme + "pkg.pyd", module}, {"dep.dll", dll().bytes()}})));
        }
    }

    void anInstalledPackageIsToldByItsRecordInAnyFolder() {
        const Contents contents = {
            {"pkg/__init__.py", "from . import _core"},
            {"pkg/_core.pyd", pythonModule("_core").exports({"Java_pkg_Bridge_call"}).bytes()},
            {"pkg/_part.pyd", brokenModule("_part")}};
        for (const std::string site : {"site-packages", "vendor"}) {
            TempFolder folder;
            for (const auto& [name, bytes] : contents)
                folder.write(site + '/' + name, bytes);
            folder.write(site + "/pkg-1.dist-info/RECORD", recordOf(contents));
            EXPECT(findsOnly(predict(onCleanWindows({folder.path(site)})),
                             {FindingCode::MissingLibrary, "gone.dll", {}, Severity::Warning}));
            QVERIFY(predict(onCleanWindows({folder.path(site + "/pkg/_core.pyd")})).host.kind ==
                    HostKind::Python);
            folder.remove(site + "/pkg/_core.pyd");
            EXPECT(finds(predict(onCleanWindows({folder.path(site)})),
                         {FindingCode::MissingLibrary,
                          "_core.pyd",
                          {"pip install --force-reinstall --no-deps pkg==1"}}));
        }
    }

    void anotherProjectsLibraryOfTheSameNameServesNoWheel() {
        const Report report =
            judgeWheels({{"pkg", {{"pkg/core.pyd", dll(Cpu::Arm64).exports({"PyInit_core"}).bytes()}}},
                         {"other", {{"other/core.pyd", pythonModule("core").bytes()}}}});
        EXPECT(findsOnly(report, {FindingCode::NoNativeForPlatform, "pkg-1-cp311-cp311-win_amd64.whl"}));
    }

    void aWheelForAnyPlatformMayCarryAnothersTools() {
        TempFolder folder;
        const auto wheel =
            wheelOf("tools", {{"tools/__init__.py", "#"}, {"tools/cli.exe", exe(Cpu::Arm64).bytes()}});
        EXPECT(isSilent(predict({.inputs = {folder.write("tools-1-py3-none-any.whl", wheel)}})));
    }

    void sourceOfAnyShapeEndsTheCheck() {
        std::string deep;
        for (std::size_t depth = 0; depth < 2000; ++depth)
            deep += std::string(depth, ' ') + "try:\n";
        for (const std::string& source : {deep, "if " + std::string(5000, '(') + ":\n x", std::string("from"),
                                          std::string("'''"), std::string("def"), std::string("\\")})
            EXPECT(loads(judgeWheel({{"pkg/__init__.py", "from . import _core\n" + source},
                                     {"pkg/_core.pyd", pythonModule("_core").bytes()}})));
    }
};

LOADLENS_TEST(PythonPackagesTest)
#include "python_packages_test.moc"
