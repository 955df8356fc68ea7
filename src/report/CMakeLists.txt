find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

set(pages_folder "${PROJECT_SOURCE_DIR}/docs/rules")
file(GLOB pages CONFIGURE_DEPENDS "${pages_folder}/*.md")
add_custom_command(OUTPUT rule_pages.inc DEPENDS ${pages} "${pages_folder}" embed_pages.cmake
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${pages_folder}" -DOUTPUT=rule_pages.inc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_pages.cmake" VERBATIM)

add_library(cbank_report STATIC
  advice/advice.cpp advice/causes.cpp advice/caveats.cpp advice/cure.cpp filter.cpp finding.cpp
  json_writer.cpp merging.cpp progress_line.cpp repeats.cpp rule_pages.cpp rule_pages.inc rules.cpp
  sarif_writer.cpp source_files.cpp text.cpp text_writer.cpp)
cbank_optimise_lightly(cbank_report)
target_include_directories(cbank_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(cbank_report PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_report PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(cbank_report PRIVATE CBANK_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(cbank_report PUBLIC fmt::fmt nlohmann_json::nlohmann_json pthread)
