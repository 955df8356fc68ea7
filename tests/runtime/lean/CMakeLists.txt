set(objects)
set(cuda_files 0)

# Unoptimised, so that the linker has the headers' functions to choose among.
macro(add_lean_file name source)
  add_library(lean_${name} OBJECT ${source})
  target_link_libraries(lean_${name} PRIVATE cbank::cbank)
  target_compile_options(lean_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0> ${ARGN})
  list(APPEND objects $<TARGET_OBJECTS:lean_${name}>)
endmacro()

add_lean_file(neither file.cpp -fno-rtti -fno-exceptions)
add_lean_file(no_exceptions file.cpp -fno-exceptions)
if(CBANK_WITH_KERNELS)
  add_lean_file(cuda_neither file.cu -fno-rtti -fno-exceptions)
endif()
find_program(CBANK_CLANG clang++)
if(CBANK_CLANG AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT clang.o
    COMMAND ${CBANK_CLANG} -std=c++14 -fPIC -fno-rtti -fno-exceptions -Wall -Wextra -Werror
      -DCBANK_HOST_ONLY -MD -MF clang.d "-I${PROJECT_SOURCE_DIR}/include"
      -c "${CMAKE_CURRENT_SOURCE_DIR}/file.cpp" -o clang.o
    DEPFILE clang.d)
  list(APPEND objects "${CMAKE_CURRENT_BINARY_DIR}/clang.o")
else()
  cbank_add_skipped_test(lean.clang "there is no clang++ for this processor")
endif()
list(LENGTH objects aborting_files)

add_lean_file(no_rtti file.cpp -fno-rtti)
add_lean_file(both file.cpp)
if(CBANK_WITH_KERNELS)
  add_lean_file(cuda_both file.cu)
  set(cuda_files 2)
endif()
list(LENGTH objects files)

add_executable(lean_test lean_test.cpp)
target_link_libraries(lean_test PRIVATE cbank::cbank GTest::gtest_main
  $<$<BOOL:${cuda_files}>:CUDA::cudart_static>)
target_sources(lean_test PRIVATE ${objects})
target_compile_definitions(lean_test PRIVATE
  FILES=${files}U CUDA_FILES=${cuda_files}U ABORTING_FILES=${aborting_files}U)
gtest_discover_tests(lean_test)
