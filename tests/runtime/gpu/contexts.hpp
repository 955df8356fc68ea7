#pragma once

// Contexts besides the primary one.

#include <cuda.h>
#include <cudaTypedefs.h>
#include <dlfcn.h>

#include "device/rig.hpp"

namespace probe {

/// Linking the driver would keep a program from starting, and so from skipping, without one.
template <class Function>
Function driver(const char* name) {
  return reinterpret_cast<Function>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

#define DRIVER(name, ...) EXPECT_EQ(driver<decltype(&name)>(#name)(__VA_ARGS__), CUDA_SUCCESS)

/// On the first device. It is current at first.
class second_context {
 public:
  second_context() {
    const auto create = driver<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
    EXPECT_EQ(create(&handle_, 0, 0), CUDA_SUCCESS);
  }
  second_context(const second_context&) = delete;
  second_context& operator=(const second_context&) = delete;
  ~second_context() { DRIVER(cuCtxDestroy_v2, handle_); }

  void make_current() const { DRIVER(cuCtxSetCurrent, handle_); }

 private:
  CUcontext handle_ = nullptr;
};

#if CUDA_VERSION >= 12050

class green_context {
 public:
  green_context() {
    CUdevResource all{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, 0, 16);
    DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER(cuGreenCtxCreate, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuCtxFromGreenCtx, &as_context_, green_);
    DRIVER(cuGreenCtxStreamCreate, &stream, green_, CU_STREAM_NON_BLOCKING, 0);
  }
  green_context(const green_context&) = delete;
  green_context& operator=(const green_context&) = delete;
  ~green_context() {
    EXPECT_CUDA(cudaStreamDestroy(stream));
    DRIVER(cuGreenCtxDestroy, green_);
  }

  void make_current() const { DRIVER(cuCtxSetCurrent, as_context_); }

  CUstream stream = nullptr;

 private:
  CUgreenCtx green_ = nullptr;
  CUcontext as_context_ = nullptr;
};

#endif

}  // namespace probe
