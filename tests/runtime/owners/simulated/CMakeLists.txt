add_cuda_objects(banks_simulated_files OFF files.cpp)
add_library(banks_simulated_library MODULE)
add_library(banks_isolating_library MODULE isolating_library.cpp)
add_library(banks_mistaken_library MODULE isolating_library.cpp)
target_compile_definitions(banks_mistaken_library PRIVATE WRONG_PATTERN="gian")
set(libraries banks_simulated_library banks_isolating_library banks_mistaken_library)
foreach(library IN LISTS libraries)
  target_link_libraries(${library} PRIVATE
    banks_library banks_simulated_files cbank::banks simulated_cuda)
  target_compile_options(${library} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>")
  set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endforeach()
set_target_properties(banks_library banks_simulated_files PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(banks_simulated_files PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>")

add_library(banks_simulated_tests OBJECT main.cpp faults_test.cpp libraries_test.cpp
  machine_test.cpp units.cpp ../../simulated/gate.cpp)
target_link_libraries(banks_simulated_tests PUBLIC device_rig)
cbank_allow_unity_build(banks_simulated_tests)
target_compile_definitions(banks_simulated_tests PRIVATE
  LIBRARY_PATH="$<TARGET_FILE:banks_simulated_library>"
  ISOLATING_PATH="$<TARGET_FILE:banks_isolating_library>"
  MISTAKEN_PATH="$<TARGET_FILE:banks_mistaken_library>")

foreach(linker IN LISTS linkers)
  add_executable(banks_${linker}_test)
  target_link_libraries(banks_${linker}_test PRIVATE
    banks_simulated_tests banks_tests banks_simulated_files banks_isolating simulated_cuda)
  # RPATH, unlike RUNPATH, wins over an LD_LIBRARY_PATH that leads to a real driver.
  target_link_options(banks_${linker}_test PRIVATE -fuse-ld=${linker} "LINKER:--disable-new-dtags")
  add_dependencies(banks_${linker}_test ${libraries})
  cbank_add_test(NAME banks.${linker} COMMAND banks_${linker}_test)
endforeach()
