target_sources(loadlens-core PRIVATE
    comparison.cpp
    debug_events.cpp
    drivers.cpp
    failures.cpp
    java_traces.cpp
    jvm_log.cpp
    ld_debug.cpp
    loaded_modules.cpp
    observations.cpp
    replay_outcome.cpp
    script.cpp
    second_tries.cpp
    stage.cpp
    trace.cpp
    trace_commands.cpp
    trace_endings.cpp
    trace_graph.cpp
    trace_java_errors.cpp
    trace_reader.cpp
    trial.cpp
    try.cpp
    watch.cpp
    way_in.cpp
    way_in_outcome.cpp
)

# The helpers are compiled in, so that a try needs nothing beside the probe.
set(embed ${PROJECT_SOURCE_DIR}/core/knowledge/embed.cmake)
set(helpers ${CMAKE_CURRENT_SOURCE_DIR}/helpers)
set(python_helper ${CMAKE_CURRENT_BINARY_DIR}/python_helper.cpp)
add_custom_command(OUTPUT ${python_helper} DEPENDS ${helpers}/loadlens_try.py ${embed} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUT=${helpers}/loadlens_try.py -DOUTPUT=${python_helper} -DNAME=pythonHelper -P ${embed})
set(node_helper ${CMAKE_CURRENT_BINARY_DIR}/node_helper.cpp)
add_custom_command(OUTPUT ${node_helper} DEPENDS ${helpers}/loadlens_try.cjs ${embed} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUT=${helpers}/loadlens_try.cjs -DOUTPUT=${node_helper} -DNAME=nodeHelper -P ${embed})

find_program(LOADLENS_JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH)
if(LOADLENS_JAVAC)
    set(java_helper ${CMAKE_CURRENT_BINARY_DIR}/java_helper.cpp)
    add_custom_command(OUTPUT ${java_helper} DEPENDS ${helpers}/LoadlensTry.java ${embed} VERBATIM
        COMMAND ${LOADLENS_JAVAC} --release 8 -Xlint:-options -d . ${helpers}/LoadlensTry.java
        COMMAND ${CMAKE_COMMAND} -DINPUT=LoadlensTry.class -DOUTPUT=${java_helper} -DNAME=javaHelper -P ${embed})
else()
    message(STATUS "Building without tries in Java: no javac was found")
    set(java_helper ${CMAKE_CURRENT_SOURCE_DIR}/no_java_helper.cpp)
endif()
add_custom_target(loadlens-try-helpers DEPENDS ${python_helper} ${node_helper} ${java_helper})
add_dependencies(loadlens-core loadlens-try-helpers)
target_sources(loadlens-core PRIVATE ${python_helper} ${node_helper} ${java_helper})
