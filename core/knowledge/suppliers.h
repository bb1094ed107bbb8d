#pragma once

#include <loadlens/report.h>

namespace loadlens {

/// Who ships a library, and how to get it.
struct Supplier {
    enum class Kind : std::uint8_t {
        Ordinary,
        /// Users are expected to install it: a redistributable or a driver.
        Prerequisite,
        /// The one redistributable of Visual C++ 2015 and later; a prerequisite too.
        Vc14,
        /// Only a machine with the compiler has it.
        BuilderOnly,
        Debug,
    };

    std::string product;
    Kind kind = Kind::Ordinary;
    std::string note;
    std::vector<Fix> fixes;
    Owner owner = Owner::User;
    bool isCudaToolkit = false;
};

bool isPrerequisite(const std::optional<Supplier>& supplier);

Supplier::Kind supplierKindOf(std::string_view library);

/// `cudaMajor` is 0 when the imports do not tell it, and `packageManager` empty when it is unknown.
std::optional<Supplier> supplierOf(std::string_view library, const Platform& platform, int cudaMajor = 0,
                                   std::string_view host = "generic", std::string_view packageManager = {});

/// The CUDA major version that a library's name proves, or 0. Only cudart, cuBLAS and NVRTC follow the
/// toolkit.
int cudaMajorOf(std::string_view library);

} // namespace loadlens
