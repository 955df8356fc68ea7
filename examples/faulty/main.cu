// Plain CUDA with a fault that nvcc accepts in silence: it prints 0, not 42.
//
//   nvcc amp.cu main.cu -o faulty && cbank check faulty
#include <cstdio>

#include "amp.cuh"

int main() {
  const int gain = 6;
  cudaMemcpyToSymbol(amp_gain, &gain, sizeof gain);
  std::printf("%d\n", amplify(7));
}
