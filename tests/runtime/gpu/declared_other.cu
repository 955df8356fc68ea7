#include "gpu/declared.cuh"
#include "support/result_of.cuh"

namespace forms {

CBANK_LOCAL(float[8], weights);

static __global__ void read_kernel(reading* out) {
  *out = {reinterpret_cast<const uint4*>(key)[threadIdx.x].y,
          scale<float>,
          scale<int>,
          unnamed.b,
          own,
          weights[1]};
}

reading read_in_other_file() { return result_of(read_kernel); }

void set_weights_in_other_file(float value) { cbank::set(weights[1], value); }

}  // namespace forms
