#pragma once

#include "prove/watch.h"

// A Java program may catch an UnsatisfiedLinkError and print it anywhere, or nowhere. But HotSpot can log
// each exception once for every method that it passes through, and that log is read here.
namespace loadlens::prove {

/// Has the command's JVMs write their logs into the folder: every `java` from version 9 on, and a Java 8 that
/// is the command itself.
void askJvmsToLog(const ChildFolder& folder, WatchOrder& order);

/// The errors of native libraries in a log: each UnsatisfiedLinkError, and whatever a JNI_OnLoad threw.
std::vector<JavaError> readJvmLog(std::string_view log);

} // namespace loadlens::prove
