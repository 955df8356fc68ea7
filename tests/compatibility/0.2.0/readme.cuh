// From README.md.

#include <cbank/bank.hpp>
#include "filters/convolve.hpp"

void worker(const filters::filter& weights, const int* images, int* out, cudaStream_t stream) {
  cbank::bank mine(cbank::matching("filters::active"));  // once for each thread, stream or object
  cbank::bank::scope in(mine);                           // uploads and launches now use mine's copy
  for (int at = 0; at < 1000 * filters::pixels; at += filters::pixels)
    filters::convolve(weights, images + at, out + at, stream);
}
