set(script "${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py")
set(folder "CBANK_EXAMPLES=${PROJECT_BINARY_DIR}/examples")
add_test(NAME examples COMMAND Python3::Interpreter "${script}")
set_tests_properties(examples PROPERTIES ENVIRONMENT "${folder}")
if(CBANK_WITH_CUDA)
  cbank_add_gpu_test(examples Python3::Interpreter "${script}" --gpu)
  set_tests_properties(gpu.examples PROPERTIES ENVIRONMENT "${folder}")
endif()

if(CBANK_BUILD_CLI AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/test_port.py")
  add_test(NAME examples.port COMMAND Python3::Interpreter "${script}")
  cbank_add_gpu_test(port Python3::Interpreter "${script}" --gpu)
  set_tests_properties(examples.port gpu.port PROPERTIES
    ENVIRONMENT "CBANK_BUILD=${PROJECT_BINARY_DIR};NVCC=${CMAKE_CUDA_COMPILER}"
    SKIP_REGULAR_EXPRESSION "skipped 'no GPU'")
endif()
