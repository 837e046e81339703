find_package(GTest REQUIRED)
find_library(rapidcheck_LIBRARY rapidcheck REQUIRED)

add_library(arclog_builders STATIC
  support/bank.cpp support/db2z_writer.cpp support/heap_page.cpp support/journal_writer.cpp
  support/luw_writer.cpp support/row_log.cpp support/shop.cpp support/subsystem.cpp support/wal_writer.cpp)
compile_by_folder(arclog_builders)
target_link_libraries(arclog_builders PUBLIC arclog_codec)
add_executable(make-sample support/make_sample.cpp)
target_link_libraries(make-sample PRIVATE arclog_builders)
add_executable(make-site support/make_site.cpp)
target_link_libraries(make-site PRIVATE arclog_builders)

add_executable(make-shop support/make_shop.cpp)
target_link_libraries(make-shop PRIVATE arclog_builders)

add_executable(bench-reader support/bench_reader.cpp)
target_link_libraries(bench-reader PRIVATE arclog::reader)

# So that the examples are compiled and linted as all other code is.
add_executable(last-unit ${PROJECT_SOURCE_DIR}/scripts/examples/read-log/last_unit.cpp)
target_link_libraries(last-unit PRIVATE arclog::reader)

add_library(arclog_fuzz_targets STATIC fuzz/targets.cpp)
target_link_libraries(arclog_fuzz_targets PUBLIC arclog_bsds)
target_compile_options(arclog_fuzz_targets PRIVATE $<$<CONFIG:Release>:-O0>)
# scripts/fuzz builds it, with Clang.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE arclog_fuzz_targets -fsanitize=fuzzer)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(arclog_tests ${sources})
compile_by_folder(arclog_tests)
target_link_libraries(arclog_tests
  PRIVATE arclog_builders arclog_fuzz_targets arclog_cli arclog::reader GTest::gmock_main ${rapidcheck_LIBRARY})
# The tests' own code gains nothing from the optimiser.
target_compile_options(arclog_tests PRIVATE -O0)
target_precompile_headers(arclog_tests PRIVATE ${common_headers} <gmock/gmock.h> <nlohmann/json.hpp>)

include(GoogleTest)
gtest_discover_tests(arclog_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

file(GLOB scripts CONFIGURE_DEPENDS */*_test.sh)
foreach(script ${scripts})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${script})
  add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
  # These take longest, so they start first.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 COST 1)
endforeach()
