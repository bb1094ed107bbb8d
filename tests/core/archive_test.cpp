#include "support/fake_windows.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

ZipBuilder needsGone(const std::string& entry = "natives/native.dll",
                     Compression compression = Compression::Deflated) {
    return ZipBuilder().add(entry, jniDll().imports("gone.dll").bytes(), compression);
}

/// The library inside was read, and has the given path.
Check wasOpened(const std::string& input, const std::string& pathInside) {
    const auto report = predict(onCleanWindows({input}));
    if (Check found = findsOnly(report, {FindingCode::MissingLibrary, "gone.dll"}); !found.passed())
        return found;
    const Module* library = moduleNamed(report, fileName(pathInside));
    return holdsIn(report, library != nullptr && samePath(library->path.value_or(""), input + pathInside),
                   "the path should end in " + pathInside);
}

} // namespace

/// Archives and folders as inputs.
class ArchiveTest : public QObject {
    Q_OBJECT

private slots:
    void everyKindOfZipIsOpened() {
        TempFolder folder;
        for (const char* name : {"a.jar", "a.war", "a.aar", "a.whl", "a.zip", "A.JAR", "no-extension"})
            EXPECT(wasOpened(folder.write(name, needsGone()), "!/natives/native.dll"));
    }

    void storedEntriesAreRead() {
        TempFolder folder;
        EXPECT(
            wasOpened(folder.write("a.jar", needsGone("native.dll", Compression::Stored)), "!/native.dll"));
    }

    void nestedJarsAreOpened() {
        TempFolder folder;
        for (const auto compression : {Compression::Stored, Compression::Deflated}) {
            const auto war = ZipBuilder().add("WEB-INF/lib/inner.jar", needsGone().bytes(), compression);
            EXPECT(wasOpened(folder.write("app.war", war), "!/WEB-INF/lib/inner.jar!/natives/native.dll"));
        }
    }

    void aZip64DirectoryIsRead() {
        constexpr int moreThanAPlainZipHolds = 66'000;
        TempFolder folder;
        ZipBuilder jar;
        for (int i = 0; i < moreThanAPlainZipHolds; ++i)
            jar.add("text/" + std::to_string(i), "", Compression::Stored);
        jar.add("native.dll", jniDll().imports("gone.dll").bytes());
        EXPECT(wasOpened(folder.write("big.jar", jar), "!/native.dll"));
    }

    void aLaunchScriptMayPrecedeTheArchive() {
        TempFolder folder;
        const auto jar =
            folder.write("app.jar", "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n" + needsGone().bytes());
        EXPECT(wasOpened(jar, "!/natives/native.dll"));
    }

    void aFolderIsSearchedForLibrariesAndArchives() {
        TempFolder folder;
        folder.write("loose/readme.txt", "Nothing to load here.");
        folder.write("loose/deep/native.dll", dll().imports("gone.dll"));
        EXPECT(wasOpened(folder.path("loose"), "/deep/native.dll"));
        folder.write("jars/lib/a.jar", needsGone());
        EXPECT(wasOpened(folder.path("jars"), "/lib/a.jar!/natives/native.dll"));
    }

    void severalArchivesFormOneClassPath() {
        TempFolder folder;
        const auto user = folder.write("user.jar", needsGone());
        const auto provider = folder.write("provider.jar", ZipBuilder().add("other/gone.dll", dll().bytes()));
        EXPECT(isSilent(predict(onCleanWindows({user, provider}))));
        EXPECT(
            resolves(predict(onCleanWindows({provider, user})), "gone.dll", provider + "!/other/gone.dll"));
    }

    void platformsAreToldByHeader() {
        TempFolder folder;
        ZipBuilder jar;
        jar.add("one/native.dll", jniDll().bytes()).add("one/helper.dll", dll().bytes());
        jar.add("two/native.dll", jniDll(Cpu::Arm64).imports("gone.dll").bytes());
        const auto report = predict(onCleanWindows({folder.write("a.jar", jar)}));
        EXPECT(isSilent(report));
        std::map<std::string, std::size_t> counts;
        for (const PlatformCount& count : report.platforms)
            counts[toString(count.platform)] = count.libraries;
        QVERIFY(counts == (decltype(counts){{"windows-x86_64", 2}, {"windows-arm64", 1}}));
    }

    void aMisleadingFolderNameDoesNotMakeALibraryFit() {
        TempFolder folder;
        const auto jar =
            folder.write("a.jar", ZipBuilder().add("windows-x86_64/native.dll", jniDll(Cpu::X86).bytes()));
        const auto report = predict(onCleanWindows({jar}));
        EXPECT(fails(report));
        QCOMPARE(report.platforms.size(), 1U);
        QVERIFY(report.platforms.front().platform.cpu == Cpu::X86);
    }

    void nothingForThePlatformIsAnErrorOnlyWhenItWasAskedFor() {
        TempFolder folder;
        auto request = onCleanWindows(
            {folder.write("a.jar", ZipBuilder().add("native.dll", jniDll(Cpu::Arm64).bytes()))});
        EXPECT(findsOnly(predict(request),
                         {FindingCode::NoNativeForPlatform, "a.jar", {"Windows x64", "Windows ARM64"}}));
        request.platform.reset();
        const auto report = predict(request);
        EXPECT(findsOnly(report, {FindingCode::NoNativeForPlatform, "a.jar", {}, Severity::Warning}));
        QCOMPARE(toString(report.platform), "windows-arm64");
    }

    void aJarWithoutNativeCodeSaysSo() {
        TempFolder folder;
        const auto jar =
            folder.write("pure.jar", ZipBuilder().add("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n"));
        const auto report = predict({.inputs = {jar}});
        EXPECT(loads(report));
        EXPECT(mentions(dump(report), {"no native"}));
    }

    void anEntryThatFailsItsChecksumIsDamaged() {
        TempFolder folder;
        auto bytes = ZipBuilder().add("native.dll", jniDll().bytes(), Compression::Stored).bytes();
        bytes.at(bytes.find("fixture.dll")) = 'F';
        EXPECT(findsOnly(predict(onCleanWindows({folder.write("a.jar", bytes)})),
                         {FindingCode::DamagedFile, "native.dll"}));
    }

    void aNamedFileThatIsNotJudgedSaysSo() {
        FakeWindows pc;
        auto request = pc.request(pc.write("x64/foo.dll", dll()), "generic");
        request.inputs.push_back(pc.write("x86/foo.dll", dll(Cpu::X86).imports("gone.dll")));
        EXPECT(findsOnly(predict(request),
                         {FindingCode::NoNativeForPlatform, "foo.dll", {"not judged"}, Severity::Warning}));
        request.inputs.back() = pc.write("libfoo.dylib", "Some notes.\n");
        EXPECT(findsOnly(predict(request), {FindingCode::DamagedFile, "libfoo.dylib"}));
    }

    void aPlugInIsToldByItsEntryAndNotByItsPath() {
        TempFolder folder;
        const auto with = [&](const std::string& path, const std::string& entry) {
            auto jar = ZipBuilder().add("native.dll", jniDll().bytes());
            jar.add(path, dll().exports({entry}).imports("gone.dll").bytes());
            return predict(onCleanWindows({folder.write("a.jar", jar)}));
        };
        for (const char* path : {"plugins/oracle.dll", "drivers/oracle.dll"}) {
            EXPECT(findsOnly(with(path, "qt_plugin_instance"),
                             {FindingCode::MissingLibrary, "gone.dll", {"plug-in"}, Severity::Warning}));
            EXPECT(findsOnly(with(path, "JNI_OnLoad"), {FindingCode::MissingLibrary, "gone.dll"}));
        }
    }

    void aNeighbourForAnotherCpuIsNamed() {
        TempFolder folder;
        const auto jar = needsGone().add("natives/gone.dll", dll(Cpu::X86).bytes());
        EXPECT(findsOnly(predict(onCleanWindows({folder.write("a.jar", jar)})),
                         {FindingCode::WrongArchitecture, "gone.dll", {"x86", "x64"}}));
    }

    void javaCppClassesWithoutTheirPlatformJarAreNamed() {
        TempFolder folder;
        const auto classes =
            folder.write("opencv.jar", ZipBuilder().add(ClassBuilder("org/bytedeco/opencv/global/core")));
        const auto natives = [&](const std::string& name) {
            return folder.write(
                name + "-windows.jar",
                ZipBuilder().add("org/bytedeco/" + name + "/windows-x86_64/jni" + name + ".dll",
                                 jniDll().bytes()));
        };
        EXPECT(findsOnly(
            predict(onCleanWindows({classes, natives("javacpp")})),
            {FindingCode::NoNativeForPlatform, "opencv.jar", {"org.bytedeco:opencv", "windows-x86_64"}}));
        EXPECT(isSilent(predict(onCleanWindows({classes, natives("opencv")}))));
    }
};

LOADLENS_TEST(ArchiveTest)
#include "archive_test.moc"
