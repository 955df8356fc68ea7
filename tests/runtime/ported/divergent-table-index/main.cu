#include "ported/case.cuh"

CBANK_TABLE(unsigned, shuffle_table);
CBANK_BUFFER(unsigned, total);

__global__ void scramble() {
  unsigned state = threadIdx.x;
  for (int round = 0; round < 4096; ++round) state = shuffle_table[state];
  atomicAdd(total.data(), state);
}

void run_case() {
  unsigned table[256];
  for (unsigned i = 0; i < 256; ++i) table[i] = (5 * i + 3) % 256;
  cbank::batch().set(shuffle_table, table).set(total, {0}).commit();
  scramble<<<256, 256>>>();
  cbank::get(total, table);
  std::printf("total=%u\n", table[0]);
}
