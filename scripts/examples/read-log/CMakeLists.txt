cmake_minimum_required(VERSION 3.25)
project(read-log LANGUAGES C CXX)
find_package(arclog 0.1 REQUIRED)

add_executable(count-records count_records.c)
target_link_libraries(count-records PRIVATE arclog::reader)

add_executable(last-unit last_unit.cpp)
target_compile_features(last-unit PRIVATE cxx_std_20)
target_link_libraries(last-unit PRIVATE arclog::reader)
