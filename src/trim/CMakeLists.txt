add_library(cbank_trimming STATIC evidence.cpp host_uses.cpp plan.cpp)
target_include_directories(cbank_trimming PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cbank_trimming PUBLIC cbank_binary_files)
