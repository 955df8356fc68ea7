find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

# They show constants that separate files share.
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

# Reading arguments gains nothing from the optimiser, which would triple the time to build.
set_source_files_properties(aes/main.cpp markov/main.cpp filters/main.cpp raytracer/main.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

add_library(example_common STATIC common/files.cpp common/program.cpp)
target_include_directories(example_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(example_common PUBLIC cbank::cbank cbank_files CLI11::CLI11 Threads::Threads)

add_executable(aes aes/main.cpp aes/setup.cpp aes/cpu.cpp aes/vectors.cpp)
target_link_libraries(aes PRIVATE example_common)

add_executable(markov markov/main.cpp markov/chain.cpp markov/simulate.cpp)
target_link_libraries(markov PRIVATE example_common)

add_library(raytracer_host OBJECT raytracer/main.cpp raytracer/scene.cpp raytracer/cpu.cpp)
target_link_libraries(raytracer_host PUBLIC example_common PkgConfig::stb)
# A fused multiply-add rounds once, and the two compilers would fuse different ones.
target_compile_options(raytracer_host PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-ffp-contract=off>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--fmad=false>")
add_executable(raytracer)
target_link_libraries(raytracer PRIVATE raytracer_host)

enable_language(C)
add_executable(gain gain/main.c gain/gain.cpp)
target_link_libraries(gain PRIVATE cbank::static)
set_target_properties(gain PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(NOT CBANK_WITH_CUDA)
  return()
endif()

target_link_libraries(example_common PUBLIC CUDA::cudart_static)
target_sources(gain PRIVATE gain/amplify.cu)
target_sources(aes PRIVATE aes/gpu.cpp aes/ctr.cu aes/single_block.cu)
target_sources(markov PRIVATE markov/place.cu markov/advance.cu)

add_library(filter_library STATIC filters/convolve.cu)
target_include_directories(filter_library PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
add_executable(filters filters/main.cpp filters/worker.cpp filters/compare.cu)
target_link_libraries(filters PRIVATE example_common cbank::banks filter_library)

add_executable(two_threads filters/two_threads.cu)
target_link_libraries(two_threads PRIVATE filter_library CUDA::cudart_static Threads::Threads)

# cudart loads libraries from CUDA 12.8 on.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8 AND TARGET CUDA::nvrtc)
  add_executable(formula formula/main.cu)
  target_link_libraries(formula PRIVATE example_common CUDA::nvrtc)
  target_compile_definitions(formula PRIVATE
    CBANK_HEADERS="${PROJECT_SOURCE_DIR}/include" EXAMPLE_HEADERS="${CMAKE_CURRENT_SOURCE_DIR}")
endif()

target_sources(raytracer_host PRIVATE raytracer/gpu.cpp)
target_sources(raytracer PRIVATE raytracer/expose.cu raytracer/develop.cu)
add_executable(raytracer_rdc raytracer/expose.cu raytracer/develop.cu)
target_link_libraries(raytracer_rdc PRIVATE raytracer_host)
set_target_properties(raytracer_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

if(CBANK_BUILD_CLI)
  foreach(example IN ITEMS aes markov raytracer raytracer_rdc)
    cbank_check(${example})
  endforeach()
  cbank_check(filters IGNORE not-reentrant:filters::active)  # One of its four ways is unguarded.
endif()
