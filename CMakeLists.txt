cmake_minimum_required(VERSION 4.4)
project(arclog VERSION 0.1.0 DESCRIPTION "Compresses and manages database archive logs" LANGUAGES CXX)

# Clang serves the linter, the sanitizers and the fuzzer, with GCC's standard library.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "arclog needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name another compiler in CXX, and remove ${PROJECT_BINARY_DIR}.")
endif()

option(ARCLOG_TESTS "Build the tests and the sample log maker" ${PROJECT_IS_TOP_LEVEL})
option(ARCLOG_WERROR "Treat warnings as errors" OFF)
option(ARCLOG_UNITY "Compile each folder as one unit, which shortens a full build" ON)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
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

set(common_headers <algorithm> <chrono> <filesystem> <fmt/ranges.h> <functional> <map> <mutex> <set>
                   <span> <thread> <unordered_map> <variant>)
# Outside the codec, -O3 gains nothing and takes half as long again to compile.
set(lighter_optimiser $<$<CONFIG:Release>:-O2> $<$<CONFIG:Sanitize>:-O0>)

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ARCLOG_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REPLACE / _ group ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The system's C++ library may be older than the compiler's, so the product carries its own.
set(own_runtime -static-libstdc++ -static-libgcc)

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
