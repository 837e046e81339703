include(CMakePackageConfigHelpers)

add_library(arclog_reader SHARED arclog.cpp)
add_library(arclog::reader ALIAS arclog_reader)
set_target_properties(arclog_reader PROPERTIES
  OUTPUT_NAME arclog EXPORT_NAME reader VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_sources(arclog_reader PUBLIC FILE_SET HEADERS BASE_DIRS include
  FILES include/arclog/arclog.h include/arclog/reader.h)
target_link_libraries(arclog_reader PRIVATE arclog_bsds)
target_link_options(arclog_reader PRIVATE
  "$<$<NOT:$<CONFIG:Sanitize>>:${own_runtime};LINKER:--no-undefined>"
  LINKER:--as-needed,--gc-sections LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/arclog)
install(TARGETS arclog_reader EXPORT arclog FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT arclog NAMESPACE arclog:: FILE arclog-config.cmake DESTINATION ${package})
write_basic_package_version_file(arclog-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/arclog-config-version.cmake DESTINATION ${package})

# The file finds the rest from its own place, so that the installed tree can move.
file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(arclog.pc.in arclog.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/arclog.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
