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

# As add_test(NAME ...), but a test that passes with any part left out is shown as skipped. Such a
# test exits with 77, or ends with the summary that unittest, GoogleTest or pytest then prints.
function(cbank_add_test keyword name)
  add_test(NAME ${name} ${ARGN})
  set(summaries "\nOK \\(skipped=[0-9]+\\)\n$" "\n.  SKIPPED . [^\n]*\n$"
    "\n([0-9]+ passed, )?[0-9]+ skipped(, [0-9]+ warnings?)? in [^\n]*\n$")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "${summaries}")
endfunction()

# For a program that skips by itself if there is no GPU.
function(cbank_add_gpu_test name)
  cbank_add_test(NAME gpu.${name} COMMAND ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
endfunction()

# For a test that differs from another only in how it is linked. The long runs take minutes, and
# are left to that other one.
function(cbank_keep_gpu_test_short name)
  set_property(TEST gpu.${name} APPEND PROPERTY ENVIRONMENT_MODIFICATION CBANK_LONG_TESTS=unset:)
endfunction()

# For any other command, which is named by its path.
function(cbank_add_gpu_script name)
  cbank_add_gpu_test(${name} Python3::Interpreter "${PROJECT_SOURCE_DIR}/tests/with_gpu.py" ${ARGN})
endfunction()

# cbank_add_sanitized_test(NAME TOOL TARGET [ARGUMENT...]), under compute-sanitizer. The tests make
# CUDA calls fail on purpose, so those are not errors.
function(cbank_add_sanitized_test name tool target)
  cbank_add_gpu_script(${tool}.${name} "${CUDAToolkit_BIN_DIR}/compute-sanitizer" --tool ${tool}
    --error-exitcode 1 --report-api-errors no $<TARGET_FILE:${target}> ${ARGN})
endfunction()

function(cbank_add_skipped_test name why)
  cbank_add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${why}' && exit 77")
endfunction()

add_subdirectory(bytes)
add_subdirectory(symbols)
add_subdirectory(runtime)
add_subdirectory(compatibility)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(docs)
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
    add_subdirectory(advice)
    add_subdirectory(python)
  else()
    cbank_add_skipped_test(advice "it needs nvcc")
    cbank_add_skipped_test(python "it needs nvcc")
  endif()
  add_subdirectory(isolate)
endif()
