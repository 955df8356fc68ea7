add_executable(check_test baseline_test.cpp comparison_test.cpp rules_test.cpp)
target_link_libraries(check_test PRIVATE cbank_rules GTest::gtest_main)
cbank_allow_unity_build(check_test)
gtest_discover_tests(check_test TEST_PREFIX check.)
