#pragma once

inline __device__ void spin(int cycles) {
  for (const auto start = clock64(); clock64() - start < cycles;) {
  }
  __threadfence();  // So that no read moves before the wait.
}
