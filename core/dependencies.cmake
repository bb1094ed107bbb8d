# The other libraries that the core is built from. None of them shows in its public headers.
find_package(nlohmann_json 3.9 REQUIRED)
find_package(utf8cpp REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LOADLENS_ZIP REQUIRED libzip)
# Linked by their names, so that the static command line gets the static libraries and all else the shared ones.
pkg_check_modules(LOADLENS_ARCHIVES REQUIRED libarchive libdeflate zlib)

find_package(reproc QUIET)
if(NOT reproc_FOUND)
    message(FATAL_ERROR "Loadlens needs reproc. Install it; or, on Debian 12, which lacks it, run "
        "${PROJECT_SOURCE_DIR}/installer/setup/reproc.sh and add the folder that it prints to CMAKE_PREFIX_PATH.")
endif()

# The shared pugixml would bring in the shared C++ runtime, which slows each start of the command line.
find_library(LOADLENS_PUGIXML NAMES libpugixml.a pugixml REQUIRED)
find_path(LOADLENS_PUGIXML_HEADERS pugixml.hpp REQUIRED)

# What is linked as a file is also given to programs that link the installed core.
list(GET LOADLENS_ZIP_LINK_LIBRARIES 0 zip_library)
set(library_files ${LOADLENS_PUGIXML} ${zip_library})
set(library_targets reproc)

# A static fmt halves the build time. The shared one would slow each start, so its headers are used alone.
find_package(fmt REQUIRED)
set(fmt fmt::fmt-header-only)
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL "STATIC_LIBRARY")
    set(fmt fmt::fmt)
    list(APPEND library_targets fmt::fmt)
endif()

# LLVM's small Demangle library, if it is installed, spells out Visual C++ names.
file(GLOB llvm_folders /usr/lib/llvm-*)
find_library(LOADLENS_LLVM_DEMANGLE libLLVMDemangle.a PATHS ${llvm_folders} PATH_SUFFIXES lib NO_DEFAULT_PATH)
get_filename_component(llvm_headers "${LOADLENS_LLVM_DEMANGLE}/../../include" ABSOLUTE)
set(has_llvm_demangle FALSE)
if(NOT WIN32 AND LOADLENS_LLVM_DEMANGLE AND EXISTS ${llvm_headers}/llvm/Demangle/Demangle.h)
    set(has_llvm_demangle TRUE)
    list(APPEND library_files ${LOADLENS_LLVM_DEMANGLE})
endif()

# In another project these may be its own targets, whose files are not known yet.
if(PROJECT_IS_TOP_LEVEL)
    foreach(target IN LISTS library_targets)
        get_target_property(file ${target} LOCATION)
        list(APPEND library_files ${file})
    endforeach()
endif()

add_library(loadlens-dependencies INTERFACE)
target_include_directories(loadlens-dependencies SYSTEM INTERFACE
    ${LOADLENS_PUGIXML_HEADERS} ${LOADLENS_ZIP_INCLUDE_DIRS} ${LOADLENS_ARCHIVES_INCLUDE_DIRS})
target_link_directories(loadlens-dependencies INTERFACE ${LOADLENS_ARCHIVES_LIBRARY_DIRS})
target_compile_options(loadlens-dependencies INTERFACE ${LOADLENS_ARCHIVES_CFLAGS_OTHER})
target_link_libraries(loadlens-dependencies INTERFACE
    ${fmt} nlohmann_json::nlohmann_json utf8::cpp ${LOADLENS_ARCHIVES_LIBRARIES} reproc Threads::Threads)
