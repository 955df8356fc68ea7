#include <cstdio>

__constant__ int mix_levels[4];

__global__ void mix(int* out) {
  *out = mix_levels[0] + mix_levels[1] + mix_levels[2] + mix_levels[3];
}

__attribute__((noinline)) cudaGraphExec_t record(cudaStream_t stream, int* out) {
  int levels[256] = {1, 2, 3, 4};  // The graph keeps this address, not the values.
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyToSymbolAsync(mix_levels, levels, sizeof mix_levels, 0, cudaMemcpyHostToDevice, stream);
  mix<<<1, 1, 0, stream>>>(out);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  return exec;
}

__attribute__((noinline)) void replay(cudaGraphExec_t exec, cudaStream_t stream) {
  volatile int scratch[2048];  // Occupies the stack space that record() used.
  for (volatile int& word : scratch) word = 1000;
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  scratch[0] = scratch[1];
}

int main() {
  int *out = nullptr, result = -1;
  cudaMalloc(&out, sizeof result);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  replay(record(stream, out), stream);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("mix=%d\n", result);
}
