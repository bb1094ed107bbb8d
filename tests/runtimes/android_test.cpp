#include "native.h"

#include <loadlens/snapshot.h>

using namespace loadlens;
using namespace loadlens::test;

namespace {

const std::string framework = "/usr/share/android-framework-res/framework-res.apk";
const std::string entry = "Java_org_example_Lib_run";

/// For x86_64, as the NDK links it.
ElfBuilder ndkLibrary(const std::string& name, const std::string& pageSize = "16384") {
    return library(name)
        .needs("libc.so", {"malloc@LIBC"})
        .linkerOptions({"-zmax-page-size=" + pageSize, "--hash-style=both"});
}

ElfBuilder jni(const std::string& name = "liba.so") {
    return ndkLibrary(name).defines({entry});
}

std::string manifestWith(const std::string& sdk, const std::string& application = {},
                         const std::string& attributes = {}) {
    return R"(<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.example" )" +
           attributes + "><uses-sdk " + sdk + "/><application " + application + "/></manifest>";
}

const std::string usualSdk = R"(android:minSdkVersion="21" android:targetSdkVersion="34")";

class Packages : public TempFolder {
public:
    /// With a manifest that the real aapt2 has compiled.
    std::string apk(ZipBuilder contents, const std::string& manifest = manifestWith(usualSdk),
                    const std::string& name = "app.apk") {
        const bool isBundle = name.ends_with(".aab");
        std::vector<std::string> arguments = {"link",
                                              "-I",
                                              framework,
                                              "--manifest",
                                              write("AndroidManifest.xml", manifest),
                                              "-o",
                                              path("linked.zip")};
        if (isBundle)
            arguments.emplace_back("--proto-format");
        runOrThrow({"aapt2", arguments});
        runOrThrow({"unzip", {"-oq", path("linked.zip"), "-d", path("linked")}});
        return write(name, contents.add(std::string(isBundle ? "base/manifest/" : "") + "AndroidManifest.xml",
                                        readFile(path("linked/AndroidManifest.xml"))));
    }

    std::string aar(ZipBuilder contents, const std::string& name = "lib.aar") {
        return write(name,
                     contents.add("AndroidManifest.xml", manifestWith(R"(android:minSdkVersion="21")")));
    }

    Report checkApp(const ElfBuilder& only, const std::string& platform = "android-x86_64",
                    const std::string& sdk = usualSdk) {
        return predict(
            {.inputs = {apk(ZipBuilder().add("lib/x86_64/liba.so", only.bytes()), manifestWith(sdk))},
             .platform = parsePlatform(platform)});
    }
};

Report check(const std::vector<std::string>& inputs) {
    return predict({.inputs = inputs});
}

} // namespace

/// bionic's rules as its source states them; no Android is at hand. The real aapt2 and zipalign make the
/// packages.
class AndroidTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        NEEDS(!findProgram("aapt2").empty() && !findProgram("zipalign").empty() && allExist(framework),
              "aapt2 and zipalign");
    }

    void librariesComeFromThePackageOrTheNdk() {
        Packages packages;
        const auto library = jni()
                                 .needs("liblog.so", {"__android_log_print"})
                                 .needs("libc++_shared.so", {"_ZNSt6__ndk15mutex4lockEv"});
        EXPECT(findsOnly(packages.checkApp(library),
                         {FindingCode::MissingLibrary, "libc++_shared.so", {"ANDROID_STL=c++_shared"}}));
        const auto withRuntime = [&](const std::string& symbol) {
            return check({packages.apk(ZipBuilder()
                                           .add("lib/x86_64/liba.so", library.bytes())
                                           .add("lib/x86_64/libc++_shared.so",
                                                ndkLibrary("libc++_shared.so").defines({symbol}).bytes()))});
        };
        const Report whole = withRuntime("_ZNSt6__ndk15mutex4lockEv");
        EXPECT(isSilent(whole));
        EXPECT(resolvesBy(whole, "libc++_shared.so", SearchRule::AppPackage));
        QVERIFY(whole.host.kind == HostKind::Android && whole.platform == parsePlatform("android-x86_64"));
        EXPECT(findsOnly(withRuntime("other"),
                         {FindingCode::MissingSymbol, "libc++_shared.so", {"mutex::lock"}}));
    }

    void anAarMayLeaveALibraryToTheApp() {
        Packages packages;
        const auto first =
            packages.aar(ZipBuilder().add("jni/x86_64/liba.so", jni().needs("libb.so", {"b"}).bytes()));
        const auto second = packages.aar(
            ZipBuilder().add("jni/x86_64/libb.so", ndkLibrary("libb.so").defines({"b"}).bytes()), "b.aar");
        EXPECT(findsOnly(
            check({first}),
            {FindingCode::MissingLibrary, "libb.so", {"must come with the app"}, Severity::Warning}));
        EXPECT(isSilent(check({first, second})));
    }

    void privateAndVendorLibraries() {
        Packages packages;
        const auto usesPrivate = jni().needs("libcutils.so", {"property_get"});
        EXPECT(findsOnly(packages.checkApp(usesPrivate),
                         {FindingCode::BlockedByPolicy, "libcutils.so", {"private"}}));
        EXPECT(isSilent(packages.checkApp(usesPrivate, "android-x86_64",
                                          R"(android:minSdkVersion="21" android:targetSdkVersion="23")")));
        const auto usesOpenCl = jni().needs("libOpenCL.so", {"clFinish"});
        EXPECT(findsOnly(packages.checkApp(usesOpenCl),
                         {FindingCode::MissingLibrary, "libOpenCL.so", {"uses-native-library"}}));
        EXPECT(loads(packages.checkApp(usesOpenCl, "android-x86_64",
                                       R"(android:minSdkVersion="21" android:targetSdkVersion="30")")));
    }

    void namesThatAnAppCannotHave() {
        Packages packages;
        const auto app =
            packages.apk(ZipBuilder()
                             .add("lib/x86_64/liba.so", jni().needs("libb.so.1", {"b"}).bytes())
                             .add("lib/x86_64/libb.so.1", ndkLibrary("libb.so.1").defines({"b"}).bytes()));
        EXPECT(findsOnly(check({app}), {FindingCode::MissingLibrary, "libb.so.1", {"SOVERSION"}}));
        EXPECT(findsOnly(packages.checkApp(jni().needs("/home/build/libb.so", {"b"})),
                         {FindingCode::MissingLibrary, "libb.so", {"soname"}}));
    }

    void filesThatBionicRefuses() {
        Packages packages;
        EXPECT(
            findsOnly(packages.checkApp(library("liba.so").defines({entry}).needs("libc.so.6", {"malloc"})),
                      {FindingCode::WrongLibc, "liba.so", {"NDK"}}));
        EXPECT(findsOnly(packages.checkApp(jni().cpu(Cpu::Arm64)),
                         {FindingCode::WrongArchitecture, "liba.so", {"ARM64"}}));
        EXPECT(findsOnly(packages.checkApp(jni().initialExecTls(8)), {FindingCode::StaticTls, "liba.so"}));
        const auto fromSource = [&](const std::string& source, const std::string& option) {
            return check({packages.apk(ZipBuilder().add(
                "lib/x86_64/liba.so", compile(System::Linux, source, {"-nostdlib", option})))});
        };
        EXPECT(findsOnly(fromSource(R"(__asm__(".text; f: .quad f");)", "-Wl,-z,notext"),
                         {FindingCode::BlockedByPolicy, "liba.so", {"text relocations"}}));
        EXPECT(findsOnly(fromSource("int v = 1; int f(void) { return 1; }", "-Wl,-N"),
                         {FindingCode::BlockedByPolicy, "liba.so", {"writable"}}));
    }

    void anAbiThatHoldsOnlySomeOfTheLibraries() {
        Packages packages;
        const Report report =
            check({packages.apk(ZipBuilder()
                                    .add("lib/x86_64/liba.so", jni().bytes())
                                    .add("lib/x86_64/libb.so", jni("libb.so").bytes())
                                    .add("lib/arm64-v8a/liba.so", jni().cpu(Cpu::Arm64).bytes()))});
        EXPECT(findsOnly(report, {FindingCode::NoNativeForPlatform,
                                  "libb.so",
                                  {"not for arm64-v8a", R"(abiFilters.addAll(["x86_64"]))"}}));
        QVERIFY(report.platforms.size() == 2 && report.platforms[1].verdict == Verdict::Loads);
        EXPECT(findsOnly(packages.checkApp(jni(), "android-arm64"),
                         {FindingCode::NoNativeForPlatform, "app.apk", {"NO_MATCHING_ABIS"}}));
    }

    void segmentsForLargePages() {
        Packages packages;
        const auto small = ndkLibrary("liba.so", "4096");
        EXPECT(
            findsOnly(packages.checkApp(small),
                      {FindingCode::PageAlignment, "liba.so", {"max-page-size=16384"}, Severity::Warning}));
        EXPECT(findsOnly(packages.checkApp(small, "android-x86_64@16k"),
                         {FindingCode::PageAlignment, "liba.so"}));
        EXPECT(isSilent(packages.checkApp(small, "android-x86_64@34")));
        EXPECT(isSilent(packages.checkApp(jni(), "android-x86_64@16k")));
    }

    void entriesThatAreLoadedFromTheApk() {
        Packages packages;
        const std::string manifest = manifestWith(usualSdk, R"(android:extractNativeLibs="false")");
        const std::string bytes = jni().bytes();
        EXPECT(findsOnly(check({packages.apk(ZipBuilder().add("lib/x86_64/liba.so", bytes), manifest)}),
                         {FindingCode::PageAlignment, "liba.so", {"compressed"}}));
        const auto stored =
            packages.apk(ZipBuilder().add("lib/x86_64/liba.so", bytes, Compression::Stored), manifest);
        QVERIFY(run({"zipalign", {"-c", "-p", "4", stored}}).status != 0);
        EXPECT(
            findsOnly(check({stored}), {FindingCode::PageAlignment, "liba.so", {"not aligned", "res=-2"}}));
        runOrThrow({"zipalign", {"-p", "4", stored, packages.path("4k.apk")}});
        EXPECT(findsOnly(check({packages.path("4k.apk")}),
                         {FindingCode::PageAlignment, "liba.so", {"16 KB"}, Severity::Warning}));
        runOrThrow({"zipalign", {"16384", stored, packages.path("16k.apk")}});
        EXPECT(isSilent(check({packages.path("16k.apk")})));
    }

    void aBuildForANewerLevelThanTheMinimum() {
        Packages packages;
        const auto library = jni().needs("libm.so", {"clog"});
        EXPECT(findsOnly(
            packages.checkApp(library),
            {FindingCode::OsTooOld, "liba.so", {"clog", "minSdk = 26", "level 21"}, Severity::Warning}));
        EXPECT(
            findsOnly(packages.checkApp(library, "android-x86_64@24"), {FindingCode::OsTooOld, "liba.so"}));
        EXPECT(isSilent(packages.checkApp(library, "android-x86_64", R"(android:minSdkVersion="26")")));
        EXPECT(isSilent(packages.checkApp(jni().readsIfPresent("clog"))));
        EXPECT(
            findsOnly(packages.checkApp(jni().needs("libvulkan.so", {"vkCreateDevice"}), "android-x86_64@23"),
                      {FindingCode::OsTooOld, "libvulkan.so", {"24"}}));
        EXPECT(mentions(
            refusalOf({.inputs = {packages.path("app.apk")}, .platform = parsePlatform("android-arm64@pie")}),
            {"API level"}));
    }

    void aBundle() {
        Packages packages;
        const auto bundle =
            packages.apk(ZipBuilder()
                             .add("base/lib/x86_64/liba.so",
                                  jni().needs("libb.so", {"b"}).needs("libm.so", {"clog"}).bytes())
                             .add("feature/lib/x86_64/libb.so", ndkLibrary("libb.so").defines({"b"}).bytes()),
                         manifestWith(R"(android:minSdkVersion="23")"), "app.aab");
        EXPECT(
            findsOnly(check({bundle}), {FindingCode::OsTooOld, "liba.so", {"level 23"}, Severity::Warning}));
    }

    void splitApksAreOneApp() {
        Packages packages;
        const auto base =
            packages.apk({}, manifestWith(usualSdk, R"(android:isSplitRequired="true")"), "base.apk");
        const auto split =
            packages.apk(ZipBuilder().add("lib/x86_64/liba.so", jni().needs("libm.so", {"clog"}).bytes()),
                         manifestWith("", "", R"(split="config.x86_64")"), "split_config.x86_64.apk");
        EXPECT(leavesOpen(check({base}), {FindingCode::UnreadFile, "base.apk", {"splits"}}));
        const Expected tooNew{FindingCode::OsTooOld, "liba.so", {"from level 21"}, Severity::Warning};
        EXPECT(findsOnly(check({split, base}), tooNew));
        EXPECT(findsOnly(
            check({packages.write(
                "app.apks", ZipBuilder().add("base.apk", readFile(base)).add("x.apk", readFile(split)))}),
            tooNew));
    }

    void theNativeMethodsOfAnAar() {
        Packages packages;
        const auto withClass = [&](const std::string& name) {
            const std::string classes =
                ZipBuilder().add(ClassBuilder(name).native("run").loadsByName("a")).bytes();
            return check({packages.aar(
                ZipBuilder().add("jni/x86_64/liba.so", jni().bytes()).add("classes.jar", classes))});
        };
        EXPECT(isSilent(withClass("org/example/Lib")));
        EXPECT(findsOnly(withClass("org/renamed/Lib"),
                         {FindingCode::JniMismatch, "liba.so", {"org.example.Lib"}}));
    }

    void whatAnAppOnlyCarriesDecidesNothing() {
        Packages packages;
        const std::string inner = readFile(packages.apk(
            ZipBuilder().add("lib/arm64-v8a/libb.so", jni().needs("libgone.so").cpu(Cpu::Arm64).bytes())));
        EXPECT(isSilent(check(
            {packages.apk(ZipBuilder()
                              .add("lib/x86_64/liba.so", jni().bytes())
                              .add("assets/plugin.apk", inner)
                              .add("lib/x86_64/libdata.zip.so", ZipBuilder().add("a", "b").bytes()))})));
        // A desktop program may carry an app, and Apache Axis names its jars as Android does its libraries.
        const auto desktop = ZipBuilder().add(ClassBuilder("a/Main").inMain().loadsByName("absent"));
        QVERIFY(check({packages.write("tool.jar", ZipBuilder(desktop).add("agent.apk", inner))}).verdict ==
                Verdict::Unknown);
        QVERIFY(check({packages.write("plain.jar", ZipBuilder().add("agent.apk", inner))}).noNativeCode);
        const std::string recorded = takeSnapshot({.inputs = {packages.path("plain.jar")}});
        QVERIFY(predict({.root = packages.write("plain.llsnap", recorded)}).noNativeCode);
        QVERIFY(check({packages.write("axis.aar", desktop)}).platform.os == Os::Linux);
    }

    void wholeAppsOfOneNameAreNotMerged() {
        Packages packages;
        const auto needy = ZipBuilder().add("lib/x86_64/liba.so", jni().needs("libb.so", {"b"}).bytes());
        const auto whole = packages.apk(
            ZipBuilder(needy).add("lib/x86_64/libb.so", ndkLibrary("libb.so").defines({"b"}).bytes()),
            manifestWith(usualSdk), "debug.apk");
        EXPECT(findsOnly(check({whole, packages.apk(needy)}), {FindingCode::MissingLibrary, "libb.so"}));
        EXPECT(isSilent(check({whole, packages.apk(ZipBuilder().add("lib/arm64-v8a/liba.so",
                                                                    jni().cpu(Cpu::Arm64).bytes()))})));
    }

    void aDamagedManifestLeavesTheLibrariesJudged() {
        Packages packages;
        const std::string library = jni().needs("libgone.so", {"f"}).bytes();
        for (const std::string top : {"", "base/"}) {
            const std::string name = top.empty() ? "app.apk" : "app.aab";
            packages.apk({}, manifestWith(usualSdk), name);
            const std::string sound = readFile(packages.path("linked/AndroidManifest.xml"));
            for (const int seed : seeds(100))
                EXPECT(finds(check({packages.write(name, ZipBuilder()
                                                             .add(top + "lib/x86_64/liba.so", library)
                                                             .add(top + (top.empty() ? "" : "manifest/") +
                                                                      "AndroidManifest.xml",
                                                                  mutated(sound, seed)))}),
                             {FindingCode::MissingLibrary, "libgone.so"}));
        }
    }

    void looseFilesAndOtherPlaces() {
        Packages packages;
        const auto loose = packages.write("jniLibs/x86_64/liba.so", jni().needs("libb.so", {"b"}));
        packages.write("jniLibs/x86_64/libb.so", ndkLibrary("libb.so").defines({"b"}));
        EXPECT(isSilent(check({loose})));
        EXPECT(isSilent(check({packages.path("jniLibs")})));
        const Report report = check(
            {packages.apk(ZipBuilder().add("assets/libtool.so", library().needs("libgone.so").bytes()))});
        EXPECT(loads(report));
        EXPECT(mentions(joined(report.notChecked, "\n"), {"libtool.so"}));
    }
};

LOADLENS_TEST(AndroidTest)

#include "android_test.moc"
