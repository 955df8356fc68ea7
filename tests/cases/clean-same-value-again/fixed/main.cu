#include <cstdio>

__constant__ int class_flags[4];

__global__ void classify(int* out) {
  *out = class_flags[0] + class_flags[1] + class_flags[2] + class_flags[3];
}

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

void run(int* out, cudaStream_t stream) {
  static const int flags[4] = {1, 2, 3, 4};
  cudaMemcpyToSymbolAsync(class_flags, flags, sizeof flags, 0, cudaMemcpyHostToDevice, stream);
  classify<<<1, 1, 0, stream>>>(out);
}

int main() {
  int* out = device_ints();
  for (int i = 0; i < 2; ++i) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    run(out + i, stream);
  }
  std::printf("a=%d b=%d\n", fetch(out), fetch(out + 1));
}
