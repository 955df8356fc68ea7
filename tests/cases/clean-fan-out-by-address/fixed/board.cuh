#pragma once
#include <vector>
#include "gpu_ok.h"

constexpr int wedges = 3;
struct Wedge {
  int* hits;
  int weight;
};
struct Joiner {
  int* total;
  int scale;
};
struct Board {
  Wedge wedge[wedges];
  Joiner joiner;
};

static __constant__ Board board;

using Locator = void* (*)();
std::vector<Locator>& locators();
static const bool board_listed = (locators().push_back([]() -> void* {
  void* address;
  GPU_OK(cudaGetSymbolAddress(&address, board));
  return address;
}),
                                  true);

void follow(int wedge, cudaStream_t stream);
void join(cudaStream_t stream);
