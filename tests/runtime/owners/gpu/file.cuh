#pragma once

// One file's plain constants and kernel. first.cu and second.cu each include it.

#include "owners/subject.hpp"

namespace subject {
namespace {

__constant__ int gain = 1;
__constant__ int bias = 2;

__global__ void look_kernel(reading* out) {
  *out = {gain, bias, tone, pitch, 0, linked.to != nullptr ? *linked.to : 0};
  for (std::size_t i = 0; i < steps.size(); ++i) out->steps += steps[i];
}

__global__ void verify_kernel(int expected, int* wrong) {
  if (gain != expected) *wrong = 1;
}

const file& this_file() {
  static const file own{&gain, &bias, reinterpret_cast<const void*>(look_kernel),
                        reinterpret_cast<const void*>(verify_kernel)};
  return own;
}

}  // namespace
}  // namespace subject
