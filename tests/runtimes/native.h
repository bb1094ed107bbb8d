#pragma once

#include "oracle/real_inputs.h"
#include "oracle/wine.h"
#include "support/oracle.h"
#include "support/random.h"
#include "support/suite.h"

namespace loadlens::test {

enum class System : std::uint8_t { Linux, Windows, Windows32 };

/// Compiles C source into a library. On Windows it exports all its functions.
inline std::string compile(System system, const std::string& source,
                           const std::vector<std::string>& options = {}) {
    TempFolder scratch;
    std::vector<std::string> arguments = {"-shared", "-fPIC", "-o", scratch.path("out.bin"),
                                          scratch.write("in.c", source)};
    arguments.insert(arguments.end(), options.begin(), options.end());
    runOrThrow({system == System::Linux     ? "gcc"
                : system == System::Windows ? "x86_64-w64-mingw32-gcc"
                                            : "i686-w64-mingw32-gcc",
                arguments});
    return readFile(scratch.path("out.bin"));
}

/// The option that makes a library need another, which it calls.
inline std::string standIn(System system, TempFolder& folder, const std::string& library,
                           const std::string& function) {
    if (system == System::Linux)
        return folder.write("stand-ins/" + library,
                            compile(system, "void " + function + "(void) {}", {"-Wl,-soname," + library}));
    const std::string imports = folder.prepare("stand-ins/" + library + ".a");
    runOrThrow({"x86_64-w64-mingw32-dlltool",
                {"-l", imports, "-d",
                 folder.write("stand-ins/a.def", "LIBRARY " + library + "\nEXPORTS\n" + function + '\n')}});
    return imports;
}

/// With a few bytes changed at random.
inline std::string mutated(std::string bytes, int seed) {
    Random random(seed);
    for (std::size_t left = 1 + random.below(12); left != 0; --left)
        bytes[random.below(bytes.size())] = static_cast<char>(random.percent(30) ? 0xFF : random.below(256));
    return bytes;
}

/// The real run and the report agree. `flaw` is the one problem of a broken case.
inline Check agrees(const Finished& real, const Report& report, const std::optional<Expected>& flaw,
                    const std::string& words = {}) {
    const bool works = real.status == 0 && real.output.find("it works") != std::string::npos;
    const bool mustWork = !flaw || flaw->severity != Severity::Error;
    if (works != mustWork)
        return {"the real host " + std::string(works ? "works" : "fails") + ":\n" + real.output +
                real.errors};
    if (Check said = mentions(real.output + real.errors, {words}); !said.passed())
        return said;
    return flaw ? findsOnly(report, *flaw) : isSilent(report);
}

} // namespace loadlens::test
