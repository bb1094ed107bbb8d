#include "support/suite.h"

#include <loadlens/explain.h>

#include <array>

using namespace loadlens;
using namespace loadlens::test;

namespace {

struct Answer {
    std::string_view text;
    /// Both must be in the one finding.
    std::string_view fact;
    std::string_view otherFact = {};
};

constexpr auto answers = std::to_array<Answer>({
    {"UnsatisfiedLinkError: Expecting an absolute path of the library: opencv_java451", "System.loadLibrary"},
    {"java.lang.UnsatisfiedLinkError: "
     "org.apache.hadoop.io.nativeio.NativeIO$Windows.access0(Ljava/lang/String;I)Z",
     "hadoop.dll", "HADOOP_HOME"},
    {"SQLServerException: This driver is not configured for integrated authentication.\nCaused by: "
     "java.lang.UnsatisfiedLinkError: Unable to load authentication DLL mssql-jdbc_auth-12.4.2.x64",
     "mssql-jdbc_auth-12.4.2.x64.dll", "java.library.path"},
    {R"(java.lang.UnsatisfiedLinkError: Could not load SWT library. Reasons:
	no swt-gtk-4958r2 in java.library.path: Q:\jdk\bin
	no swt-gtk in java.library.path: Q:\jdk\bin
	Can't load library: Q:\Users\jo\.swt\lib\win32\x86_64\swt-gtk.dll)",
     "for another OS", "win32.win32"},
    {"Libraries for platform win32 cannot be loaded because of incompatible environment",
     "SWT jar is for another OS"},
    {"java.lang.UnsatisfiedLinkError: no netty_transport_native_epoll_x86_64 in java.library.path: "
     "/usr/lib\n\tSuppressed: java.lang.UnsatisfiedLinkError: no netty_transport_native_epoll in "
     "java.library.path\nCaused by: java.io.FileNotFoundException: "
     "META-INF/native/libnetty_transport_native_epoll_x86_64.so",
     "<classifier>linux-x86_64<"},
    {"Error initializing QuantumRenderer: no suitable pipeline found", "native libraries are absent",
     "jmods"},
    {"[LWJGL] [ERROR] Incompatible Java and native library versions detected.", "another release"},
    {"[LWJGL] Platform/architecture mismatch detected for module: org.lwjgl", "another platform"},
    {"java.lang.UnsatisfiedLinkError: Can't load library: /nowhere/jdk/lib/libawt_xawt.so", "headless"},
    {"java.lang.UnsatisfiedLinkError: no awt in java.library.path\n\tat "
     "com.oracle.svm.core.jdk.NativeLibrarySupport.load(N.java:1)",
     "beside the image"},
    {"java.lang.IllegalArgumentException: Cannot open library: x.dll\n\tat "
     "java.lang.foreign.SymbolLookup.libraryLookup(S.java:1)",
     "ignores java.library.path"},
    {"java.util.NoSuchElementException: Symbol not found: f", "lacks the function f", "extern \"C\""},
    {"java.lang.IllegalCallerException: Illegal native access from: module app", "--enable-native-access"},
    {"java.lang.UnsatisfiedLinkError: Unable to load library 'libvlc': The specified module could not be "
     "found.",
     "1. VLC is not installed for the program's CPU"},
    {"java.lang.Error: Incompatible version of libocijdbc[Jdbc:193000, Jdbc-OCI:1923000",
     "jar that comes with the client"},
    {"Illegal JCo archive \"sapjco3-3.1.8.jar\". It is not allowed to rename it", "named sapjco3.jar"},
    {"URISyntaxException: Illegal character in opaque part at index 22: jar:nested:/Q:/Program Files/a.jar",
     "space"},
    {"java.lang.UnsatisfiedLinkError: dlopen failed: library \"libc++_shared.so\" not found", "C++ runtime",
     "ANDROID_STL"},
    {"dlopen failed: empty/missing DT_HASH/DT_GNU_HASH in \"/data/app/x/liba.so\"", "16 KB"},
    {"The module '/nowhere/a.node'\nwas compiled against a different Node.js version "
     "using\nNODE_MODULE_VERSION 83. This version of Node.js requires\nNODE_MODULE_VERSION 72.",
     "npm rebuild"},
    {"Error: /nowhere/node_modules/bcrypt/bcrypt_lib.node: invalid ELF header", "installed on another OS"},
    {"qt.qpa.plugin: Could not load the Qt platform plugin \"xcb\" in \"\" even though it was found.",
     "libxcb-cursor0"},
    {"qt.qpa.plugin: Could not find the Qt platform plugin \"windows\" in \"\"", "qwindows.dll"},
    {"Error: x requires Node-API version 10, but this version of Node.js only supports version 9 add-ons.",
     "newer Node"},
    {"node: symbol lookup error: /nowhere/x.node: undefined symbol: node_api_post_finalizer", "Node-API",
     "newer Node"},
    {"Error: Cannot find module '../lightningcss.linux-x64-gnu.node'", "optional dependencies"},
    {"Error: No prebuild or local build of @parcel/watcher found.", "no build for this platform"},
    {"System.IO.FileLoadException: Could not load file or assembly 'W'. The assembly architecture is not "
     "compatible "
     "with the current process architecture.",
     "PlatformTarget"},
    {"This application failed to start because no Qt platform plugin could be initialized.",
     "QT_DEBUG_PLUGINS"},
    {"The plugin '/nowhere/platforms/libqxcb.so' uses incompatible Qt library. (6.7.0) [release]",
     "one installation"},
    {"qt.qpa.plugin: Could not load the Qt platform plugin \"windows\" in \"\" even though it was found.",
     "qwindows.dll", "windeployqt"},
    {"Failure [INSTALL_FAILED_NO_MATCHING_ABIS: Failed to extract native libraries, res=-113]", "abiFilters"},
    {"Failure [INSTALL_FAILED_INVALID_APK: Failed to extract native libraries, res=-2]", "zipalign"},
    {"UnsatisfiedLinkError: dlopen failed: \"/data/app/a/libx.so\": W+E load segments are not allowed",
     "libx.so", "writable"},
    {"UnsatisfiedLinkError: dlopen failed: TLS symbol \"a\" in dlopened \"/data/app/a/libx.so\" using IE "
     "access model",
     "initial-exec"},
    {"UnsatisfiedLinkError: dlopen failed: cannot find \"libssl.so.3\" from verneed[0] in DT_NEEDED list",
     "libssl.so.3", "soname"},
    {"dlopen(/a/libx.dylib, 0x0002): tried: '/a/libx.dylib' (duplicate LC_RPATH '@loader_path')",
     "libx.dylib", "-delete_rpath"},
    {"dlopen(/a/libx.dylib, 0x0002): tried: '/a/libx.dylib' (missing LC_UUID load command)", "-no_uuid"},
    {"Library not loaded: @rpath/b.so\n  Reason: tried: '/a/b.so' (cannot link against bundle '/a/b.so')",
     "-dynamiclib"},
    {"OSError: cannot load library 'libcairo-2.dll': error 0x7e", "Cairo"},
    {"couldn't load wpcap.dll", "Npcap"},
    {"UnsatisfiedLinkError: couldn't find DSO to load: liba.so caused by: dlopen failed: cannot locate "
     "symbol \"__emutls_get_address\" referenced by \"libb.so\"",
     "libc++_shared.so of another NDK"},
    {"System.DllNotFoundException: Unable to load DLL 'SQLite.Interop.dll': The specified module could not "
     "be found.",
     "1. The file is not there"},
    {"app: error while loading shared libraries: libacme.so.2: cannot open shared object file: No such file",
     "ldconfig", "LD_LIBRARY_PATH"},
    {"dyld: Library not loaded: /opt/homebrew/opt/icu4c/lib/libicui18n.70.dylib\n  Referenced from: "
     "/nowhere/php",
     "brew install icu4c"},
    {"dlopen(/t/a.so, 2): Library not loaded: @rpath/libb.dylib\n  Referenced from: /t/a.so\n  Reason: "
     "tried: '/t/libb.dylib' (mach-o file, but is an incompatible architecture (have 'arm64', need "
     "'x86_64'))",
     "another CPU"},
    {R"(UnsatisfiedLinkError: Q:\a.dll: Can't load IA 32-bit .dll on a AMD 64-bit platform)",
     "a.dll is 32-bit, but the JVM is 64-bit"},
    {R"(UnsatisfiedLinkError: Q:\a.dll: Can't load AMD 64-bit .dll on a IA 32-bit platform)",
     "a.dll is 64-bit, but the JVM is 32-bit"},
    {"java.lang.UnsatisfiedLinkError: 'long org.opencv.core.Mat.n_Mat()'", "was not loaded",
     "System.loadLibrary"},
    {"java.lang.UnsatisfiedLinkError: 'int com.acme.Codec.open()'", "1. Nothing loaded its library"},
    {R"(java.lang.UnsatisfiedLinkError: Q:\app\lib\a.dll: Can't find dependent libraries)",
     "1. A DLL that it needs is not on PATH", R"(Q:\app\lib;)"},
    {R"(java.lang.UnsatisfiedLinkError: Q:\Users\Zoë\Temp\a1.dll: Can't find dependent libraries)",
     "1. Its path has letters outside ASCII"},
    {"UnsatisfiedLinkError: /nowhere/liblwjgl64.so: /nowhere/libjawt.so: version `SUNWprivate_1.1' not found "
     "(required by /nowhere/liblwjgl64.so)",
     "Java is too new"},
    {"ImportError: /nowhere/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi", "another PyTorch"},
    {"java.lang.UnsatisfiedLinkError: no hello.dll in java.library.path", "bare name"},
    {"Invalid handle. Cannot load symbol cublasLtCreate", "cuBLASLt"},
    {"java.lang.IllegalStateException: Unsupported architecture: riscv\n\tat "
     "com.acme.NativeLib.path(N.java:1)",
     "no build"},
});

std::string subjectsOf(const std::string& text) {
    std::vector<std::string> subjects;
    for (const Finding& finding : explain({.errorText = text}).findings)
        subjects.push_back(finding.subject);
    return joined(subjects, " ");
}

} // namespace

/// The cause and the fix that follow from a library's name, its folder and the stack frames.
class ExplainCausesTest : public QObject {
    Q_OBJECT

private slots:
    void eachTextGetsItsAnswer_data() {
        QTest::addColumn<std::size_t>("index");
        for (std::size_t i = 0; i < answers.size(); ++i)
            QTest::addRow("%d", static_cast<int>(i)) << i;
    }

    void eachTextGetsItsAnswer() {
        QFETCH(const std::size_t, index);
        const Answer& answer = answers.at(index);
        const Report report = explain({.errorText = std::string(answer.text)});
        EXPECT(holdsIn(report, report.findings.size() == 1));
        EXPECT(mentions(textOf(report.findings.front()),
                        {std::string(answer.fact), std::string(answer.otherFact)}));
    }

    void whereTheTextCannotTellTheFirstStepDecides() {
        const std::string text = R"(UnsatisfiedLinkError: Q:\app\a.dll: Can't find dependent libraries)";
        const auto fixes = explain({.errorText = text, .shell = Dialect::Cmd}).findings.at(0).fixes;
        QVERIFY(fixes.at(0).effect == FixEffect::Settles);
        EXPECT(mentions(fixes.at(0).command, {"loadlens check"}));
        QCOMPARE(fixes.at(1).command, std::string(R"(set "PATH=Q:\app;%PATH%")"));
    }

    void aFolderThatAShellWouldExpandStaysOutOfCommands() {
        const std::string text =
            R"(UnsatisfiedLinkError: Q:\a$(calc)%x%\a.dll: Can't find dependent libraries)";
        const Report report = explain({.errorText = text});
        for (const Fix& fix : report.findings.at(0).fixes)
            for (const Snippet& snippet : snippetsOf(fix))
                EXPECT(omits(joined(snippet.lines, " "), {"calc"}));
    }

    void aWordElsewhereOnTheLineDecidesNothing() {
        for (const auto& [text, wrong] : std::vector<std::pair<std::string, std::string>>{
                 {"ImportError: dlopen(/Users/nobody/_x.so, 2): Library not loaded: @rpath/liba.dylib",
                  "machine that built it"},
                 {"dlopen(/opt/homebrew/Cellar/python/_x.so, 2): Library not loaded: @rpath/liba.dylib",
                  "brew install"},
                 {R"(UnsatisfiedLinkError: no a in java.library.path: Q:\Yıldız)", "Turkish"},
                 {"/nowhere/nccl-tests/liba.so: undefined symbol: helper", "NVIDIA"},
                 {"/nowhere/liba.so: undefined symbol: PyArray_API", "version of Python"},
                 {"/secondary/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by /nowhere/a.so)",
                  "conda-forge"},
                 {"UnsatisfiedLinkError: /nowhere/liba.so: libb.so.9: cannot open shared object file",
                  "Nothing is at that path"},
                 {"NoClassDefFoundError: Could not initialize class com.shop.Config", "Visual C++"},
                 {"dlopen failed: library \"libpcap.so\" not found", "Npcap"},
                 {"DPI-1047: Cannot locate a 64-bit Oracle Client library: dlopen(libclntsh.dylib, 1): image "
                  "not found",
                  "libaio"},
                 {"ImportError: /opt/$(id)/libx.so: cannot allocate memory in static TLS block",
                  "'/libx.so"}})
            EXPECT(omits(textOf(explain({.errorText = text}).findings.at(0)), {wrong}));
    }

    void likeWordsInOtherOutputAreNoFailure() {
        for (const char* text : {"INFO c.a.Loader - Unsupported platform \"ios\" for native ads",
                                 "No resource found with name Theme.App", "cannot locate symbol table",
                                 "wasm-ld: warning: undefined symbol: f",
                                 R"(FileNotFoundException: Q:\out\report.dll (No such file or directory))"})
            EXPECT(mentions(errorOf([&] { explain({.errorText = text}); }), {"holds no load failure"}));
    }

    void eachDistinctFailureIsReportedOnce() {
        QCOMPARE(subjectsOf("off: no alpha in java.library.path\noff: no z3 in java.library.path"),
                 std::string("alpha z3"));
        QCOMPARE(subjectsOf("Error: /nowhere/libb-1-74-0.so: invalid ELF header\nError: "
                            "/nowhere/libb-1-81-0.so: invalid ELF header"),
                 std::string("libb-1-74-0.so libb-1-81-0.so"));
        const std::string absent =
            "java.lang.UnsatisfiedLinkError: no scanner in java.library.path\n\tat a.B.c(B.java:1)\n";
        const std::string refused =
            "java.lang.UnsatisfiedLinkError: /nowhere/libcodec.so: invalid ELF header\n";
        const std::string echo = "java.lang.UnsatisfiedLinkError: 'int com.acme.codec.Native.open()'\n";
        QCOMPARE(subjectsOf(absent + refused + echo + absent), std::string("scanner libcodec.so"));
        QCOMPARE(subjectsOf(absent + "Caused by: " + refused), std::string("libcodec.so"));
        QCOMPARE(subjectsOf("UnsatisfiedLinkError: no jniopencv_core in java.library.path\n"
                            "Caused by: java.lang.UnsatisfiedLinkError: no opencv_core in java.library.path"),
                 std::string("jniopencv_core"));
        QCOMPARE(subjectsOf("UnsatisfiedLinkError: /nowhere/a-29997176d7b.so: invalid ELF header\n"
                            "UnsatisfiedLinkError: /nowhere/a-da01663cb16.so: invalid ELF header"),
                 std::string("a-29997176d7b.so"));
    }
};

LOADLENS_TEST(ExplainCausesTest)
#include "explain_causes_test.moc"
