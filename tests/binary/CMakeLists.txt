add_executable(binary_test)
target_link_libraries(binary_test PRIVATE cbank_binary_files GTest::gtest_main)
cbank_allow_unity_build(binary_test)
gtest_discover_tests(binary_test TEST_PREFIX binary.)
add_subdirectory(containers)
add_subdirectory(device)

# fuzz.sh builds this, with every library instrumented.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(cbank_fuzzer fuzzer.cpp)
  target_link_libraries(cbank_fuzzer PRIVATE cbank_rules)
  target_link_options(cbank_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
