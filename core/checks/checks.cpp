#include "checks/checks.h"

#include "checks/android.h"
#include "checks/copies.h"
#include "checks/glibc_rules.h"
#include "checks/other_systems.h"
#include "checks/windows_parts.h"

namespace loadlens {

Findings runChecks(const Analysis& analysis) {
    Findings findings = analysis.launch.findings;
    findings.insert(findings.end(), analysis.plan.findings.begin(), analysis.plan.findings.end());
    Copies copies(analysis);
    checkUnjudgedFiles(analysis, findings);
    checkRefusedFiles(analysis, copies, findings);
    checkLibraryPath(analysis, copies, findings);
    checkMissingLibraries(analysis, copies, findings);
    checkBindings(analysis, copies, findings);
    if (analysis.target.isWindows()) {
        checkCodePage(analysis, findings);
        checkPathLengths(analysis, findings);
        checkSmartAppControl(analysis, findings);
        checkVcRuntime(analysis, findings);
        checkContestedNames(analysis, findings);
        checkPartsOfWindows(analysis, findings);
        checkBuilderOnlyRuntimes(analysis, findings);
        checkManagedAssemblies(analysis, findings);
    }
    checkTempFolders(analysis, findings);
    checkHostRelease(analysis, findings);
    if (analysis.target.isMacOs()) {
        checkMinimumMacOs(analysis, findings);
        checkEditedSignatures(analysis, findings);
    }
    if (analysis.target.isAndroid())
        checkAndroidDevices(analysis, findings);
    if (analysis.target.platform.musl)
        checkGlibcFilesOnMusl(analysis, findings);
    checkPlatformCoverage(analysis, findings);
    checkJni(analysis, findings);
    checkJnaFunctions(analysis, findings);
    if (const Platform& platform = analysis.target.platform; platform.os == Os::Linux) {
        checkNoexecMounts(analysis, findings);
        if (!platform.musl) {
            checkStaticTls(analysis, findings);
            checkBorrowedTls(analysis, findings);
            checkCpuLevels(analysis, findings);
        }
    }
    checkOptions(analysis, findings);
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

} // namespace loadlens
