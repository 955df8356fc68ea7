target_sources(cbank_rules PRIVATE
  divergent_index.cpp fault_findings.cpp kernel_write.cpp misaligned_read.cpp out_of_bounds.cpp)
