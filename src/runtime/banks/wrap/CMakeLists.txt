add_library(cbank_banks STATIC functions.cpp launches.cpp nodes.cpp registration.cpp symbols.cpp)
# Its files declare one of the runtime's calls with different types.
set_target_properties(cbank_banks PROPERTIES UNITY_BUILD OFF)
add_library(cbank::banks ALIAS cbank_banks)
target_include_directories(cbank_banks PRIVATE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_include_directories(cbank_banks SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
cbank_prepare_for_hiding(cbank_banks)
set_target_properties(cbank_banks PROPERTIES
  EXPORT_NAME banks OUTPUT_NAME cbank-banks ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  # The shared runtime, after this archive, unless the binary also links cbank::static.
  INTERFACE_LINK_LIBRARIES_DIRECT "cbank_banks;cbank")

file(STRINGS routes.txt flags REGEX .)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS routes.txt)
list(APPEND flags cbank_bank_needs_linking_with_cbank_banks)
list(TRANSFORM flags PREPEND --wrap=)
# One name from each file and from the runtime, so that static libraries may stand in any order.
list(APPEND flags --undefined=cbank_error_message)
foreach(name IN ITEMS
    cudaGetKernel cudaLaunchKernel cudaGraphAddNode __cudaRegisterVar cudaMemcpyToSymbol)
  list(APPEND flags --undefined=__wrap_${name})
endforeach()
set_target_properties(cbank_banks PROPERTIES CBANK_LINKER_FLAGS "${flags}")
list(TRANSFORM flags REPLACE .+ "$<HOST_LINK:LINKER:\\0>")
target_link_options(cbank_banks INTERFACE ${flags})
