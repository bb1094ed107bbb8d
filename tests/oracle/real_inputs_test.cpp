#include "real_inputs.h"
#include "support/fake_windows.h"
#include "support/oracle.h"
#include "support/suite.h"

#include <loadlens/render.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

Request onThisMachine(std::vector<std::string> inputs, std::vector<std::string> searchPath = {}) {
    return {.inputs = std::move(inputs), .searchPath = std::move(searchPath)};
}

std::vector<std::string> javaCppTorch(const std::string& platform) {
    std::vector<std::string> jars;
    for (const std::string name : {"pytorch-2.7.1-1.5.12", "openblas-0.3.30-1.5.12", "javacpp-1.5.12"})
        jars.insert(jars.end(), {realJar(name), realJar(name + '-' + platform)});
    return jars;
}

bool exist(const std::vector<std::string>& paths) {
    return std::ranges::all_of(paths, allExist<std::string>);
}

/// Judges every DLL and Python module below the folder, each in a process of its own.
Check everyLibraryLoads(const std::string& folder, const std::string& host, std::size_t fewest) {
    auto request = onCleanWindows({});
    request.host = host;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        if ((entry.path().extension() == ".dll" || entry.path().extension() == ".pyd") &&
            !isBrokenByConda(entry.path()))
            request.inputs.push_back(entry.path().string());
    if (request.inputs.size() < fewest)
        return {"only " + std::to_string(request.inputs.size()) + " libraries in " + folder};
    return loads(predict(request));
}

} // namespace

/// Published libraries, jars and wheels.
class RealInputsTest : public QObject {
    Q_OBJECT

private slots:
    void libtorchAgainstCudnn9FitsOneScreen() {
        constexpr std::size_t screenLines = 50;
        const auto torch = realInput("libtorch-2.3.1/lib/libtorch_cuda.so");
        const auto cudnn = realInput("cudnn-9/lib");
        NEEDS(allExist(torch, cudnn), "libtorch and cuDNN 9");
        const auto report = predict(onThisMachine({torch}, {cudnn}));
        EXPECT(finds(report, {FindingCode::MissingLibrary, "libcudnn.so.8", {"9.19", cudnn}}));
        EXPECT(holdsIn(report,
                       std::ranges::count(report.findings, FindingCode::MissingSymbol, &Finding::code) == 0));

        const auto text = renderText(report);
        EXPECT(mentions(text, {"libcudnn.so.8", "libcudnn.so.9"}));
        EXPECT(linesOf(text).size() <= screenLines ? Check{} : Check{"longer than a screen:\n" + text});
    }

    void libtorchIsCheckedInUnder100Megabytes() {
        const auto torch = realInput("libtorch-2.3.1/lib/libtorch_cuda.so");
        NEEDS(allExist(torch) && !findProgram("python3").empty(), "libtorch and python3");
        // A child's peak includes its parent's, so a small program starts it.
        const auto result =
            run({"python3",
                 {"-I", std::string(LOADLENS_FIXTURES) + "/peak_memory.py", LOADLENS_CLI, "check", torch}});
        EXPECT(mentions(result.output, {"libcudnn.so.8"}));
        QVERIFY2(std::stol(linesOf(result.output).back()) < 100'000'000, result.output.c_str());
    }

    void classesWithoutTheirNativeJarSayWhatToAdd() {
        NEEDS(allExist(realJar("openblas-0.3.30-1.5.12")), "the JavaCPP jars");
        EXPECT(findsOnly(predict(onCleanWindows({realJar("openblas-0.3.30-1.5.12")})),
                         {FindingCode::NoNativeForPlatform,
                          "openblas-0.3.30-1.5.12.jar",
                          {"org.bytedeco:openblas:0.3.30-1.5.12:windows-x86_64"}}));
    }

    void javaCppTorchLoadsOnACleanWindows() {
        const auto jars = javaCppTorch("windows-x86_64");
        NEEDS(exist(jars), "the JavaCPP jars");
        EXPECT(loads(predict(onCleanWindows(jars))));
    }

    void javaCppTorchLoadsOnLinuxOnlyWithOpenBlas() {
        auto jars = javaCppTorch("linux-x86_64");
        NEEDS(exist(jars), "the JavaCPP jars");
        auto request = onThisMachine(jars);
        request.clean = true;
        EXPECT(loads(predict(request)));
        std::erase_if(request.inputs,
                      [](const std::string& jar) { return fileName(jar).starts_with("openblas"); });
        EXPECT(finds(predict(request), {FindingCode::MissingLibrary, "libopenblas.so.0"}));
    }

    void javaCppTorchOnWindowsIsBlamedOnlyForTheJarThatIsLeftOut() {
        const std::vector jars = {realJar("pytorch-2.1.2-1.5.10"),
                                  realJar("pytorch-2.1.2-1.5.10-windows-x86_64"), realJar("javacpp-1.5.10"),
                                  realJar("javacpp-1.5.10-windows-x86_64")};
        NEEDS(exist(jars), "the JavaCPP jars");
        EXPECT(findsOnly(predict(onCleanWindows(jars)),
                         {FindingCode::MissingLibrary,
                          "libopenblas.dll",
                          {"org.bytedeco:openblas", "no jnitorch in java.library.path"}}));
    }

    void djlTorchLoadsOnACleanWindows() {
        const std::vector jars = {realJar("pytorch-jni-2.7.1-0.36.0"),
                                  realJar("pytorch-native-cpu-2.7.1-win-x86_64")};
        NEEDS(exist(jars), "the DJL jars");
        EXPECT(loads(predict(onCleanWindows(jars))));
    }

    void jarsForManyPlatformsLoadOnBoth() {
        for (const char* name :
             {"jna-5.17.0", "zstd-jni-1.5.7-18", "sqlite-jdbc-3.50.3.0", "onnxruntime-1.22.0"}) {
            NEEDS(allExist(realJar(name)), "the multi-platform jars");
            const auto here = predict(onThisMachine({realJar(name)}));
            EXPECT(isSilent(here));
            EXPECT(holdsIn(here, here.platform.os == Os::Linux && here.platforms.size() >= 5));
            EXPECT(loads(predict(onCleanWindows({realJar(name)}))));
        }
    }

    void editedLoadCommandsBreakARealSignature() {
        const auto jar = realJar("sqlite-jdbc-3.50.3.0");
        NEEDS(allExist(jar), "the jar");
        const TempFolder folder;
        runOrThrow({"unzip", {"-qj", jar, "*/Mac/aarch64/*.dylib", "-d", folder.path()}});
        const Request request{.inputs = {folder.path("libsqlitejdbc.dylib")},
                              .platform = parsePlatform("macos-arm64")};
        EXPECT(isSilent(predict(request)));
        runOrThrow({"sed", {"-i", "s/libsqlitejdbc/libsqlitejdbx/", request.inputs.front()}});
        EXPECT(
            findsOnly(predict(request),
                      {FindingCode::BlockedByPolicy, "libsqlitejdbc.dylib", {"edited after", "codesign"}}));
    }

    void wheelsLoad() {
        const auto torch = realInput("wheels/torch-2.7.1-cp311-cp311-win_amd64.whl");
        const auto numpy = realInput("wheels/numpy-2.2.6-cp311-cp311-win_amd64.whl");
        const auto linuxNumpy =
            realInput("wheels/numpy-2.2.6-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl");
        NEEDS(allExist(torch, numpy, linuxNumpy, windowsPython()), "the wheels and the Windows Python");
        auto inRealPython = onCleanWindows({torch});
        inRealPython.host = windowsPython() + "/python.exe";
        EXPECT(loads(predict(inRealPython)));
        EXPECT(isSilent(predict(onCleanWindows({numpy}))));
        EXPECT(isSilent(predict(onThisMachine({linuxNumpy}))));
    }

    void everyLibraryOfAWorkingJdkLoads() {
        for (const char* version : {"17.0.8", "17.0.15"}) {
            NEEDS(allExist(windowsJdk(version)), "the Windows JDKs");
            EXPECT(everyLibraryLoads(windowsJdk(version), windowsJdk(version) + "/bin/java.exe", 30));
        }
    }

    void everyLibraryOfAWorkingPythonLoads() {
        NEEDS(allExist(windowsPython()), "the Windows Python");
        EXPECT(everyLibraryLoads(windowsPython(), windowsPython() + "/python.exe", 50));
    }
};

LOADLENS_TEST(RealInputsTest)
#include "real_inputs_test.moc"
