#pragma once

#include <string_view>

// The files of resources/knowledge, compiled in.
namespace loadlens::embedded {

std::string_view androidSymbols();
std::string_view benchShapes();
std::string_view cudaReleases();
std::string_view errorTexts();
std::string_view folders();
std::string_view gpuCards();
std::string_view javaPackages();
std::string_view libraryTraps();
std::string_view likelyCauses();
std::string_view linuxPackages();
std::string_view muslExports();
std::string_view nameLists();
std::string_view referenceRun();
std::string_view suppliers();
std::string_view windowsDlls();
std::string_view windowsFunctions();
std::string_view workRates();

} // namespace loadlens::embedded
