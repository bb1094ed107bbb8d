#include "support/fake_windows.h"
#include "support/suite.h"
#include "support/tar_builder.h"

#include <loadlens/input_kind.h>

#include <QDir>

#include <random>

using namespace loadlens;
using namespace loadlens::test;

namespace {

using enum FindingCode;

std::string badDll() {
    return jniDll().imports("gone.dll").bytes();
}

ZipBuilder badJar() {
    return ZipBuilder()
        .add("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n")
        .add("natives/bad.dll", badDll());
}

ZipBuilder goodJar() {
    return ZipBuilder().add("natives/good.dll", jniDll().bytes());
}

Report judge(std::vector<std::string> inputs) {
    return predict(onCleanWindows(std::move(inputs)));
}

/// bad.dll was found at this path, and judged.
Check judgesBadDll(const std::string& input, const std::string& pathEnd) {
    const Report report = judge({input});
    if (Check found = findsOnly(report, {MissingLibrary, "gone.dll"}); !found.passed())
        return found;
    return mentions(moduleNamed(report, "bad.dll")->path.value_or(""), {pathEnd});
}

/// Writes a number into both headers of the zip's first entry.
std::string withField(std::string zip, std::size_t offsetInLocalHeader, char value) {
    zip.at(offsetInLocalHeader) = value;
    zip.at(zip.find("PK\1\2") + offsetInLocalHeader + 2) = value;
    return zip;
}

std::string asDeflate64(const ZipBuilder& zip) {
    return withField(zip.bytes(), 8, 9);
}

std::string asEncrypted(const ZipBuilder& zip) {
    return withField(zip.bytes(), 6, 1);
}

std::string renamed(std::string bytes, const std::string& from, const std::string& to) {
    for (auto at = bytes.find(from); at != std::string::npos; at = bytes.find(from))
        bytes.replace(at, from.size(), to);
    return bytes;
}

const std::string launchScript = "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n";

} // namespace

/// Whatever could hold native code is judged or named, in any wrapper and however it is typed.
class WrappersTest : public QObject {
    Q_OBJECT

private slots:
    void aDamagedJarIsAFindingWhereverItLies() {
        const std::string whole = badJar().bytes();
        for (const std::string& bytes :
             {whole.substr(0, whole.size() / 2), std::string(), std::string("<html>404")}) {
            TempFolder folder;
            const std::string good = folder.write("lib/good.jar", goodJar());
            const std::string cut = folder.write("lib/cut.jar", bytes);
            for (const auto& inputs :
                 std::vector<std::vector<std::string>>{{folder.path("lib")}, {good, cut}, {cut}})
                EXPECT(findsOnly(judge(inputs), {DamagedFile, "cut.jar"}));
            EXPECT(findsOnly(judge({folder.write("a.war", goodJar().add("WEB-INF/lib/cut.jar", bytes))}),
                             {DamagedFile, "cut.jar"}));
            EXPECT(findsOnly(judge({folder.write("a.jar", goodJar().add("samples/cut.jar", bytes + ' '))}),
                             {DamagedFile, "cut.jar", {}, Severity::Warning}));
        }
    }

    void aJarThatJavaCannotUnpackSparesItsNeighbours() {
        TempFolder folder;
        folder.write("bad.jar", badJar());
        folder.write("odd.jar", asDeflate64(goodJar()));
        folder.write("locked.whl", asEncrypted(goodJar()));
        const Report report = judge({folder.path()});
        EXPECT(finds(report, {DamagedFile, "odd.jar", {"Java", "Deflate64"}}));
        EXPECT(finds(report, {DamagedFile, "locked.whl", {"pip", "encrypted"}}));
        EXPECT(finds(report, {MissingLibrary, "gone.dll"}));
    }

    void anEntryThatWeCannotUnpackIsNamed() {
        TempFolder folder;
        const std::string zip =
            folder.write("a.zip", asDeflate64(goodJar().add("other.dll", jniDll().bytes())));
        EXPECT(findsOnly(judge({zip}), {UnreadFile, "good.dll", {"Deflate64"}, Severity::Warning}));
        Request request = onCleanWindows({folder.write(
            "a.jar",
            ZipBuilder().add("bad.dll.br", std::string(500, 'x')).add("app.js.br", badDll().substr(2)))});
        const Report report = predict(request);
        EXPECT(findsOnly(report, {UnreadFile, "bad.dll.br", {}, Severity::Warning}));
        EXPECT(omits(dump(report), {"holds no native code"}));
        request.strict = true;
        EXPECT(fails(predict(request)));
    }

    void theLastEntryOfANameCounts() {
        TempFolder folder;
        const auto jarWith = [&](const std::string& first, const std::string& last) {
            const ZipBuilder jar = ZipBuilder().add("one.dll", first).add("two.dll", last);
            return folder.write("a.jar", renamed(jar.bytes(), "two.dll", "one.dll"));
        };
        EXPECT(isSilent(judge({jarWith(badDll(), jniDll().bytes())})));
        EXPECT(findsOnly(judge({jarWith(jniDll().bytes(), badDll())}), {MissingLibrary, "gone.dll"}));
    }

    void backslashesHideALibraryFromJava() {
        TempFolder folder;
        const ZipBuilder zip = ZipBuilder().add("natives\\good.dll", jniDll().bytes());
        EXPECT(findsOnly(judge({folder.write("a.jar", zip)}),
                         {DamagedFile, "good.dll", {"backslashes"}, Severity::Warning}));
        EXPECT(isSilent(judge({folder.write("a.zip", zip)})));
    }

    void compressedLibrariesAndTarballsAreJudged() {
        for (const auto& [codec, suffix] : std::vector<std::pair<Codec, std::string>>{
                 {Codec::Gzip, ".gz"}, {Codec::Bzip2, ".bz2"}, {Codec::Xz, ".xz"}, {Codec::Zstd, ".zst"}}) {
            TempFolder folder;
            const std::string one = compressed(badDll(), codec);
            const std::string many =
                TarBuilder().add("./x/notes.txt", "Notes").add("./x/bad.dll", badDll()).bytes(codec);
            EXPECT(judgesBadDll(folder.write("one/bad.dll" + suffix, one), "bad.dll" + suffix + "!/bad.dll"));
            EXPECT(judgesBadDll(folder.path("one"), "bad.dll" + suffix + "!/bad.dll"));
            EXPECT(judgesBadDll(folder.write("a.jar", ZipBuilder().add("n/bad.dll" + suffix, one)),
                                "!/bad.dll"));
            EXPECT(judgesBadDll(folder.write("a.tar" + suffix, many), "!/x/bad.dll"));
            EXPECT(judgesBadDll(folder.write("b.jar", ZipBuilder().add("natives.txz", many)),
                                "natives.txz!/x/bad.dll"));
            EXPECT(findsOnly(judge({folder.write("cut.tar" + suffix, many.substr(0, many.size() / 2))}),
                             {DamagedFile, "cut.tar" + suffix}));
        }
    }

    void otherArchivesAreToldByTheirContents() {
        TempFolder folder;
        const TarBuilder files = TarBuilder().add("bad.dll", badDll());
        EXPECT(judgesBadDll(folder.write("a.tar", files.bytes()), "a.tar!/bad.dll"));
        EXPECT(judgesBadDll(folder.write("a.7z", files.as7z()), "a.7z!/bad.dll"));
        EXPECT(judgesBadDll(folder.write("a.rar", rarWith("bad.dll", badDll())), "a.rar!/bad.dll"));
        EXPECT(judgesBadDll(folder.write("a.ear", ZipBuilder().add("adapter.rar", badJar().bytes())),
                            "adapter.rar!/natives/bad.dll"));
        EXPECT(judgesBadDll(folder.write("a.jmod", std::string("JM\1\0", 4) + badJar().bytes()),
                            "a.jmod!/natives"));
        EXPECT(judgesBadDll(
            folder.write("a.tgz", TarBuilder().add("lib/b.jar", badJar().bytes()).bytes(Codec::Gzip)),
            "b.jar!/natives/bad.dll"));
    }

    void aJarMayLieBehindALauncher() {
        for (const auto& [name, front] : std::vector<std::pair<std::string, std::string>>{
                 {"app", launchScript},
                 {"app.exe", exe(Cpu::X86).bytes()},
                 {"app.sh", launchScript + std::string(9000, '#')}}) {
            TempFolder folder;
            const std::string bytes = front + badJar().bytes();
            const std::string launcher = folder.write("dist/" + name, bytes);
            QVERIFY(kindOfInput(launcher) == InputKind::Checkable);
            for (const std::string& input :
                 {launcher, folder.path("dist"), folder.write("a.zip", ZipBuilder().add(name, bytes))})
                EXPECT(judgesBadDll(input, name + "!/natives/bad.dll"));
        }
    }

    void dataThatDoesNotUnpackIsOnlyNamed() {
        TempFolder folder;
        std::string noise(4000, 0);
        std::ranges::generate(noise, std::minstd_rand());
        const std::string cut = compressed(noise, Codec::Gzip).substr(0, 300);
        const Report report = judge({folder.write("a.jar", goodJar().add("scan.mgz", cut))});
        EXPECT(isSilent(report));
        EXPECT(mentions(joined(report.notChecked, "\n"), {"scan.mgz"}));
        EXPECT(findsOnly(judge({folder.write("a.jar", goodJar().add("b.dll.gz", cut))}),
                         {DamagedFile, "b.dll.gz", {}, Severity::Warning}));
    }

    void aLibraryUnderAnotherSuffixIsNotPassedOver() {
        TempFolder folder;
        for (const char* name : {"bad.lib", "bad.dll.txt", "bad.bin"})
            EXPECT(findsOnly(judge({folder.write("a.jar", ZipBuilder().add(name, badDll()))}),
                             {MissingLibrary, "gone.dll"}));
        EXPECT(findsOnly(judge({folder.write("a.jar", goodJar().add("b.dll.zlib", std::string(900, 'x')))}),
                         {UnreadFile, "b.dll.zlib", {}, Severity::Warning}));
    }

    void anEmptyEntryIsNoDamage() {
        TempFolder folder;
        EXPECT(
            isSilent(judge({folder.write("a.jar", goodJar().add("a.whl", "").add("test/empty.zip", ""))})));
    }

    void aTarballsLinksAreFollowed() {
        TempFolder folder;
        TarBuilder files = TarBuilder().add("bad.dll", badDll()).add("real/gone-1.dll", dll().bytes());
        files.add("app.exe", exe().imports("bad.dll").bytes()).link("gone.dll", "real/gone-1.dll");
        const Report report = judge({folder.write("a.jar", ZipBuilder().add("app.tar", files.bytes()))});
        QVERIFY(edgeNamed(report, "gone.dll")->rule.has_value());
    }

    void aBundledApplicationsPlugInsAreNotLoadedIntoJava() {
        TempFolder folder;
        const auto jarWith = [&](const PeBuilder& server) {
            TarBuilder files = TarBuilder().add("bin/server.exe", server.bytes());
            files.add("lib/extension.dll", dll().imports("server.exe").imports("perl.dll").bytes());
            return folder.write("a.jar", ZipBuilder().add("server.txz", files.bytes(Codec::Xz)));
        };
        const Report report = judge({jarWith(exe())});
        EXPECT(isSilent(report));
        EXPECT(mentions(joined(report.notChecked, "\n"), {"extension.dll"}));
        EXPECT(findsOnly(judge({jarWith(exe().imports("gone.dll"))}), {MissingLibrary, "gone.dll"}));
    }

    void aDownloadInAFolderIsNamedAndCuresNothing() {
        TempFolder folder;
        folder.write("bad.jar", badJar());
        folder.write("backup.zip", ZipBuilder().add("gone.dll", dll().bytes()));
        folder.write("backup.tgz", TarBuilder().add("gone.dll", dll().bytes()).bytes(Codec::Gzip));
        folder.write("setup.msi", std::string(500, 'x'));
        folder.write("src.zip", ZipBuilder().add("A.java", "class A {}"));
        folder.write("app.log.gz", compressed("Started", Codec::Gzip));
        const Report report = judge({folder.path()});
        EXPECT(findsOnly(report, {MissingLibrary, "gone.dll"}));
        EXPECT(mentions(joined(report.notChecked, "\n"), {"backup.zip", "backup.tgz", "setup.msi"}));
        EXPECT(omits(joined(report.notChecked, "\n"), {"src.zip", "app.log"}));
    }

    void wildcardsAreExpanded() {
        TempFolder folder;
        const std::string bad = folder.write("lib/bad.jar", badJar());
        const std::string good = folder.write("lib/good.jar", goodJar());
        folder.write("lib/README", "Notes");
        folder.write("lib/old/cut.jar", "");
        for (const char* pattern : {"lib/*", "lib/*.jar", "l*/*d.jar"}) {
            const Report report = judge({folder.path(pattern)});
            EXPECT(findsOnly(report, {MissingLibrary, "gone.dll"}));
            QVERIFY(report.inputs.size() == 2 && samePath(report.inputs[0], bad) &&
                    samePath(report.inputs[1], good));
        }
        EXPECT(mentions(refusalOf(onCleanWindows({folder.path("lib/*.whl")})), {"*.whl", "matches no"}));

        folder.write("7z/a.7z", TarBuilder().add("bad.dll", badDll()).as7z());
        folder.write("rar/a.rar", rarWith("bad.dll", badDll()));
        folder.write("rar/notes.log.gz", compressed("Notes", Codec::Gzip));
        EXPECT(judgesBadDll(folder.path("7z/*"), "a.7z!/bad.dll"));
        EXPECT(judgesBadDll(folder.path("rar/*"), "a.rar!/bad.dll"));
        QCOMPARE(judge({folder.path("rar/*")}).inputs.size(), 1U);
    }

    void aClassPathIsTakenApart() {
        TempFolder folder;
        const std::string separator(1, QDir::listSeparator().toLatin1());
        const std::string bad = folder.write("bad.jar", badJar());
        folder.write("lib/cure.jar", ZipBuilder().add("gone.dll", dll().bytes()));
        folder.write("lib/stray.dll", dll().imports("other.dll"));
        EXPECT(isSilent(judge({bad + separator + folder.path("lib/*")})));
        EXPECT(findsOnly(judge({bad + ';' + folder.path("lib/cure.jar") + ';' + folder.path("typo.jar")}),
                         {UnreadFile, "typo.jar", {"class path"}, Severity::Warning}));
        EXPECT(judgesBadDll(folder.write("a;b.jar", badJar()), "a;b.jar!/"));
    }

    void aPathIntoAnArchiveAsksAboutThatPart() {
        TempFolder folder;
        ZipBuilder jar = badJar().add("natives/user.dll", jniDll().imports("helper.dll").bytes());
        jar.add("natives/helper.dll", dll().bytes()).add("arm/user.dll", jniDll(Cpu::Arm64).bytes());
        const std::string path =
            folder.write("my app.war", ZipBuilder().add("in.jar", jar.bytes())) + "!/in.jar!/";
        EXPECT(judgesBadDll(path + "natives/bad.dll", "natives/bad.dll"));
        EXPECT(judgesBadDll(path + "natives", "natives/bad.dll"));
        EXPECT(judgesBadDll("jar:file:/" + renamed(path.substr(path.starts_with('/') ? 1 : 0), " ", "%20") +
                                "natives/bad.dll",
                            "bad.dll"));
        EXPECT(judgesBadDll(path, "natives/bad.dll"));
        EXPECT(judgesBadDll("jar:nested:/" +
                                renamed(path.substr(path.starts_with('/') ? 1 : 0), "war!/in", "war/!%69n") +
                                "natives/bad.dll",
                            "bad.dll"));
        const Report user = judge({path + "natives/user.dll"});
        EXPECT(isSilent(user));
        QVERIFY(moduleNamed(user, "helper.dll") != nullptr && moduleNamed(user, "bad.dll") == nullptr);
        QCOMPARE(toString(predict({.inputs = {path + "arm/user.dll"}}).platform), "windows-arm64");
        EXPECT(
            mentions(refusalOf(onCleanWindows({path + "bad.dll"})), {"no library there", "natives/bad.dll"}));
    }

    void aDllThatIsZerosAfterItsHeadersIsDamaged() {
        TempFolder folder;
        std::string bytes = jniDll().imports("kernel32.dll").bytes();
        const std::size_t headers = 512;
        std::fill(bytes.begin() + headers, bytes.end(), '\0');
        EXPECT(findsOnly(judge({folder.write("a.dll", bytes)}), {DamagedFile, "a.dll", {"zeros"}}));
    }
};

LOADLENS_TEST(WrappersTest)
#include "wrappers_test.moc"
