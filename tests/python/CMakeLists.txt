# The interpreter that comes first on the path may not be the one that has the packages.
function(has_test_packages result interpreter)
  execute_process(COMMAND "${interpreter}" -c "import numpy, pytest"
    RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(CBANK_TEST_PYTHON python3 VALIDATOR has_test_packages REQUIRED
  DOC "Python 3.10 or later with NumPy and pytest, and for the GPU tests CuPy, PyTorch and cuda.core")

add_library(python_test_library MODULE library.cpp)
target_link_libraries(python_test_library PRIVATE cbank::cbank)

set(pytest "${CBANK_TEST_PYTHON}" -m pytest -q -rs -p no:cacheprovider)
set(environment "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTHONDONTWRITEBYTECODE=1
  "CBANK_TEST_LIBRARY=$<TARGET_FILE:python_test_library>" "CBANK_TEST_NVCC=${CMAKE_CUDA_COMPILER}")

foreach(topic IN ITEMS arrays command constants convert devices parts)
  cbank_add_test(NAME python.${topic} COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py")
  set_tests_properties(python.${topic} PROPERTIES
    ENVIRONMENT "${environment};CBANK_TEST_SIMULATOR=$<TARGET_FILE:simulated_cuda>")
endforeach()

cbank_add_gpu_script(python ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}"
  "--ignore=${CMAKE_CURRENT_SOURCE_DIR}/test_devices.py")
set_tests_properties(gpu.python PROPERTIES ENVIRONMENT "${environment}")
