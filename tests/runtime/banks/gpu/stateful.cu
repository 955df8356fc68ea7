#include "banks/stateful.hpp"

namespace counting {

__constant__ int rate;
__device__ int total;

__global__ void count(int* out) { *out = total += rate; }

}  // namespace counting

const subject::counter& subject::stateful() {
  static const counter own{&counting::rate, &counting::total,
                           reinterpret_cast<const void*>(counting::count)};
  return own;
}
