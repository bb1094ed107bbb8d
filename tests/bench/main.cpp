// Times `loadlens check` beside the tools that people use for the same question.

#include "stopwatch.h"

#include <loadlens/explain.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace loadlens::bench {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const std::string real = LOADLENS_REAL_INPUTS;
const std::string systemFolder = "/usr/lib/" LOADLENS_MULTIARCH;

struct Comparison {
    std::string name;
    Words inputs;
    std::string rivalName;
    Words rival;
    int rounds;
};

Words operator+(Words left, const Words& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

bool isSharedObject(const fs::directory_entry& entry) {
    if (entry.is_symlink() || entry.path().filename().string().find(".so") == std::string::npos)
        return false;
    std::string magic(4, '\0');
    std::ifstream(entry.path(), std::ios::binary).read(magic.data(), 4);
    return magic == "\177ELF";
}

/// The first ones by name, so that a machine always gives the same set.
Words systemLibraries(std::size_t count) {
    Words paths;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(systemFolder, ignored))
        if (isSharedObject(entry))
            paths.push_back(entry.path().string());
    std::ranges::sort(paths);
    paths.resize(std::min(count, paths.size()));
    return paths;
}

Comparison besideLdd(const std::string& name, const Words& inputs, int rounds) {
    return {name, inputs, "ldd -r", Words{"ldd", "-r"} + inputs, rounds};
}

std::vector<Comparison> comparisons(const std::string& scratch) {
    const Words libraries = systemLibraries(500);
    const std::string javaCpp = real + "/jars/pytorch-2.7.1-1.5.12-linux-x86_64.jar";
    const std::string djl = real + "/jars/pytorch-native-cpu-2.7.1-win-x86_64.jar";
    const std::string torch = real + "/bench/torch";
    const Words python = {"env", "PYTHONPATH=" + real + "/bench/peers", "python3"};
    std::vector<Comparison> all = {
        besideLdd("gdb", {"/usr/bin/gdb"}, 61),
        besideLdd("libQt6Widgets.so.6", {systemFolder + "/libQt6Widgets.so.6"}, 61),
        besideLdd("a Qt program", {fs::path(LOADLENS_CLI).replace_filename("loadlens-gui").string()}, 61),
        besideLdd("libcusolver.so.12", {real + "/bench/cusolver/lib/libcusolver.so.12"}, 61),
        besideLdd("libtorch_cuda.so", {real + "/libtorch-2.3.1/lib/libtorch_cuda.so"}, 15),
        besideLdd(std::to_string(libraries.size()) + " system libraries", libraries, 5),
        {"DJL's PyTorch jar", {djl}, "unzip", {"unzip", "-qo", djl, "-d", scratch}, 5},
        {"JavaCPP's PyTorch jar", {javaCpp}, "unzip", {"unzip", "-qo", javaCpp, "-d", scratch}, 5},
        {"torch for Windows",
         {torch},
         "mingw-ldd",
         python + Words{real + "/bench/peers/bin/mingw-ldd", torch + "/torch/lib/torch_python.dll",
                        "--dll-lookup-dirs", torch + "/torch/lib"},
         1},
        {"torch for Windows",
         {torch},
         "delvewheel",
         python + Words{"-m", "delvewheel", "show", real + "/bench/torch-2.7.1-cp311-cp311-win_amd64.whl"},
         3}};
    std::erase_if(all, [](const Comparison& comparison) {
        const bool absent = comparison.inputs.empty() || !fs::exists(comparison.inputs.front());
        if (absent)
            std::printf("Skipped, not on this machine: %s\n", comparison.name.c_str());
        return absent;
    });
    return all;
}

void printProcesses(const std::vector<Comparison>& all) {
    std::printf("%-24s %5s %11s %8s   %-10s %11s %8s %9s\n", "Whole processes", "runs", "loadlens", "peak",
                "beside", "time", "peak", "speed-up");
    for (const Comparison& each : all) {
        const auto result =
            measure({process(Words{LOADLENS_CLI, "check"} + each.inputs), process(each.rival)}, each.rounds);
        std::printf("%-24s %5d %8.1f ms %5.0f MB   %-10s %8.1f ms %5.0f MB %8.1fx\n", each.name.c_str(),
                    each.rounds, result[0].milliseconds, result[0].peakMegabytes, each.rivalName.c_str(),
                    result[1].milliseconds, result[1].peakMegabytes,
                    result[1].milliseconds / result[0].milliseconds);
        std::fflush(stdout);
    }
}

void printCalls(const std::vector<Comparison>& all) {
    std::printf("\n%-24s %5s %11s %8s\n", "inspect() alone", "runs", "time", "modules");
    for (const Comparison& each : all) {
        std::size_t modules = 0;
        const auto result =
            measure({call([&] { modules = inspect({.inputs = each.inputs}).modules.size(); })}, each.rounds);
        std::printf("%-24s %5d %8.1f ms %8zu\n", each.name.c_str(), each.rounds, result[0].milliseconds,
                    modules);
    }
}

void printOtherCommands() {
    const std::string jar = real + "/jars/sqlite-jdbc-3.50.3.0.jar";
    const std::string qt = systemFolder + "/libQt6Widgets.so.6";
    std::printf("\n");
    for (const Words& words : std::vector<Words>{{"check", jar},
                                                 {"try", jar},
                                                 {"details", qt},
                                                 {"details", real + "/bench/cusolver/lib/libcusolver.so.12"},
                                                 {"trace", "--", "/usr/bin/gdb", "--version"},
                                                 {"gpu"}}) {
        const auto file =
            std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('/'); });
        if (file == words.end() || fs::exists(*file))
            std::printf("%-8s %-26s %8.1f ms\n", words[0].c_str(),
                        file == words.end() ? "" : fs::path(*file).filename().c_str(),
                        measure({process(Words{LOADLENS_CLI} + words)}, 5).front().milliseconds);
    }
}

void printLargeProgram(const std::string& scratch) {
    const std::string folder = real + "/bench/large-program";
    if (!fs::exists(folder))
        return;
    const Words java = {"--", "java", "-cp", folder + "/classes:" + folder + "/lib/*", "org.example.Server"};
    const std::string snapshot = scratch + ".llsnap";
    const auto times = measure({process(Words{LOADLENS_CLI, "check"} + java),
                                process(Words{LOADLENS_CLI, "snapshot", "-o", snapshot} + java),
                                process({LOADLENS_CLI, "check", snapshot})},
                               11);
    std::printf(
        "\nA Java command with %td jars: check %.0f ms, snapshot %.0f ms (%.1f MB), its replay %.0f ms\n",
        std::distance(fs::directory_iterator(folder + "/lib"), {}), times[0].milliseconds,
        times[1].milliseconds, static_cast<double>(fs::file_size(snapshot)) / 1e6, times[2].milliseconds);
    fs::remove(snapshot);
}

/// A preview searches for no fix, so one of a change that does nothing is the check without that search.
void printCostOfFixes() {
    const std::string torch = real + "/bench/torch/torch/lib";
    const std::string program = real + "/bench/large-program";
    const std::vector<std::pair<const char*, Request>> all = {
        {"500 system libraries", {.inputs = systemLibraries(500)}},
        {"torch's DLLs in a JVM", {.inputs = {torch}, .host = "java"}},
        {"411 jars, and a library",
         {.libraries = {"z"},
          .command = {"java", "-Djava.library.path=/nothing", "-cp",
                      program + "/classes:" + program + "/lib/*", "org.example.Server"}}}};
    std::printf("\n%-24s %11s %14s   %s\n", "Failing checks", "time", "without fixes", "first fix");
    for (const auto& [name, request] : all) {
        if (!fs::exists(request.inputs.empty() ? program : request.inputs.front()))
            continue;
        const Request plain = withChange(request, {.removedFiles = {"/nothing"}});
        Report report;
        const auto times = measure(
            {call([&, &asked = request] { report = inspect(asked); }), call([&] { inspect(plain); })}, 21);
        const auto found = problems(report);
        const bool hasFix = !found.empty() && !found.front().fixes.empty();
        std::printf("%-24s %8.1f ms %11.1f ms   %s\n", name, times[0].milliseconds, times[1].milliseconds,
                    hasFix ? std::string(toString(found.front().fixes.front().effect)).c_str() : "none");
    }
}

void printHugeEntry() {
    if (const std::string jar = real + "/bench/huge/libtorch_cuda.jar"; fs::exists(jar))
        std::printf("\nA 1.3 GB library in a jar takes %.0f MB of private memory\n",
                    peakPrivateMegabytes({LOADLENS_CLI, "check", jar}));
}

void printExplain() {
    Request request;
    while (request.errorText.size() < 50'000'000)
        request.errorText += "12:00:01.5 INFO  [worker-" + std::to_string(request.errorText.size()) +
                             "] Loaded the library of class org.example.Service from /opt/app/lib/app.jar\n";
    request.errorText += "ImportError: libGL.so.1: cannot open shared object file\n";
    std::string subject;
    const auto result = measure({call([&] { subject = explain(request).findings.front().subject; })}, 5);
    std::printf("\nexplain() finds %s in a 50 MB log in %.0f ms\n", subject.c_str(), result[0].milliseconds);
}

} // namespace
} // namespace loadlens::bench

int main() {
    try {
        const auto scratch = std::filesystem::path(LOADLENS_CLI).parent_path() / "unzipped";
        const auto all = loadlens::bench::comparisons(scratch.string());
        // Processes come first: a child's peak memory is never below its parent's.
        loadlens::bench::printProcesses(all);
        std::filesystem::remove_all(scratch);
        loadlens::bench::printOtherCommands();
        loadlens::bench::printLargeProgram(scratch.string());
        loadlens::bench::printHugeEntry();
        loadlens::bench::printCalls(all);
        loadlens::bench::printCostOfFixes();
        loadlens::bench::printExplain();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "loadlens-bench: %s\n", error.what());
        return 1;
    }
}
