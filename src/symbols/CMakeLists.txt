# The command and the library both hold this, so that they spell a name alike.
add_library(cbank_symbols STATIC names.cpp)
target_include_directories(cbank_symbols PUBLIC "${PROJECT_SOURCE_DIR}/src")
set_target_properties(cbank_symbols PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
