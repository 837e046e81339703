file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(arclog_codec STATIC ${sources})
compile_by_folder(arclog_codec)
# So that the reader library need not load SQLite.
set_source_files_properties(base/sqlite.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(arclog_codec PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(arclog_codec
  PUBLIC $<$<VERSION_GREATER_EQUAL:${fmt_VERSION},10>:fmt::fmt> Threads::Threads
  PRIVATE ${zstd_LINK} ${lz4_LINK} ${htscodecs_LINK} ${csv_LINK} ${z_LINK} ${bz2_LINK}
          ${sqlite3_LINK} ${xxhash_LIBRARY} ${isal_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(arclog_codec SYSTEM PRIVATE ${toml_INCLUDE})
target_precompile_headers(arclog_codec PRIVATE ${common_headers})
