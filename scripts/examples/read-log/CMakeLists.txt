cmake_minimum_required(VERSION 4.4)
project(read-log LANGUAGES C CXX)

set(ARCLOG_GIT "" CACHE STRING "A git URL to build arclog from, in place of the installed one")
set(ARCLOG_TAG main CACHE STRING "Its commit, tag or branch")
if(ARCLOG_GIT)
  include(FetchContent)
  FetchContent_Declare(arclog GIT_REPOSITORY ${ARCLOG_GIT} GIT_TAG ${ARCLOG_TAG})
  FetchContent_MakeAvailable(arclog)
else()
  find_package(arclog 0.1 REQUIRED)
endif()

add_executable(count-records count_records.c)
target_link_libraries(count-records PRIVATE arclog::reader)

add_executable(last-unit last_unit.cpp)
target_compile_features(last-unit PRIVATE cxx_std_20)
target_link_libraries(last-unit PRIVATE arclog::reader)
