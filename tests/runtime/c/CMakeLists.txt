add_executable(c_test interface_test.c)
target_link_libraries(c_test PRIVATE cbank::static)
set_target_properties(c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
cbank_add_test(NAME c_interface COMMAND c_test)
