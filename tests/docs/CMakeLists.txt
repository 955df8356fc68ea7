set(script "${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py")
cbank_add_test(NAME docs.links COMMAND Python3::Interpreter "${script}" Links)
if(CBANK_BUILD_CLI AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  cbank_add_test(NAME docs.snippets COMMAND Python3::Interpreter "${script}" Snippets)
  cbank_add_test(NAME docs.guides COMMAND Python3::Interpreter "${script}" Guides)
  cbank_add_gpu_script(guides "${Python3_EXECUTABLE}" "${script}" GuidesOnGpu)
  set_tests_properties(docs.snippets docs.guides gpu.guides PROPERTIES
    ENVIRONMENT "CBANK_BUILD=${PROJECT_BINARY_DIR}"
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${CUDAToolkit_BIN_DIR}")
  set_property(TEST docs.guides gpu.guides APPEND PROPERTY RESOURCE_LOCK install)
endif()
