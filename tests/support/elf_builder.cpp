#include "elf_builder.h"

#include "process.h"
#include "temp_folder.h"

#include <algorithm>

namespace loadlens::test {
namespace {

/// Keeps what the tools made, since random layouts ask for the same pieces again and again.
class Workshop {
public:
    std::string source(const std::string& text) {
        auto& path = made_[text];
        if (path.empty())
            path = folder_.write(std::to_string(made_.size()), text);
        return path;
    }

    std::string output(const std::string& tool, std::vector<std::string> arguments) {
        auto& path = made_[tool + ' ' + joined(arguments, " ")];
        if (path.empty()) {
            path = folder_.path(std::to_string(made_.size()));
            arguments.insert(arguments.end(), {"-o", path});
            runOrThrow({.program = tool, .arguments = arguments});
        }
        return path;
    }

private:
    TempFolder folder_;
    std::map<std::string, std::string> made_;
};

Workshop& workshop() {
    static Workshop instance;
    return instance;
}

std::string function(const std::string& name) {
    return ".text\n.globl " + name + "\n.type " + name + ", @function\n" + name + ": xor %eax, %eax\nret\n";
}

} // namespace

ElfBuilder::ElfBuilder(std::string soname, bool isProgram)
    : soname_(std::move(soname)), isProgram_(isProgram) {}

ElfBuilder& ElfBuilder::needs(std::string library, std::vector<std::string> functions) {
    for (const auto& name : functions)
        calls(name.substr(0, name.find('@')));
    needs_.push_back({std::move(library), std::move(functions)});
    return *this;
}

ElfBuilder& ElfBuilder::calls(const std::string& function) {
    assembly_ += ".text\ncall " + function + "@PLT\n";
    return *this;
}

ElfBuilder& ElfBuilder::reads(const std::string& variable) {
    assembly_ += ".data\n.dc.a " + variable + '\n';
    return *this;
}

ElfBuilder& ElfBuilder::readsIfPresent(const std::string& variable) {
    assembly_ += ".weak " + variable + '\n';
    return reads(variable);
}

ElfBuilder& ElfBuilder::defines(const std::vector<std::string>& symbols) {
    for (const auto& symbol : symbols) {
        const auto at = symbol.rfind('@');
        if (at == std::string::npos) {
            assembly_ += function(symbol);
            continue;
        }
        const auto label = "versioned" + std::to_string(assembly_.size());
        assembly_ += function(label) + ".symver " + label + ", " + symbol + ", remove\n";
        if (std::ranges::count(versions_, symbol.substr(at + 1)) == 0)
            versions_.push_back(symbol.substr(at + 1));
    }
    return *this;
}

ElfBuilder& ElfBuilder::constant(const std::string& name, std::uint32_t value) {
    assembly_ += ".section .rodata\n.globl " + name + '\n' + name + ": .long " + std::to_string(value) + '\n';
    return *this;
}

ElfBuilder& ElfBuilder::section(const std::string& name, const std::string& contents) {
    assembly_ += ".section " + name + ", \"a\"\n";
    for (const char byte : contents)
        assembly_ += ".byte " + std::to_string(static_cast<unsigned char>(byte)) + '\n';
    return *this;
}

ElfBuilder& ElfBuilder::initialExecTls(std::size_t bytes) {
    assembly_ += ".section .tbss,\"awT\",@nobits\nown: .zero " + std::to_string(bytes) +
                 "\n.text\nmov own@gottpoff(%rip), %rax\n";
    return *this;
}

ElfBuilder& ElfBuilder::needsCpuLevel(std::size_t level) {
    assembly_ +=
        ".section .note.gnu.property,\"a\"\n.align 8\n.long 4, 16, 5\n.asciz \"GNU\"\n.long 0xC0008002, 4, " +
        std::to_string(1U << (level - 1)) + ", 0\n";
    return *this;
}

ElfBuilder& ElfBuilder::rpath(const std::string& folders) {
    return linkerOptions({"--disable-new-dtags", "-rpath", folders});
}

ElfBuilder& ElfBuilder::runpath(const std::string& folders) {
    return linkerOptions({"--enable-new-dtags", "-rpath", folders});
}

ElfBuilder& ElfBuilder::linkerOptions(const std::vector<std::string>& options) {
    options_.insert(options_.end(), options.begin(), options.end());
    return *this;
}

ElfBuilder& ElfBuilder::objects(std::vector<std::string> files) {
    objects_ = std::move(files);
    return *this;
}

ElfBuilder& ElfBuilder::cpu(Cpu cpu) {
    cpu_ = cpu;
    return *this;
}

/// The linker takes a needed name and its symbol versions from a library that it is given.
std::string ElfBuilder::standIn(const Need& need) const {
    ElfBuilder result = library(need.library).cpu(cpu_);
    for (auto symbol : need.functions) {
        if (const auto at = symbol.find('@'); at != std::string::npos)
            symbol.insert(at, "@");
        result.defines({symbol});
    }
    return result.link();
}

std::string ElfBuilder::link() const {
    const bool is32Bit = cpu_ == Cpu::X86;
    const auto source =
        workshop().source(assembly_ + (isProgram_ && objects_.empty() ? function("main") : ""));
    std::vector<std::string> options = {"-z", "noexecstack", "--no-as-needed"};
    options.push_back(workshop().output("as", {is32Bit ? "--32" : "--64", source}));
    for (const Need& need : needs_)
        options.push_back(standIn(need));
    if (!soname_.empty())
        options.push_back("-soname=" + soname_);
    if (!versions_.empty())
        options.push_back("--version-script=" + workshop().source(joined(versions_, " {};\n") + " {};\n"));
    options.insert(options.end(), options_.begin(), options_.end());

    if (!isProgram_) {
        options.insert(options.end(), {"-shared", "-m", is32Bit ? "elf_i386" : "elf_x86_64"});
        return workshop().output("ld", options);
    }
    auto arguments = objects_;
    arguments.insert(arguments.end(), {"-pie", "-rdynamic", "-s", "-Wl," + joined(options, ",")});
    if (objects_.empty())
        return workshop().output("gcc", arguments);
    arguments.insert(arguments.end(), {"-static-libstdc++", "-static-libgcc"});
    return workshop().output("g++", arguments);
}

std::string ElfBuilder::bytes() const {
    constexpr std::size_t machineOffset = 18;
    constexpr char arm64Machine = '\xB7';
    auto result = readFile(link());
    if (cpu_ == Cpu::Arm64)
        result.at(machineOffset) = arm64Machine;
    return result;
}

} // namespace loadlens::test
