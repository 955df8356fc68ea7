# Languages, standards and warnings for cbank's own targets. Nothing here reaches a user's targets.

if(NOT DEFINED CBANK_WITH_CUDA)
  find_package(CUDAToolkit 12.0 QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(NOTICE "cbank: no CUDA toolkit of version 12 or later was found; building for the host")
  endif()
endif()
option(CBANK_WITH_CUDA "Use the CUDA toolkit; without it only cbank::host exists" ${CUDAToolkit_FOUND})

# The library itself has no device code, and needs only the toolkit's headers.
include(CMakeDependentOption)
cmake_dependent_option(CBANK_WITH_KERNELS "Build the tests that need a CUDA compiler" ON
  "CBANK_WITH_CUDA;CBANK_BUILD_TESTS" OFF)
if(CBANK_WITH_KERNELS OR (CBANK_WITH_CUDA AND (CBANK_BUILD_EXAMPLES OR CBANK_BUILD_BENCHMARKS)))
  if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Hopper code, and PTX that the driver compiles for every other GPU from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPU architectures to build for")
  endif()
  enable_language(CUDA)
endif()
if(CBANK_WITH_CUDA)
  find_package(CUDAToolkit 12.0 REQUIRED)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  # -O3 takes longer to compile, and the benchmarks do not show it.
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# CMake learned nvcc's C++20 flag in 3.25.2.
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" AND CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Most of a file's compile time goes to headers and templates that its neighbours use too. So each
# library is compiled as one file, unless -DCMAKE_UNITY_BUILD=OFF is given.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# For code that becomes part of a user's binary, where objcopy or the linker must be able to hide it.
function(cbank_prepare_for_hiding name)
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(${name} PRIVATE -fno-lto "$<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>")
endfunction()

# For code that reads arguments or words output, where the optimiser costs more than it gains.
function(cbank_optimise_lightly name)
  target_compile_options(${name} PRIVATE "$<$<CONFIG:Release>:-O1>")
endfunction()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-Wall;-Wextra>")
# In a unity build, GCC takes each source file for a header, and warns of its anonymous namespaces.
add_compile_options(
  "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>>:-Wno-subobject-linkage>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CBANK_WARNINGS_AS_ERRORS})
