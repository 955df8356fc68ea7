add_executable(watch_workload workload.cu)

add_library(watch_idle_watcher MODULE idle_watcher.cpp)
set_target_properties(watch_idle_watcher PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${cupti_directory}")
target_link_libraries(watch_idle_watcher PRIVATE cbank_watch_adapter CUDA::cuda_driver CUDA::cupti)
