# Seven linked readers and one in a shared library with its own cudart, in three kinds of build.

foreach(number RANGE 1 9)
  file(CONFIGURE OUTPUT reader_${number}.cu CONTENT "#include \"gpu/reader.cu\"\n")
  list(APPEND readers "${CMAKE_CURRENT_BINARY_DIR}/reader_${number}.cu")
endforeach()
list(SUBLIST readers 0 3 first_readers)
list(SUBLIST readers 3 4 last_readers)
list(GET readers 7 SHARED_reader)
list(GET readers 8 MODULE_reader)

foreach(kind IN ITEMS whole rdc)
  string(COMPARE EQUAL ${kind} rdc rdc)
  add_cuda_objects(first_${kind} ${rdc} ${first_readers} kernels_test.cu declared_test.cu)
  add_cuda_objects(last_${kind} ${rdc} ${last_readers} other_file.cu declared_other.cu)
  foreach(type IN ITEMS SHARED MODULE)
    string(TOLOWER ${type}_${kind} library)
    add_library(${library} ${type} ${${type}_reader})
    target_link_libraries(${library} PRIVATE cbank::cbank)
    set_target_properties(${library} PROPERTIES CUDA_SEPARABLE_COMPILATION ${rdc})
  endforeach()
endforeach()

add_cuda_objects(gpu_common OFF gate.cu contexts_test.cpp legacy_test.cpp)
add_cuda_objects(gpu_extern ON extern_definitions.cu extern_reader.cu extern_test.cpp)

function(add_gpu_tests name copies libraries)
  add_executable(gpu_${name}_test main.cpp)
  target_link_libraries(gpu_${name}_test PRIVATE device_tests gpu_common ${ARGN} shared_${libraries})
  target_link_options(gpu_${name}_test PRIVATE "$<HOST_LINK:LINKER:--no-as-needed>")
  target_compile_definitions(gpu_${name}_test PRIVATE
    EXPECTED_COPIES=${copies} PLUGIN_PATH="$<TARGET_FILE:module_${libraries}>")
  set_target_properties(gpu_${name}_test PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(gpu_${name}_test module_${libraries})
  cbank_add_gpu_test(${name} gpu_${name}_test --gtest_filter=-full_staging.*)
endfunction()

# Every .cu file that includes device/constants.hpp has a copy: the readers and two tests.
add_gpu_tests(whole 10 whole first_whole last_whole)
add_gpu_tests(rdc 2 rdc first_rdc last_rdc gpu_extern)
add_gpu_tests(mixed 6 whole first_rdc last_whole gpu_extern)
set_target_properties(gpu_rdc_test gpu_mixed_test PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
cbank_keep_gpu_test_short(rdc)
cbank_keep_gpu_test_short(mixed)
cbank_add_gpu_test(full_staging gpu_whole_test --gtest_filter=full_staging.*)

foreach(stream IN ITEMS legacy per-thread)
  add_executable(port_${stream}_test port_test.cu)
  target_link_libraries(port_${stream}_test PRIVATE cbank::cbank GTest::gtest)
  target_compile_options(port_${stream}_test PRIVATE --default-stream=${stream})
  cbank_add_gpu_test(port.${stream} port_${stream}_test)
endforeach()

# Not the tests that reset, trap, measure memory, hold a stream busy or run long.
set(suites attaching/* batch buffer capture copy_to declarations deep_copy kernels local_constants
  plain_constants plugin refs set shared_constants table the_c_interface void_pointer_constants)
list(JOIN suites ".*:" suites)
cbank_add_sanitized_test(library memcheck gpu_whole_test
  --gtest_filter=${suites}.*-*reset*:*outlive_its_context:table.holds_at_most*:*that_overtakes*)
