// This file's default stream is the per-thread one. The other files' is the legacy stream.

#define CUDA_API_PER_THREAD_DEFAULT_STREAM

#include <gtest/gtest.h>

#include "device/constants.hpp"

using namespace probe;

TEST(default_stream, is_the_calling_files) {
  const cbank::lease held(cudaStreamPerThread, params);
  cbank::set(params.steps, 1);
  cbank::set(params.steps, 2, 0);  // NOLINT(modernize-use-nullptr)
  cbank::batch().set(params.steps, 3).commit();
  EXPECT_THROW(cbank::set(params.steps, 4, cudaStreamLegacy), cbank::error);
  EXPECT_EQ(cbank::get(params.steps), 3);
}
