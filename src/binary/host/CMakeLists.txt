pkg_check_modules(CBANK_HOST_READERS REQUIRED IMPORTED_TARGET GLOBAL capstone libdw)

target_sources(cbank_binary_files PRIVATE
  aarch64/lowering.cpp aarch64/relocations.cpp aarch64/search.cpp
  x86_64/lowering.cpp x86_64/relocations.cpp x86_64/search.cpp
  elf/layout.cpp elf/lines.cpp
  flow/interpreter.cpp flow/state.cpp flow/trace.cpp flow/tracer.cpp
  callees.cpp callers.cpp declarations.cpp handling.cpp image.cpp known_calls.cpp protection.cpp
  references.cpp registrations.cpp sequences.cpp stand_ins.cpp uses.cpp)
target_include_directories(cbank_binary_files PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cbank_binary_files PRIVATE PkgConfig::CBANK_HOST_READERS)
