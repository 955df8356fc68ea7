#include <cstdio>

__constant__ int job_size[2];

__global__ void work(int slot, int* out) { out[slot] = 10 * job_size[slot]; }

int main() {
  static const int sizes[2] = {2, 7};
  int *out = nullptr, result[2] = {-1, -1};
  cudaMalloc(&out, sizeof result);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int step = 0; step < 4; ++step) {
    const int slot = step % 2;
    cudaMemcpyToSymbolAsync(job_size, &sizes[slot], sizeof(int), slot * sizeof(int),
                            cudaMemcpyHostToDevice, streams[slot]);
    work<<<1, 1, 0, streams[slot]>>>(slot, out);
  }
  cudaDeviceSynchronize();
  cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("first=%d second=%d\n", result[0], result[1]);
}
