find_package(nlohmann_json 3 REQUIRED)

set(examples "${PROJECT_SOURCE_DIR}/examples")
add_executable(cbank_benchmarks main.cpp aes.cu banks.cpp bystanders.cu growth.cu guards.cpp
  links.cu reads.cu updates.cu
  "${examples}/aes/ctr.cu" "${examples}/aes/setup.cpp" "${examples}/common/files.cpp")
target_include_directories(cbank_benchmarks PRIVATE "${examples}" "${PROJECT_SOURCE_DIR}/tests/runtime")
target_link_libraries(cbank_benchmarks PRIVATE cbank::cbank cbank_files nlohmann_json::nlohmann_json)
set_target_properties(cbank_benchmarks PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")

foreach(kind IN ITEMS without_banks only_linked with_banks with_isolation)
  add_library(launchers_${kind} SHARED launchers.cu)
  string(TOUPPER ${kind} macro)
  target_compile_definitions(launchers_${kind} PRIVATE LAUNCHERS=${kind} ${macro})
  target_include_directories(launchers_${kind} PRIVATE "${examples}" "${PROJECT_SOURCE_DIR}/tests/runtime")
  target_link_libraries(launchers_${kind} PRIVATE
    $<IF:$<STREQUAL:${kind},without_banks>,cbank::cbank,cbank::banks>)
  set_target_properties(launchers_${kind} PROPERTIES CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(cbank_benchmarks PRIVATE launchers_${kind})
endforeach()

# An object with no global symbol can be linked many times, and each is a module of its own.
function(add_files target group reads count)
  set(name copies_${group}_${reads})
  add_library(${name} OBJECT copies.cu)
  target_compile_definitions(${name} PRIVATE GROUP="${group}" GROUP_NAME=${group} READS=${reads})
  target_link_libraries(${name} PRIVATE cbank::cbank)
  # Trimming needs the PTX of every architecture.
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "-real$" "" OUTPUT_VARIABLE architectures)
  set_target_properties(${name} PROPERTIES
    CUDA_ARCHITECTURES "${architectures}" POSITION_INDEPENDENT_CODE ON)
  foreach(number RANGE 1 ${count})
    add_custom_command(OUTPUT ${name}_${number}.o
      COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:${name}> ${name}_${number}.o
      DEPENDS ${name} $<TARGET_OBJECTS:${name}>)
    target_sources(${target} PRIVATE ${name}_${number}.o)
  endforeach()
endfunction()

foreach(copies IN ITEMS 1 8 64)
  add_files(cbank_benchmarks all_${copies} true ${copies})
endforeach()

add_files(cbank_benchmarks untrimmed_8 true 8)
add_files(cbank_benchmarks untrimmed_8 false 56)
if(CBANK_BUILD_CLI)
  add_library(trimmed_files SHARED)
  add_files(trimmed_files trimmed_8 true 8)
  add_files(trimmed_files trimmed_8 false 56)
  add_files(trimmed_files trimmed_1 true 1)
  add_files(trimmed_files trimmed_1 false 63)
  set_target_properties(trimmed_files PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(trimmed_files PRIVATE cbank::cbank CUDA::cudart_static)
  cbank_trim(trimmed_files)
  target_link_libraries(cbank_benchmarks PRIVATE trimmed_files)
  target_link_options(cbank_benchmarks PRIVATE "$<HOST_LINK:LINKER:--no-as-needed>")
endif()
