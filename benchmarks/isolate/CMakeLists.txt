add_executable(isolate_workload elsewhere.cu workload.cu)
