#pragma once
#include "gpu_ok.h"

namespace gate {
extern int* host_slots;
static __device__ int* slots;

namespace {
int slots_sent = 0;
}

inline void send_slots() {
  if (!slots_sent) GPU_OK(cudaMemcpyToSymbol(slots, &host_slots, sizeof(int*)));
  slots_sent = 1;
}
}  // namespace gate
