#pragma once
#include <cuda.h>
#include <dlfcn.h>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

// The driver is opened at run time, so that the program also starts without a GPU.
inline void* driver_entry(const char* name) {
  static void* library = dlopen("libcuda.so.1", RTLD_NOW);
  void* entry = library ? dlsym(library, name) : nullptr;
  if (!entry) std::printf("no %s\n", name), std::exit(3);
  return entry;
}
#define DRV_TEXT(name) #name
#define DRV(name, ...)                                                                         \
  do {                                                                                         \
    CUresult status =                                                                          \
        reinterpret_cast<decltype(&name)>(driver_entry(DRV_TEXT(name)))(__VA_ARGS__);          \
    if (status != CUDA_SUCCESS) std::printf("%s gave %d\n", #name, int(status)), std::exit(3); \
  } while (0)

inline std::string beside_program(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

inline void open_device() {
  CUdevice device;
  CUcontext context;
  DRV(cuInit, 0);
  DRV(cuDeviceGet, &device, 0);
  DRV(cuDevicePrimaryCtxRetain, &context, device);
  DRV(cuCtxSetCurrent, context);
}
