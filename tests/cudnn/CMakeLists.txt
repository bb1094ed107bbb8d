if(NOT TARGET loadlens-doubles)
    add_test(NAME bench_test COMMAND sh -c
        [=[echo needs NVIDIA\'s headers; [ "$LOADLENS_REQUIRE_ORACLES" = 1 ] && exit 1; exit 77]=])
    set_tests_properties(bench_test PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

add_compile_definitions(
    LOADLENS_CLI="$<TARGET_FILE:loadlens>"
    LOADLENS_CUDNN_DOUBLE="$<TARGET_FILE:double-cudnn>"
    LOADLENS_DOUBLES="${LOADLENS_DOUBLES}"
    LOADLENS_PROBE="$<TARGET_FILE:loadlens-probe>"
    LOADLENS_REAL_INPUTS="${LOADLENS_REAL_INPUTS}"
    LOADLENS_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/format-1.json"
)
loadlens_add_suite(cudnn-tests bench_command_test.cpp bench_results_test.cpp bench_run_test.cpp)
if(can_build_elf)
    target_sources(cudnn-tests PRIVATE bench_real_test.cpp)
    add_test(NAME bench_real_test COMMAND cudnn-tests bench_real_test)
endif()
add_dependencies(cudnn-tests loadlens loadlens-probe loadlens-doubles)

if(LOADLENS_BUILD_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport)
    find_package(QCustomPlotQt6 REQUIRED)
    loadlens_add_test(ui-bench SOURCES bench_page_test.cpp LIBRARIES loadlens-ui-test-support QCustomPlotQt6::QCustomPlotQt6)
    add_dependencies(ui-bench loadlens-probe loadlens-doubles)
endif()
