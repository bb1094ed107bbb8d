#include "support/fake_windows.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

/// How Java frameworks extract and preload the libraries in their jars.
class FrameworkTest : public QObject {
    Q_OBJECT

private slots:
    void javaCppBlamesOnlyTheRuntimeThatNoJarHolds() {
        const std::string natives = "org/bytedeco/pytorch/windows-x86_64/";
        TempFolder folder;
        ZipBuilder jar;
        jar.add(natives + "jnitorch.dll",
                jniDll().imports("c10.dll").imports("asmjit.dll").imports("libomp140.x86_64.dll").bytes());
        jar.add(natives + "c10.dll", dll().bytes()).add(natives + "asmjit.dll", dll().bytes());
        auto request = onCleanWindows({folder.write("pytorch.jar", jar)});
        const auto report = predict(request);
        EXPECT(findsOnly(report, {FindingCode::MissingLibrary,
                                  "libomp140.x86_64.dll",
                                  {"Visual Studio", "redistributable", "publisher"}}));
        EXPECT(resolves(report, "c10.dll", folder.path("pytorch.jar") + "!/" + natives + "c10.dll"));

        request.inputs.push_back(folder.write(
            "javacpp.jar",
            ZipBuilder().add("org/bytedeco/javacpp/windows-x86_64/libomp140.x86_64.dll", dll().bytes())));
        EXPECT(isSilent(predict(request)));
    }

    void theJdksRuntimeBeatsTheOneThatJavaCppBundles() {
        FakeWindows pc;
        ZipBuilder jar;
        jar.add("org/bytedeco/javacpp/windows-x86_64/msvcp140.dll",
                dll().fileVersion("14.44.35208.0").exports({"_Mtx_lock"}).bytes());
        jar.add("org/bytedeco/demo/windows-x86_64/jnidemo.dll",
                jniDll().linkerVersion(14, 44).imports("msvcp140.dll", {"_Mtx_lock"}).bytes());
        const auto input = pc.write("demo.jar", jar);
        EXPECT(findsOnly(predict(pc.request(input, pc.installJdk("old", "17.0.8", "14.29.30139.0"))),
                         {FindingCode::RuntimeTooOld, "msvcp140.dll", {"old/bin/msvcp140.dll", "14.29"}}));
        EXPECT(isSilent(predict(pc.request(input, pc.installJdk("new")))));
    }

    void jnaExtractsOneFileAndMissesItsSiblings() {
        TempFolder folder;
        ZipBuilder jar;
        jar.add(ClassBuilder("a/Api").calls("com/sun/jna/Native", "load", "api"));
        jar.add("win32-x86-64/dep.dll", dll().bytes());
        EXPECT(isSilent(predict(onCleanWindows({folder.write("alone.jar", jar)}))));
        jar.add("win32-x86-64/api.dll", dll().imports("dep.dll").bytes());
        EXPECT(findsOnly(predict(onCleanWindows({folder.write("pair.jar", jar)})),
                         {FindingCode::UnreachableLibrary, "dep.dll", {"JNA"}}));
    }

    void onnxRuntimeLoadsItsCoreFirstAndProvidersOnRequest() {
        const std::string natives = "ai/onnxruntime/native/win-x64/";
        FakeWindows pc(FakeWindows::windows11);
        pc.writeSystem("onnxruntime.dll", dll().fileVersion("1.10.0.0"));
        ZipBuilder jar;
        jar.add(natives + "onnxruntime4j_jni.dll", jniDll().imports("onnxruntime.dll").bytes());
        jar.add(natives + "onnxruntime.dll", dll().fileVersion("1.22.0.0").bytes());
        jar.add(natives + "onnxruntime_providers_tensorrt.dll", dll().imports("nvinfer_10.dll").bytes());
        const auto input = pc.write("onnxruntime.jar", jar);
        const auto report = predict(pc.request(input, pc.installJdk("jdk")));
        EXPECT(loads(report));
        EXPECT(resolves(report, "onnxruntime.dll", input + "!/" + natives + "onnxruntime.dll"));
    }

    void djlLoadsItsNativeJarBeforeItsJniJar() {
        const std::string natives = "pytorch/cpu/win-x86_64/";
        TempFolder folder;
        const auto jni =
            folder.write("pytorch-jni.jar", ZipBuilder().add("jnilib/win-x86_64/cpu/djl_torch.dll",
                                                             jniDll().imports("torch_cpu.dll").bytes()));
        ZipBuilder native;
        native.add(natives + "torch_cpu.dll", dll().imports("c10.dll").bytes());
        EXPECT(findsOnly(predict(onCleanWindows({jni, folder.write("native.jar", native)})),
                         {FindingCode::MissingLibrary, "c10.dll"}));
        native.add(natives + "c10.dll", dll().bytes());
        EXPECT(isSilent(predict(onCleanWindows({jni, folder.write("native.jar", native)}))));
    }

    void withoutAKnownFrameworkSiblingsAreAssumedLoaded() {
        TempFolder folder;
        ZipBuilder jar;
        jar.add("natives/a_native.dll", jniDll().imports("z_dep.dll").bytes())
            .add("natives/z_dep.dll", dll().bytes());
        const auto report = predict(onCleanWindows({folder.write("plain.jar", jar)}));
        EXPECT(isSilent(report));
        EXPECT(mentions(joined(report.assumed, "\n"), {"first"}));
    }

    void aLibraryInAFrameworksCacheFindsItsSiblings() {
        FakeWindows pc;
        const auto java = pc.installJdk("jdk");
        const auto inFolder = [&](const std::string& folder) {
            pc.write(folder + "/dep.dll", dll());
            return predict(pc.request(pc.write(folder + "/jnidemo.dll", jniDll().imports("dep.dll")), java));
        };
        EXPECT(isSilent(
            inFolder(".javacpp/cache/demo-1.0-1.5.12-windows-x86_64.jar/org/bytedeco/demo/windows-x86_64")));
        EXPECT(isSilent(inFolder(".djl.ai/pytorch/2.7.1-cpu-win-x86_64")));
        EXPECT(isSilent(inFolder("Temp/onnxruntime-java123")));
        EXPECT(findsOnly(inFolder("ordinary"), {FindingCode::UnreachableLibrary, "dep.dll"}));
    }

    void javaCppsCacheServesOnlyTheSameRelease() {
        FakeWindows pc;
        const auto cached = [](const std::string& name, const std::string& release) {
            return ".javacpp/cache/" + name + "-1.0-" + release + "-windows-x86_64.jar/org/bytedeco/" + name +
                   "/windows-x86_64/";
        };
        const auto request =
            pc.request(pc.write(cached("demo", "1.5.12") + "jnidemo.dll", jniDll().imports("dep.dll")),
                       pc.installJdk("jdk"));
        pc.write(cached("dep", "1.5.10") + "dep.dll", dll());
        EXPECT(fails(predict(request)));
        const auto copy = pc.write(cached("dep", "1.5.12") + "dep.dll", dll());
        EXPECT(isSilent(predict(request)));
        EXPECT(resolves(predict(request), "dep.dll", copy));
    }
};

LOADLENS_TEST(FrameworkTest)
#include "framework_test.moc"
