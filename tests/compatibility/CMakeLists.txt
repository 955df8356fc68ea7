# A program that follows a release's manual still builds, and is right. 0.2.0/ holds the code of that
# manual, which is never edited.

cbank_add_test(NAME released.exports COMMAND ${Python3_EXECUTABLE} -m unittest test_exports
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(released.exports PROPERTIES ENVIRONMENT
  "LIBRARY=$<TARGET_FILE:cbank>;RELEASE=${cbank_release};PYTHONDONTWRITEBYTECODE=1")

if(NOT CBANK_WITH_KERNELS)
  return()
endif()

function(add_released_program name output)
  add_executable(released_${name} ${ARGN})
  target_include_directories(released_${name} PRIVATE "${PROJECT_SOURCE_DIR}/examples")
  target_link_libraries(released_${name} PRIVATE cbank::static)
  set_target_properties(released_${name} PROPERTIES CUDA_STANDARD 14)
  cbank_add_gpu_script(released.${name} "${PROJECT_SOURCE_DIR}/tests/prints.sh" "${output}"
    $<TARGET_FILE:released_${name}>)
endfunction()

add_released_program(terrain 40 0.2.0/terrain.cu)
add_released_program(scramble_table 5089024 0.2.0/scramble_table.cu)
add_released_program(scramble_staged 5089024 0.2.0/scramble_staged.cu)
add_released_program(tint "all results are right" 0.2.0/tint.cu)
add_released_program(banks "6 10" banks.cu)
add_released_program(readme "0 wrong" readme.cu "${PROJECT_SOURCE_DIR}/examples/filters/convolve.cu")
add_released_program(reference "9 2 0.200 -1.450 7 0.25 3.5 9" reference.cu)
foreach(name IN ITEMS tint banks readme)
  target_link_libraries(released_${name} PRIVATE cbank::banks)
endforeach()
