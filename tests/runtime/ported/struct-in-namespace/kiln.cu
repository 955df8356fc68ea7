#include "kiln.cuh"

__global__ void temperature_kernel(int* out, int minute) {
  const kiln::config::Profile& p = kiln::config::active;
  *out = min(p.base + p.ramp * minute, p.ceiling);
}

int temperature_at(int minute) { return result_of(temperature_kernel, minute); }
