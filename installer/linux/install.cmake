# The man page, the licence notices and the desktop's files.

# install_printed(FILE DESTINATION SCRIPT ARGUMENT...): installs what one of this folder's scripts prints.
function(install_printed file destination script)
    list(JOIN ARGN "]] [[" arguments)
    install(CODE "execute_process(COMMAND [[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${script}]] [[${arguments}]]
        OUTPUT_FILE [[${generated}/${file}]] COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES ${generated}/${file} DESTINATION ${destination})
endfunction()

install_printed(loadlens.1 ${CMAKE_INSTALL_MANDIR}/man1 man-page.sh $<TARGET_FILE:loadlens>)
foreach(program loadlens-gui loadlens-probe loadlens-lief)
    if(TARGET ${program})
        file(CONFIGURE OUTPUT ${generated}/${program}.1 CONTENT ".so man1/loadlens.1\n")
        install(FILES ${generated}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    endif()
endforeach()

set(linked ${libraries} ${fmt_DIR} ${nlohmann_json_DIR} ${utf8cpp_DIR} ${CLI11_DIR})
foreach(name stdc++ c archive deflate z lzma zstd bz2)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${name}.a
        OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(NORMAL_PATH file)
    list(APPEND linked ${file})
endforeach()
if(TARGET loadlens-lief)
    list(APPEND linked ${LIEF_DIR})
endif()

if(TARGET loadlens-gui)
    list(APPEND linked ${Qt6Widgets_DIR} ${QCustomPlotQt6_DIR})
    set(data ${CMAKE_INSTALL_DATADIR})
    install(FILES resources/linux/loadlens-gui.desktop DESTINATION ${data}/applications)
    install(FILES resources/linux/loadlens-mime.xml DESTINATION ${data}/mime/packages RENAME loadlens.xml)
    install(FILES resources/icons/loadlens.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
    foreach(size 32 256)
        install(FILES resources/icons/loadlens-${size}.png
            DESTINATION ${data}/icons/hicolor/${size}x${size}/apps RENAME loadlens.png)
    endforeach()
endif()

install(FILES resources/linux/copyright TYPE DOC)
install_printed(THIRD-PARTY-NOTICES.txt ${CMAKE_INSTALL_DOCDIR} notices.sh "${LOADLENS_NVIDIA_HEADERS}/" ${linked})
