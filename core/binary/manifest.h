#pragma once

#include "model/bytes.h"

#include <optional>
#include <vector>

namespace loadlens {

struct AssemblyIdentity {
    std::string name;
    std::string version;
    std::string architecture;
    std::string publicKeyToken;
    bool optional = false;
};

/// What a side-by-side manifest says about loading.
struct Manifest {
    AssemblyIdentity identity;
    std::vector<AssemblyIdentity> dependencies;
    /// The DLLs that the assembly holds, beside its manifest.
    std::vector<std::string> files;
};

/// None when the XML is malformed.
std::optional<Manifest> readManifest(Bytes xml);

} // namespace loadlens
