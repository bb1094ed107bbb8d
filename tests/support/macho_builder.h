#pragma once

#include <loadlens/platform.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace loadlens::test {

/// Builds the link tables of a 64-bit Mach-O file.
/// It starts as an ARM64 library for macOS 11, built with SDK 14 and signed ad hoc.
struct MachOBuilder {
    enum class Linkage : std::uint8_t { Plain, Weak, Reexport, Upward };

    struct Need {
        std::string name;
        /// A name that ends with '?' is a weak import.
        std::vector<std::string> symbols = {};
        Linkage linkage = Linkage::Plain;
    };

    std::string installName = {};
    std::vector<Need> needs = {};
    std::vector<std::string> rpaths = {};
    /// None may be the start of another. Each ends in a child without a label, as Apple's newer linker writes
    /// it.
    std::vector<std::string> exports = {};
    Cpu cpu = Cpu::Arm64;
    bool program = false;
    /// Otherwise its imports are lazy binds.
    bool chainedFixups = true;
    std::uint32_t minimumOs = 11;
    std::uint32_t sdk = 14;
    bool isSigned = true;
    bool hardened = false;
    std::string team = {};
    /// What follows "com.apple.security.cs.".
    std::string entitlement = {};
    std::uint32_t sdkMinor = 0;
    bool bundle = false;
    bool arm64e = false;
    bool hasUuid = true;
    /// The flags of a __DATA_CONST segment.
    std::optional<std::uint32_t> constantsFlags = {};
    /// Imports that name no library.
    std::vector<std::string> flatSymbols = {};

    [[nodiscard]] std::string bytes() const;
};

std::string universal(const std::vector<MachOBuilder>& slices);

} // namespace loadlens::test
