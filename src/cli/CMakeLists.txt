find_package(CLI11 2.1 REQUIRED)

add_executable(cbank_cli main.cpp)
add_executable(cbank::cli ALIAS cbank_cli)
set_target_properties(cbank_cli PROPERTIES
  OUTPUT_NAME cbank EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_definitions(cbank_cli PRIVATE CBANK_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(cbank_cli PRIVATE cbank_binary cbank_report CLI11::CLI11)
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/run_command.cpp")
  target_sources(cbank_cli PRIVATE run_command.cpp)
  target_link_libraries(cbank_cli PRIVATE cbank_watch)
endif()

install(TARGETS cbank_cli EXPORT cbank-command COMPONENT command)
