cmake_minimum_required(VERSION 3.25)
project(arclog VERSION 0.1.0 DESCRIPTION "Compresses and manages database archive logs" LANGUAGES CXX)

option(ARCLOG_TESTS "Build the tests and the sample log maker" ${PROJECT_IS_TOP_LEVEL})
option(ARCLOG_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
                    -Wno-missing-field-initializers $<$<BOOL:${ARCLOG_WERROR}>:-Werror>)

# A run on one WAL segment takes a few milliseconds, and loading each shared library adds to that.
# So libraries are linked statically where the system has such a build.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_path(toml_INCLUDE toml++/toml.h REQUIRED)
find_path(pq_INCLUDE libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
foreach(library zstd lz4 htscodecs csv z bz2 fuse3 sqlite3 md)
  find_library(${library}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
  # Those builds cannot go into a shared library.
  find_library(${library}_SHARED NAMES ${library} REQUIRED)
  set(${library}_LINK
    $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>,${${library}_SHARED},${${library}_LIBRARY}>)
endforeach()
# Only the shared xxHash picks its vector code at run time.
foreach(library xxhash isal)
  find_library(${library}_LIBRARY NAMES ${library} REQUIRED)
endforeach()

set(common_headers <algorithm> <chrono> <filesystem> <fmt/format.h> <functional> <map> <mutex> <set>
                   <span> <thread> <unordered_map> <variant>)
# Outside the codec, -O3 gains nothing and takes half as long again to compile.
set(lighter_optimiser $<$<CONFIG:Release>:-O2> $<$<CONFIG:Sanitize>:-O0>)

include(GNUInstallDirs)
add_subdirectory(codec)
add_subdirectory(bsds)
add_subdirectory(tools)
add_custom_target(arclog_product DEPENDS arclog arclog_reader arclog_manual)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY scripts/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/scripts USE_SOURCE_PERMISSIONS)
if(PROJECT_IS_TOP_LEVEL)
  include(scripts/packaging.cmake)
endif()
if(ARCLOG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
