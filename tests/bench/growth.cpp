// Times the command line on generated inputs of a usual size, and of ten times that size.

#include "stopwatch.h"

#include "support/class_builder.h"
#include "support/temp_folder.h"

#include <cstdio>

namespace loadlens::bench {
namespace {

using namespace test;
using Words = std::vector<std::string>;

struct Case {
    const char* name;
    std::size_t usual;
    /// Writes the input, and gives the arguments.
    std::function<Words(TempFolder&, std::size_t)> prepare;
};

Words numbered(const std::string& before, std::size_t count, const std::string& after = {}) {
    Words names(count);
    for (std::size_t i = 0; i < count; ++i)
        names[i] = before + std::to_string(i).append(after);
    return names;
}

/// Each DLL takes 20 symbols from each of the first five, and misses one of 50 libraries.
void forEachDll(std::size_t count, const std::function<void(const std::string&, const std::string&)>& add) {
    const Words names = numbered("m", count, ".dll");
    const Words missing = numbered("gone", 50, ".dll");
    const Words symbols = numbered("f", 20);
    for (std::size_t i = 0; i < count; ++i) {
        auto file = dll().exports(symbols).imports(missing[i % missing.size()]);
        for (std::size_t other = 0; other < std::min<std::size_t>(i, 5); ++other)
            file.imports(names[other], symbols);
        add(names[i], file.bytes());
    }
}

std::string jarOfDlls(TempFolder& folder, std::size_t count) {
    ZipBuilder jar;
    forEachDll(count, [&](const auto& name, const auto& bytes) { jar.add(name, bytes); });
    return folder.write("a.jar", jar);
}

Case onJar(const char* name, const Words& command) {
    return {name, 300, [command](TempFolder& folder, std::size_t count) {
                Words words = command;
                words.push_back(jarOfDlls(folder, count));
                return words;
            }};
}

Words looseDlls(TempFolder& folder, std::size_t count) {
    forEachDll(count, [&](const auto& name, const auto& bytes) { folder.write(name, bytes); });
    return {"check", folder.path()};
}

Words savedReport(TempFolder& folder, std::size_t count) {
    process({LOADLENS_CLI, "check", jarOfDlls(folder, count), "-o", folder.path("a.json")})();
    return {"show", folder.path("a.json")};
}

Words searchPath(TempFolder& folder, std::size_t count) {
    Words words = {"check", jarOfDlls(folder, 100)};
    for (const std::string& name : numbered("bin", count))
        words.insert(words.end(), {"--path", folder.makeFolder(name)});
    return words;
}

Words classPath(TempFolder& folder, std::size_t count) {
    ZipBuilder classes;
    for (const std::string& name : numbered("a/C", 200))
        classes.add(name + ".class", javaClass(name, {}));
    const std::string bytes = classes.bytes();
    Words words = {"check", jarOfDlls(folder, 10)};
    for (const std::string& name : numbered("j", count, ".jar"))
        words.push_back(folder.write(name, bytes));
    return words;
}

Words wheels(TempFolder& folder, std::size_t count) {
    const std::string module = dll().exports({"PyInit_m"}).imports("torch_cpu.dll").bytes();
    const auto torch =
        ZipBuilder().add("torch/lib/torch_cpu.dll", dll().bytes()).add("nvidia/a/bin/a.dll", dll().bytes());
    Words words = {"check", folder.write("torch.whl", torch)};
    for (const std::string& name : numbered("w", count))
        words.push_back(folder.write(name + ".whl", ZipBuilder().add(name + "/m.pyd", module)));
    return words;
}

Words missingSymbols(TempFolder& folder, std::size_t count) {
    folder.write("b.dll", dll().exports(numbered("g", count / 4)));
    return {"check", folder.write("a.dll", dll().imports("b.dll", numbered("f", count)))};
}

Words shadedClasses(TempFolder& folder, std::size_t count) {
    ZipBuilder jar;
    for (const std::string& name : numbered("shaded/a/C", count))
        jar.add(name + ".class", javaClass(name, {{"f", "()V"}}));
    jar.add("a.dll", dll().exports(numbered("Java_a_C", count, "_f")).bytes());
    return {"check", "--strict", folder.write("a.jar", jar)};
}

void print(const Case& each) {
    std::printf("%-28s %6zu", each.name, each.usual);
    for (const std::size_t count : {each.usual, 10 * each.usual}) {
        TempFolder folder;
        Words command = each.prepare(folder, count);
        command.insert(command.begin(), LOADLENS_CLI);
        const double milliseconds = measure({process(command)}, 5).front().milliseconds;
        std::printf(" %8.0f ms %4.0f MB", milliseconds, peakPrivateMegabytes(command));
    }
    std::printf("\n");
    std::fflush(stdout);
}

void printAll() {
    std::printf("\n%-28s %6s %19s %19s\n", "Growth", "usual", "at that size", "at ten times");
    for (const Case& each :
         std::vector<Case>{{"DLLs in a folder", 300, looseDlls},
                           onJar("DLLs in a jar", {"check"}),
                           onJar("  as a tree", {"tree"}),
                           onJar("  as JSON", {"check", "--json"}),
                           onJar("  as HTML with its graph", {"check", "--format", "html"}),
                           {"  from a saved report", 300, savedReport},
                           {"folders on PATH", 50, searchPath},
                           {"jars on the class path", 200, classPath},
                           {"wheels", 30, wheels},
                           {"missing symbols", 20'000, missingSymbols},
                           {"shaded JNI classes", 300, shadedClasses}})
        print(each);
}

} // namespace
} // namespace loadlens::bench

int main() {
    try {
        loadlens::bench::printAll();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "loadlens-growth-bench: %s\n", error.what());
        return 1;
    }
}
