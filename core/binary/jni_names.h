#pragma once

#include "binary/binary.h"
#include "binary/class_file.h"

// The names that the JNI specification gives to native methods.
namespace loadlens {

/// "Java_org_example_A_f".
std::string shortJniName(std::string_view className, const NativeMethod& method);

/// What a JVM looks for, in its order: without and with the parameters, each first as __stdcall decorates it.
std::vector<std::string> jniNamesOf(std::string_view className, const NativeMethod& method, bool stdcall);

/// An export that is meant for a native method, even if no JVM would find it.
struct JniExport {
    std::string symbol;
    /// Without C++ mangling, decoration and parameters.
    std::string shortName;
    /// "org/example/A".
    std::string className;
    std::string method;
};

std::optional<JniExport> readJniExport(std::string_view symbol);

/// It exports a native method, or JNI_OnLoad.
bool isJniLibrary(const Binary& library);
/// It has JNI_OnLoad, which can bind any method under any name.
bool mayRegisterNatives(const Binary& library);

} // namespace loadlens
