# scripts/matrix builds this with other compilers too, and with -dlto.

function(add_routes name objects)
  add_executable(routes_${name})
  target_link_libraries(routes_${name} PRIVATE routes_${objects}_objects cbank::banks ${CMAKE_DL_LIBS})
  cbank_add_gpu_test(banks.routes.${name} routes_${name})
endfunction()

foreach(kind IN ITEMS whole rdc per_thread)
  string(COMPARE EQUAL ${kind} rdc rdc)
  add_cuda_objects(routes_${kind}_objects ${rdc} main.cu addresses.cu launches.cu nodes.cu)
  set_target_properties(routes_${kind}_objects PROPERTIES CUDA_STANDARD 14)
endforeach()

foreach(linker IN LISTS linkers)
  add_routes(${linker} whole)
  target_link_options(routes_${linker} PRIVATE "$<HOST_LINK:-fuse-ld=${linker}>")
endforeach()

add_routes(shared_cudart whole)
set_target_properties(routes_shared_cudart PROPERTIES CUDA_RUNTIME_LIBRARY Shared)

add_routes(static whole)
target_link_libraries(routes_static PRIVATE cbank::static)

add_routes(rdc rdc)
set_target_properties(routes_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_routes(per_thread per_thread)
target_compile_definitions(routes_per_thread_objects PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)

# These call the driver too. All such calls are wrapped, so the linker drops its library, and the
# test can still skip where there is none.
foreach(name IN ITEMS rdc per_thread)
  target_compile_definitions(routes_${name}_objects PRIVATE WITH_DRIVER)
  target_link_libraries(routes_${name} PRIVATE CUDA::cuda_driver)
  target_link_options(routes_${name} PRIVATE "$<HOST_LINK:LINKER:--as-needed>")
endforeach()

foreach(name IN ITEMS bfd rdc)
  cbank_add_gpu_test(banks.routes.${name}_from_ptx routes_${name})
  set_tests_properties(gpu.banks.routes.${name}_from_ptx PROPERTIES
    ENVIRONMENT CUDA_FORCE_PTX_JIT=1)
endforeach()
cbank_add_sanitized_test(routes memcheck routes_bfd)
