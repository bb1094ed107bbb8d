# What `cmake --install` puts in a prefix. Each path in it is relative, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(private_folder ${CMAKE_INSTALL_LIBDIR}/loadlens)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/loadlens)

add_custom_target(loadlens-programs)
foreach(program loadlens loadlens-gui loadlens-probe loadlens-lief)
    if(TARGET ${program})
        add_dependencies(loadlens-programs ${program})
    endif()
endforeach()

install(TARGETS loadlens)
if(TARGET loadlens-gui)
    install(TARGETS loadlens-gui)
endif()
install(TARGETS loadlens-probe EXPORT loadlens)
set_target_properties(loadlens-probe PROPERTIES EXPORT_NAME probe)
if(TARGET loadlens-lief)
    # LIEF and what it needs come along, unless they are the system's.
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(loadlens-lief PROPERTIES EXPORT_NAME lief INSTALL_RPATH $ORIGIN/${bin_to_lib}/loadlens)
    install(TARGETS loadlens-lief EXPORT loadlens
        RUNTIME_DEPENDENCIES POST_EXCLUDE_REGEXES "^(/usr)?/lib"
        LIBRARY DESTINATION ${private_folder})
endif()

# The core's static dependencies are carried; the shared ones are found again by name.
get_target_property(libraries loadlens-core LINK_LIBRARIES)
list(FILTER libraries INCLUDE REGEX "^(.:)?/")
get_target_property(interface loadlens-core INTERFACE_LINK_LIBRARIES)
list(TRANSFORM interface REPLACE "^(.:)?/.*" "$<BUILD_INTERFACE:\\0>")
set_target_properties(loadlens-core PROPERTIES INTERFACE_LINK_LIBRARIES "${interface}")
set(carried_libraries)
set(system_libraries ${LOADLENS_ARCHIVES_LIBRARIES})
foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    if(name MATCHES "\\${CMAKE_STATIC_LIBRARY_SUFFIX}$")
        install(FILES ${library} DESTINATION ${private_folder})
        list(APPEND carried_libraries ${name})
    else()
        string(REGEX REPLACE "^lib|\\..*" "" name ${name})
        list(APPEND system_libraries ${name})
    endif()
endforeach()

set_target_properties(loadlens-core PROPERTIES EXPORT_NAME core)
set_target_properties(loadlens-bench-case PROPERTIES EXPORT_NAME bench-case)
install(TARGETS loadlens-core EXPORT loadlens INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS loadlens-bench-case EXPORT loadlens ARCHIVE DESTINATION ${private_folder})
install(DIRECTORY core/include/ TYPE INCLUDE)
install(EXPORT loadlens NAMESPACE loadlens:: FILE loadlens-targets.cmake DESTINATION ${config_folder})

# Not in the top of the build folder, where find_package would take them for an installation.
set(generated ${PROJECT_BINARY_DIR}/installer)
configure_package_config_file(installer/loadlens-config.cmake.in ${generated}/loadlens-config.cmake
    INSTALL_DESTINATION ${config_folder} PATH_VARS private_folder NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${generated}/loadlens-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/loadlens-config.cmake ${generated}/loadlens-config-version.cmake DESTINATION ${config_folder})

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# The manual links to these.
install(DIRECTORY resources/knowledge resources/schema DESTINATION ${CMAKE_INSTALL_DOCDIR}/resources)
install(DIRECTORY resources/schema DESTINATION ${CMAKE_INSTALL_DATADIR}/loadlens)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    include(installer/linux/install.cmake)
    include(installer/linux/package.cmake)
endif()
