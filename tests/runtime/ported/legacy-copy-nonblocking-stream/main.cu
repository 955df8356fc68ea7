#include "ported/case.cuh"

CBANK_CONSTANT(int, frame_exposure);

__global__ void develop(int* out) { *out = 4 * frame_exposure; }

void run_case() {
  int* out = nullptr;
  cudaMallocHost(&out, 2 * sizeof *out);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const int exposure[2] = {3, 8};
  for (int frame = 0; frame < 2; ++frame) {
    cbank::set(frame_exposure, exposure[frame], stream);
    spin<<<1, 1, 0, stream>>>();
    develop<<<1, 1, 0, stream>>>(out + frame);
  }
  cudaStreamSynchronize(stream);
  std::printf("frame0=%d frame1=%d\n", out[0], out[1]);
}
