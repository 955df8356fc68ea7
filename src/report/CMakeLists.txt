find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

add_library(cbank_report STATIC
  filter.cpp finding.cpp json_writers.cpp source_files.cpp text.cpp text_writer.cpp)
set_target_properties(cbank_report PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_report PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(cbank_report PRIVATE CBANK_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(cbank_report PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
