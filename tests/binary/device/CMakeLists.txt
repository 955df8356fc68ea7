target_sources(binary_test PRIVATE ptx_test.cpp uses_test.cpp)
