add_library(banks_gpu_library MODULE first.cu)
target_link_libraries(banks_gpu_library PRIVATE banks_library cbank::banks)
set_target_properties(banks_gpu_library PROPERTIES CUDA_VISIBILITY_PRESET hidden)

add_cuda_objects(banks_gpu_common OFF main.cpp contexts_test.cpp ../../gpu/gate.cu)
target_link_libraries(banks_gpu_common PUBLIC device_rig)
target_compile_definitions(banks_gpu_common PRIVATE LIBRARY_PATH="$<TARGET_FILE:banks_gpu_library>")

set(units)
foreach(unit IN ITEMS plain counting hiding pointing isolated per_thread in_turns)
  add_cuda_objects(banks_unit_${unit} OFF unit.cu)
  target_compile_definitions(banks_unit_${unit} PRIVATE UNIT=${unit})
  list(APPEND units banks_unit_${unit})
endforeach()
foreach(unit IN ITEMS counting per_thread in_turns)
  target_compile_definitions(banks_unit_${unit} PRIVATE HAS_TOTAL)
endforeach()
target_compile_definitions(banks_unit_hiding PRIVATE HAS_STATIC)
# Static variables must be looked for in compressed code too.
foreach(unit IN ITEMS hiding isolated)
  target_compile_options(banks_unit_${unit} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xfatbin=-compress-all>")
endforeach()

foreach(kind IN ITEMS whole rdc)
  add_executable(banks_${kind}_test first.cu second.cu toolkit_test.cu)
  string(COMPARE EQUAL ${kind} rdc rdc)
  set_target_properties(banks_${kind}_test PROPERTIES CUDA_SEPARABLE_COMPILATION ${rdc})
  target_link_libraries(banks_${kind}_test PRIVATE banks_gpu_common banks_tests ${units}
    banks_isolating)
  add_dependencies(banks_${kind}_test banks_gpu_library)
  cbank_add_gpu_test(banks.${kind} banks_${kind}_test)
endforeach()
cbank_keep_gpu_test_short(banks.rdc)
