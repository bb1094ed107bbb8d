#include "support/fake_linux.h"
#include "support/oracle.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

/// A machine whose /opt/first and /opt/second are known only to its cache.
class CachedLinux : public FakeLinux {
public:
    CachedLinux() {
        write("etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n/opt/second\n");
        write("etc/ld.so.conf.d/first.conf", "# A comment.\n/opt/first/ # Another.\n");
    }

    std::string install(const std::string& folder, Cpu cpu = Cpu::X64) {
        return write(folder + "/libdep.so.1", library("libdep.so.1").cpu(cpu));
    }

    void updateCache(const std::string& format = "new") {
        runOrThrow({findProgram("ldconfig"), {"-r", path(), "-c", format}});
    }

    Report judge(ElfBuilder top = library()) {
        return predict(request(write("home/libtop.so", top.needs("libdep.so.1"))));
    }
};

} // namespace

/// Reads caches that the real ldconfig wrote.
class LdCacheTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { NEEDS(!findProgram("ldconfig").empty(), "ldconfig"); }

    void theCacheComesBeforeTheDefaultFolders() {
        for (const char* format : {"new", "compat"}) {
            CachedLinux pc;
            const auto first = pc.install("opt/first");
            pc.install("opt/second");
            pc.install("usr/lib");
            pc.updateCache(format);
            EXPECT(isSilent(pc.judge()));
            EXPECT(resolves(pc.judge(), "libdep.so.1", first));
            EXPECT(resolvesBy(pc.judge(), "libdep.so.1", SearchRule::LdCache));
        }
    }

    void runpathComesBeforeTheCache() {
        CachedLinux pc;
        pc.install("opt/first");
        const auto own = pc.install("home");
        pc.updateCache();
        EXPECT(resolves(pc.judge(library().runpath("$ORIGIN")), "libdep.so.1", own));
    }

    void entriesForAnotherCpuArePassedOver() {
        CachedLinux pc;
        pc.install("opt/first", Cpu::X86);
        const auto fitting = pc.install("opt/second");
        pc.updateCache();
        EXPECT(resolves(pc.judge(), "libdep.so.1", fitting));
    }

    void ourCpuSaysNothingOfARoots() {
        CachedLinux pc;
        const auto plain = pc.install("opt/first");
        pc.install("opt/second/glibc-hwcaps/x86-64-v2");
        pc.updateCache();
        EXPECT(resolves(pc.judge(), "libdep.so.1", plain));

        CachedLinux onlyOptimised;
        onlyOptimised.install("usr/lib/glibc-hwcaps/x86-64-v2");
        EXPECT(
            leavesOpen(onlyOptimised.judge(), {FindingCode::MissingLibrary, "libdep.so.1", {"x86-64-v2"}}));
    }

    void onlyOneCachedPathIsTried() {
        CachedLinux pc;
        pc.install("opt/first");
        pc.install("opt/second");
        const auto fallback = pc.install("usr/lib");
        pc.updateCache();
        pc.remove("opt/first/libdep.so.1");
        EXPECT(resolves(pc.judge(), "libdep.so.1", fallback));
    }

    void aLibraryInstalledSinceTheLastUpdateIsUnreachable() {
        CachedLinux pc;
        pc.updateCache();
        pc.install("opt/first");
        EXPECT(findsOnly(pc.judge(),
                         {FindingCode::UnreachableLibrary, "libdep.so.1", {"opt/first", "ldconfig"}}));
    }

    void noDefaultLibKeepsCacheEntriesOutsideTheDefaultFolders() {
        const auto top = library().linkerOptions({"-z", "nodefaultlib"});
        CachedLinux pc;
        pc.install("usr/lib");
        pc.updateCache();
        EXPECT(fails(pc.judge(top)));
        const auto outside = pc.install("opt/first");
        pc.updateCache();
        EXPECT(resolves(pc.judge(top), "libdep.so.1", outside));
    }

    void aDamagedCacheIsIgnored() {
        CachedLinux pc;
        const auto copy = pc.install("usr/lib");
        pc.updateCache();
        pc.write("etc/ld.so.cache", readFile(pc.path("etc/ld.so.cache")).substr(0, 60));
        EXPECT(resolves(pc.judge(), "libdep.so.1", copy));
    }
};

LOADLENS_TEST(LdCacheTest)
#include "ld_cache_test.moc"
