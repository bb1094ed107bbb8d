#include "stated_zip.h"

#include "support/fake_windows.h"
#include "support/suite.h"
#include "support/tar_builder.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Words = std::vector<std::string>;

/// Runs the command line with 2 GB of address space and 30 s of CPU time, and after a shell command.
Finished capped(Words arguments, const std::string& first = "true", const Words& launcher = {}) {
    arguments.insert(arguments.begin(),
                     {"sh", "-c", "ulimit -v 2000000 && ulimit -t 30 && " + first + R"( && exec "$0" "$@")",
                      LOADLENS_CLI});
    arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
    return run({arguments.front(), {arguments.begin() + 1, arguments.end()}});
}

Words check(Words inputs, const std::string& command = "check") {
    inputs.insert(inputs.begin(), {command, "--platform", "windows-x86_64", "--clean"});
    return inputs;
}

Check refuses(const Finished& result, const Words& facts) {
    if (result.status != 2 || linesOf(result.errors).size() != 1)
        return {"status " + std::to_string(result.status) + ": " + result.errors +
                result.output.substr(0, 2000)};
    return mentions(result.errors, facts);
}

/// Each DLL imports the next, and the last imports `end`. Returns the first.
std::string writeChain(TempFolder& folder, std::size_t length, const std::string& end) {
    const Words names = numbered(length, ".dll");
    for (std::size_t i = 0; i < length; ++i)
        folder.write(names[i], dll().imports(i + 1 < length ? names[i + 1] : end));
    return folder.path(names.front());
}

} // namespace

/// Past each limit of docs/limits.md, the command line refuses in one line, within a cap on memory and time.
class LimitsTest : public QObject {
    Q_OBJECT

    static Finished checkJar(const std::string& bytes, const std::string& first = "true") {
        TempFolder folder;
        return capped(check({folder.write("a.jar", bytes)}), first);
    }

private slots:
    void entrySize() {
        EXPECT(refuses(checkJar(StatedZip{{"huge.dll"}, dll().bytes(), 9 * gibibyte}.bytes()),
                       {"huge.dll", "limit of 8 GiB"}));
    }

    void aLimitIsNotHiddenInTheRowOfAnotherPlatform() {
        TempFolder folder;
        const std::string usual = folder.write("a.jar", ZipBuilder().add("liba.so", library().bytes()));
        const std::string huge =
            folder.write("b.jar", StatedZip{{"huge.dll"}, dll().bytes(), 9 * gibibyte}.bytes());
        EXPECT(refuses(capped({"check", "--clean", "--strict", usual, huge}),
                       {"Windows", "huge.dll", "limit of 8 GiB"}));
        EXPECT(mentions(capped({"check", "--clean", usual, huge}).output, {"LOADS", "limit of 8 GiB"}));
    }

    void savedReportSize() {
        TempFolder folder;
        const std::string report = folder.write("a.json", "{");
        QVERIFY(QFile::resize(QString::fromStdString(report), 300 << 20));
        EXPECT(refuses(capped({"show", report}), {"256 MiB"}));
    }

    void unpackedSize() {
        for (const char* ending : {".dll", ".jar"})
            EXPECT(refuses(checkJar(StatedZip{numbered(5, ending), dll().bytes(), 7 * gibibyte}.bytes()),
                           {"limit of 32 GiB"}));
    }

    void aCompressedFileCountsTowardsTheLimits() {
        std::string bytes = dll().bytes();
        for (int depth = 0; depth < 40; ++depth)
            bytes = TarBuilder().add("inner.tar.gz", bytes).bytes(Codec::Gzip);
        EXPECT(refuses(checkJar(ZipBuilder().add("a.tgz", bytes).bytes()), {"limit of 8 archives"}));
    }

    void nesting() {
        std::string jar = ZipBuilder().add("native.dll", dll().bytes()).bytes();
        for (int depth = 1; depth < 8; ++depth)
            jar = ZipBuilder().add("inner.jar", jar).bytes();
        QCOMPARE(checkJar(jar).status, 0);
        EXPECT(refuses(checkJar(ZipBuilder().add("inner.jar", jar).bytes()), {"limit of 8 archives"}));
    }

    void archivesThatMultiply() {
        std::string jar = ZipBuilder().add("a.txt", "").bytes();
        for (int depth = 1; depth < 8; ++depth) {
            ZipBuilder outer;
            for (const auto& name : numbered(6, ".jar"))
                outer.add(name, jar);
            jar = outer.bytes();
        }
        EXPECT(refuses(checkJar(jar), {"limit of 30000 archives"}));
    }

    void filesRead() {
        TempFolder folder;
        const std::string bytes = dll().bytes();
        const Words names = numbered(30'002, ".dll");
        for (const auto& name : names)
            folder.write("lib/" + name, bytes);
        Words inputs;
        for (std::size_t first = 0; first < names.size(); first += 1000) {
            auto importer = dll();
            for (std::size_t i = first; i < std::min(first + 1000, names.size()); ++i)
                importer.imports(names[i]);
            inputs.push_back(folder.write("lib/top" + names[first], importer));
        }
        EXPECT(refuses(capped(check(inputs)), {"limit of 30000 files"}));
    }

    void listOfEntries() {
        EXPECT(refuses(checkJar(StatedZip{.names = numbered(2100, ".txt"), .commentBytes = 65'000}.bytes()),
                       {"a.jar", "limit of 128 MiB"}));
    }

    void entries() {
        TempFolder folder;
        const std::string jar = StatedZip{numbered(60'000, ".h")}.bytes();
        for (const auto& name : numbered(51, ".jar"))
            folder.write(name, jar);
        EXPECT(refuses(capped(check({folder.path()})), {"limit of 3000000 entries"}));
    }

    void libraries() {
        const std::string library = dll().bytes();
        EXPECT(refuses(checkJar(StatedZip{numbered(30'001, ".dll"), library, library.size()}.bytes()),
                       {"limit of 30000 libraries"}));
    }

    void folders() {
        TempFolder folder;
        for (const auto& name : numbered(2000, ".txt"))
            folder.write("wide/" + name, "");
        EXPECT(refuses(capped(check(Words(501, folder.path("wide")))), {"limit of 1000000 files"}));
        folder.makeFolder(joined(Words(258, "d"), "/"));
        EXPECT(refuses(capped(check({folder.path("d")})), {"limit of 256 folders"}));
    }

    void edges() {
        TempFolder folder;
        const Words names = numbered(1001, ".dll");
        PeBuilder needsAll = dll();
        for (const auto& name : names)
            needsAll.imports(name);
        const std::string bytes = needsAll.bytes();
        for (const auto& name : names)
            folder.write(name, bytes);
        EXPECT(refuses(capped(check({folder.path("0.dll")})), {"limit of 1000000 edges"}));
    }

    void placesTried() {
        TempFolder folder;
        std::string folders;
        for (const auto& name : numbered(200, ""))
            folders += folder.makeFolder(name) + ':';
        PeBuilder greedy = dll();
        for (const auto& name : numbered(1000, std::string(3000, 'x') + ".dll"))
            greedy.imports(name);
        EXPECT(refuses(capped(check({"--path", folders, folder.write("a.dll", greedy)})),
                       {"limit of 2000000 places"}));
    }

    void chainLength() {
        TempFolder folder;
        EXPECT(refuses(capped(check({writeChain(folder, 5001, "gone.dll")})), {"limit of 5000 libraries"}));
    }

    void aCycleOfThousandsIsJudgedOnASmallStack() {
        TempFolder folder;
        const std::string first = writeChain(folder, 3000, "0.dll");
        const std::string smallStack = "ulimit -s 256";
        QCOMPARE(capped(check({first}), smallStack).status, 0);
        EXPECT(refuses(capped(check({folder.path()})), {"limit of 50 inputs", "fewer at a time"}));

        folder.write("2999.dll", dll().imports("0.dll").imports("gone.dll"));
        for (const Words& command : {check({first}), check({first, "--verbose"}), check({first, "--json"}),
                                     check({first}, "tree")}) {
            const Finished result = capped(command, smallStack);
            QCOMPARE(result.status, 1);
            EXPECT(mentions(result.output, {"gone.dll"}));
        }
    }

    void aCycleOfThousandsWithAnRpathEach() {
        constexpr int first = 1000;
        constexpr int count = 3000;
        const auto name = [](int i) { return "lib" + std::to_string(first + (i % count)) + ".so"; };
        TempFolder folder;
        std::string bytes = library().needs(name(1)).rpath("$ORIGIN").linkerOptions({"-s"}).bytes();
        const auto needed = bytes.find(name(1));
        for (int i = 0; i < count; ++i)
            folder.write(name(i), bytes.replace(needed, name(i).size(), name(i + 1)));
        QCOMPARE(capped({"check", folder.path(name(0))}, "ulimit -s 256").status, 0);
        EXPECT(refuses(capped({"check", folder.path()}), {"limit of 50 inputs"}));
    }

    void aNameOfThousandsOfFolders() {
        FakeWindows pc;
        const std::string input = pc.write("a.dll", dll().imports(joined(Words(2000, "a"), "/") + ".dll"));
        QCOMPARE(capped({"check", "--root", pc.path(), input}, "ulimit -s 256").status, 1);
    }

    void ourOwnWantOfMemoryIsNoVerdict() {
        TempFolder folder;
        const std::string input = folder.write("top.dll", dll().imports("huge.dll"));
        QVERIFY(QFile::resize(QString::fromStdString(folder.write("huge.dll", dll())), 3 * gibibyte));
        EXPECT(refuses(capped(check({input})), {"not enough memory", "huge.dll"}));
    }

    void anEndlessStandardInput() {
        EXPECT(refuses(capped({"explain"}, "exec </dev/zero"), {"limit of 500 MiB"}));
    }

    void aLimitOnFileSize() {
        EXPECT(refuses(checkJar(StatedZip{{"a.dll"}, dll().bytes(), gibibyte}.bytes(), "ulimit -f 1000"),
                       {"cannot unpack into", "too large", "TMPDIR"}));
    }

    void aFullDisk() {
        TempFolder folder;
        const std::string disk = folder.makeFolder("disk");
        const std::string mount =
            "mount -t tmpfs -o size=1m none '" + disk + "' && export TMPDIR='" + disk + "'";
        const Words ownMounts = {"unshare", "--map-root-user", "--mount"};
        if (capped({"--version"}, mount, ownMounts).status != 0)
            QSKIP("this user cannot mount a small disk of its own");
        const std::string jar = folder.write("a.jar", StatedZip{{"a.dll"}, dll().bytes(), gibibyte}.bytes());
        EXPECT(refuses(capped(check({jar}), mount, ownMounts), {disk, "No space left", "TMPDIR"}));
    }
};

LOADLENS_TEST(LimitsTest)
#include "limits_test.moc"
