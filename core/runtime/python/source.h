#pragma once

#include "runtime/python/conditions.h"

#include <map>

namespace loadlens::python {

/// How surely a statement runs when its module is imported, and a failure of it stops that import.
enum class Reach : std::uint8_t {
    Never,
    /// It runs, but the code goes on if it fails.
    Tolerated,
    /// It depends on a condition that only a run can tell.
    Perhaps,
    Surely,
};

/// "import a.b", or "from ..a import b, c".
struct Import {
    /// The number of leading dots.
    int level = 0;
    std::string module = {};
    std::vector<std::string> names = {};
};

/// Something that code does which bears on loading.
struct Action {
    enum class Kind : std::uint8_t { Import, Call, LoadLibrary, AddDllFolder };

    Kind kind = Kind::Import;
    Reach reach = Reach::Surely;
    Import import = {};
    /// For the call "a.f()": "f", and "a", which is empty for a plain "f()".
    std::string function = {};
    std::string qualifier = {};
    /// The library that is opened, where it is a constant; "None" for the process itself.
    std::string library = {};
};

/// What a module's source does, as far as reading it tells.
struct Source {
    /// In their order. The key is a function's name, a class's for its constructor, or empty for the top
    /// level.
    std::map<std::string, std::vector<Action>, std::less<>> actions;
    /// Its short strings without spaces, among which are the names of the libraries that it opens.
    std::vector<std::string> words;
    /// The last parts of the modules that it would import on another system, or never.
    std::vector<std::string> skippedImports;
    /// Some code of it calls ctypes or cffi to open a library, or adds a folder for DLLs.
    bool loadsByHand = false;
    /// It calls ctypes.util.find_library.
    bool asksTheMachine = false;
    /// It names RTLD_GLOBAL, by which one library's symbols serve all that follow.
    bool sharesSymbols = false;
    /// It names sys.modules, sys.meta_path or __path__, so a module may exist without a file.
    bool makesModules = false;
};

/// It is of a package's second way to its native code, through cffi, which wheels for CPython leave unbuilt.
bool isForPyPy(const Import& import);

Source readSource(std::string_view text, const Interpreter& interpreter);

} // namespace loadlens::python
