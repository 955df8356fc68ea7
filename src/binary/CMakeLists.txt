find_package(PkgConfig REQUIRED)
pkg_check_modules(CBANK_LIBELF REQUIRED IMPORTED_TARGET libelf)

# Device code in memory. `cbank run` loads this into the watched program, so it needs only libelf.
add_library(cbank_binary STATIC
  cubin.cpp elf_file.cpp flow.cpp image.cpp sass.cpp sass_arithmetic.cpp sass_control.cpp
  sass_lowering.cpp sass_memory.cpp uses.cpp value.cpp)
set_target_properties(cbank_binary PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_binary PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_binary PUBLIC cbank_symbols PRIVATE PkgConfig::CBANK_LIBELF)

pkg_check_modules(CBANK_FILE_LIBS REQUIRED IMPORTED_TARGET capstone liblz4 libzstd)
find_package(Threads REQUIRED)

# Whole files: containers, PTX and host code.
add_library(cbank_binary_files STATIC
  fatbin.cpp host_calls.cpp host_file.cpp host_image.cpp host_references.cpp host_uses.cpp load.cpp
  mapped_file.cpp module_reader.cpp program.cpp ptx.cpp ptx_lowering.cpp ptx_tokens.cpp
  reconcile.cpp registrations.cpp)
target_link_libraries(cbank_binary_files
  PUBLIC cbank_binary PkgConfig::CBANK_LIBELF
  PRIVATE PkgConfig::CBANK_FILE_LIBS Threads::Threads)
