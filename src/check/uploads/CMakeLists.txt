target_sources(cbank_rules PRIVATE
  host_access.cpp layout_mismatch.cpp merged_name.cpp not_reentrant.cpp split_link.cpp unused.cpp
  unwritten_copies.cpp)
