find_package(PkgConfig REQUIRED)
pkg_check_modules(CBANK_XXHASH REQUIRED IMPORTED_TARGET libxxhash)
find_package(nlohmann_json 3.11 REQUIRED)

# The layer words its notes itself, where no command collects them.
add_library(cbank_isolate_notes STATIC summary.cpp)
target_include_directories(cbank_isolate_notes PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_isolate_notes PUBLIC nlohmann_json::nlohmann_json)
cbank_prepare_for_hiding(cbank_isolate_notes)
cbank_optimise_lightly(cbank_isolate_notes)

add_library(cbank_isolating STATIC environment.cpp plan_cache.cpp planning.cpp private_folder.cpp)
cbank_optimise_lightly(cbank_isolating)
target_compile_definitions(cbank_isolating PRIVATE
  CBANK_LAYER_FROM_BINDIR="${helpers_from_bindir}/libcbank-isolate.so")
target_link_libraries(cbank_isolating
  PUBLIC cbank_isolate_notes
  PRIVATE cbank_binary_files cbank_files cbank_report PkgConfig::CBANK_XXHASH ${CMAKE_DL_LIBS})

if(CBANK_WITH_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.0)
  add_subdirectory(../runtime/fronts/driver layer)
else()
  message(STATUS "`cbank isolate` will not work in this build: it needs CUDA 13 or later")
endif()
