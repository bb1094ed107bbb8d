#pragma once

#include "model/bytes.h"

#include <optional>
#include <unordered_map>

namespace loadlens {

bool isApiSetName(std::string_view name);

/// The map from API set names to DLLs in apisetschema.dll, version 6 (Windows 10 and later).
class ApiSetSchema {
public:
    /// None for another version.
    static std::optional<ApiSetSchema> read(Bytes section);

    /// None when the schema lacks the set; empty when it has the set but no DLL for it.
    std::optional<std::string> hostOf(std::string_view name, std::string_view importer) const;

private:
    std::string textAt(Bytes reference) const;

    Bytes section_;
    /// By the name up to its last hyphen.
    std::unordered_map<std::string, Bytes> entries_;
};

} // namespace loadlens
