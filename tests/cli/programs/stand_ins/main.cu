// Host code that takes a constant's stand-in for the constant, and look-alikes named `fine_*`.
#include <algorithm>
#include <cstdio>
#include <cstring>

__constant__ int assigned[2];       // expect: warning host-access assigned
__constant__ int filled[8] = {1};   // expect: warning host-access filled
__constant__ int copied[64] = {1};  // expect: warning host-access copied
__constant__ int printed = 1;       // expect: warning host-access printed
__constant__ int to_memcpy = 1;     // expect: warning host-access to_memcpy
__constant__ int from_memcpy = 1;   // expect: warning host-access from_memcpy
__constant__ int passed[2] = {1};   // expect: warning host-access passed
__constant__ int fine_mirror[2];
__constant__ int fine_sized[2] = {1};
__constant__ const int fine_const[2] = {1, 2};

struct by_pass {
#ifndef __CUDA_ARCH__
  int* host_only;
#endif
  int value;
};
__constant__ by_pass two_layouts;  // expect: error layout-mismatch two_layouts

__constant__ const int folded = 2;  // expect: warning lost-upload folded
__constant__ int fine_by_address = 1;

__global__ void sum(int* out, const int* more) {
  const int i = *out;
  *out = assigned[i] + filled[i] + copied[i] + printed + to_memcpy + from_memcpy + passed[i] +
         fine_mirror[i] + fine_sized[i] + fine_const[i] + two_layouts.value + folded + *more;
}

int main(int argc, char** argv) {
  assigned[1] = argc;
  std::fill_n(filled, argc, argc);
  std::memcpy(copied, argv[0], argc);
  int seen = 0;
  cudaMemcpy(&to_memcpy, &argc, sizeof argc, cudaMemcpyHostToDevice);
  cudaMemcpy(&seen, &from_memcpy, sizeof seen, cudaMemcpyDeviceToHost);
  fine_mirror[0] = 3;
  cudaMemcpyToSymbol(fine_mirror, fine_mirror, sizeof fine_mirror);
  size_t bytes = 0;
  cudaGetSymbolSize(&bytes, fine_sized);
  const by_pass settings{};
  cudaMemcpyToSymbol(two_layouts, &settings, sizeof settings);
  cudaMemcpyToSymbol(folded, &argc, sizeof argc);
  void* address = nullptr;
  cudaGetSymbolAddress(&address, fine_by_address);
  sum<<<1, 1>>>(nullptr, static_cast<int*>(address));
  sum<<<1, 1>>>(nullptr, passed);
  std::printf("%d %d %d\n", seen, printed, fine_const[argc]);
}
