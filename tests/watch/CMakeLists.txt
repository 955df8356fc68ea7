find_package(cereal REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(watch_test
  causes_test.cpp channel_test.cpp ordering_property_test.cpp ordering_test.cpp race_test.cpp
  rules_test.cpp stale_test.cpp trace_test.cpp)
cbank_allow_unity_build(watch_test)
target_compile_definitions(watch_test PRIVATE CBANK_TRACES="${CMAKE_CURRENT_SOURCE_DIR}/traces")
target_link_libraries(watch_test PRIVATE cbank_watch cbank_watch_sender GTest::gtest_main)
gtest_discover_tests(watch_test TEST_PREFIX watch. NO_PRETTY_VALUES)

set(samples "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/samples.py")
cbank_add_test(NAME watch.recorded_samples COMMAND ${samples} replay $<TARGET_FILE:cbank_cli>)

add_executable(watch_overlap_check overlap_check.cpp)
target_link_libraries(watch_overlap_check PRIVATE cbank_watch)
cbank_add_test(NAME watch.recorded_overlaps WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/traces"
  COMMAND watch_overlap_check overlaps.jsonl overlaps.txt)

add_executable(watch_fake_program fake_program.cpp)
target_link_libraries(watch_fake_program PRIVATE cbank_watch cbank_watch_sender)

# A library that needs a CUPTI which the loader cannot find.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(watch_absent_cupti SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(watch_absent_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION 0)
add_library(watch_without_cupti MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(watch_without_cupti PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(watch_without_cupti PRIVATE LINKER:--no-as-needed)
target_link_libraries(watch_without_cupti PRIVATE watch_absent_cupti)

cbank_add_test(NAME watch.command
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/command_test.py")
set_property(TEST watch.command PROPERTY ENVIRONMENT
  "CBANK=$<TARGET_FILE:cbank_cli>"
  "CBANK_FAKE_PROGRAM=$<TARGET_FILE:watch_fake_program>"
  "CBANK_WATCHER_WITHOUT_CUPTI=$<TARGET_FILE:watch_without_cupti>")

if(NOT TARGET cbank_watcher)
  return()
endif()

function(add_cubin name source architecture)
  add_custom_command(OUTPUT ${name}.cubin DEPENDS programs/${source}.cu
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -cubin -arch=sm_${architecture} -o ${name}.cubin
            "${CMAKE_CURRENT_SOURCE_DIR}/programs/${source}.cu")
  target_sources(watch_adapter_test PRIVATE ${name}.cubin)
endfunction()

add_executable(watch_adapter_test adapter_test.cpp adapter_graph_test.cpp call_site_test.cpp
  fake_driver.cpp guards_test.cpp)
add_cubin(adapter_module adapter_module 90)
foreach(architecture IN ITEMS 75 86 90 100 120)
  add_cubin(guarded_reads_${architecture} guarded_reads ${architecture})
endforeach()
target_compile_definitions(watch_adapter_test PRIVATE CBANK_CUBINS="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(watch_adapter_test PRIVATE -g1)
cbank_allow_unity_build(watch_adapter_test)
target_link_libraries(watch_adapter_test PRIVATE cbank_watch_adapter cbank_watch GTest::gtest_main)
gtest_discover_tests(watch_adapter_test TEST_PREFIX watch.)

add_library(watch_python_probe MODULE python_probe.cpp
  "${PROJECT_SOURCE_DIR}/src/watch/inject/python_stack.cpp")
target_include_directories(watch_python_probe PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(watch_python_probe PRIVATE cereal::cereal ${CMAKE_DL_LIBS})
cbank_add_test(NAME watch.python_frames COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/python_test.py")
set_property(TEST watch.python_frames PROPERTY ENVIRONMENT
  "CBANK_PYTHON_PROBE=$<TARGET_FILE:watch_python_probe>")

if(NOT CBANK_WITH_KERNELS)
  return()
endif()

foreach(name IN ITEMS banked isolated)
  add_executable(watch_${name} programs/${name}.cu)
  target_link_libraries(watch_${name} PRIVATE cbank::banks)
endforeach()
add_executable(watch_overlaps programs/overlaps.cu)
cbank_add_gpu_script(overlaps "${CMAKE_CURRENT_SOURCE_DIR}/overlaps.sh" $<TARGET_FILE:cbank_cli>
  $<TARGET_FILE:watch_overlaps> $<TARGET_FILE:watch_overlap_check>)

cbank_add_gpu_script(live_samples ${samples} live $<TARGET_FILE:cbank_cli>)
cbank_add_gpu_script(isolated_cases ${samples} isolated $<TARGET_FILE:cbank_cli>)
set_tests_properties(gpu.live_samples gpu.isolated_cases PROPERTIES RUN_SERIAL ON
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${CUDAToolkit_BIN_DIR}")
