#pragma once

#include "runtime/plan.h"

// How JavaCPP, DJL, ONNX Runtime and JNA unpack and load libraries, and what is assumed of other jars.
namespace loadlens {

/// The file was unpacked by one of the frameworks, whose rules then apply to it.
bool isInFrameworkCache(std::string_view path);

/// One process for each folder of libraries; all of them share the class path.
void planClassPath(const Context& context, const std::vector<const Library*>& libraries, Plan& plan);

} // namespace loadlens
