#pragma once

#include "model/bytes.h"

#include <optional>
#include <vector>

namespace loadlens {

/// An annotation, or the value of one of its elements.
struct Annotation {
    /// The element that holds it; for a class's own annotations, their type descriptor.
    std::string_view name;
    /// A string or a class descriptor.
    std::string_view text;
    /// An annotation's elements, or an array's items.
    std::vector<Annotation> children;

    /// The items of an array element; empty when the element is not set.
    const std::vector<Annotation>& operator[](std::string_view element) const;
};

struct NativeMethod {
    std::string_view name;
    /// "(I[B)V".
    std::string_view descriptor;
};

constexpr std::size_t longestClassFile = 1U << 24U;

/// What a Java class says about native code. Views point into the file's bytes.
struct ClassFile {
    std::string_view name;
    std::vector<std::string_view> interfaces;
    std::vector<NativeMethod> nativeMethods;
    std::vector<Annotation> annotations;
};

/// None when the bytes are no class file.
std::optional<ClassFile> readClassFile(Bytes file);

} // namespace loadlens
