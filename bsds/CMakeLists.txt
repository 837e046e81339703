file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(arclog_bsds STATIC ${sources})
target_include_directories(arclog_bsds SYSTEM PUBLIC ${toml_INCLUDE})
target_link_libraries(arclog_bsds PUBLIC arclog_codec nlohmann_json::nlohmann_json)
