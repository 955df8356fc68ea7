function(cbank_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${name} SYSTEM PUBLIC ${toolkit_headers})
  target_link_libraries(${name} PUBLIC cbank_symbols)
  cbank_prepare_for_hiding(${name})
endfunction()

if(CBANK_WITH_CUDA)
  set(toolkit_headers ${CUDAToolkit_INCLUDE_DIRS})
  set(device_sources
    banks/bank.cpp banks/catalog.cpp banks/choice.cpp banks/creation.cpp banks/driver.cpp
    banks/kernels.cpp banks/loads.cpp banks/scopes.cpp banks/symbols.cpp
    cuda/addresses.cpp cuda/attach.cpp cuda/capacity.cpp cuda/context.cpp cuda/device_store.cpp
    cuda/devices.cpp cuda/driver.cpp cuda/fill_plan.cpp cuda/lanes.cpp cuda/lease.cpp
    cuda/library_pins.cpp cuda/module_variables.cpp cuda/overlay.cpp cuda/pause.cpp
    cuda/pool.cpp cuda/queue.cpp cuda/residence.cpp cuda/resolve.cpp cuda/table_access.cpp
    cuda/table_state.cpp cuda/table_storage.cpp cuda/upload.cpp)
  set(api api/attachments.cpp api/banks.cpp api/copies.cpp api/device.cpp api/leases.cpp
    api/routes.cpp)
else()
  set(device_sources values/no_cuda.cpp)
  set(api api/no_cuda.cpp)
endif()
list(APPEND api api/batch.cpp api/c_interface.cpp api/enrolment.cpp api/failures.cpp
  api/handles.cpp api/links.cpp api/own_constants.cpp api/values.cpp)

# Objects first, so that tests can reach the parts that the libraries hide.
cbank_add_objects(cbank_runtime ${device_sources}
  base/failure.cpp base/libraries.cpp base/process.cpp base/scratch.cpp
  registry/clashes.cpp registry/name_index.cpp registry/names.cpp registry/record.cpp
  registry/registry.cpp registry/selection.cpp registry/shadows.cpp
  links/block.cpp links/block_holds.cpp links/held_ranges.cpp links/object_graph.cpp
  values/host_store.cpp values/update.cpp)
cbank_add_objects(cbank_exported_api ${api} registry/other_runtimes.cpp)
cbank_add_objects(cbank_hidden_api ${api} registry/hidden_runtime.cpp)
target_compile_definitions(cbank_hidden_api PRIVATE CBANK_STATIC)

function(cbank_offer_headers name)
  target_include_directories(${name} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_compile_features(${name} INTERFACE cxx_std_14)
  if(CBANK_WITH_CUDA)
    # The installed package finds the toolkit of the machine that it is used on.
    target_include_directories(${name} SYSTEM INTERFACE
      "$<BUILD_INTERFACE:${CUDAToolkit_INCLUDE_DIRS}>")
  else()
    target_compile_definitions(${name} INTERFACE CBANK_HOST_ONLY)
  endif()
endfunction()

# Never unloaded: that would take graphs' destructors with it.
function(cbank_add_runtime name)
  add_library(${name} SHARED $<TARGET_OBJECTS:cbank_runtime> $<TARGET_OBJECTS:cbank_exported_api>)
  target_link_libraries(${name} PRIVATE cbank_symbols ${CMAKE_DL_LIBS} pthread)
  target_link_options(${name} PRIVATE "LINKER:-z,nodelete" "LINKER:-Bsymbolic"
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  cbank_offer_headers(${name})
endfunction()

cbank_add_runtime(cbank)
add_library(cbank::cbank ALIAS cbank)
set_target_properties(cbank PROPERTIES
  SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(NOT SKBUILD)  # In a wheel, each link to the library becomes a copy.
  set_target_properties(cbank PROPERTIES VERSION ${PROJECT_VERSION})
endif()

# One object, in which only the hidden C interface is global. As separate objects, their instances
# of the standard library's templates would be exported by the user's binary.
set(parts $<TARGET_OBJECTS:cbank_runtime> $<TARGET_OBJECTS:cbank_hidden_api>
  $<TARGET_FILE:cbank_symbols>)
add_custom_command(OUTPUT cbank.o
  COMMAND ${CMAKE_LINKER} -r ${parts} -o joined.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cbank_* --remove-section=.group
    joined.o cbank.o
  DEPENDS cbank_runtime cbank_hidden_api cbank_symbols ${parts}
  BYPRODUCTS joined.o COMMAND_EXPAND_LISTS VERBATIM)
add_library(cbank_static STATIC cbank.o)
add_library(cbank::static ALIAS cbank_static)
cbank_offer_headers(cbank_static)
target_compile_definitions(cbank_static INTERFACE CBANK_STATIC)
target_link_libraries(cbank_static INTERFACE ${CMAKE_DL_LIBS} pthread $<$<LINK_LANGUAGE:C>:stdc++>)
set_target_properties(cbank_static PROPERTIES
  EXPORT_NAME static OUTPUT_NAME cbank ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LINKER_LANGUAGE CXX
  INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE cbank)  # Which cbank::banks brings otherwise.

if(CBANK_WITH_CUDA)
  add_subdirectory(banks/wrap)
endif()
