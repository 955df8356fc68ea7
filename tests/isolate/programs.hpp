// What the generated programs share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <span>

#include "subject/subject.hpp"

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("CUDA has failed with %d\n", status);
  std::exit(3);
}

/// It lasts until the next reset.
template <class T>
std::span<T> pinned(std::size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)));
  return {static_cast<T*>(memory), count};
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, flags));
  return made;
}

/// Prints all that a seeded program has read. It is free of races, so plain CUDA gives the right
/// text. From an isolated variable's address until the next reset, no call takes the runtime's
/// short way.
void run_race_free(unsigned seed, int steps, bool takes_addresses);

/// Returns how many calls have given another result than they do alone.
long run_racy(unsigned seed, long calls);
