find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

set(LOADLENS_REAL_INPUTS "" CACHE PATH "Folder filled by tests/fixtures/fetch-real-inputs.sh")

# The moc of Qt 6.4 cannot parse the C++20 parts of the standard headers; this hides them from it.
set(CMAKE_AUTOMOC_COMPILER_PREDEFINES OFF)

# Qt defines a test's folders as macros, which would keep the tests from sharing a precompiled header.
get_target_property(definitions Qt6::Test INTERFACE_COMPILE_DEFINITIONS)
list(FILTER definitions EXCLUDE REGEX QT_TESTCASE_)
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions}")

# loadlens_add_test(NAME SOURCES... [LIBRARIES...]): one Qt Test program, run by ctest. Those of the window have LIBRARIES.
function(loadlens_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${name} PRIVATE loadlens::core Qt6::Test ${arg_LIBRARIES})
    if(arg_LIBRARIES)
        target_precompile_headers(${name} REUSE_FROM loadlens-ui-test-support)
    endif()
    # A static Qt links only the native platform unasked.
    if(TARGET Qt6::QOffscreenIntegrationPlugin)
        qt_import_plugins(${name} INCLUDE Qt6::QOffscreenIntegrationPlugin)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900)
    # Under Wine they open real windows, which would take the focus from each other.
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK display)
endfunction()

# loadlens_add_suite(NAME SOURCES...): one program, in which each *_test.cpp is a ctest test of its own.
function(loadlens_add_suite name)
    add_executable(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${name} PRIVATE loadlens-test-main)
    target_precompile_headers(${name} REUSE_FROM loadlens-test-support)
    foreach(source IN LISTS ARGN)
        if(source MATCHES "^(.*_test)\\.cpp$")
            add_test(NAME ${CMAKE_MATCH_1} COMMAND ${name} ${CMAKE_MATCH_1})
            set_tests_properties(${CMAKE_MATCH_1} PROPERTIES TIMEOUT 900)
        endif()
    endforeach()
endfunction()

# loadlens_give_paths(TARGET SCOPE NAME PATH...): defines LOADLENS_NAME as each path; see support/places.h.
function(loadlens_give_paths target scope)
    set(pairs ${ARGN})
    while(pairs)
        list(POP_FRONT pairs name path)
        target_compile_definitions(${target} ${scope} "LOADLENS_${name}=loadlens::test::placeOf(\"${path}\")")
    endwhile()
endfunction()

# Optimising the tests would cost more time than it saves.
if(NOT MSVC)
    add_compile_options(-O0)
endif()

# ELF fixtures are written in x86-64 assembly.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(can_build_elf TRUE)
endif()

add_subdirectory(support)
if(TARGET loadlens-nvidia-headers)
    add_subdirectory(doubles)
endif()
add_subdirectory(core)
add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(gpu)
if(can_build_elf)
    add_subdirectory(oracle)
    add_subdirectory(runtimes)
    add_subdirectory(bench)
endif()
if(LOADLENS_BUILD_GUI)
    add_subdirectory(ui)
endif()
add_subdirectory(cudnn)
add_subdirectory(prove)
add_subdirectory(programs)
add_subdirectory(project)
add_subdirectory(release)
add_subdirectory(running)
add_subdirectory(lief)
add_subdirectory(share)
add_subdirectory(limits)
add_subdirectory(windows)
add_subdirectory(install)
