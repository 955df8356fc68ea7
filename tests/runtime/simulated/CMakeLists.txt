# It has the driver's name, so the runtime's dlopen finds it already loaded.
add_library(simulated_cuda SHARED machine.cpp driver.cpp cudart.cpp cudart_modules.cpp file.cpp
  graphs.cpp image.cpp ptx.cpp)
target_include_directories(simulated_cuda PRIVATE "${PROJECT_SOURCE_DIR}/src")
set_target_properties(simulated_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(simulated_cuda PUBLIC cbank::cbank)
cbank_allow_unity_build(simulated_cuda)

add_library(simulated_plugin MODULE plugin.cpp)
target_link_libraries(simulated_plugin PRIVATE simulated_cuda)
set_target_properties(simulated_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(simulated_plugin PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>")

add_executable(simulated_test main.cpp gate.cpp calls_test.cpp devices_test.cpp faults_test.cpp
  loading_test.cpp reused_addresses_test.cpp)
target_link_libraries(simulated_test PRIVATE device_tests simulated_cuda)
target_compile_definitions(simulated_test PRIVATE PLUGIN_PATH="$<TARGET_FILE:simulated_plugin>")
# RPATH, unlike RUNPATH, wins over an LD_LIBRARY_PATH that leads to a real driver.
target_link_options(simulated_test PRIVATE "LINKER:--disable-new-dtags")
set_target_properties(simulated_test PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(simulated_test simulated_plugin)
cbank_allow_unity_build(simulated_test)

gtest_discover_tests(simulated_test TEST_PREFIX simulated.)
cbank_add_test(NAME simulated.driver_without_batches COMMAND simulated_test
  --gtest_filter=-faults.at_start_up*:full_staging.*:calls.of_a_set_or_a_batch*:calls.for_a_table_of_unchanged*)
set_tests_properties(simulated.driver_without_batches PROPERTIES
  ENVIRONMENT CBANK_BATCH=0)
