add_library(cbank_rules STATIC
  bank_overflow.cpp baseline.cpp binaries.cpp comparison.cpp copies.cpp gaps.cpp rules.cpp wording.cpp)
target_link_libraries(cbank_rules PUBLIC cbank_binary_files cbank_report)

add_subdirectory(kernels)
add_subdirectory(uploads)
