find_package(PkgConfig REQUIRED)
pkg_check_modules(CBANK_LIBUNWIND REQUIRED IMPORTED_TARGET GLOBAL libunwind)

# Callbacks to events. It is linked to no driver, so that tests can supply their own.
add_library(cbank_watch_adapter STATIC
  allocations.cpp arguments.cpp binaries.cpp call_sites.cpp captures.cpp copy_calls.cpp
  failed_copies.cpp full_banks.cpp graph_calls.cpp graph_reader.cpp graphs.cpp host_memory.cpp kernel_uses.cpp
  known_stacks.cpp memory_calls.cpp module_calls.cpp modules.cpp newer_calls.cpp node_params.cpp
  python_stack.cpp queued_sources.cpp recorded_copies.cpp recorder.cpp stack_slot.cpp
  stand_ins.cpp stream_calls.cpp streams.cpp transfer.cpp uploads.cpp watcher.cpp)
set_target_properties(cbank_watch_adapter PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_watch_adapter SYSTEM PUBLIC
  ${CUDAToolkit_INCLUDE_DIRS} "$<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>")
# libunwind also defines the functions that throw C++ exceptions; those of libgcc_s must come first.
target_link_libraries(cbank_watch_adapter
  PUBLIC cbank_binary cereal::cereal
  PRIVATE gcc_s PkgConfig::CBANK_LIBUNWIND ${CMAKE_DL_LIBS} pthread)

add_library(cbank_watcher MODULE entry.cpp)
get_target_property(cupti_library CUDA::cupti IMPORTED_LOCATION)
get_filename_component(cupti_directory "${cupti_library}" DIRECTORY)
if(SKBUILD)
  list(PREPEND cupti_directory "$ORIGIN/../../../nvidia/cu13/lib")  # NVIDIA's wheel.
endif()
set_target_properties(cbank_watcher PROPERTIES
  OUTPUT_NAME cbank-watch
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin/${helpers_from_bindir}"
  # CUPTI is often off the loader's path. The folder of the driver's stub must stay off this one.
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "${cupti_directory}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(cbank_watcher PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-z,nodelete
  LINKER:-z,defs)
target_link_libraries(cbank_watcher PRIVATE
  cbank_watch_adapter cbank_watch_sender CUDA::cuda_driver CUDA::cupti)
add_dependencies(cbank_watch cbank_watcher)

install(TARGETS cbank_watcher LIBRARY DESTINATION "${helper_directory}" COMPONENT command)

if(CBANK_BUILD_BENCHMARKS)
  add_subdirectory("${PROJECT_SOURCE_DIR}/benchmarks/watch" "${PROJECT_BINARY_DIR}/benchmarks/watch")
endif()
