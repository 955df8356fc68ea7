add_library(cbank_banks STATIC by_hand.cpp wrappers.cpp)
add_library(cbank::banks ALIAS cbank_banks)
target_include_directories(cbank_banks PRIVATE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_include_directories(cbank_banks SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# Each wrapper gives CUDA's structs only the members that it has values for.
target_compile_options(cbank_banks PRIVATE -Wno-missing-field-initializers)
cbank_prepare_for_hiding(cbank_banks)
set_target_properties(cbank_banks PROPERTIES
  EXPORT_NAME banks OUTPUT_NAME cbank-banks ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  # The shared runtime, after this archive, unless the binary also links cbank::static.
  INTERFACE_LINK_LIBRARIES_DIRECT "cbank_banks;cbank")

file(READ calls.def table)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS calls.def)
string(REGEX MATCHALL "\nCBANK_[A-Z_]+\\([A-Za-z0-9_]+" rows "${table}")
set(flags cbank_bank_needs_linking_with_cbank_banks)
foreach(row IN LISTS rows)
  string(REGEX REPLACE ".*\\(" "" name "${row}")
  list(APPEND flags ${name})
  if(row MATCHES "_BLOCKING")
    list(APPEND flags ${name}_ptds)
  elseif(row MATCHES "_STREAMED")
    list(APPEND flags ${name}_ptsz)
  endif()
endforeach()
list(TRANSFORM flags PREPEND --wrap=)
# One name from each file and from the runtime, so that static libraries may stand in any order. The
# last is in a file of the user's that has CBANK_ISOLATE, if there is one.
foreach(name IN ITEMS
    cbank_error_message __wrap_cudaLaunchKernel __wrap___cudaRegisterVar cbank_isolating_file)
  list(APPEND flags --undefined=${name})
endforeach()
set_target_properties(cbank_banks PROPERTIES CBANK_LINKER_FLAGS "${flags}")
list(TRANSFORM flags REPLACE .+ "$<HOST_LINK:LINKER:\\0>")
target_link_options(cbank_banks INTERFACE ${flags})
