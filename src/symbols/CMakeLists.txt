# The command and the library both hold this, so that they spell a name alike.
add_library(cbank_symbols STATIC names.cpp)
target_include_directories(cbank_symbols PUBLIC "${PROJECT_SOURCE_DIR}/src")
cbank_prepare_for_hiding(cbank_symbols)
