target_sources(binary_test PRIVATE fatbin_test.cpp)
