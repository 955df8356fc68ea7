pkg_check_modules(CBANK_CAPSTONE REQUIRED IMPORTED_TARGET GLOBAL capstone)
pkg_check_modules(CBANK_LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)

# `cbank run` uses this too.
add_library(cbank_inlined_calls STATIC elf/inlined_calls.cpp)
target_include_directories(cbank_inlined_calls PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_inlined_calls PUBLIC PkgConfig::CBANK_LIBDW)

set(processors
  aarch64/lowering.cpp aarch64/relocations.cpp aarch64/search.cpp
  x86_64/lowering.cpp x86_64/relocations.cpp x86_64/search.cpp)
target_sources(cbank_binary_files PRIVATE ${processors}
  elf/layout.cpp elf/lines.cpp
  flow/interpreter.cpp flow/state.cpp flow/trace.cpp flow/tracer.cpp
  calls/caches.cpp calls/callers.cpp calls/chains.cpp calls/handovers.cpp calls/launchers.cpp
  calls/objects.cpp calls/protection.cpp calls/sequences.cpp calls/streams.cpp calls/threads.cpp
  calls/upload_flow.cpp calls/writes.cpp
  audience.cpp callees.cpp declarations.cpp handling.cpp image.cpp isolated.cpp known_calls.cpp
  references.cpp registrations.cpp stand_ins.cpp uses.cpp)
target_include_directories(cbank_binary_files PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cbank_binary_files PRIVATE cbank_inlined_calls PkgConfig::CBANK_CAPSTONE)
# Each processor's files use the same private names.
set_source_files_properties(${processors}
  TARGET_DIRECTORY cbank_binary_files PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
