include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(host_test
  host/values_test.cpp host/elsewhere.cpp host/links_test.cpp host/interval_set_test.cpp)
target_compile_definitions(host_test PRIVATE CBANK_HOST_ONLY)
target_include_directories(host_test PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(host_test PRIVATE cbank::cbank GTest::gtest_main)
gtest_discover_tests(host_test)

set(compilers CXX=${CMAKE_CXX_COMPILER} PYTHONDONTWRITEBYTECODE=1)
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(JOIN CUDAToolkit_INCLUDE_DIRS ":" toolkit_headers)
  list(APPEND compilers NVCC=${CMAKE_CUDA_COMPILER} CUDA_INCLUDE=${toolkit_headers}
    CBANK_CUDA_CLANG=${CBANK_CUDA_CLANG})
endif()
foreach(topic IN ITEMS errors headers machine_code)
  add_test(NAME compiler.${topic} COMMAND Python3::Interpreter -m unittest -v test_${topic}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/compiler")
  set_tests_properties(compiler.${topic} PROPERTIES ENVIRONMENT "${compilers}")
endforeach()
set_tests_properties(compiler.machine_code PROPERTIES SKIP_REGULAR_EXPRESSION "skipped 'no nvcc'")

if(NOT CBANK_WITH_CUDA)
  return()
endif()

# Compiled once, and linked against the simulator and against each kind of GPU build.
add_library(device_tests OBJECT
  device/rig.cpp device/set_test.cpp device/table_test.cpp device/capture_test.cpp
  device/lease_test.cpp device/lifetime_test.cpp device/model_test.cpp device/deep_copy_test.cpp
  device/memory_test.cpp device/per_thread_test.cpp)
target_link_libraries(device_tests PUBLIC cbank::cbank GTest::gtest ${CMAKE_DL_LIBS})

function(add_cuda_objects name rdc)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC cbank::cbank)
  set_target_properties(${name} PROPERTIES
    CUDA_SEPARABLE_COMPILATION ${rdc} POSITION_INDEPENDENT_CODE ON)
endfunction()

add_subdirectory(simulated)
add_subdirectory(gpu)
add_subdirectory(linking)
add_subdirectory(ported)
