find_package(PkgConfig REQUIRED)
pkg_check_modules(CBANK_LIBELF REQUIRED IMPORTED_TARGET libelf)

# Device code in memory. `cbank run` loads this into the watched program, so it needs only libelf.
add_library(cbank_binary STATIC containers/elf_file.cpp model/image.cpp)
set_target_properties(cbank_binary PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_binary PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_binary PUBLIC cbank_symbols PRIVATE PkgConfig::CBANK_LIBELF)

# Whole files: containers and host code.
add_library(cbank_binary_files STATIC host_file.cpp load.cpp model/program.cpp)
target_link_libraries(cbank_binary_files PUBLIC cbank_binary PkgConfig::CBANK_LIBELF)

foreach(part IN ITEMS containers device host)
  add_subdirectory(${part})
endforeach()
