# What was built with a release keeps working. f13da39/ holds that release's headers, and is never
# edited.

set(released "${CMAKE_CURRENT_SOURCE_DIR}/f13da39")

function(add_released_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE "${released}" ../runtime)
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  if(NOT CBANK_WITH_KERNELS)
    target_compile_definitions(${name} PRIVATE CBANK_HOST_ONLY)
  endif()
endfunction()

# layout.cpp has only static assertions: both sets of headers must pass them.
add_released_objects(released_objects layout.cpp released_test.cpp)
add_executable(compatibility_test layout.cpp current.cpp)
if(NOT CBANK_WITH_KERNELS)
  target_compile_definitions(compatibility_test PRIVATE CBANK_HOST_ONLY)
endif()
target_link_libraries(released_objects PRIVATE GTest::gtest)
target_link_libraries(compatibility_test PRIVATE released_objects cbank::cbank GTest::gtest_main)
gtest_discover_tests(compatibility_test TEST_FILTER "released.*")

if(CBANK_WITH_KERNELS)
  add_released_objects(released_kernels released_kernels.cu)
  target_sources(compatibility_test PRIVATE current_kernels.cu)
  target_link_libraries(compatibility_test PRIVATE released_kernels)
  cbank_add_gpu_test(released compatibility_test --gtest_filter=released_on_gpu.*)
endif()

cbank_add_test(NAME released.symbols COMMAND ${Python3_EXECUTABLE} -m unittest test_symbols
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(released.symbols PROPERTIES ENVIRONMENT
  "LIBRARY=$<TARGET_FILE:cbank>;PYTHONDONTWRITEBYTECODE=1")
