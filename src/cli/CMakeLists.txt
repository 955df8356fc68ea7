find_package(CLI11 2.1 REQUIRED)

add_executable(cbank_cli
  acceptance.cpp arguments.cpp bank_map_svg.cpp check_command.cpp diff_command.cpp early_errors.cpp
  explain_command.cpp inputs.cpp isolate_command.cpp listing.cpp listing_constants.cpp
  listing_json.cpp listing_text.cpp ls_command.cpp main.cpp output.cpp program_words.cpp
  run_command.cpp trim_command.cpp)
add_executable(cbank::cli ALIAS cbank_cli)
cbank_optimise_lightly(cbank_cli)
set_target_properties(cbank_cli PROPERTIES
  OUTPUT_NAME cbank EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_definitions(cbank_cli PRIVATE CBANK_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(cbank_cli PRIVATE
  cbank_files cbank_isolating cbank_long_symbols cbank_rules cbank_trimming cbank_watch CLI11::CLI11)

install(TARGETS cbank_cli EXPORT cbank-command COMPONENT command)
install(FILES cbank.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT command)
install(FILES completion.bash RENAME cbank COMPONENT command
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
