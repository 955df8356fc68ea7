find_package(nlohmann_json 3 REQUIRED)

set(examples "${PROJECT_SOURCE_DIR}/examples")
add_executable(cbank_benchmarks main.cpp aes.cu bystanders.cu growth.cu guards.cu links.cu reads.cu
  updates.cu
  "${examples}/aes/ctr.cu" "${examples}/aes/setup.cpp" "${examples}/common/files.cpp")
target_include_directories(cbank_benchmarks PRIVATE "${examples}" "${PROJECT_SOURCE_DIR}/tests/runtime")
target_link_libraries(cbank_benchmarks PRIVATE cbank::cbank cbank_files nlohmann_json::nlohmann_json)
set_target_properties(cbank_benchmarks PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")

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
