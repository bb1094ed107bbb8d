#pragma once

#include "machine/machine.h"

namespace loadlens {

class Runtime;

/// What differs between hosts. Loaders and checks read this, and never ask which host it is.
struct HostRules {
    /// When a missing function is noticed.
    enum class Binding : std::uint8_t { Unknown, AtLoad, AtFirstCall };

    /// As `--host` and the tables spell it.
    std::string_view name = {};
    /// For reports. A runtime that they need not tell apart is a Program.
    HostKind kind = HostKind::Program;
    /// "JVM". Empty for a host that is not installed on machines as a product.
    std::string_view product = {};
    /// What a host is called that is only assumed.
    std::string_view typicalName = "the program";
    /// It stands for any program, so nothing is known of what it has loaded or exports.
    bool isUnknownProgram = false;
    /// It was named as the host without being a runtime, so its own failure to start counts.
    bool isUsersProgram = false;

    Binding binding = Binding::Unknown;
    std::uint32_t loadFlags = 0;
    /// It resolves symbolic links before it loads, which moves $ORIGIN.
    bool resolvesLinks = false;
    bool preloadsAreGlobal = true;
    /// On Windows it names files in the ANSI code page.
    bool usesCodePage = false;
    /// Most installations have the Visual C++ runtime beside the program.
    bool bringsVcRuntime = false;
    /// A library for one release loads in any other.
    bool anyReleaseFits = false;
    /// Keys of name-lists.tsv: the libraries and the symbols that any such host has.
    std::string_view suppliedLibraries = {};
    std::string_view suppliedSymbols = {};
    /// A delayed import of this name means the host itself, whatever that is called.
    std::string_view delayedAlias = {};
    /// Where an assumed host lies on Windows.
    std::string_view typicalFolder = {};

    // The words for advice. "{}" stands for a quoted path.
    Dialect language = Dialect::Any;
    std::string_view loadCall = {};
    /// Empty for a host that finds dependencies on PATH.
    std::string_view addFolderCall = {};
    /// Corrects a common belief about where dependencies are found.
    std::string_view searchNote = {};
    std::string_view wrongCpuNoteOnWindows = {};
    /// "the JDK": what to update for a newer Visual C++ runtime, and "The JDK's" for its own.
    std::string_view installation = {};
    std::string_view possessive = {};
    std::string_view asanOptions = {};
};

/// A program that loads libraries, and what it has done before it loads ours.
struct HostProgram {
    const Runtime* runtime = nullptr;
    Host info = {};
    /// The executable that runs; null when a typical host is assumed.
    const Binary* file = nullptr;
    /// Where that executable really lies.
    std::string path = {};
    /// An alias, where only that may be started.
    std::string alias = {};
    /// A JDK's or Python's installation folder.
    std::string home = {};
    /// A Python's sys.prefix, which is its venv if it has one, and its user's base folder.
    std::string prefix = {};
    std::string userBase = {};
    /// How its launcher was taken to lead to it, where the files do not say so for certain.
    std::string guess = {};
    /// "Zulu", "Electron"; empty for an assumed one.
    std::string product = {};
    /// The number that libraries carry which are built for this very release; 0 when unknown.
    int abi = 0;
    /// Loaded by full path at start-up, in order.
    std::vector<std::string> startupLibraries = {};
    /// The one of those whose symbols are global.
    std::string globalLibrary = {};
    /// Its runtime was not found, so its own libraries are taken on trust.
    bool assumedRuntime = false;
    /// An app from the Store, for which Windows searches neither PATH nor the current folder.
    bool isPackaged = false;
    /// On Windows it resolves junctions and links before it loads.
    bool followsJunctions = false;
    /// sun.boot.library.path.
    std::string bootFolder = {};
    /// Added to the Windows search for extension modules.
    std::vector<std::string> dllFolders = {};
    std::vector<std::string> sitePackages = {};
    /// The argument of its SetDllDirectory, which Windows then searches in place of the current folder.
    std::string dllDirectory = {};
    /// What an application's launcher appends to PATH or LD_LIBRARY_PATH once it runs. glibc has read its
    /// variable by then, so there only the JVM sees it.
    std::string appendedFolder = {};

    const HostRules& rules() const;
    /// What to run.
    const std::string& command() const { return alias.empty() ? path : alias; }
    /// "java.exe", or "the JVM" for an assumed one.
    std::string name() const;
    /// Whether an assumed runtime would bring this library, or this symbol.
    bool supplies(std::string_view library) const;
    bool suppliesSymbol(std::string_view symbol) const;
};

HostProgram assumedHost(const Runtime& runtime);

/// Any executable; the launchers of runtimes are recognised, and their shims followed. None when it is no
/// sound program. Without the machine, what only its registry and variables tell is left out.
std::optional<HostProgram> readHostProgram(const std::string& path, Files& files,
                                           const Machine* target = nullptr);

/// From lines of KEY=value, as in a JDK's "release" and in pyvenv.cfg.
std::string valueOfKey(std::string_view text, std::string_view key);
/// The first fields of a Windows program's version; empty for other files.
std::string shortVersionOf(const Binary& program, std::size_t fields);

} // namespace loadlens
