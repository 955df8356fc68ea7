#pragma once

// Ordinary declarations that two files share, and private ones that they do not.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cbank/cbank.hpp>

namespace forms {

static __constant__ __align__(16) unsigned key[] = {1, 2, 3, 4};
CBANK_SHARE(key);

template <class T>
__constant__ T scale;
CBANK_SHARE(scale<float>);
CBANK_SHARE(scale<int>);

namespace {
__constant__ struct {
  int a, b;
} unnamed;
CBANK_SHARE(unnamed);
CBANK_CONSTANT(int, hidden);
}  // namespace

CBANK_LOCAL(int, own, 1);

/// What the kernels of declared_other.cu read.
struct reading {
  unsigned key;
  float real;
  int whole;
  int unnamed;
  int own;
  float weights;
};
reading read_in_other_file();
void set_weights_in_other_file(float value);

}  // namespace forms
