#pragma once

#include "binary/pe_file.h"

// A .NET assembly is a PE file whose tables of types and methods are defined by ECMA-335, partition II.
namespace loadlens {

/// A method that is marked [DllImport].
struct NativeImport {
    /// The search flag DllImportSearchPath.AssemblyDirectory.
    static constexpr std::uint32_t besideAssembly = 0x2;

    std::string library = {};
    std::string function = {};
    /// "A" or "W", which Windows also tries behind the name; empty for an exact spelling.
    std::string suffix = {};
    /// Of [DefaultDllImportSearchPaths].
    std::optional<std::uint32_t> searchFlags = {};
    /// The assembly's own code calls it.
    bool isCalled = false;
    /// Its name in .NET, if other assemblies can call it.
    std::string visibleName = {};

    bool mayBeCalled() const { return isCalled || !visibleName.empty(); }
};

struct Assembly {
    std::vector<NativeImport> imports = {};
    /// The names of the assemblies that it uses.
    std::vector<std::string> references = {};
    bool hasMain = false;
    /// It also holds machine code, as C++/CLI makes it.
    bool isMixed = false;
    bool prefers32Bit = false;
    /// Its code asks which OS or CPU it runs on, marks methods as being for one, or catches a missing
    /// library.
    bool testsPlatform = false;
    /// Its code finds or loads native libraries by itself.
    bool loadsByHand = false;
};

/// None unless the file has tables that can be read.
std::optional<Assembly> readAssembly(const PeFile& file);

} // namespace loadlens
