find_package(Threads REQUIRED GLOBAL)

target_sources(cbank_binary PRIVATE
  cubin.cpp flow/follow.cpp flow/uses.cpp flow/value.cpp sass/arithmetic.cpp sass/control.cpp
  sass/lowering.cpp sass/memory.cpp sass/reader.cpp)
target_sources(cbank_binary_files PRIVATE
  entry_reader.cpp module_reader.cpp ptx/lowering.cpp ptx/reader.cpp ptx/tokens.cpp reconcile.cpp)
target_link_libraries(cbank_binary_files PRIVATE Threads::Threads)
