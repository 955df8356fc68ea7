#pragma once

// The program in this folder takes every route by which the runtime API names a kernel or a
// variable. It needs only C++14 and CUDA, so that every compiler, linker and cudart can build it.

#include <cuda_runtime.h>

#include <cbank/bank.hpp>

#include <cstdio>
#include <cstdlib>

#define CHECK(...) ::routes::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CUDA(...) CHECK((__VA_ARGS__) == cudaSuccess)

namespace routes {

void check(bool holds, const char* text, const char* file, int line);

/// A pinned number for kernels to write.
int* result();
/// Waits for the device, and returns and clears the result.
int seen();

/// A template's host side may be merged between files, each of which has its own `scale`.
static __constant__ int scale;
template <int Offset>
__global__ void scaled(int* out) {
  *out = scale + Offset;
}

void addresses();
void launches();
void nodes();

}  // namespace routes
