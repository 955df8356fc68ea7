#pragma once

// The tests in this folder run on a GPU, and in CI on the simulated driver.

#include "banks/subject.hpp"
#include "device/rig.hpp"

namespace subject {

inline reading look(const file& in = first(), cudaStream_t on = nullptr) {
  const probe::pinned<reading> out;
  EXPECT_CUDA(launch_look(in, out.get(), on));
  EXPECT_CUDA(cudaStreamSynchronize(on));
  return out[0];
}

inline reading look(const cbank::bank& inside, const file& in = first()) {
  const cbank::bank::scope scope(inside);
  return look(in);
}

/// Whether a CUDA call failed for `cudaGetLastError` too, and `cbank::last_error` holds `part`.
inline testing::AssertionResult fails_with(cudaError_t status, std::string_view part) {
  const bool is_last = cudaGetLastError() != cudaSuccess;
  if (status != cudaSuccess && is_last &&
      std::string_view(cbank::last_error()).find(part) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << status << ", " << is_last << ": " << cbank::last_error();
}

/// Starts each test with the initial values.
class fixture : public testing::Test {
 protected:
  void SetUp() override {
    for (const file* one : {&first(), &second()}) {
      EXPECT_CUDA(upload(one->gain, 1));
      EXPECT_CUDA(upload(one->bias, 2));
    }
    cbank::set(tone, 0);
    cbank::set(pitch, 0);
    cbank::set(linked, {});
    cbank::release(steps);
  }
};

}  // namespace subject
