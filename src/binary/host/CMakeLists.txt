pkg_check_modules(CBANK_HOST_READERS REQUIRED IMPORTED_TARGET GLOBAL capstone)

target_sources(cbank_binary_files PRIVATE
  calls.cpp elf_layout.cpp image.cpp references.cpp registrations.cpp uses.cpp
  x86_64/decoder.cpp x86_64/relocations.cpp x86_64/search.cpp)
target_link_libraries(cbank_binary_files PRIVATE PkgConfig::CBANK_HOST_READERS)
