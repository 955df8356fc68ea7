// Compiled once for each GROUP, and linked many times over. A file that READS nothing declares the
// constants all the same, as one does that includes their header.

#include "group.cuh"

namespace bench {
namespace GROUP_NAME {

// Static: nvcc gives global symbols to functions in an anonymous namespace.
static __constant__ payload plain;
static __constant__ entries plain_entries;

static __global__ void read_kernel(int* out) {
  if (out == nullptr || !READS) return;
  out[0] = plain.words[15];
  out[1] = banked.words[15];
  out[2] = plain_entries.all[255];
  out[3] = table.empty() ? 0 : table[255];
}

__attribute__((constructor)) static void announce() {
  add_file(GROUP, {READS,
                   [](const payload& value, cudaStream_t on) {
                     cudaMemcpyToSymbolAsync(plain, &value, sizeof value, 0, cudaMemcpyHostToDevice,
                                             on);
                   },
                   [](const payload& value, cudaStream_t on) { cbank::set(banked, value, on); },
                   [](const entries& value, cudaStream_t on) {
                     cudaMemcpyToSymbolAsync(plain_entries, &value, sizeof value, 0,
                                             cudaMemcpyHostToDevice, on);
                   },
                   [](const entries& value, cudaStream_t on) { cbank::set(table, value.all, on); },
                   [](int* out, cudaStream_t on) { read_kernel<<<1, 1, 0, on>>>(out); }});
}

}  // namespace GROUP_NAME
}  // namespace bench
