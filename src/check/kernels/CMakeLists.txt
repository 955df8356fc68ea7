target_sources(cbank_rules PRIVATE divergent_index.cpp)
