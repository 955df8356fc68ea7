cmake_minimum_required(VERSION 3.25)
project(cbank VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Safe and fast CUDA constant memory")
# Each minor release has its own binary interface, and so its own soname.
set(cbank_release ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

option(CBANK_BUILD_TESTS "Build the tests" OFF)
option(CBANK_BUILD_EXAMPLES "Build the examples" OFF)
option(CBANK_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CBANK_BUILD_CLI "Build the cbank command" OFF)
option(CBANK_WARNINGS_AS_ERRORS "Stop at a warning in cbank's own code" OFF)

include(GNUInstallDirs)
include(cmake/toolchain.cmake)

add_subdirectory(src/symbols)
add_subdirectory(src/runtime)

if(CBANK_BUILD_CLI OR CBANK_BUILD_EXAMPLES OR CBANK_BUILD_BENCHMARKS)
  add_subdirectory(src/files)
endif()

if(CBANK_BUILD_CLI)
  # The command finds the libraries that it puts into a program by this path, built or installed.
  set(helper_directory "${CMAKE_INSTALL_LIBDIR}/cbank")
  file(RELATIVE_PATH helpers_from_bindir
    "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/cbank")
  foreach(part IN ITEMS binary report check trim watch isolate cli)
    add_subdirectory(src/${part})
  endforeach()
endif()
include(cmake/cbank_check.cmake)
include(cmake/cbank_trim.cmake)

if(CBANK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(CBANK_BUILD_BENCHMARKS AND CBANK_WITH_CUDA)
  add_subdirectory(benchmarks/runtime)
endif()

if(CBANK_BUILD_TESTS OR CBANK_BUILD_BENCHMARKS)
  add_subdirectory(python)
endif()

if(CBANK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
