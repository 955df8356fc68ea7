add_cuda_objects(part_api OFF part.cpp)
add_cuda_objects(part_whole OFF first.cu second.cu)
add_cuda_objects(part_first ON first.cu)
add_cuda_objects(part_second ON second.cu)
# C++14 has no inline variables, which -rdc needs: this must build without a warning all the same.
set_target_properties(part_first part_second PROPERTIES CUDA_STANDARD 14)

add_executable(linking_test plugins_test.cpp)
target_link_libraries(linking_test PRIVATE GTest::gtest_main ${CMAKE_DL_LIBS})

function(add_part name)
  add_library(part_${name} MODULE)
  target_link_libraries(part_${name} PRIVATE ${ARGN})
  add_dependencies(linking_test part_${name})
endfunction()

add_part(plain part_api part_whole)

add_part(hidden part_api part_whole)
target_link_options(part_hidden PRIVATE "LINKER:-Bsymbolic" "LINKER:--exclude-libs,ALL"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/part.map")

add_part(rdc part_api part_first part_second)
add_part(rdc_again part_api part_first part_second)
add_cuda_objects(part_stranger ON stranger.cu)
add_part(rdc_with_stranger part_api part_first part_second part_stranger)
set_target_properties(part_rdc part_rdc_again part_rdc_with_stranger
  PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_part(host part_api)
target_sources(part_host PRIVATE without_copies.cpp)

foreach(half IN ITEMS first second)
  add_library(linked_${half} STATIC $<TARGET_OBJECTS:part_${half}>)
  set_target_properties(linked_${half} PROPERTIES CUDA_SEPARABLE_COMPILATION ON
    CUDA_RESOLVE_DEVICE_SYMBOLS ON POSITION_INDEPENDENT_CODE ON)
endforeach()
add_part(split part_api linked_first linked_second)
set_target_properties(part_split PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF)

cbank_add_runtime(cbank_renamed)
add_part(renamed cbank_renamed CUDA::cudart_static)
target_sources(part_renamed PRIVATE part.cpp $<TARGET_OBJECTS:part_whole>)
target_compile_definitions(part_renamed PRIVATE OWN_NAME=renamed)

# Unoptimised and with default visibility, so that the headers' functions could be swapped.
foreach(name IN ITEMS static static_again)
  add_part(${name} cbank::static CUDA::cudart_static)
  target_sources(part_${name} PRIVATE part.cpp $<TARGET_OBJECTS:part_whole>)
  target_compile_options(part_${name} PRIVATE -O0)
endforeach()

# Unoptimised, a compiler keeps unused functions, and none of those may need a cudart.
foreach(version IN ITEMS 1 2)
  add_part(version_${version} cbank::static)
  target_sources(part_version_${version} PRIVATE versioned.cpp)
  target_compile_definitions(part_version_${version} PRIVATE VERSION=${version})
  target_compile_options(part_version_${version} PRIVATE -O0)
endforeach()

set(CBANK_FOREIGN_ARCHITECTURE 75 CACHE STRING "An architecture whose code the test GPU cannot run")
add_cuda_objects(foreign_objects OFF foreign.cu)
set_target_properties(foreign_objects PROPERTIES
  CUDA_ARCHITECTURES ${CBANK_FOREIGN_ARCHITECTURE}-real)
add_part(foreign part_api part_whole foreign_objects)

find_program(CBANK_CLANG clang++)
if(CBANK_CLANG)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit_flags)
  add_custom_command(OUTPUT part_clang.o
    COMMAND ${CBANK_CLANG} -std=c++14 -fPIC -Wall -Wextra -Werror -MD -MF part_clang.d
      "-I${PROJECT_SOURCE_DIR}/include" "-I${CMAKE_CURRENT_SOURCE_DIR}/.." ${toolkit_flags}
      -c "${CMAKE_CURRENT_SOURCE_DIR}/part.cpp" -o part_clang.o
    DEPFILE part_clang.d)
  add_part(clang part_whole)
  target_sources(part_clang PRIVATE part_clang.o)
endif()

target_compile_definitions(linking_test PRIVATE PLUGIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}"
  SONAME="$<TARGET_SONAME_FILE_NAME:cbank>" FOREIGN_ARCHITECTURE="${CBANK_FOREIGN_ARCHITECTURE}")
gtest_discover_tests(linking_test TEST_FILTER "linking.*")
cbank_add_gpu_test(linking linking_test --gtest_filter=on_gpu.*)

add_executable(outside_main outside_main.cu)
target_link_libraries(outside_main PRIVATE cbank::cbank)
cbank_add_test(NAME linking.host_values_work_outside_main COMMAND outside_main)
cbank_add_gpu_test(calls_outside_main_go_to_cuda outside_main --gpu)
