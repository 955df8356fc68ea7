# The printed fixes and the examples of the rules' pages, followed to the letter.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS cases pages)
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  cbank_add_test(NAME advice.${name} COMMAND Python3::Interpreter -B "${script}" WithoutGpu)
  cbank_add_gpu_script(advice_${name} "${Python3_EXECUTABLE}" -B "${script}" OnGpu)
  set_tests_properties(advice.${name} gpu.advice_${name} PROPERTIES
    ENVIRONMENT "CBANK_BUILD=${PROJECT_BINARY_DIR}"
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${CUDAToolkit_BIN_DIR}")
endforeach()
