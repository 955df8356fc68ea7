find_package(cereal REQUIRED)
find_package(fmt 9 REQUIRED)

add_library(cbank_watch_sender STATIC events/channel_writer.cpp)
set_target_properties(cbank_watch_sender PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cbank_watch_sender PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cbank_watch_sender PUBLIC cereal::cereal)

# The analysis, and the side of a run that is outside the watched program. It needs no CUDA.
add_library(cbank_watch STATIC
  analysis/analysis.cpp analysis/binaries.cpp analysis/process_analysis.cpp analysis/replay.cpp
  events/channel_reader.cpp events/event_json.cpp events/trace.cpp
  model/catalogue.cpp model/clock.cpp model/finding_log.cpp model/ordering.cpp
  process/child_process.cpp process/group_witness.cpp process/live_run.cpp process/symbolizer.cpp
  rules/bad_upload.cpp rules/changed_source.cpp rules/dangling_pointer.cpp
  rules/device_fault.cpp rules/escaped_launch.cpp rules/facts.cpp rules/host_pointer.cpp rules/interleaved.cpp
  rules/race.cpp rules/race_findings.cpp rules/stale_copy.cpp rules/stale_replay.cpp
  rules/stand_ins.cpp rules/unset_read.cpp)
target_compile_definitions(cbank_watch PRIVATE
  CBANK_WATCHER_FROM_BINDIR="${helpers_from_bindir}/libcbank-watch.so")
target_link_libraries(cbank_watch
  PUBLIC cbank_files cbank_report cereal::cereal
  PRIVATE cbank_binary_files cbank_inlined_calls ${CMAKE_DL_LIBS})

if(CBANK_WITH_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.0 AND TARGET CUDA::cupti)
  add_subdirectory(inject)
else()
  message(STATUS "`cbank run` will not work in this build: it needs CUDA 13 or later, with CUPTI")
endif()
