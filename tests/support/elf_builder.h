#pragma once

#include <loadlens/platform.h>

#include <string>
#include <vector>

namespace loadlens::test {

#if defined(__linux__) && defined(__x86_64__)
constexpr bool canBuildElf = true;
#else
constexpr bool canBuildElf = false;
#endif

/// Builds a small Linux binary with the real assembler and linker, so only on x86-64 Linux:
/// `library("liba.so.1").needs("libb.so.2", {"f@V1"}).runpath("$ORIGIN").bytes()`.
class ElfBuilder {
public:
    ElfBuilder(std::string soname, bool isProgram);

    /// Calls the functions, each "name" or "name@VERSION", as if it had been linked with that library.
    ElfBuilder& needs(std::string library, std::vector<std::string> functions = {});
    /// Through the PLT, so bound lazily.
    ElfBuilder& calls(const std::string& function);
    ElfBuilder& reads(const std::string& variable);
    ElfBuilder& readsIfPresent(const std::string& variable);
    /// Each is "name", "name@@DEFAULT_VERSION" or "name@HIDDEN_VERSION".
    ElfBuilder& defines(const std::vector<std::string>& symbols);

    /// An exported 32-bit variable.
    ElfBuilder& constant(const std::string& name, std::uint32_t value);
    ElfBuilder& section(const std::string& name, const std::string& contents);
    /// A thread-local variable that its code reaches at a fixed offset.
    ElfBuilder& initialExecTls(std::size_t bytes);
    /// Marks it as the linker's "-z x86-64-v3" does, but also with a level that does not exist.
    ElfBuilder& needsCpuLevel(std::size_t level);

    ElfBuilder& rpath(const std::string& folders);
    ElfBuilder& runpath(const std::string& folders);
    ElfBuilder& linkerOptions(const std::vector<std::string>& options);
    /// For a program: the objects that hold its main(), in place of an empty one.
    ElfBuilder& objects(std::vector<std::string> files);
    /// X86 or Arm64. The latter only relabels the header, which is all that a loader reads of it.
    ElfBuilder& cpu(Cpu cpu);

    [[nodiscard]] std::string bytes() const;

private:
    struct Need {
        std::string library;
        std::vector<std::string> functions;
    };

    [[nodiscard]] std::string link() const;
    [[nodiscard]] std::string standIn(const Need& need) const;

    std::string soname_;
    bool isProgram_;
    Cpu cpu_ = Cpu::X64;
    std::string assembly_;
    std::vector<std::string> versions_;
    std::vector<Need> needs_;
    std::vector<std::string> options_;
    std::vector<std::string> objects_;
};

/// An empty name leaves the soname out.
inline ElfBuilder library(std::string soname = {}) {
    return {std::move(soname), false};
}

/// Position-independent, and linked with the C library.
inline ElfBuilder program() {
    return {{}, true};
}

} // namespace loadlens::test
