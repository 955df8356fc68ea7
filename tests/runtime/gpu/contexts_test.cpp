#include <cuda.h>
#include <cudaTypedefs.h>
#include <dlfcn.h>

#include "device/rig.hpp"

using namespace probe;

namespace {

/// Linking the driver would keep this program from starting, and so from skipping, without one.
template <class Function>
Function driver(const char* name) {
  return reinterpret_cast<Function>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

}  // namespace

TEST(contexts, refuse_each_others_streams_under_capture_too) {
  const auto create = driver<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
  const auto make_current = driver<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  const stream first;
  CUcontext second = nullptr;
  ASSERT_EQ(create(&second, 0, 0), CUDA_SUCCESS);
  cbank::preload();
  EXPECT_CUDA(cudaSetDevice(0));
  {
    const graph recorded(first, [&] {
      EXPECT_EQ(make_current(second), CUDA_SUCCESS);
      EXPECT_REFUSED(cbank::set(params.steps, 1, first), invalid_argument, "another device");
      EXPECT_CUDA(cudaSetDevice(0));
    });
  }
  EXPECT_EQ(driver<PFN_cuCtxDestroy_v4000>("cuCtxDestroy_v2")(second), CUDA_SUCCESS);
}

TEST(contexts, that_are_green_share_the_primary_ones_tables) {
#if CUDA_VERSION < 12050
  GTEST_SKIP() << "this toolkit has no streams for green contexts";
#else
#define DRIVER(name, ...) ASSERT_EQ(driver<decltype(&name)>(#name)(__VA_ARGS__), CUDA_SUCCESS)
  // The first round meets the green context before the primary one.
  for (const bool is_first : {true, false}) {
    if (is_first) {
      EXPECT_CUDA(cudaDeviceReset());
    }
    EXPECT_CUDA(cudaSetDevice(0));
    CUdevResource all{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    CUcontext as_context = nullptr;
    CUstream inside = nullptr;
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, 0, 16);
    DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuCtxFromGreenCtx, &as_context, green);
    DRIVER(cuGreenCtxStreamCreate, &inside, green, CU_STREAM_NON_BLOCKING, 0);
    if (!is_first) cbank::set(transition, {1, 1}, cbank::all_devices);

    DRIVER(cuCtxSetCurrent, as_context);
    for (int i = 0; i < 100; ++i) cbank::set(params.steps, i);  // Its own legacy stream.
    EXPECT_EQ(cbank::get(params.steps), 99);
    {
      const cbank::lease held(inside, transition);
      cbank::set(transition, {2, 2, 2}, inside);
    }
    EXPECT_CUDA(cudaSetDevice(0));
    cbank::set(cbank::slice(transition, 2, 1), {4}, inside);
    EXPECT_CUDA(cudaStreamSynchronize(inside));
    EXPECT_CUDA(cudaStreamDestroy(inside));
    DRIVER(cuGreenCtxDestroy, green);

    const cbank::lease held(nullptr, transition);
    EXPECT_EQ(seen(nullptr).sum, 8);
    cbank::set(transition, {3, 3});
    EXPECT_EQ(seen(nullptr).sum, 6);
    for (int i = 0; i < 1000; ++i) cbank::set(params.steps, i);
    EXPECT_EQ(seen(nullptr).params.steps, 999);
  }
#endif
}

TEST(contexts, on_one_gpu_have_their_own_values_and_lifetimes) {
  const auto create = driver<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
  const auto make_current = driver<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  const auto destroy = driver<PFN_cuCtxDestroy_v4000>("cuCtxDestroy_v2");
  cbank::batch().set(params.steps, 1).set(transition, {1}).commit();

  CUcontext second = nullptr;
  ASSERT_EQ(create(&second, 0, 0), CUDA_SUCCESS);
  EXPECT_EQ(seen(nullptr).length, 0U);
  cbank::batch().set(params.steps, 2).set(transition, {2, 2}).commit();
  EXPECT_EQ(seen(nullptr).params.steps, 2);

  EXPECT_CUDA(cudaSetDevice(0));
  cbank::set(cbank::slice(transition, 0, 1), {3});
  EXPECT_EQ(seen(nullptr).params.steps, 1);
  EXPECT_EQ(seen(nullptr).sum, 3);
  EXPECT_CUDA(cudaDeviceReset());
  EXPECT_EQ(cbank::get(params.steps), 0);

  ASSERT_EQ(make_current(second), CUDA_SUCCESS);
  cbank::set(cbank::slice(transition, 1, 1), {5});
  EXPECT_EQ(seen(nullptr).params.steps, 2);
  EXPECT_EQ(seen(nullptr).sum, 7);

  ASSERT_EQ(destroy(second), CUDA_SUCCESS);
  cbank::set(params.steps, 4);
  EXPECT_EQ(seen(nullptr).params.steps, 4);
}
