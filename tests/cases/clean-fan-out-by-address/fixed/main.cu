#include <cstddef>
#include "board.cuh"

std::vector<Locator>& locators() {
  static std::vector<Locator> all;
  return all;
}

static std::vector<void*> copies;

static void write_board(size_t offset, const void* from, size_t bytes, cudaStream_t stream) {
  for (void* base : copies)
    GPU_OK(cudaMemcpyAsync(static_cast<char*>(base) + offset, from, bytes, cudaMemcpyHostToDevice,
                           stream));
}

int main() {
  for (Locator locate : locators()) copies.push_back(locate());
  cudaStream_t streams[wedges];
  cudaEvent_t ready, done[wedges];
  Board* shadow;
  int *numbers, total = 0;
  GPU_OK(cudaMallocHost(&shadow, sizeof(Board)));
  GPU_OK(cudaMalloc(&numbers, (wedges + 1) * sizeof(int)));
  GPU_OK(cudaEventCreate(&ready));
  for (int i = 0; i < wedges; ++i)
    GPU_OK(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking)),
        GPU_OK(cudaEventCreate(&done[i]));

  for (int frame = 1; frame <= 2; ++frame) {
    for (int i = 0; i < wedges; ++i) shadow->wedge[i] = {numbers + i, i + 1};
    write_board(offsetof(Board, wedge), shadow->wedge, sizeof shadow->wedge, streams[0]);
    GPU_OK(cudaEventRecord(ready, streams[0]));
    for (int i = 0; i < wedges; ++i) {
      GPU_OK(cudaStreamWaitEvent(streams[i], ready));
      follow(i, streams[i]);
      GPU_OK(cudaEventRecord(done[i], streams[i]));
    }
    shadow->joiner = {numbers + wedges, 5 * frame};
    write_board(offsetof(Board, joiner), &shadow->joiner, sizeof shadow->joiner, streams[0]);
    for (cudaEvent_t event : done) GPU_OK(cudaStreamWaitEvent(streams[0], event));
    join(streams[0]);
    GPU_OK(cudaStreamSynchronize(streams[0]));
  }
  GPU_OK(cudaMemcpy(&total, numbers + wedges, sizeof total, cudaMemcpyDeviceToHost));
  std::printf("total=%d\n", total);
}
