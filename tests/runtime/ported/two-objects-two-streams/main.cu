#include "ported/case.cuh"

CBANK_CONSTANT(int, lens_zoom);

__global__ void project(int* out) { *out = 10 * lens_zoom; }

struct Lens {
  explicit Lens(int z) : zoom(z) {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMallocHost(&out, sizeof *out);
  }
  void enqueue(bool slow) const {
    const cbank::lease held(stream, lens_zoom);
    cbank::set(lens_zoom, zoom, stream);
    if (slow) spin<<<1, 1, 0, stream>>>();
    project<<<1, 1, 0, stream>>>(out);
  }

  int zoom;
  cudaStream_t stream = nullptr;
  int* out = nullptr;
};

void run_case() {
  const Lens wide(2);
  const Lens tele(7);
  cudaFuncAttributes
      attributes;  // Loading a kernel later could wait for the device, and hide a race.
  cudaFuncGetAttributes(&attributes, spin<>);
  cudaFuncGetAttributes(&attributes, project);
  wide.enqueue(true);
  tele.enqueue(false);
  cudaDeviceSynchronize();
  std::printf("wide=%d tele=%d\n", *wide.out, *tele.out);
}
