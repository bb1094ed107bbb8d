#include "support/fake_root.h"
#include "support/macho_builder.h"
#include "support/suite.h"

using namespace loadlens;
using namespace loadlens::test;

namespace {

using Linkage = MachOBuilder::Linkage;

class Mac : public FakeRoot {
public:
    explicit Mac(const std::string& version = "26.1") {
        write("System/Library/CoreServices/SystemVersion.plist",
              "<key>ProductVersion</key>\n<string>" + version + "</string>");
    }

    std::string add(const std::string& relative, const MachOBuilder& file) {
        return write(relative, file.bytes());
    }
    Report check(const std::string& relative) { return predict(request(path(relative))); }
    /// As if the program called dlopen.
    Report open(const std::string& relative, const std::string& program) {
        Request asked = request(path(relative));
        asked.host = path(program);
        return predict(asked);
    }
};

Verdict verdictOn(const std::string& version, const MachOBuilder& file) {
    Mac mac(version);
    mac.add("liba.dylib", file);
    return mac.check("liba.dylib").verdict;
}

} // namespace

/// dyld's rules as its source states them. The cases that start with "apple" restate those of the same name
/// among dyld's own tests. No real dyld is at hand.
class DyldTest : public QObject {
    Q_OBJECT

private slots:
    void aLibrarySearchesTheRunPathsOfWhoeverLeadsTheWalkToIt() {
        Mac mac;
        mac.add("app/deep/libc.dylib", {});
        mac.add("app/libb.dylib", {.needs = {{"@rpath/libc.dylib"}}});
        mac.add("app/liba.dylib", {.needs = {{"@loader_path/libb.dylib"}}, .rpaths = {"@loader_path/deep"}});
        mac.add("app/ab.dylib", {.needs = {{"@loader_path/liba.dylib"}, {"@loader_path/libb.dylib"}}});
        mac.add("app/ba.dylib", {.needs = {{"@loader_path/libb.dylib"}, {"@loader_path/liba.dylib"}}});
        EXPECT(isSilent(mac.check("app/ab.dylib")));
        EXPECT(fails(mac.check("app/ba.dylib")));
    }

    void aDeepNeedOfTheFirstBranchComesBeforeANeedOfTheSecond() {
        Mac mac;
        mac.add("app/deep/libx.dylib", {.installName = "@rpath/libx.dylib"});
        mac.add("app/liba2.dylib", {.needs = {{"@rpath/libx.dylib"}}, .rpaths = {"@loader_path/deep"}});
        mac.add("app/liba.dylib", {.needs = {{"@loader_path/liba2.dylib"}}});
        mac.add("app/libb.dylib", {.needs = {{"@rpath/libx.dylib"}}});
        mac.add("app/ab.dylib", {.needs = {{"@loader_path/liba.dylib"}, {"@loader_path/libb.dylib"}}});
        mac.add("app/ba.dylib", {.needs = {{"@loader_path/libb.dylib"}, {"@loader_path/liba.dylib"}}});
        EXPECT(isSilent(mac.check("app/ab.dylib")));
        EXPECT(fails(mac.check("app/ba.dylib")));
    }

    void headerRulesDependOnTheReleaseAndTheSdk() {
        const auto withSdk = [](MachOBuilder file, std::uint32_t major, std::uint32_t minor = 0) {
            file.sdk = major;
            file.sdkMinor = minor;
            return file;
        };
        const MachOBuilder twoRunPaths{.rpaths = {"/a", "/a"}};
        const MachOBuilder twoLinks{.needs = {{"/usr/lib/libz.1.dylib"}, {"/usr/lib/libz.1.dylib"}}};
        const MachOBuilder noUuid{.hasUuid = false};
        const MachOBuilder writable{.constantsFlags = 0};
        struct Row {
            std::string version;
            MachOBuilder file;
            bool loads = false;
        };
        int index = 0;
        for (const Row& row : std::vector<Row>{{"15.3", withSdk(twoRunPaths, 0), true},
                                               {"15.4", withSdk(twoRunPaths, 0), false},
                                               {"15.4", withSdk(twoRunPaths, 15, 2), true},
                                               {"15.4", withSdk(twoRunPaths, 15, 4), false},
                                               {"26.0", withSdk(twoRunPaths, 15, 4), true},
                                               {"26.0", withSdk(twoRunPaths, 26), false},
                                               {"26.0", withSdk(twoRunPaths, 0), false},
                                               {"14.7", withSdk(twoLinks, 15), true},
                                               {"15.5", withSdk(twoLinks, 15), false},
                                               {"26.0", withSdk(twoLinks, 15), true},
                                               {"26.0", withSdk(twoLinks, 26), false},
                                               {"26.0", withSdk(noUuid, 11), true},
                                               {"26.0", withSdk(noUuid, 12), false},
                                               {"15.0", withSdk(noUuid, 12), true},
                                               {"26.0", withSdk(writable, 15), true},
                                               {"26.0", withSdk(writable, 26), false},
                                               {"26.0", withSdk({.constantsFlags = 0x10}, 26), true}})
            QVERIFY2((verdictOn(row.version, row.file) == Verdict::Loads) == row.loads,
                     std::to_string(++index).c_str());
    }

    void theSearchGoesOnPastARefusedHeader() {
        Mac mac;
        mac.add("app/bad/libb.dylib", {.hasUuid = false});
        const auto good = mac.add("app/good/libb.dylib", {});
        mac.add("app/liba.dylib",
                {.needs = {{"@rpath/libb.dylib"}}, .rpaths = {"@loader_path/bad", "@loader_path/good"}});
        EXPECT(resolves(mac.check("app/liba.dylib"), "@rpath/libb.dylib", good));
    }

    void aBundleCanBeOpenedButNotLinked() {
        Mac mac;
        mac.add("app/b.so", {.bundle = true});
        mac.add("app/liba.dylib", {.needs = {{"@loader_path/b.so"}}});
        EXPECT(isSilent(mac.check("app/b.so")));
        EXPECT(findsOnly(mac.check("app/liba.dylib"),
                         {FindingCode::DamagedFile, "b.so", {"bundle", "-dynamiclib"}}));
    }

    void arm64eIsNotForOrdinaryPrograms() {
        Mac mac;
        mac.add("only.dylib", {.arm64e = true});
        mac.write("both.dylib", universal({{.arm64e = true}, {}}));
        EXPECT(
            findsOnly(mac.check("only.dylib"), {FindingCode::WrongArchitecture, "only.dylib", {"arm64e"}}));
        EXPECT(isSilent(mac.check("both.dylib")));
    }

    void notEveryNameOfTheSystemExists() {
        QVERIFY(verdictOn("26.0", {.needs = {{"/usr/lib/libomp.dylib"}}}) == Verdict::Fails);
        QVERIFY(verdictOn("26.0", {.needs = {{"/usr/lib/libicucore.A.dylib"},
                                             {"/usr/lib/system/libdyld.dylib"}}}) == Verdict::Loads);
        const MachOBuilder oldPython{
            .needs = {{"/System/Library/Frameworks/Python.framework/Versions/2.7/Python"}}};
        QVERIFY(verdictOn("12.2", oldPython) == Verdict::Loads);
        QVERIFY(verdictOn("12.3", oldPython) == Verdict::Fails);
        QVERIFY(verdictOn("26.0", {.needs = {{"@rpath/Mine.framework/Mine"}},
                                   .rpaths = {"/System/Library/Frameworks"}}) == Verdict::Fails);
    }

    void onlyAFrameworksOwnFileFallsBackOnTheFrameworkFolders() {
        Mac mac;
        const auto framework = mac.add("Library/Frameworks/F.framework/Versions/A/F", {});
        const auto plain = mac.add("usr/local/lib/libin.dylib", {});
        const std::vector<MachOBuilder::Need> needs = {{"/gone/F.framework/Versions/A/F"},
                                                       {"/gone/F.framework/Libraries/libin.dylib"}};
        mac.add("old.dylib", {.needs = needs, .sdk = 13});
        mac.add("new.dylib", {.needs = needs, .sdk = 14});
        EXPECT(resolves(mac.check("old.dylib"), needs[0].name, framework));
        EXPECT(resolves(mac.check("old.dylib"), needs[1].name, plain));
        EXPECT(fails(mac.check("new.dylib")));
    }

    void appleRpathExecutableAndLoader() {
        for (const std::string rpath :
             {"@executable_path", "@executable_path/", "@loader_path", "@loader_path/"}) {
            Mac mac;
            const auto wanted = mac.add("app/librel.dylib", {});
            mac.add("app/other/libfoo.dylib", {.needs = {{"@rpath/librel.dylib"}}, .rpaths = {"/junk/"}});
            mac.add("app/main", {.needs = {{"/app/other/libfoo.dylib"}}, .rpaths = {rpath}, .program = true});
            EXPECT(resolves(mac.check("app/main"), "@rpath/librel.dylib", wanted));
        }
    }

    void appleRpathWeakMissingAndStaticWeakLink() {
        Mac mac;
        mac.add("libfoo.dylib",
                {.needs = {{"@rpath/libmissing.dylib", {"_a?"}, Linkage::Weak}}, .rpaths = {"/"}});
        EXPECT(isSilent(mac.check("libfoo.dylib")));
    }

    void appleRpathPrevAndOverride() {
        Mac mac;
        const auto good = mac.add("app/good/libtest.dylib", {.installName = "@rpath/libtest.dylib"});
        mac.add("app/bad/libtest.dylib", {.installName = "@rpath/libtest.dylib"});
        mac.add("app/main",
                {.needs = {{"@rpath/libtest.dylib"}}, .rpaths = {"@loader_path/good"}, .program = true});
        mac.add("app/dir/libplain.dylib", {.needs = {{"@rpath/libtest.dylib"}}});
        mac.add("app/dir/libother.dylib",
                {.needs = {{"@rpath/libtest.dylib"}}, .rpaths = {"@loader_path/../bad"}});
        EXPECT(resolves(mac.open("app/dir/libplain.dylib", "app/main"), "@rpath/libtest.dylib", good));
        EXPECT(resolves(mac.open("app/dir/libother.dylib", "app/main"), "@rpath/libtest.dylib", good));
    }

    void appleFrameworkFallback() {
        const std::vector<MachOBuilder::Need> needs = {{"/Bad/CoreFoundation.framework/CoreFoundation"}};
        QVERIFY(verdictOn("26.0", {.needs = needs, .sdk = 13}) == Verdict::Loads);
        QVERIFY(verdictOn("26.0", {.needs = needs, .sdk = 14}) == Verdict::Fails);
    }

    void appleBadFile() {
        Mac mac;
        mac.write("libnota.dylib", "not a library");
        mac.add("liba.dylib", {.needs = {{"/libnota.dylib"}}});
        EXPECT(findsOnly(mac.check("liba.dylib"), {FindingCode::DamagedFile, "libnota.dylib"}));
    }

    void appleFlatLookups() {
        Mac mac;
        mac.add("main", {.exports = {"_fromMain"}, .program = true});
        mac.add("found.dylib", {.flatSymbols = {"_fromMain"}});
        mac.add("weak.dylib", {.flatSymbols = {"_gone?"}});
        mac.add("lazy.dylib", {.chainedFixups = false, .flatSymbols = {"_gone"}});
        mac.add("eager.dylib", {.flatSymbols = {"_gone"}});
        for (const auto* name : {"found.dylib", "weak.dylib", "lazy.dylib"})
            EXPECT(isSilent(mac.open(name, "main")));
        EXPECT(findsOnly(mac.open("eager.dylib", "main"),
                         {FindingCode::MissingSymbol, "eager.dylib", {"_gone"}}));
        mac.add("framed.dylib",
                {.needs = {{"/System/Library/Frameworks/Cocoa.framework/Cocoa"}}, .flatSymbols = {"_gone"}});
        EXPECT(isSilent(mac.open("framed.dylib", "main")));
        // Without its host, nothing is known of what that has.
        EXPECT(isSilent(mac.check("eager.dylib")));
    }

    void appleLazySymbolOfAnAbsentWeakLibrary() {
        const std::vector<MachOBuilder::Need> needs = {{"/libgone.dylib", {"_f"}, Linkage::Weak}};
        QVERIFY(verdictOn("26.0", {.needs = needs, .chainedFixups = false}) == Verdict::Loads);
        QVERIFY(verdictOn("26.0", {.needs = needs}) == Verdict::Fails);
    }

    void appleReExportAndUpwardLinks() {
        Mac mac;
        mac.add("libbar.dylib",
                {.needs = {{"/libfoo.dylib", {}, Linkage::Upward}, {"/libup.dylib", {}, Linkage::Upward}},
                 .exports = {"_bar"}});
        mac.add("libfoo.dylib",
                {.installName = "/libfoo.dylib", .needs = {{"/libbar.dylib", {}, Linkage::Reexport}}});
        mac.add("main", {.needs = {{"/libfoo.dylib", {"_bar"}}}, .program = true});
        EXPECT(findsOnly(mac.check("main"), {FindingCode::MissingLibrary, "libup.dylib"}));
        mac.add("libup.dylib", {});
        EXPECT(isSilent(mac.check("main")));
    }

    void appleLibraryPathBeatsTheCache() {
        Mac mac;
        const auto own = mac.add("override/libz.1.dylib", {});
        Request request =
            mac.request(mac.add("main", {.needs = {{"/usr/lib/libz.1.dylib"}}, .program = true}));
        request.searchPath = {mac.path("override")};
        EXPECT(resolves(predict(request), "/usr/lib/libz.1.dylib", own));
    }
};

LOADLENS_TEST(DyldTest)

#include "dyld_test.moc"
