#include "ported/case.cuh"

CBANK_CONSTANT(int[4], mix_levels);

__global__ void mix(int* out) {
  *out = mix_levels[0] + mix_levels[1] + mix_levels[2] + mix_levels[3];
}

// With no preload: this is the library's first call, and it is under capture.
__attribute__((noinline)) cudaGraphExec_t record(cudaStream_t stream, int* out) {
  const int levels[256] = {1, 2, 3, 4};
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cbank::set(mix_levels, cbank::span(levels, 4), stream);
  mix<<<1, 1, 0, stream>>>(out);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  return exec;
}

__attribute__((noinline)) void replay(cudaGraphExec_t exec, cudaStream_t stream) {
  volatile int scratch[2048];
  for (volatile int& word : scratch) word = 1000;
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  scratch[0] = scratch[1];
}

void run_case() {
  int* out = nullptr;
  cudaMallocHost(&out, sizeof *out);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  replay(record(stream, out), stream);
  std::printf("mix=%d\n", *out);
}
