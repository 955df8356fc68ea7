#include <cstdio>

__constant__ int palette_base;

__global__ void paint(int* out) { *out = 10 * palette_base; }

static int* device_ints() {
  int* out = nullptr;
  cudaMalloc(&out, 64 * sizeof(int));
  return out;
}

static int fetch(const int* out) {
  int result = -1;
  cudaDeviceSynchronize();
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}

void enqueue(const int* base, int* out, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(palette_base, base, sizeof *base, 0, cudaMemcpyHostToDevice, stream);
  paint<<<1, 1, 0, stream>>>(out);
}

cudaGraphExec_t record(const int* base, int* out, cudaStream_t stream) {
  enqueue(base, out, stream);  // Warm up.
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  enqueue(base, out, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  return exec;
}

int main() {
  static const int warm = 3, cold = 8;
  int* out = device_ints();
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraphExec_t warm_graph = record(&warm, out, stream),
                  cold_graph = record(&cold, out + 1, stream);
  cudaGraphLaunch(warm_graph, stream);
  cudaGraphLaunch(cold_graph, stream);
  std::printf("warm=%d cold=%d\n", fetch(out), fetch(out + 1));
}
