#pragma once

#include <loadlens/platform.h>

#include <array>

// Android names each kind of CPU by an "ABI", and a package keeps its libraries in one folder for each.
namespace loadlens {

struct AndroidAbi {
    std::string_view name;
    Cpu cpu = Cpu::Unknown;
};

/// Of two for one CPU, a device takes the first.
constexpr auto androidAbis = std::to_array<AndroidAbi>({{"arm64-v8a", Cpu::Arm64},
                                                        {"armeabi-v7a", Cpu::Arm},
                                                        {"armeabi", Cpu::Arm},
                                                        {"x86_64", Cpu::X64},
                                                        {"x86", Cpu::X86},
                                                        {"riscv64", Cpu::Riscv64},
                                                        {"mips64", Cpu::Mips64},
                                                        {"mips", Cpu::Mips}});

/// Null when no ABI has the name.
constexpr const AndroidAbi* androidAbiNamed(std::string_view name) {
    for (const AndroidAbi& abi : androidAbis)
        if (abi.name == name)
            return &abi;
    return nullptr;
}

} // namespace loadlens
