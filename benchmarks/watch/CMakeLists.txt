add_executable(watch_workload workload.cu)
