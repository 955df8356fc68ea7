#include "common/program.hpp"

#include <cbank/cbank.hpp>

namespace example {

bool choose_gpu(bool cpu_only) {
  const char* reason = cpu_only ? "--cpu was given" : "built without the CUDA toolkit";
#if CBANK_HAS_CUDA
  if (!cpu_only) {
    cudaDeviceProp device{};
    if (cudaGetDeviceProperties(&device, 0) == cudaSuccess) {
      std::cerr << "Running on the GPU: " << device.name << '\n';
      return true;
    }
    reason = "no GPU was found";
  }
#endif
  std::cerr << "Running on the CPU through cbank::host: " << reason << '\n';
  return false;
}

}  // namespace example
