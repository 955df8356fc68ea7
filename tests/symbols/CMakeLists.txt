add_executable(symbols_test names_test.cpp one_source_test.cpp)
target_link_libraries(symbols_test PRIVATE cbank_symbols GTest::gtest_main)
gtest_discover_tests(symbols_test TEST_PREFIX symbols.)
