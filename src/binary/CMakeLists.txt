find_package(PkgConfig REQUIRED)
pkg_check_modules(CBANK_LIBELF REQUIRED IMPORTED_TARGET libelf)

# Device code in memory. `cbank run` loads this into the watched program, so it needs only libelf.
add_library(cbank_binary STATIC
  cubin.cpp elf_file.cpp flow.cpp image.cpp names.cpp sass.cpp sass_lowering.cpp uses.cpp value.cpp)
set_target_properties(cbank_binary PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_binary PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_binary PRIVATE PkgConfig::CBANK_LIBELF)
