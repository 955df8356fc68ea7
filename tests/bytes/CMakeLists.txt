add_executable(bytes_test byte_map_test.cpp)
target_include_directories(bytes_test PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(bytes_test PRIVATE GTest::gtest_main)
gtest_discover_tests(bytes_test)
