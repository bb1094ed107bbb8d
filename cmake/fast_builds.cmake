# Most of a C++ build goes into reading the same headers, and compiling the same templates, once for each source.

option(LOADLENS_UNITY_BUILD "Compile the sources of each folder as one" ON)

# Compiles the target's sources as one unit for each folder. So the file-local names of a folder must differ.
function(loadlens_compile_by_folder target)
    get_target_property(sources ${target} SOURCES)
    get_target_property(top ${target} SOURCE_DIR)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${top})
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME name)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${LOADLENS_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# loadlens_optimise_lightly(TARGET [FOLDER...]): for code that runs once or waits for a person, a child or a GPU.
# Full optimisation would nearly double its build time.
function(loadlens_optimise_lightly target)
    set(option $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
    if(NOT ARGN)
        target_compile_options(${target} PRIVATE ${option})
    endif()
    foreach(folder IN LISTS ARGN)
        set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${folder}_cxx.cxx
            PROPERTY COMPILE_OPTIONS ${option})
    endforeach()
endfunction()
