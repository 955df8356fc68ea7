set(environment CBANK_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)
set(tests)
foreach(route IN ITEMS find_package pkg_config static from_c command_alone
    add_subdirectory fetch_content tarball deb)
  list(APPEND tests test_routes.Routes.test_${route})
endforeach()
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(APPEND environment NVCC=${CMAKE_CUDA_COMPILER})
  list(APPEND tests test_routes.Routes.test_pkg_config_with_banks)
endif()

foreach(test IN LISTS tests)
  string(REGEX REPLACE ".*\\.test_" "package." name ${test})
  cbank_add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest ${test}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
# Installing writes a manifest into the build folder.
set_tests_properties(package.find_package package.pkg_config package.static package.from_c
  package.command_alone package.tarball package.deb
  PROPERTIES RESOURCE_LOCK install)
if(TEST package.pkg_config_with_banks)
  set_tests_properties(package.pkg_config_with_banks PROPERTIES RESOURCE_LOCK install)
endif()
