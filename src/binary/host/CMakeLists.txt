pkg_check_modules(CBANK_HOST_READERS REQUIRED IMPORTED_TARGET GLOBAL capstone)

target_sources(cbank_binary_files PRIVATE
  calls.cpp image.cpp references.cpp registrations.cpp uses.cpp)
target_link_libraries(cbank_binary_files PRIVATE PkgConfig::CBANK_HOST_READERS)
