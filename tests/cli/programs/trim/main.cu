// Prints how many copies a set writes. With a plugin's path, it also prints what the GPU sees.

#include <dlfcn.h>

#include <cbank/bank.hpp>

#include <cstdio>

#include "shared.cuh"

int main(int argc, char** argv) {
  for (const char* name : {"level", "unread", "rows"})
    std::printf("%zu ", cbank::find(name).copies());
  if (argc < 2) return 0;
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return std::puts("no GPU"), 0;

  cbank::set(level, 1);
  cbank::set(unread, 20);
  cbank::set(rows, {0, 300});
  int addressed = 0;
  cudaMemcpy(&addressed, cbank::address(level), sizeof addressed, cudaMemcpyDeviceToHost);
  std::printf("| %d %d %d %d %d %d", seen_by_reader(), seen_through_pointer(), seen_by_cuda(),
              cbank::get(level), addressed, cbank::get(unread));
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  cbank::preload();
  std::printf(" %d", reinterpret_cast<int (*)()>(dlsym(plugin, "seen_by_plugin"))());
  dlclose(plugin);
  std::printf(" %d", cbank::get(unread));

  const cbank::bank own(level, cbank::matching("out"), cbank::matching("where"));
  {
    const cbank::bank::scope in(own);
    std::printf(" %d", cbank::get(level));
    cbank::set(level, 2);
    cbank::set(rows, {0, 400});
    std::printf(" %d", seen_by_reader());
  }
  std::printf(" %d\n", seen_by_reader());
}
