#include <cstdio>

struct Track {
  int volume;
  const int* samples;
};
__constant__ int master_volume = 1;
__constant__ Track tracks[2];

__global__ void play(int track, int* out) {
  *out = master_volume * tracks[track].volume * tracks[track].samples[1];
}

int main() {
  const int recorded[2] = {4, 5};
  const int* samples = recorded;
  const Track loaded[2] = {{2, samples}, {3, samples}};
  cudaMemcpyToSymbol(tracks, loaded, sizeof loaded);
  int *out = nullptr, result = -1;
  cudaMalloc(&out, sizeof result);
  play<<<1, 1>>>(1, out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("sample=%d\n", result);
}
