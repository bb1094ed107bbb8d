add_library(loadlens-stopwatch STATIC stopwatch.cpp)
target_compile_definitions(loadlens-stopwatch PUBLIC LOADLENS_CLI="$<TARGET_FILE:loadlens>")
add_dependencies(loadlens-stopwatch loadlens)

add_executable(loadlens-bench main.cpp)
target_link_libraries(loadlens-bench PRIVATE loadlens::core loadlens-stopwatch)
target_compile_definitions(loadlens-bench PRIVATE
    LOADLENS_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}"
    LOADLENS_REAL_INPUTS="${LOADLENS_REAL_INPUTS}"
)

add_executable(loadlens-growth-bench growth.cpp)
target_link_libraries(loadlens-growth-bench PRIVATE loadlens-stopwatch loadlens-test-support)
