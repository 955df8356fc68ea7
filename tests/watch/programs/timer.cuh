// The GPU's own clock, in nanoseconds.
#pragma once

__device__ inline long long now() {
  long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
  return time;
}

__device__ inline void spin(long long nanoseconds) {
  for (const long long start = now(); now() - start < nanoseconds;) {
  }
}
