#pragma once

#include <string_view>

// The programs of helpers/, compiled in.
namespace loadlens::embedded {

/// A class file; empty in a build without javac.
std::string_view javaHelper();
std::string_view pythonHelper();
std::string_view nodeHelper();

} // namespace loadlens::embedded
