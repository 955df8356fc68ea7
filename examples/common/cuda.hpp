#pragma once

// Owners for the CUDA objects that the examples and benchmarks use.

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>

namespace example {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <auto Destroy>
struct destroy_with {
  void operator()(auto* object) const { Destroy(object); }
};

using stream = std::unique_ptr<CUstream_st, destroy_with<cudaStreamDestroy>>;
template <class T>
using device_array = std::unique_ptr<T[], destroy_with<cudaFree>>;
template <class T>
using pinned_array = std::unique_ptr<T[], destroy_with<cudaFreeHost>>;

inline stream make_stream() {
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
  return stream(created);
}

template <class T>
device_array<T> make_device_array(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return device_array<T>(static_cast<T*>(memory));
}

template <class T>
pinned_array<T> make_pinned_array(std::size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  return pinned_array<T>(static_cast<T*>(memory));
}

}  // namespace example
