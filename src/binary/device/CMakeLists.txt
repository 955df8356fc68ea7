find_package(Threads REQUIRED GLOBAL)
pkg_check_modules(CBANK_DEVICE_LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)

target_sources(cbank_binary PRIVATE
  cubin.cpp cubin_header.cpp line_table.cpp
  flow/blocks.cpp flow/call_graph.cpp flow/follow.cpp flow/observer.cpp flow/pass.cpp
  flow/recorder.cpp flow/uses.cpp flow/value.cpp
  ptx/declarations.cpp ptx/instructions.cpp ptx/locations.cpp ptx/lowering.cpp ptx/reader.cpp
  ptx/scopes.cpp ptx/tokens.cpp
  sass/arithmetic.cpp sass/control.cpp sass/guards.cpp sass/lowering.cpp sass/memory.cpp
  sass/reader.cpp)
target_sources(cbank_binary_files PRIVATE
  cubin_lines.cpp entry_reader.cpp module_reader.cpp reconcile.cpp)
target_link_libraries(cbank_binary_files PRIVATE Threads::Threads PkgConfig::CBANK_DEVICE_LIBDW)
