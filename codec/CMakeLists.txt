file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(arclog_codec STATIC ${sources})
target_include_directories(arclog_codec PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(arclog_codec
  PUBLIC $<$<VERSION_GREATER_EQUAL:${fmt_VERSION},10>:fmt::fmt> Threads::Threads
  PRIVATE ${zstd_LIBRARY} ${lz4_LIBRARY} ${htscodecs_LIBRARY} ${xxhash_LIBRARY} ${isal_LIBRARY}
          ${csv_LIBRARY})
target_precompile_headers(arclog_codec PRIVATE ${common_headers})
