#include "support/class_builder.h"
#include "support/fake_windows.h"
#include "support/macho_builder.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Methods = std::vector<std::pair<std::string, std::string>>;

ZipBuilder jarWith(const std::string& name, const Methods& methods, const std::vector<std::string>& exports,
                   Cpu cpu = Cpu::X64) {
    return ZipBuilder()
        .add(name + ".class", javaClass(name, methods))
        .add("n.dll", dll(cpu).exports(exports).bytes());
}

Report judged(const ZipBuilder& jar, Cpu cpu = Cpu::X64) {
    TempFolder folder;
    Request request = onCleanWindows({folder.write("a.jar", jar)});
    request.platform = Platform{Os::Windows, cpu};

    return predict(request);
}

Check mismatches(const Report& report, std::vector<std::string> facts, Severity severity = Severity::Error) {
    return findsOnly(report, {FindingCode::JniMismatch, "n.dll", std::move(facts), severity});
}

} // namespace

/// Native methods in class files against exports.
class JniTest : public QObject {
    Q_OBJECT

private slots:
    void aShadedPackageShowsTheOldName() {
        const auto report = judged(jarWith("shaded/org/x/A", {{"f", "()V"}}, {"Java_org_x_A_f"}));
        EXPECT(
            mismatches(report, {"Java_shaded_org_x_A_f", "has    Java_org_x_A_f", "Keep the name org.x.A"}));
        QVERIFY(ownerOf(report.findings.front()) == Owner::Publisher);
        EXPECT(isSilent(judged(jarWith("org/x/A", {{"f", "()V"}}, {"Java_org_x_A_f"}))));
    }

    void jniOnLoadMakesAMissInconclusive() {
        EXPECT(isSilent(judged(jarWith("x/A", {{"f", "()V"}}, {"JNI_OnLoad"}))));
        EXPECT(mismatches(judged(jarWith("y/A", {{"f", "()V"}}, {"JNI_OnLoad", "Java_x_A_f"})),
                          {"JNI_OnLoad"}, Severity::Warning));
    }

    void someMissingMethodsAreAWarningAndAllAnError() {
        const Methods methods = {{"f", "()V"}, {"g", "()V"}};
        EXPECT(
            mismatches(judged(jarWith("x/A", methods, {"Java_x_A_f"})), {"Java_x_A_g"}, Severity::Warning));
        EXPECT(mismatches(judged(jarWith("x/A", methods, {})), {"Java_x_A_f"}));
    }

    void namesAreEscaped() {
        const Methods methods = {{"_do_it", "()V"}, {"gr\xC3\xB6\xE4\xB8\xAD", "()V"}};
        EXPECT(isSilent(judged(
            jarWith("x/A$B", methods, {"Java_x_A_00024B__1do_1it", "Java_x_A_00024B_gr_000f6_04e2d"}))));
        EXPECT(mismatches(judged(jarWith("x/A", {{"do_it", "()V"}}, {"Java_x_A_do_it"})),
                          {"must be written _1"}));
        EXPECT(mismatches(judged(jarWith("x/A", {{"aes_128", "()V"}}, {"Java_x_A_aes_128"})),
                          {"must be written _1"}));
    }

    void overloadsBindByTheirParameters() {
        const Methods methods = {{"f", "()V"}, {"f", "([BLjava/lang/String;)V"}};
        EXPECT(isSilent(
            judged(jarWith("x/A", methods, {"Java_x_A_f__", "Java_x_A_f___3BLjava_lang_String_2"}))));
        EXPECT(isSilent(judged(jarWith("x/A", methods, {"Java_x_A_f"}))));
        EXPECT(mismatches(judged(jarWith("x/A", methods, {"Java_x_A_f__I"})), {"another signature"}));
    }

    void onlyThe32BitJvmTriesStdcallNames() {
        const auto with = [](const std::string& symbol, Cpu cpu) {
            return judged(jarWith("x/A", {{"f", "(J[JLx/D;)V"}}, {symbol}, cpu), cpu);
        };
        EXPECT(isSilent(with("_Java_x_A_f@24", Cpu::X86)));
        EXPECT(isSilent(with("Java_x_A_f", Cpu::X86)));
        EXPECT(mismatches(with("Java_x_A_f@24", Cpu::X86), {"--kill-at"}));
        EXPECT(mismatches(with("_Java_x_A_f@12", Cpu::X86), {"another signature"}));
        EXPECT(fails(with("_Java_x_A_f@24", Cpu::X64)));
    }

    void aMissingExternCIsNamed() {
        for (const char* symbol :
             {"_Z10Java_x_A_fP7JNIEnv_P7_jclass", "?Java_x_A_f@@YAXPEAUJNIEnv_@@PEAV_jclass@@@Z"})
            EXPECT(mismatches(judged(jarWith("x/A", {{"f", "()V"}}, {symbol})), {"extern \"C\""}));
    }

    void classesForOtherSystemsAndLibrariesAreLeftAlone() {
        auto jar = jarWith("org/x/A", {{"f", "()V"}}, {"Java_org_x_A_f"});
        for (const std::string name : {"org/x/LinuxCalls", "com/other/B"})
            jar.add(name + ".class", javaClass(name, {{"g", "()V"}}));
        jar.add("org/x/Direct.class", javaClass("org/x/Direct", {{"g", "(Lcom/sun/jna/Pointer;)V"}}));
        EXPECT(isSilent(judged(jar)));
        jar.add("org/x/B.class", javaClass("org/x/B", {{"g", "()V"}}));
        EXPECT(mismatches(judged(jar), {"org.x.B"}, Severity::Warning));
    }

    void aDylibsNamesStartWithAnUnderscore() {
        TempFolder folder;
        const auto with = [&](const std::string& symbol) {
            const auto jar = ZipBuilder()
                                 .add("x/A.class", javaClass("x/A", {{"f", "()V"}}))
                                 .add("libn.dylib", MachOBuilder{.exports = {symbol}}.bytes());
            return predict(
                {.inputs = {folder.write("a.jar", jar)}, .platform = parsePlatform("macos-arm64")});
        };
        EXPECT(findsOnly(with("_Java_y_A_f"), {FindingCode::JniMismatch, "libn.dylib", {"y.A"}}));
        EXPECT(isSilent(with("_Java_x_A_f")));
        QCOMPARE(with("_Java_x_A_f").platforms.at(0).oldest, std::string("macOS 11.0"));
    }

    void aStrayClassMattersOnlyIfTheApplicationCallsIt() {
        for (const std::string letters : {"AZ", "ABCDEFGZ", "ABCDEFGHZ"}) {
            ZipBuilder jar;
            std::vector<std::string> exports;
            for (const char letter : letters) {
                jar.add(ClassBuilder(std::string("x/") + letter).native("f"));
                exports.push_back(std::string("Java_x_") + letter + "_f");
            }
            exports.pop_back();
            jar.add("n.dll", dll().exports(exports).bytes());
            EXPECT(mismatches(judged(jar), {"x.Z"}, Severity::Warning));
            EXPECT(mismatches(judged(jar.add(ClassBuilder("app/Main").inMain().calls("x/Z", "f"))), {"x.Z"}));
        }
    }

    void theSizeOfTheClassesChangesNothing() {
        auto jar = jarWith("org/x/A", {{"f", "()V"}}, {"other"});
        EXPECT(mismatches(judged(jar), {"org.x.A"}));
        EXPECT(mismatches(judged(jar.add("Big.class", std::string(200'000, 'x'))), {"org.x.A"}));
    }

    void aFolderOfClassesIsJudgedAsAJarIs() {
        TempFolder folder;
        const auto library = folder.write("n.dll", dll().exports({"Java_x_A_f"}));
        const auto withMethod = [&](const std::string& method) {
            folder.write("classes/x/A.class", ClassBuilder("x/A").native(method).bytes());
            return predict(onCleanWindows({folder.path("classes"), library}));
        };
        EXPECT(isSilent(withMethod("f")));
        EXPECT(mismatches(withMethod("renamed"), {"Java_x_A_renamed"}));
    }

    void aPublishedJarThatLacksFunctionsIsToBeReplaced() {
        TempFolder folder;
        const auto jar = jarWith("x/A", {{"f", "()V"}, {"g", "()V"}}, {"Java_x_A_f"});
        const auto report = predict(onCleanWindows({folder.write("xjni-6.6.4.jar", jar)}));
        EXPECT(mismatches(report, {"Use another release of xjni"}, Severity::Warning));
        EXPECT(omits(textOf(report.findings.front()), {"javac"}));
    }

    void aClassThatIsCutShortIsSkipped() {
        const std::string whole = javaClass("x/A", {{"f", "()V"}});
        EXPECT(isSilent(judged(
            ZipBuilder().add("x/A.class", whole.substr(0, whole.size() - 5)).add("n.dll", dll().bytes()))));
    }
};

LOADLENS_TEST(JniTest)
#include "jni_test.moc"
