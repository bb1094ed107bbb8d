#include "stated_zip.h"

#include "support/fake_windows.h"
#include "support/suite.h"
#include "system/child_folder.h"
#include "system/disk.h"
#include "system/disk_watch.h"

#include <loadlens/inspect.h>
#include <loadlens/share.h>

#include <QDir>
#include <QDirIterator>

#include <array>

#ifdef _WIN32
#include <windows.h>
#else
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#endif

using namespace loadlens;
using namespace loadlens::test;

namespace {

#ifdef _WIN32
constexpr const char* tempVariable = "TMP";
#else
constexpr const char* tempVariable = "TMPDIR";
#endif

int filesBelow(const std::string& folder) {
    int count = 0;
    for (QDirIterator files(QString::fromStdString(folder), QDir::Files | QDir::Hidden | QDir::System,
                            QDirIterator::Subdirectories);
         files.hasNext(); files.next())
        ++count;
    return count;
}

/// The Error of a check, with `act` called as each step of that name begins.
template <typename Act>
std::string errorWith(const Request& request, std::string_view wanted, Act act,
                      const std::stop_token& stop = {}) {
    return errorOf([&] {
        inspect(request, [&](std::string_view step, double) { step == wanted ? act() : void(); }, stop);
    });
}

#ifndef _WIN32
/// Makes this thread obey file permissions while it lives, as root otherwise does not.
class WithoutPrivilege {
public:
    WithoutPrivilege() {
        ::syscall(SYS_capget, &header_, before_.data());
        auto fewer = before_;
        fewer[0].effective = 0;
        ::syscall(SYS_capset, &header_, fewer.data());
    }
    WithoutPrivilege(const WithoutPrivilege&) = delete;
    WithoutPrivilege& operator=(const WithoutPrivilege&) = delete;
    ~WithoutPrivilege() { ::syscall(SYS_capset, &header_, before_.data()); }

private:
    __user_cap_header_struct header_ = {_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> before_ = {};
};

void cutShort(const std::string& path) {
    QVERIFY(::truncate(path.c_str(), 0) == 0);
}

volatile std::sig_atomic_t hostFaults = 0;

void hostHandler(int /*signal*/, siginfo_t* info, void* /*context*/) {
    hostFaults = hostFaults + 1;
    if (::mmap(info->si_addr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        std::abort();
}

Check cutFilesAreNamed() {
    TempFolder folder;
    const std::string loose = folder.write("top.dll", dll().imports("dep.dll"));
    folder.write("dep.dll", dll());
    const std::string jar = folder.write("a.jar", ZipBuilder().add("a.dll", dll().bytes()));
    for (const auto& [input, step] : {std::pair{loose, "Resolving"}, {jar, "Unpacking"}}) {
        const auto cut = [path = input] { cutShort(path); };
        if (Check named = mentions(errorWith(onCleanWindows({input}), step, cut), {input, "cut short"});
            !named.passed())
            return named;
    }
    return {};
}

Check aCutReportIsNotCalledDamaged() {
    TempFolder folder;
    const std::string path = folder.write("report.json", renderJson(Report()));
    const auto cutAndParse = [&](std::string_view bytes) {
        cutShort(path);
        return parseReport(bytes);
    };
    return mentions(errorOf([&] { parseNamedFile(path, "cannot read it", cutAndParse); }),
                    {path, "cut short"});
}

Check faultsOfTheHostReachItsHandler() {
    TempFolder folder;
    QFile own(QString::fromStdString(folder.write("own", "x")));
    const volatile uchar* byte = own.open(QIODevice::ReadOnly) ? own.map(0, 1) : nullptr;
    cutShort(folder.path("own"));
    struct sigaction host = {};
    struct sigaction before = {};
    struct sigaction after = {};
    host.sa_sigaction = hostHandler;
    host.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &host, &before);
    const std::string error = errorWith(onCleanWindows({folder.write("a.dll", dll())}), "Resolving",
                                        [&] { [[maybe_unused]] const uchar value = *byte; });
    ::sigaction(SIGBUS, &before, &after);
    return {!error.empty()                      ? error
            : hostFaults != 1                   ? "the host's handler was not called"
            : after.sa_sigaction != hostHandler ? "the host's handler was not put back"
                                                : ""};
}

Check pipesAndDevicesAreRefused() {
    TempFolder folder;
    const std::string pipe = folder.prepare("lib/pipe.dll");
    ::mkfifo(pipe.c_str(), 0600);
    for (const std::string& input : {pipe, folder.symlink("zero.jar", "/dev/zero")})
        if (Check named = mentions(refusalOf({.inputs = {input}}), {input, "device or pipe"});
            !named.passed())
            return named;
    folder.write("lib/top.dll", dll().imports("pipe.dll"));
    return findsOnly(predict(onCleanWindows({folder.path("lib")})),
                     {FindingCode::DamagedFile, "pipe.dll", {"device or pipe"}});
}

Check linkLoopsAreNamed() {
    TempFolder folder;
    const std::string loop = folder.symlink("a.dll", "b.dll");
    folder.symlink("b.dll", "a.dll");
    folder.symlink("again", ".");
    folder.write("sound.dll", dll());
    const Report report = predict(onCleanWindows({folder.path()}));
    if (Check silent = isSilent(report); !silent.passed())
        return silent;
    const Check skipped = mentions(joined(report.notChecked, "\n"), {loop, "symbolic links"});
    return skipped.passed() ? mentions(refusalOf({.inputs = {loop}}), {loop, "symbolic links"}) : skipped;
}

Check unreadableFoldersAreNamed() {
    TempFolder folder;
    const std::string sound = folder.write("sound.dll", dll());
    const std::string file = folder.write("locked.dll", dll());
    const std::string locked = folder.makeFolder("locked");
    ::chmod(file.c_str(), 0);
    ::chmod(locked.c_str(), 0);
    const WithoutPrivilege asAnyUser;
    for (const std::string& input : {file, locked})
        for (const std::string& message : {refusalOf(onCleanWindows({sound, input})),
                                           joined(predict(onCleanWindows({folder.path()})).notChecked, "\n")})
            if (Check named = mentions(message, {input, "Permission denied"}); !named.passed())
                return named;
    return {};
}
#endif

} // namespace

// moc does not know which system it builds for, so each slot exists on both.
#ifdef _WIN32
#define EXPECT_ON_LINUX(check) QSKIP("only Linux has these")
#else
#define EXPECT_ON_LINUX(check) EXPECT(check)
#endif

/// Disks and folders that misbehave, and what a check leaves on them.
class DiskTroubleTest : public QObject {
    Q_OBJECT

private slots:
    void aFileCutShortDuringTheCheck() { EXPECT_ON_LINUX(cutFilesAreNamed()); }
    void aNamedFileCutShortWhileItIsParsed() { EXPECT_ON_LINUX(aCutReportIsNotCalledDamaged()); }
    void theHostKeepsItsHandler() { EXPECT_ON_LINUX(faultsOfTheHostReachItsHandler()); }
    void pipesAndDevices() { EXPECT_ON_LINUX(pipesAndDevicesAreRefused()); }
    void linkLoops() { EXPECT_ON_LINUX(linkLoopsAreNamed()); }
    void unreadableFolders() { EXPECT_ON_LINUX(unreadableFoldersAreNamed()); }

    void aLostPageReadsAsZerosAndIsTold() {
        TempFolder folder;
        const std::string path = folder.write("remote.dll", std::string(100'000, 'x'));
        int byte = -1;
        const auto readLostPage = [&] {
            const Mapping mapping = openFile(path).mapping;
            const std::uint8_t* address = mapping.data.get() + 70'000;
#ifdef _WIN32
            // Windows lets nobody cut a mapped file short; this is what a lost network drive raises.
            const std::array<ULONG_PTR, 3> details = {0, reinterpret_cast<ULONG_PTR>(address), 0xC000020C};
            RaiseException(EXCEPTION_IN_PAGE_ERROR, 0, details.size(), details.data());
#else
            cutShort(path);
#endif
            return byte = *address;
        };
        EXPECT(mentions(errorOf([&] { watchingReads(readLostPage); }), {"remote.dll", "cut short"}));
        QCOMPARE(byte, 0);
    }

    void aLinkLoopInAnArchive() {
        TempFolder folder;
        const auto jar = folder.write(
            "a.zip", StatedZip{.names = {"loop.dll"}, .start = "loop.dll", .size = 8, .links = true}.bytes());
        Request request =
            onCleanWindows({jar, folder.write("b.jar", ZipBuilder().add("b.dll", dll().bytes()))});
        request.preloads = {jar + "!/loop.dll"};
        EXPECT(findsOnly(predict(request), {FindingCode::DamagedFile, "loop.dll", {"loop of links"}}));
    }

    void pipMakesAFileOfALink() {
        TempFolder folder;
        const auto wheel = folder.write(
            "a.whl", StatedZip{.names = {"link.dll"}, .start = "b.dll", .size = 5, .links = true}.bytes());
        const auto other =
            folder.write("b.whl", ZipBuilder().add("b.dll", dll().imports("link.dll").bytes()));
        EXPECT(findsOnly(predict(onCleanWindows({wheel, other})), {FindingCode::DamagedFile, "link.dll"}));
    }

    void entryNamesWriteNothing() {
        TempFolder folder;
        const ScopedVariable temp(tempVariable, folder.makeFolder("a/b/temp"));
        ZipBuilder jar;
        for (const std::string& name : {std::string("../../up.dll"), std::string(R"(..\back.dll)"),
                                        std::string("C:/drive.dll"), folder.path("absolute.dll")})
            jar.add(name, dll().bytes());
        const std::string input = folder.write("a/b/c/a.jar", jar);
        const Report report = predict(onCleanWindows({input}));
        QVERIFY(report.verdict == Verdict::Loads);
        for (const char* name : {"up.dll", "back.dll", "drive.dll", "absolute.dll"}) {
            QVERIFY(moduleNamed(report, name) != nullptr);
            EXPECT(mentions(*moduleNamed(report, name)->path, {input + "!/"}));
            EXPECT(omits(*moduleNamed(report, name)->path, {".."}));
        }
        QCOMPARE(filesBelow(folder.path()), 1);
    }

    void aTempFileIsPrivateAndGoesWithItsMapping() {
        TempFolder folder;
        const ScopedVariable temp(tempVariable, folder.path());
        {
            const Mapping space = allocateInTempFile(mebibyte);
            space.span().back() = 1;
            // Linux has removed its name already, and Windows lets nobody else open it.
            for (const QFileInfo& file :
                 QDir(QString::fromStdString(folder.path())).entryInfoList(QDir::Files))
                QVERIFY(!QFile(file.filePath()).open(QIODevice::ReadOnly));
        }
        QCOMPARE(filesBelow(folder.path()), 0);
    }

    void aChildsFolderIsPrivateAndGoesWithItsOwner() {
        TempFolder folder;
        const ScopedVariable temp(tempVariable, folder.path());
        {
            const ChildFolder child;
            child.write("lib/a.dll", "bytes");
            QCOMPARE(filesBelow(folder.path()), 1);
#ifndef _WIN32
            struct stat status = {};
            QCOMPARE(stat(child.path().c_str(), &status), 0);
            QCOMPARE(status.st_mode & ACCESSPERMS, mode_t{S_IRWXU});
#endif
        }
        QVERIFY(QDir(QString::fromStdString(folder.path())).isEmpty());
    }

    void aCancelledCheckLeavesNothing() {
        TempFolder folder;
        const auto jar = folder.write("a.jar", StatedZip{{"a.dll"}, dll().bytes(), 600 * mebibyte}.bytes());
        {
            const ScopedVariable temp(tempVariable, folder.path("absent"));
            EXPECT(
                mentions(refusalOf(onCleanWindows({jar})), {"cannot unpack into", "absent", tempVariable}));
        }
        const ScopedVariable temp(tempVariable, folder.makeFolder("temp"));
        std::stop_source stop;
        const auto cancel = [&] { stop.request_stop(); };
        QCOMPARE(errorWith(onCleanWindows({jar}), "Unpacking", cancel, stop.get_token()),
                 std::string("cancelled"));
        QCOMPARE(filesBelow(folder.path("temp")), 0);
    }
};

LOADLENS_TEST(DiskTroubleTest)
#include "disk_trouble_test.moc"
