# The package as the wheel lays it out, made of links, for PYTHONPATH=<build folder>/python.

set(package "${CMAKE_CURRENT_BINARY_DIR}/cbank")
file(REMOVE_RECURSE "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS cbank/*.py)
foreach(part IN LISTS modules ITEMS
    "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/lib")
  get_filename_component(name "${part}" NAME)
  file(CREATE_LINK "${part}" "${package}/${name}" SYMBOLIC)
endforeach()
