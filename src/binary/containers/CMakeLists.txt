pkg_check_modules(CBANK_UNPACKERS REQUIRED IMPORTED_TARGET GLOBAL liblz4 libzstd)

target_sources(cbank_binary_files PRIVATE fatbin.cpp mapped_file.cpp)
target_link_libraries(cbank_binary_files PRIVATE PkgConfig::CBANK_UNPACKERS)
