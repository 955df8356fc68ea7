# The command and the library both hold this, so that they spell a name alike.
add_library(cbank_symbols STATIC names.cpp one_source.cpp short_name.cpp)
target_include_directories(cbank_symbols PUBLIC "${PROJECT_SOURCE_DIR}/src")
cbank_prepare_for_hiding(cbank_symbols)

if(CBANK_BUILD_CLI)
  # libiberty's demangler is under the GPL with an exception for linking, like the C++ runtime's.
  find_path(CBANK_IBERTY_INCLUDE demangle.h PATH_SUFFIXES libiberty REQUIRED)
  find_library(CBANK_IBERTY iberty REQUIRED
    HINTS "${CBANK_IBERTY_INCLUDE}/../../lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
  add_library(cbank_long_symbols STATIC long_symbols.cpp)
  target_include_directories(cbank_long_symbols SYSTEM PRIVATE "${CBANK_IBERTY_INCLUDE}")
  target_compile_definitions(cbank_long_symbols PRIVATE HAVE_DECL_BASENAME=1)
  target_link_libraries(cbank_long_symbols PUBLIC cbank_symbols PRIVATE "${CBANK_IBERTY}")
endif()
