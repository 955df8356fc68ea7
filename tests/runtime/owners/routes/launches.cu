// Each way to launch a kernel, in a bank's scope.

#include <cudaTypedefs.h>
#include <dlfcn.h>

#include <cstring>

#include "check.cuh"

namespace routes {

__constant__ int level;

__global__ void read_level(int* out) { *out = level; }

template <class T>
static __global__ void __launch_bounds__(64) staged(int* out, int last) {
  extern __shared__ int room[];
  room[last] = level;
  *out = room[last];
}

template __global__ void scaled<1>(int*);

namespace {

const void* reader() { return reinterpret_cast<const void*>(read_level); }

void set_level(int value) { CUDA(cudaMemcpyToSymbol(level, &value, sizeof value)); }

int launched(const void* kernel) {
  int* out = result();
  void* arguments[] = {&out};
  CUDA(cudaLaunchKernel(kernel, 1, 1, arguments, 0, nullptr));
  return seen();
}

/// Linking the driver would keep this program from starting, and so from skipping, without one.
int launched_by_the_driver(void* function) {
  static const auto launch = reinterpret_cast<PFN_cuLaunchKernel_v4000>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel"));
  int* out = result();
  void* arguments[] = {&out};
  CHECK(launch(static_cast<CUfunction>(function), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments,
               nullptr) == CUDA_SUCCESS);
  return seen();
}

void every_launch_sees(int expected) {
  int* out = result();
  void* arguments[] = {&out};
  read_level<<<1, 1>>>(out);
  CHECK(seen() == expected);
  CHECK(launched(reader()) == expected);
  CUDA(cudaLaunchCooperativeKernel(reader(), 1, 1, arguments, 0, nullptr));
  CHECK(seen() == expected);

  cudaLaunchAttribute priority{};
  priority.id = cudaLaunchAttributePriority;
  const cudaLaunchConfig_t configuration{1, 1, 0, nullptr, &priority, 1};
  CUDA(cudaLaunchKernelEx(&configuration, read_level, out));
  CHECK(seen() == expected);

  cudaFunction_t function = nullptr;
  CUDA(cudaGetFuncBySymbol(&function, reader()));
  CHECK(launched_by_the_driver(function) == expected);
#if CUDART_VERSION >= 12080
  cudaKernel_t kernel = nullptr;
  CUDA(cudaGetKernel(&kernel, reader()));
  CHECK(launched_by_the_driver(kernel) == expected);
#endif
}

void all_kinds() {
  set_level(1);
  const cbank::bank own(level);
  {
    const cbank::bank::scope in(own);
    set_level(2);
    every_launch_sees(2);
#if CUDART_VERSION < 13000
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma nv_diag_suppress 1215, 1444
    cudaLaunchParams on_each{const_cast<void*>(reader()), 1, 1, nullptr, 0, nullptr};
    CHECK(cudaLaunchCooperativeKernelMultiDevice(&on_each, 1) == cudaErrorInvalidValue);
    CHECK(cudaGetLastError() == cudaErrorInvalidValue);
    CHECK(std::strstr(cbank::last_error(), "cannot reach an owner"));
#pragma GCC diagnostic pop
#endif
  }
  every_launch_sees(1);
}

/// Unlike the legacy stream, the per-thread one can be captured.
void the_null_stream_keeps_its_meaning() {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  const cbank::bank own(level);
  const cbank::bank::scope in(own);
  static const int value = 8;
  cudaGraph_t graph = nullptr;
  size_t count = 0;
  CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  CUDA(cudaMemcpyToSymbolAsync(level, &value, sizeof value));
  int* out = result();
  void* arguments[] = {&out};
  CUDA(cudaLaunchKernel(reader(), 1, 1, arguments, 0, nullptr));
#if defined(__clang__)
  read_level<<<1, 1, 0, cudaStreamPerThread>>>(
      out);  // Its own null stream is always the legacy one.
#else
  read_level<<<1, 1>>>(out);
#endif
  CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CUDA(cudaGraphGetNodes(graph, nullptr, &count));
  CHECK(count == 3);
  CUDA(cudaGraphDestroy(graph));
#endif
}

/// cudart takes a cudaKernel_t in place of a kernel from 12.8 on.
void kept_handles_follow_the_scope() {
#if CUDART_VERSION >= 12080
  set_level(1);
  cudaKernel_t outside = nullptr;
  cudaKernel_t inside = nullptr;
  CUDA(cudaGetKernel(&outside, reader()));
  {
    const cbank::bank ended(level);
    const cbank::bank::scope in(ended);
    set_level(2);
    CUDA(cudaGetKernel(&inside, reader()));
    CHECK(launched(outside) == 2 && launched(inside) == 2);
  }
  CHECK(launched(inside) == 1);
  const cbank::bank later(level);
  const cbank::bank::scope in(later);
  CHECK(launched(inside) == 1);
  set_level(3);
  CHECK(launched(outside) == 3 && launched(inside) == 3);
#endif
}

void attributes_hold_for_every_load() {
  constexpr int large = 60 << 10;
  const auto fits = [](int bytes) {
    staged<int><<<1, 1, bytes>>>(result(), bytes / 4 - 1);
    return cudaGetLastError() == cudaSuccess && seen() == 4;
  };
  const auto allow = [](int bytes) {
    CUDA(cudaFuncSetAttribute(staged<int>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  };
  set_level(4);
  const cbank::bank before(level);
  allow(large);
  CUDA(cudaFuncSetCacheConfig(staged<int>, cudaFuncCachePreferShared));
  const cbank::bank after(level);
  for (const cbank::bank* entered : {&before, &after}) {
    const cbank::bank::scope in(*entered);
    CHECK(fits(large) && !fits(large + 1024));
  }
  {
    const cbank::bank::scope in(before);
    allow(large + 1024);
    cudaFuncAttributes read{};
    int blocks = 0;
    CUDA(cudaFuncGetAttributes(&read, staged<int>));
    CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, staged<int>, 32, large + 1024));
    CHECK(read.maxDynamicSharedSizeBytes == large + 1024 && blocks > 0);
  }
  CHECK(fits(large + 1024));
  const cbank::bank::scope in(after);
  CHECK(fits(large + 1024));
#if CUDART_VERSION >= 12080
  cudaKernel_t other = nullptr;
  CUDA(cudaGetKernel(&other, staged<char>));
  CUDA(cudaKernelSetAttributeForDevice(other, cudaFuncAttributeMaxDynamicSharedMemorySize, large,
                                       0));
  staged<char><<<1, 1, large>>>(result(), 0);
  CHECK(seen() == 4);
#endif
}

void wrong_launches_fail_as_they_do_outside() {
  const auto too_wide = [] {
    staged<int><<<1, 128, 4>>>(result(), 0);
    return cudaGetLastError();
  };
  const cudaError_t outside = too_wide();
  const cbank::bank own(level);
  const cbank::bank::scope in(own);
  CHECK(outside != cudaSuccess);
  CHECK(too_wide() == (CUDART_VERSION >= 12080 ? outside : cudaErrorInvalidValue));
  CHECK(seen() == 0);
}

}  // namespace

void launches() {
  all_kinds();
  the_null_stream_keeps_its_meaning();
  kept_handles_follow_the_scope();
  attributes_hold_for_every_load();
  wrong_launches_fail_as_they_do_outside();
}

}  // namespace routes
