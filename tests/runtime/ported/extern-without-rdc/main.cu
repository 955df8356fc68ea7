#include "toll.cuh"

int toll_for(int x);

void run_case() {
  cbank::set(toll_rate, 9);
  std::printf("toll=%d\n", toll_for(4));
}
