loadlens_add_suite(runtime-tests
    ../oracle/wine.cpp
    android_test.cpp
    dotnet_test.cpp
    node_test.cpp
    qt_test.cpp
)
add_dependencies(runtime-tests loadlens-probe)
target_compile_definitions(runtime-tests PRIVATE
    LOADLENS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
    LOADLENS_PROBE="$<TARGET_FILE:loadlens-probe>"
    LOADLENS_QT_PLUGINS="${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}"
    LOADLENS_REAL_INPUTS="${LOADLENS_REAL_INPUTS}"
)
