// Calls the code of the library's reference.

#include <cstdio>

#include "0.2.0/reference.cuh"

namespace {

struct results {
  double stepped;
  unsigned word;
  float shaded;
  float sample;
  float x;
  int kind;
};

__global__ void follow(results* out) {
  out->shaded = shade(0);
  out->sample = nodes[0].next->samples[1];
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test.
  results* out = nullptr;
  if (cudaMallocHost(&out, sizeof *out) != cudaSuccess) return 1;
  *out = {0, 1, 0, 0, 3, 1};
  update(std::vector<float>(64, 1), {1.0, 2.0}, nullptr);
  const Params updated = cbank::get(sim::params);
  launch({0.25F, 1}, &out->stepped, nullptr);

  std::vector<unsigned> box(256);
  box[1] = 7;
  cbank::set(s_box, box);
  substitute<<<1, 1>>>(&out->word);

  cbank::set(materials[3], {0.25F});
  link();
  const float samples[] = {1, 3.5F};
  std::vector<Node> list(2);
  list[0].next = &list[1];
  list[1] = {1, nullptr, samples, 2};
  upload(list, nullptr);
  follow<<<1, 1>>>(out);
  shade_all<<<1, 1>>>(&out->x, &out->kind);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%d %zu %.3f %.3f %u %g %g %g\n", updated.steps,
              cbank::handle_of(sim::counts).size() / sizeof(int), updated.dt, out->stepped,
              out->word, out->shaded, out->sample, out->x);
  return status;
}
