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

/// A method of any class, as a caller names it.
struct MethodName {
    std::string_view owner;
    std::string_view name;
    std::string_view descriptor;
};

struct Call {
    MethodName method = {};
    /// The last constants since the call before it, which are its arguments in all but odd code.
    std::string_view constantString = {};
    std::string_view constantClass = {};
    bool catchesLinkErrors = false;
    /// A branch may lead past it.
    bool isConditional = false;
};

struct MethodBody {
    std::vector<Call> calls;
    /// It throws, or ends the program.
    bool throws = false;
};

/// What a Java class says about native code. Views point into the file's bytes.
struct ClassFile {
    struct Method {
        std::string_view name;
        std::string_view descriptor;
        bool isPublicStatic = false;
        /// The Code attribute; empty for an abstract or native method.
        Bytes code = {};
    };

    struct Constant {
        enum Tag : std::uint8_t {
            None = 0,
            Utf8 = 1,
            Class = 7,
            String = 8,
            MethodRef = 10,
            InterfaceMethodRef = 11
        };
        std::uint8_t tag = None;
        Bytes bytes = {};
    };

    std::string_view name;
    bool isPublic = false;
    bool isInterface = false;
    std::vector<std::string_view> interfaces;
    std::vector<Method> methods;
    std::vector<NativeMethod> nativeMethods;
    std::vector<Annotation> annotations;
    std::vector<Constant> constants;

    // Each is empty when the constant is of another kind.
    std::string_view textAt(std::size_t index) const { return constantAt(index, Constant::Utf8).text(); }
    std::string_view classAt(std::size_t index) const {
        return textAt(constantAt(index, Constant::Class).u16(0));
    }
    std::string_view stringAt(std::size_t index) const {
        return textAt(constantAt(index, Constant::String).u16(0));
    }
    MethodName methodAt(std::size_t index) const;

    MethodBody bodyOf(const Method& method) const;
    bool hasInitialiser() const;

private:
    Bytes constantAt(std::size_t index, std::uint8_t tag) const {
        return index < constants.size() && constants[index].tag == tag ? constants[index].bytes : Bytes();
    }
};

/// None when the bytes are no class file.
std::optional<ClassFile> readClassFile(Bytes file);

} // namespace loadlens
