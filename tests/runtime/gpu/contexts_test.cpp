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
