add_library(cbank_banks STATIC functions.cpp launches.cpp nodes.cpp registration.cpp symbols.cpp)
add_library(cbank::banks ALIAS cbank_banks)
target_include_directories(cbank_banks PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_banks PUBLIC cbank)
set_target_properties(cbank_banks PROPERTIES
  EXPORT_NAME banks OUTPUT_NAME cbank-banks ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INTERPROCEDURAL_OPTIMIZATION OFF)

file(STRINGS routes.txt flags REGEX .)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS routes.txt)
list(APPEND flags cbank_bank_needs_linking_with_cbank_banks)
list(TRANSFORM flags PREPEND --wrap=)
# One name from each file, so that static libraries may stand before or after this one.
foreach(name IN ITEMS
    cudaGetKernel cudaLaunchKernel cudaGraphAddNode __cudaRegisterVar cudaMemcpyToSymbol)
  list(APPEND flags --undefined=__wrap_${name})
endforeach()
set_target_properties(cbank_banks PROPERTIES CBANK_LINKER_FLAGS "${flags}")
list(TRANSFORM flags REPLACE .+ "$<HOST_LINK:LINKER:\\0>")
target_link_options(cbank_banks INTERFACE ${flags})
