# Two components: `library` needs nothing but CUDA, and `command` is the cbank program.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/cbank")

install(TARGETS cbank cbank_static EXPORT cbank-library COMPONENT library)
install(DIRECTORY include/cbank TYPE INCLUDE COMPONENT library)
install(FILES LICENSE TYPE DOC COMPONENT library)
install(EXPORT cbank-library NAMESPACE cbank:: DESTINATION "${package_folder}" COMPONENT library)

set(package_files "\${CMAKE_CURRENT_LIST_DIR}")
configure_package_config_file(cmake/cbank-config.cmake.in cbank-config.cmake
  INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file(cbank-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/cbank-config.cmake" "${PROJECT_BINARY_DIR}/cbank-config-version.cmake"
  DESTINATION "${package_folder}" COMPONENT library)

# Paths are relative to the .pc file, so that the install can be moved.
file(RELATIVE_PATH include_from_libdir
  "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
function(install_pkg_config package compile_flags link_flags)
  if(CBANK_WITH_CUDA)
    # The toolkit has no .pc file that every version shares. --define-variable names another.
    # With -isystem, an nvcc finds its own toolkit's headers first.
    list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit)
    set(toolkit_variable "cudaincludedir=${toolkit}")
    if(NOT toolkit IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
      string(APPEND compile_flags " -isystem \${cudaincludedir}")
    endif()
  else()
    string(APPEND compile_flags " -DCBANK_HOST_ONLY")
  endif()
  configure_file(cmake/cbank.pc.in ${package}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${package}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT library)
endfunction()
set(static_runtime "-l:libcbank.a -lstdc++ -ldl -lpthread")
install_pkg_config(cbank "" -lcbank)
install_pkg_config(cbank-static -DCBANK_STATIC "${static_runtime} -Xlinker -Bsymbolic-functions")

if(CBANK_WITH_CUDA)
  install(TARGETS cbank_banks EXPORT cbank-library COMPONENT library)
  # nvcc and the host compilers agree only on `-Xlinker FLAG`, and pkg-config and its callers drop
  # repeats of that word. So the .pc file has it once, before a file that the compiler expands.
  get_target_property(flags cbank_banks CBANK_LINKER_FLAGS)
  list(JOIN flags "\n-Xlinker " flags)
  file(CONFIGURE OUTPUT lib/cbank-banks.flags CONTENT "@flags@\n" @ONLY)
  file(CONFIGURE OUTPUT lib/cbank-static-banks.flags
    CONTENT "@flags@\n-Xlinker -Bsymbolic-functions\n" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/lib/cbank-banks.flags"
    "${PROJECT_BINARY_DIR}/lib/cbank-static-banks.flags" TYPE LIB COMPONENT library)
  set(wrappers "-lcbank-banks -Xlinker @\${libdir}")
  install_pkg_config(cbank-banks "" "${wrappers}/cbank-banks.flags -lcbank")
  install_pkg_config(cbank-static-banks -DCBANK_STATIC
    "${wrappers}/cbank-static-banks.flags ${static_runtime}")
endif()

if(CBANK_BUILD_CLI)
  install(EXPORT cbank-command NAMESPACE cbank:: DESTINATION "${package_folder}" COMPONENT command)
  install(FILES cmake/cbank_check.cmake cmake/cbank_trim.cmake
    DESTINATION "${package_folder}" COMPONENT command)
  # For the command alone. Two Debian packages cannot own one file, so this copy stands where
  # find_package looks later, and leads back.
  set(fallback_folder "${CMAKE_INSTALL_DATADIR}/cmake/cbank")
  file(RELATIVE_PATH back "/${fallback_folder}" "/${package_folder}")
  set(package_files "\${CMAKE_CURRENT_LIST_DIR}/${back}")
  configure_package_config_file(cmake/cbank-config.cmake.in fallback/cbank-config.cmake
    INSTALL_DESTINATION "${fallback_folder}")
  install(FILES "${PROJECT_BINARY_DIR}/fallback/cbank-config.cmake"
    "${PROJECT_BINARY_DIR}/cbank-config-version.cmake"
    DESTINATION "${fallback_folder}" COMPONENT command)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The cbank maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
    "A library that shares CUDA constants between files, and a checker for plain __constant__.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libcbank-dev)
  set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME cbank)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # CUDA may come from anywhere, so no package is required for it. But dpkg-shlibdeps has to find
  # each library, and the driver's stub lacks the driver's name.
  if(TARGET cbank_watcher)
    get_target_property(driver CUDA::cuda_driver IMPORTED_LOCATION)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS
      "${PROJECT_BINARY_DIR}/packaging" "${PROJECT_BINARY_DIR}/layer-needs")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/packaging")
    file(COPY_FILE "${driver}" "${PROJECT_BINARY_DIR}/packaging/libcuda.so.1" ONLY_IF_DIFFERENT)
  endif()
  include(CPack)
endif()
