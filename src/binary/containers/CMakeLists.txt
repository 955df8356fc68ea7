pkg_check_modules(CBANK_UNPACKERS REQUIRED IMPORTED_TARGET GLOBAL libarchive liblz4 libzstd)

target_sources(cbank_binary_files PRIVATE
  archive.cpp fatbin.cpp mapped_file.cpp package.cpp pe_file.cpp ../any_file.cpp ../windows_file.cpp)
target_link_libraries(cbank_binary_files PRIVATE PkgConfig::CBANK_UNPACKERS)
