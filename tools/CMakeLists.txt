file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tools/(cli/main|api/arclog|manual/[a-z_]+)\\.cpp$")
add_library(arclog_cli STATIC ${sources})
compile_by_folder(arclog_cli)
target_compile_definitions(arclog_cli PRIVATE ARCLOG_VERSION="${PROJECT_VERSION}")
target_link_libraries(arclog_cli
  PUBLIC arclog_bsds nlohmann_json::nlohmann_json
  PRIVATE Boost::program_options ${fuse3_LINK} ${md_LINK} ${CMAKE_DL_LIBS})
target_include_directories(arclog_cli SYSTEM PRIVATE ${pq_INCLUDE})
target_compile_options(arclog_cli PRIVATE ${lighter_optimiser})
target_precompile_headers(arclog_cli PRIVATE ${common_headers} <nlohmann/json.hpp>)

add_executable(arclog cli/main.cpp)
target_link_libraries(arclog PRIVATE arclog_cli)
target_link_options(arclog PRIVATE ${own_runtime})
add_custom_command(TARGET arclog POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink arclog $<TARGET_FILE_DIR:arclog>/db2uext2)
install(TARGETS arclog)

add_subdirectory(api)
add_subdirectory(manual)
