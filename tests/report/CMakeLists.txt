add_executable(report_test advice_test.cpp filter_test.cpp progress_test.cpp writers_test.cpp)
target_link_libraries(report_test PRIVATE cbank_report GTest::gmock GTest::gtest_main)
cbank_allow_unity_build(report_test)
gtest_discover_tests(report_test TEST_PREFIX report.)
