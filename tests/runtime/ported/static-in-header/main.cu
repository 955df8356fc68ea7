#include "amp.cuh"

void run_case() {
  cbank::set(amp_gain, 6);
  std::printf("amplified=%d\n", amplify(7));
}
