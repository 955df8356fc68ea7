function(cbank_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${name} SYSTEM PUBLIC ${toolkit_headers})
  target_link_libraries(${name} PUBLIC cbank_symbols)
  cbank_prepare_for_hiding(${name})
endfunction()

# add_sources(LIST FOLDER NAME...)
macro(add_sources list folder)
  foreach(name IN ITEMS ${ARGN})
    list(APPEND ${list} ${folder}/${name}.cpp)
  endforeach()
endmacro()

set(core)
set(fronts)
add_sources(core base failure libraries process scratch)
add_sources(core model catalogue clashes declarations module name_index names record registrations
  selection stand_ins)
add_sources(core extras host_store update)
add_sources(core extras/deep_copies block block_holds held_ranges object_graph)
add_sources(fronts fronts/c interface)
add_sources(fronts fronts/cxx batch declarations failures handles links values)
if(CBANK_WITH_CUDA)
  set(toolkit_headers ${CUDAToolkit_INCLUDE_DIRS})
  add_sources(core base driver initialisers library_pins)
  add_sources(core streams context devices marks pool queue rings)
  add_sources(core copies attach fill_plan joining lease lookup residence resolve)
  add_sources(core owners addresses audience bank choice copy_calls exposure filling growth habits
    habitual_uploads images isolation kernels launches ledger loads lone_copies naming node_calls
    nodes overtaken owned owned_writes owner patterns plans replays scopes shared source_files
    stored_bytes survey use value)
  add_sources(core extras access device_store upload)
  add_sources(core extras/deep_copies device_block)
  add_sources(core extras/tables capacity table_access table_state table_storage)
  add_sources(fronts fronts/c device_calls)
  add_sources(fronts fronts/cxx attachments banks copies device leases loading)
  add_sources(fronts fronts/wrap binaries copy_routes graph_routes kernel_routes)
else()
  add_sources(core extras no_cuda)
  add_sources(fronts fronts/c no_cuda)
endif()

# Objects first, so that tests can reach the parts that the libraries hide.
cbank_add_objects(cbank_runtime ${core})
cbank_add_objects(cbank_exported_api ${fronts} model/other_runtimes.cpp)
cbank_add_objects(cbank_hidden_api ${fronts} model/hidden_runtime.cpp fronts/cxx/unloading.cpp)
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
  SOVERSION ${cbank_release} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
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
# Else the loader may swap a library's inline function for another binary's, which has other constants.
target_link_options(cbank_static INTERFACE "$<HOST_LINK:LINKER:-Bsymbolic-functions>")
set_target_properties(cbank_static PROPERTIES
  EXPORT_NAME static OUTPUT_NAME cbank ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LINKER_LANGUAGE CXX
  INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE cbank)  # Which cbank::banks brings otherwise.

if(CBANK_WITH_CUDA)
  add_subdirectory(fronts/wrap/archive)
endif()
