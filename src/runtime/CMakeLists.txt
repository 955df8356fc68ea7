# Objects first, so that tests can reach the parts that the shared library hides.
add_library(cbank_runtime OBJECT
  base/failure.cpp base/libraries.cpp base/process.cpp base/scratch.cpp
  registry/clashes.cpp registry/name_index.cpp registry/names.cpp registry/other_runtimes.cpp
  registry/record.cpp registry/registry.cpp registry/selection.cpp
  links/block.cpp links/block_holds.cpp links/held_ranges.cpp links/object_graph.cpp
  values/host_store.cpp values/update.cpp
  api/batch.cpp api/enrolment.cpp api/handles.cpp api/links.cpp api/values.cpp)
target_include_directories(cbank_runtime PUBLIC
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_runtime PUBLIC cbank_symbols)
set_target_properties(cbank_runtime PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# Always shared, and never unloaded: a second registry would miss copies, and an unloaded one would
# take graphs' destructors with it.
function(cbank_add_runtime name)
  add_library(${name} SHARED $<TARGET_OBJECTS:cbank_runtime>)
  target_link_libraries(${name} PRIVATE cbank_symbols ${CMAKE_DL_LIBS} pthread)
  target_link_options(${name} PRIVATE "LINKER:-z,nodelete" "LINKER:-Bsymbolic"
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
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

if(CBANK_WITH_CUDA)
  target_sources(cbank_runtime PRIVATE
    api/banks.cpp api/copies.cpp api/device.cpp api/leases.cpp api/routes.cpp
    banks/bank.cpp banks/catalog.cpp banks/choice.cpp banks/creation.cpp banks/driver.cpp
    banks/kernels.cpp banks/loads.cpp banks/scopes.cpp banks/symbols.cpp
    cuda/addresses.cpp cuda/capacity.cpp cuda/context.cpp cuda/device_store.cpp cuda/driver.cpp
    cuda/lanes.cpp cuda/lease.cpp cuda/library_pins.cpp cuda/overlay.cpp cuda/pause.cpp cuda/pool.cpp
    cuda/queue.cpp cuda/residence.cpp cuda/resolve.cpp cuda/table_access.cpp cuda/table_state.cpp
    cuda/table_storage.cpp cuda/upload.cpp)
  target_include_directories(cbank_runtime SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
else()
  target_sources(cbank_runtime PRIVATE values/no_cuda.cpp)
endif()

cbank_add_runtime(cbank)
add_library(cbank::cbank ALIAS cbank)
set_target_properties(cbank PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(CBANK_WITH_CUDA)
  add_subdirectory(banks/wrap)
endif()
