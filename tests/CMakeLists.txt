enable_language(C)
find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# Tests spend their time in the compiler, not in their own code.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
# Many of them are about what separate files do, so a unity build takes only the targets that ask.
set(unity_build ${CMAKE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD OFF)

# cbank_allow_unity_build(TARGET [SOURCE...]): the listed sources are still compiled alone.
function(cbank_allow_unity_build target)
  set_property(TARGET ${target} PROPERTY UNITY_BUILD ${unity_build})
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# The command exits with 77 if there is no GPU.
function(cbank_add_gpu_test name)
  add_test(NAME gpu.${name} COMMAND ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endfunction()

function(cbank_add_skipped_test name why)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${why}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

add_subdirectory(symbols)
add_subdirectory(runtime)
add_subdirectory(compatibility)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(package)
endif()
if(CBANK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(CBANK_BUILD_CLI)
  foreach(part IN ITEMS binary files report check watch cli)
    add_subdirectory(${part})
  endforeach()
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    add_subdirectory(python)
  else()
    cbank_add_skipped_test(python "it needs nvcc")
  endif()
endif()
