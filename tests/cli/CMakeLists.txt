loadlens_add_suite(cli-tests cli_test.cpp probe_test.cpp saved_text_test.cpp)
target_compile_definitions(cli-tests PRIVATE
    LOADLENS_CLI="$<TARGET_FILE:loadlens>"
    LOADLENS_PROBE="$<TARGET_FILE:loadlens-probe>"
    LOADLENS_VERSION="${PROJECT_VERSION}"
)
add_dependencies(cli-tests loadlens loadlens-probe)
