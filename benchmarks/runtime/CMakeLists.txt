find_package(nlohmann_json 3 REQUIRED)

set(examples "${PROJECT_SOURCE_DIR}/examples")
add_executable(cbank_benchmarks main.cpp aes.cu banks.cpp bystanders.cu growth.cu guards.cpp
  links.cu reads.cu updates.cu
  "${examples}/aes/ctr.cu" "${examples}/aes/setup.cpp" "${examples}/common/files.cpp")
target_include_directories(cbank_benchmarks PRIVATE "${examples}" "${PROJECT_SOURCE_DIR}/tests/runtime")
target_link_libraries(cbank_benchmarks PRIVATE cbank::cbank cbank_files nlohmann_json::nlohmann_json)
set_target_properties(cbank_benchmarks PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")

foreach(kind IN ITEMS with without)
  add_library(launchers_${kind} SHARED launchers.cu)
  target_compile_definitions(launchers_${kind} PRIVATE LAUNCHERS=${kind}_banks)
  target_include_directories(launchers_${kind} PRIVATE "${PROJECT_SOURCE_DIR}/tests/runtime")
  target_link_libraries(launchers_${kind} PRIVATE cbank::cbank)
  set_target_properties(launchers_${kind} PROPERTIES CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(cbank_benchmarks PRIVATE launchers_${kind})
endforeach()
target_compile_definitions(launchers_with PRIVATE WITH_BANKS)
target_link_libraries(launchers_with PRIVATE cbank::banks)

# An object with no global symbol can be linked many times, and each is a module of its own.
foreach(copies IN ITEMS 1 8 64)
  add_library(copies_${copies} OBJECT copies.cu)
  target_compile_definitions(copies_${copies} PRIVATE GROUP=${copies} GROUP_NAME=group_${copies})
  target_link_libraries(copies_${copies} PRIVATE cbank::cbank)
  foreach(number RANGE 1 ${copies})
    set(object copy_${number}_of_${copies}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:copies_${copies}> ${object}
      DEPENDS copies_${copies} $<TARGET_OBJECTS:copies_${copies}>)
    target_sources(cbank_benchmarks PRIVATE ${object})
  endforeach()
endforeach()
