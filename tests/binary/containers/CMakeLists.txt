target_sources(binary_test PRIVATE fatbin_test.cpp mapped_file_test.cpp)
