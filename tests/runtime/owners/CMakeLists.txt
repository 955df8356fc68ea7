add_library(banks_tests OBJECT addresses_test.cpp attached_test.cpp graphs_test.cpp
  isolation_test.cpp mistakes_test.cpp model_test.cpp rule_test.cpp scopes_test.cpp sharing_test.cpp
  state_test.cpp)
target_link_libraries(banks_tests PUBLIC device_rig)
cbank_allow_unity_build(banks_tests)
add_library(banks_isolating STATIC isolate.cpp)
target_link_libraries(banks_isolating PUBLIC cbank::banks)
add_cuda_objects(banks_library OFF library.cpp)

# Wrapping is the linker's work, so each one builds the tests on the simulator and the routes.
set(linkers bfd gold lld mold)
if(CMAKE_CROSSCOMPILING)
  set(linkers bfd)
endif()
foreach(linker IN LISTS linkers)
  find_program(CBANK_LINKER_${linker} ld.${linker})
  if(NOT CBANK_LINKER_${linker})
    list(REMOVE_ITEM linkers ${linker})
    cbank_add_skipped_test(banks.${linker} "ld.${linker} is not installed")
  endif()
endforeach()

add_subdirectory(simulated)
if(CBANK_WITH_KERNELS)
  add_subdirectory(gpu)
  add_subdirectory(routes)
endif()

if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  cbank_add_test(NAME banks.routes COMMAND Python3::Interpreter -m unittest -v test_routes
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(banks.routes PROPERTIES
    ENVIRONMENT "${compilers};ARCHIVE=$<TARGET_FILE:cbank_banks>")
endif()
