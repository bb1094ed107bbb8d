# QCustomPlot is one source file. The distribution's build of it can only make a DLL, so this makes the static
# library, under the same package name.
cmake_minimum_required(VERSION 3.22)
project(QCustomPlotQt6 CXX)

find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport)
add_library(QCustomPlotQt6 STATIC ${SOURCE}/qcustomplot.cpp ${SOURCE}/qcustomplot.h)
set_target_properties(QCustomPlotQt6 PROPERTIES AUTOMOC ON PUBLIC_HEADER ${SOURCE}/qcustomplot.h)
target_link_libraries(QCustomPlotQt6 PUBLIC Qt6::Widgets Qt6::PrintSupport)

install(TARGETS QCustomPlotQt6 EXPORT QCustomPlotQt6Config INCLUDES DESTINATION include)
install(EXPORT QCustomPlotQt6Config NAMESPACE QCustomPlotQt6:: DESTINATION lib/cmake/QCustomPlotQt6)
