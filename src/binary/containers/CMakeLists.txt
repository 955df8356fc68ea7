pkg_check_modules(CBANK_UNPACKERS REQUIRED IMPORTED_TARGET GLOBAL liblz4 liblzma libzstd zlib)
find_package(BZip2 REQUIRED GLOBAL)
find_package(LibArchive 3.3.3 REQUIRED GLOBAL)

target_sources(cbank_binary_files PRIVATE
  archive.cpp decompressor.cpp fatbin.cpp folder.cpp mapped_file.cpp package.cpp pe_file.cpp
  ../any_file.cpp ../links.cpp ../missing_code.cpp ../windows_file.cpp)
target_link_libraries(cbank_binary_files PRIVATE BZip2::BZip2 LibArchive::LibArchive PkgConfig::CBANK_UNPACKERS)
