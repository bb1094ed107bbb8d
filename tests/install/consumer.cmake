
# Appended to the manual's CMakeLists.txt: nothing of Loadlens's own settings may reach its user.
get_directory_property(options COMPILE_OPTIONS)
get_directory_property(definitions COMPILE_DEFINITIONS)
get_target_property(folder will-it-load RUNTIME_OUTPUT_DIRECTORY)
if(options OR definitions OR folder OR CMAKE_CXX_STANDARD OR CMAKE_EXPORT_COMPILE_COMMANDS
        OR CMAKE_POSITION_INDEPENDENT_CODE OR NOT CMAKE_CXX_FLAGS_RELEASE MATCHES -O3 OR TARGET package
        OR (TARGET loadlens AND NOT WITH_CLI))
    message(FATAL_ERROR "A setting of Loadlens has leaked")
endif()
target_compile_options(will-it-load PRIVATE -Wall -Wextra -Werror)

# All of the core can be part of a shared library.
add_library(plug-in SHARED main.cpp)
target_link_options(plug-in PRIVATE -Wl,--no-undefined,--whole-archive $<TARGET_FILE:loadlens::core> -Wl,--no-whole-archive)
target_link_libraries(plug-in PRIVATE loadlens::core)

if(WITH_PROBE)
    include(with-probe.cmake)
endif()
