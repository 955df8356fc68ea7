# The layer needs two names that only the command's folder of links provides: the real driver's, and
# libcuda.so, which leads to the layer itself and so becomes its second name.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(name IN ITEMS cbank-driver cuda)
  add_library(layer_needs_${name} SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  set_target_properties(layer_needs_${name} PROPERTIES OUTPUT_NAME ${name}
    EXPORT_COMPILE_COMMANDS OFF LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/layer-needs")
endforeach()

add_library(cbank_layer MODULE $<TARGET_OBJECTS:cbank_runtime> ../../model/hidden_runtime.cpp
  adoption.cpp call_stack.cpp choosing.cpp copies.cpp entry_points.cpp graphs.cpp kernels.cpp
  object_banks.cpp plans.cpp routing.cpp settings.cpp sources.cpp)
cbank_prepare_for_hiding(cbank_layer)
target_include_directories(cbank_layer PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(cbank_layer SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(cbank_layer PROPERTIES
  OUTPUT_NAME cbank-isolate
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin/${helpers_from_bindir}"
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# It is loaded before the program's own libraries, so it must not choose their C++ library for them.
# RPATH, unlike RUNPATH, comes before an LD_LIBRARY_PATH that leads to the real libcuda.so.
target_link_options(cbank_layer PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:-soname,libcuda.so.1" "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  "LINKER:-z,nodelete" "LINKER:-Bsymbolic" "LINKER:--disable-new-dtags" "LINKER:--no-as-needed")
target_link_libraries(cbank_layer PRIVATE layer_needs_cbank-driver layer_needs_cuda
  cbank_isolate_notes cbank_symbols ${CMAKE_DL_LIBS} pthread)
add_dependencies(cbank_isolating cbank_layer)

install(TARGETS cbank_layer LIBRARY DESTINATION "${helper_directory}" COMPONENT command)

if(CBANK_BUILD_BENCHMARKS)
  add_subdirectory("${PROJECT_SOURCE_DIR}/benchmarks/isolate" "${PROJECT_BINARY_DIR}/benchmarks/isolate")
endif()
