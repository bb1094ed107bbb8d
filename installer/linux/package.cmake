# `cpack` in the build folder makes the .deb and the tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME loadlens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
# A .deb must name an address, and the project has none. Whoever publishes a package gives theirs.
set(CPACK_PACKAGE_CONTACT "Loadlens maintainers <maintainers@loadlens.invalid>" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION [[
Loadlens predicts whether a DLL, shared library, jar or wheel loads on Windows,
Linux or macOS, and names the cause and the fix when it does not. The package
holds the window, the command line and the C++ library.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-policy.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(TARGET loadlens-gui)
    # Qt opens its platform plug-in at run time, so dpkg-shlibdeps cannot see it.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS qt6-qpa-plugins)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "qt6-wayland, libarchive-dev, libdeflate-dev, zlib1g-dev")
include(CPack)
