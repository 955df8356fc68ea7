include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(host_test
  host/fork_test.cpp host/values_test.cpp host/elsewhere.cpp host/links_test.cpp
  host/holds_test.cpp host/spelling_test.cpp)
target_compile_definitions(host_test PRIVATE CBANK_HOST_ONLY)
target_link_libraries(host_test PRIVATE cbank::cbank GTest::gtest_main)
gtest_discover_tests(host_test)

# The parts that the shared library hides.
add_executable(internals_test host/block_holds_test.cpp)
target_link_libraries(internals_test PRIVATE cbank_runtime cbank_exported_api
  GTest::gtest_main ${CMAKE_DL_LIBS})
gtest_discover_tests(internals_test)

add_executable(names_test names/names_test.cpp names/second.cpp)
target_compile_definitions(names_test PRIVATE CBANK_HOST_ONLY)
target_link_libraries(names_test PRIVATE cbank::cbank GTest::gmock GTest::gtest_main)
gtest_discover_tests(names_test)

add_subdirectory(c)
add_subdirectory(lean)

set(compilers CXX=${CMAKE_CXX_COMPILER} PYTHONDONTWRITEBYTECODE=1
  STATIC_LIBRARY=$<TARGET_FILE:cbank_static> SHARED_LIBRARY=$<TARGET_FILE:cbank>
  CMAKE=${CMAKE_COMMAND})
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(JOIN CUDAToolkit_INCLUDE_DIRS ":" toolkit_headers)
  list(APPEND compilers NVCC=${CMAKE_CUDA_COMPILER} CUDA_INCLUDE=${toolkit_headers}
    CBANK_CUDA_CLANG=${CBANK_CUDA_CLANG})
endif()
if(CBANK_WITH_CUDA AND TARGET CUDA::nvrtc AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND compilers NVRTC=$<TARGET_FILE:CUDA::nvrtc>)
endif()
set(topics errors headers hiding machine_code nvrtc)
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND topics sources)
endif()
foreach(topic IN LISTS topics)
  cbank_add_test(NAME compiler.${topic} COMMAND ${Python3_EXECUTABLE} -m unittest -v test_${topic}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/compiler")
  set_tests_properties(compiler.${topic} PROPERTIES ENVIRONMENT "${compilers}")
endforeach()

if(NOT CBANK_WITH_CUDA)
  return()
endif()

add_library(device_rig STATIC device/rig.cpp)
target_link_libraries(device_rig PUBLIC cbank::cbank GTest::gtest ${CMAKE_DL_LIBS})

# Compiled once, and linked against the simulator and against each kind of GPU build.
add_library(device_tests OBJECT
  device/set_test.cpp device/table_test.cpp device/capture_test.cpp
  device/lease_test.cpp device/lifetime_test.cpp device/model_test.cpp device/deep_copy_test.cpp
  device/memory_test.cpp device/per_thread_test.cpp device/graph_table_test.cpp
  device/bystander_test.cpp device/copy_test.cpp device/c_test.cpp device/attach_test.cpp
  device/defaults_test.cpp device/plugin_test.cpp)
target_link_libraries(device_tests PUBLIC device_rig)
cbank_allow_unity_build(device_tests device/per_thread_test.cpp)

function(add_cuda_objects name rdc)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC cbank::cbank)
  set_target_properties(${name} PROPERTIES
    CUDA_SEPARABLE_COMPILATION ${rdc} POSITION_INDEPENDENT_CODE ON)
endfunction()

add_subdirectory(simulated)
add_subdirectory(owners)
if(CBANK_WITH_KERNELS)
  add_subdirectory(gpu)
  add_subdirectory(linking)
  add_subdirectory(ported)
endif()
