if(NOT TARGET cbank_layer OR NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  cbank_add_skipped_test(isolate "it needs nvcc 13 or later")
  return()
endif()

set(CBANK_NEWEST_HEADERS "" CACHE PATH "The folder of the newest cudaTypedefs.h")

add_library(isolate_subject_objects OBJECT subject/counters.cu subject/filters.cu subject/totals.cu)
add_library(isolate_programs OBJECT main.cpp race_free.cpp racy.cpp)
set_target_properties(isolate_subject_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(isolate_programs SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
cbank_allow_unity_build(isolate_programs)

# As wheels are shipped: stripped, with a static cudart, and with every function exported.
add_library(isolate_subject SHARED $<TARGET_OBJECTS:isolate_subject_objects>)
set_target_properties(isolate_subject PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(isolate_subject PRIVATE CUDA::cudart_static)
target_link_options(isolate_subject PRIVATE -s)
add_executable(isolate_on_gpu $<TARGET_OBJECTS:isolate_programs>)
target_link_libraries(isolate_on_gpu PRIVATE isolate_subject CUDA::cudart_static)

add_library(isolate_simulated_subject SHARED $<TARGET_OBJECTS:isolate_subject_objects>
  simulated_cudart.cpp)
target_include_directories(isolate_simulated_subject PRIVATE ../runtime)
target_link_libraries(isolate_simulated_subject PUBLIC simulated_cuda PRIVATE ${CMAKE_DL_LIBS})
# The simulator defines some of cudart's functions too.
target_link_options(isolate_simulated_subject PRIVATE "LINKER:-Bsymbolic-functions")
add_executable(isolate_simulated $<TARGET_OBJECTS:isolate_programs>)
target_link_libraries(isolate_simulated PRIVATE isolate_simulated_subject)

add_executable(isolate_ways ways.cu)
target_link_libraries(isolate_ways PRIVATE CUDA::cuda_driver ${CMAKE_DL_LIBS})
# The folder of the driver's stub must stay off the loader's path.
set_target_properties(isolate_ways PROPERTIES SKIP_BUILD_RPATH ON)

set(environment "CBANK=$<TARGET_FILE:cbank_cli>" "NVCC=${CMAKE_CUDA_COMPILER}"
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTHONDONTWRITEBYTECODE=1)
set(pytest "${CBANK_TEST_PYTHON}" -m pytest -q -rs -p no:cacheprovider)
foreach(topic IN ITEMS command evidence programs python table)
  cbank_add_test(NAME isolate.${topic} COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py")
  set_property(TEST isolate.${topic} PROPERTY ENVIRONMENT ${environment}
    "PROGRAMS=$<TARGET_FILE:isolate_simulated>" "SUBJECT=$<TARGET_FILE:isolate_simulated_subject>"
    "SIMULATOR=$<TARGET_FILE_DIR:simulated_cuda>" "LAYER=$<TARGET_FILE:cbank_layer>"
    "CUDA_INCLUDE=${CBANK_NEWEST_HEADERS}:$<JOIN:${CUDAToolkit_INCLUDE_DIRS},:>")
endforeach()

cbank_add_gpu_script(isolate ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py"
  "${CMAKE_CURRENT_SOURCE_DIR}/test_python.py" "${CMAKE_CURRENT_SOURCE_DIR}/gpu")
set_property(TEST gpu.isolate PROPERTY ENVIRONMENT ${environment}
  "PROGRAMS=$<TARGET_FILE:isolate_on_gpu>" "SUBJECT=$<TARGET_FILE:isolate_subject>"
  "WAYS=$<TARGET_FILE:isolate_ways>" "BUILD=${PROJECT_BINARY_DIR}")
