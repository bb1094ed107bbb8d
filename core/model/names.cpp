#include <loadlens/gpu.h>

#include <array>

namespace loadlens {
namespace {

template <typename Enum, typename Row, std::size_t Size>
const Row& rowOf(Enum value, const std::array<Row, Size>& rows) {
    return rows.at(static_cast<std::size_t>(value));
}

struct Names {
    std::string_view json;
    std::string_view human;
};

// Each table is in the order of its enum.
constexpr auto searchRules = std::to_array<Names>({
    {"full-path", "full path"},
    {"already-loaded", "already loaded"},
    {"preloaded", "loaded first"},
    {"supplied-by-host", "supplied by the host"},
    {"rpath", "RPATH"},
    {"ld-library-path", "LD_LIBRARY_PATH"},
    {"runpath", "RUNPATH"},
    {"ld-cache", "ld.so.cache"},
    {"default-folder", "default folders"},
    {"dot-local", ".local redirection"},
    {"api-set", "API set"},
    {"side-by-side", "side-by-side assembly"},
    {"known-dll", "KnownDLLs"},
    {"library-folder", "the library's folder"},
    {"program-folder", "the program's folder"},
    {"added-folder", "added DLL folders"},
    {"system-folder", "the system folder"},
    {"windows-folder", "the Windows folder"},
    {"current-folder", "the current folder"},
    {"path", "PATH"},
    {"java-library-path", "java.library.path"},
    {"dyld-library-path", "DYLD_LIBRARY_PATH"},
    {"shared-cache", "the dyld shared cache"},
    {"runtime-folder", "the runtime's own search"},
    {"app-package", "the app's libraries"},
});

constexpr auto outcomes = std::to_array<Names>({
    {"chosen", "chosen"},
    {"absent", "no such file"},
    {"unreadable", "cannot be read"},
    {"wrong-architecture", "built for another CPU"},
    {"damaged", "damaged"},
    {"refused", "refused"},
    {"outranked", "outranked"},
    {"unrecorded", "not in the snapshot"},
});

template <typename... Text>
constexpr auto words(Text... text) {
    return std::array{std::string_view(text)...};
}

} // namespace

std::string_view toString(Verdict verdict) {
    return rowOf(verdict, words("loads", "fails", "unknown"));
}

std::string_view toString(ModuleStatus status) {
    return rowOf(status, words("found", "system", "missing", "rejected", "unknown"));
}

std::string_view toString(EdgeKind kind) {
    return rowOf(kind, words("required", "delayed", "weak", "forwarded", "run-time"));
}

std::string_view toString(Severity severity) {
    return rowOf(severity, words("error", "warning", "note"));
}

std::string_view toString(Certainty certainty) {
    return rowOf(certainty, words("proven", "likely", "possible"));
}

std::string_view toString(Owner owner) {
    return rowOf(owner, words("user", "publisher"));
}

std::string_view toString(HostKind kind) {
    return rowOf(kind, words("generic", "java", "python", "program", "node", "dotnet", "android"));
}

std::string_view toString(MachineKind kind) {
    return rowOf(kind, words("this", "root", "clean", "snapshot"));
}

std::string_view toString(FindingCode code) {
    return rowOf(code,
                 words("missing-library", "unreachable-library", "shadowed-library", "missing-symbol",
                       "missing-version", "wrong-architecture", "wrong-libc", "damaged-file",
                       "runtime-too-old", "builder-only-runtime", "os-too-old", "no-native-for-platform",
                       "blocked-by-policy", "not-on-library-path", "managed-assembly", "build-error",
                       "initialization-failed", "out-of-memory", "already-loaded", "load-failed",
                       "path-outside-code-page", "driver-too-old", "no-kernel-image", "mixed-install",
                       "no-gpu", "jni-mismatch", "static-tls", "unread-file", "wrong-release", "wrong-option",
                       "needs-run", "native-crash", "not-recorded", "platform-lost", "new-requirement",
                       "function-gone", "path-too-long", "page-alignment"));
}

std::string_view toString(Dialect dialect) {
    return rowOf(dialect,
                 words("any", "cmd", "powershell", "sh", "java-option", "java", "python", "maven", "gradle"));
}

std::string_view describe(Dialect dialect) {
    return rowOf(dialect,
                 words("", "cmd", "PowerShell", "sh", "Java option", "Java", "Python", "Maven", "Gradle"));
}

std::string_view toString(FixEffect effect) {
    return rowOf(effect, words("unchecked", "cures", "helps", "settles"));
}

std::string_view toString(Observed observed) {
    return rowOf(observed, words("unknown", "loaded", "not-loaded", "elsewhere", "unpredicted"));
}

std::string_view toString(RunKind kind) {
    return rowOf(kind, words("try", "trace"));
}

std::string_view toString(RunEnding ending) {
    return rowOf(ending, words("loaded", "refused", "exited", "crashed", "timed-out", "stopped"));
}

std::string_view toString(DriverState state) {
    return rowOf(state, words("unknown", "working", "absent", "stub", "mismatch", "no-device", "failed",
                              "unreachable"));
}

std::string_view toString(GpuMachine::Source source) {
    return rowOf(source, words("none", "driver", "nvidia-smi", "collect_env"));
}

std::string_view toString(SearchRule rule) {
    return rowOf(rule, searchRules).json;
}

std::string_view toString(Outcome outcome) {
    return rowOf(outcome, outcomes).json;
}

std::string_view describe(SearchRule rule) {
    return rowOf(rule, searchRules).human;
}

std::string_view describe(Observed observed) {
    return rowOf(observed, words("", "loaded", "not loaded", "another copy loaded", "loaded, not predicted"));
}

std::string_view describe(const Attempt& attempt) {
    return attempt.reason.empty() ? rowOf(attempt.outcome, outcomes).human : attempt.reason;
}

} // namespace loadlens
