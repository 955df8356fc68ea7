# End-to-end tests. Each compiles its own inputs, and skips what needs a tool that is absent.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

set(CBANK_SARIF_SCHEMA "" CACHE FILEPATH "The schema of SARIF 2.1.0, to validate against")
find_program(CBANK_CHECK_JSONSCHEMA check-jsonschema)
find_program(CBANK_CUOBJDUMP cuobjdump HINTS "${CUDAToolkit_BIN_DIR}")
find_program(CBANK_NVDISASM nvdisasm HINTS "${CUDAToolkit_BIN_DIR}")
set(CBANK_CUDA_CLANG "" CACHE FILEPATH "A clang++ that can compile CUDA with this toolkit")
set(CBANK_NEWEST_NVCC "" CACHE FILEPATH "An nvcc of version 13.5 or later, which has --concat")

set(tools
  "COMMAND=$<TARGET_FILE:cbank_cli>" "CMAKE=${CMAKE_COMMAND}" "CXX=${CMAKE_CXX_COMPILER}"
  "LIBRARY=$<TARGET_FILE:cbank>" "INCLUDE=${PROJECT_SOURCE_DIR}/include" "AR=${CMAKE_AR}" "STRIP=${CMAKE_STRIP}"
  "SARIF_SCHEMA=${CBANK_SARIF_SCHEMA}" "CHECK_JSONSCHEMA=${CBANK_CHECK_JSONSCHEMA}"
  "CUOBJDUMP=${CBANK_CUOBJDUMP}" "NVDISASM=${CBANK_NVDISASM}")
if(CBANK_WITH_CUDA)
  list(APPEND tools
    "NVCC=${CUDAToolkit_NVCC_EXECUTABLE}" "CUDART=${CUDA_cudart_LIBRARY}"
    "CUDA_ROOT=${CUDAToolkit_LIBRARY_ROOT}" "CLANG=${CBANK_CUDA_CLANG}"
    "NEWEST_NVCC=${CBANK_NEWEST_NVCC}")
endif()
list(TRANSFORM tools PREPEND CBANK_TEST_)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
list(TRANSFORM scripts REPLACE "^test_(.*)\\.py$" "\\1")
list(REMOVE_ITEM scripts trim)
foreach(name IN LISTS scripts)
  cbank_add_test(NAME cli.${name}
           COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT "${tools}")
endforeach()

set(trim "${CMAKE_CURRENT_SOURCE_DIR}/test_trim.py")
cbank_add_test(NAME cli.trim COMMAND Python3::Interpreter -B "${trim}" Trim)
cbank_add_gpu_script(trim "${Python3_EXECUTABLE}" -B "${trim}" OnGpu)
set_tests_properties(cli.trim gpu.trim PROPERTIES ENVIRONMENT "${tools}")
