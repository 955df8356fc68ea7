// From docs/reference.md.

#include <cbank/cbank.hpp>
#include <vector>

struct Params {
  float dt;
  int steps;
};

namespace sim {
CBANK_CONSTANT(Params, params);
CBANK_CONSTANT(float[64], weights);
CBANK_CONSTANT(float[3], gravity, {0, 0, -9.8f});
CBANK_TABLE(double, transition);
CBANK_BUFFER(int, counts);

static __constant__ __align__(16) unsigned key[] = {1, 2, 3, 4};
CBANK_SHARE(key);
}  // namespace sim

CBANK_LOCAL(float[8], taps);

__global__ void step(double* out, int state) {
  *out = sim::params.dt * sim::gravity[2] + sim::transition[state];
  atomicAdd(&sim::counts[state], 1);
}

struct Vec2 {
  __host__ __device__ Vec2() {}
  __host__ __device__ Vec2(const Vec2& other) : x(other.x), y(other.y) {}
  float x, y;
};
template <>
struct cbank::copy_as_bytes<Vec2> : std::true_type {};
CBANK_CONSTANT(Vec2, wind);

void update(const std::vector<float>& w, const std::vector<double>& t, cudaStream_t stream) {
  cbank::set(sim::params, {0.1f, 50}, stream);
  cbank::set(sim::params.dt, 0.2f, stream);                      // one member or element
  cbank::set(sim::weights, w, stream);                           // a short range leaves the tail
  cbank::set(cbank::slice(sim::weights, 8, 2), {1, 2}, stream);  // first, count
  cbank::set(taps, cbank::span(w.data(), 4), stream);            // a pointer and a count
  cbank::set(sim::transition, t, stream);                        // gives the table its length
  cbank::batch(stream).set(sim::params.steps, 9).set(sim::counts, {0, 0}).commit();

  const int steps = cbank::get(sim::params.steps, stream);  // waits for the stream
  std::vector<int> counts(steps);
  cbank::get(sim::counts, counts, stream);  // resizes it
}

CBANK_HOST_DEVICE float fall(float speed) {
  return speed + cbank::value(sim::gravity)[2] * cbank::value(sim::params).dt;
}

CBANK_TABLE(unsigned, s_box);

__global__ void substitute(unsigned* words) {
  __shared__ cbank::staged<unsigned, 256, 32> box;
  box.load(s_box);
  words[threadIdx.x] = box[words[threadIdx.x] & 255];
}

void launch(Params mine, double* out, cudaStream_t stream) {
  cbank::lease held(stream, sim::params, sim::weights);  // blocks until an earlier scope has ended
  cbank::set(sim::params, mine, stream);
  step<<<1, 32, 0, stream>>>(out, 0);
}

void run_formula(struct CUlib_st* library,
                 cudaStream_t stream) {  // a CUlibrary, cudaLibrary_t or CUmodule
  cbank::attachment link = cbank::attach(sim::params, library);  // checks the size, and fills it
  cbank::set(sim::params.dt, 0.5f, stream);  // reaches the library's kernels too
}

struct Material {
  float kd;
};
CBANK_CONSTANT(Material[8], materials);

struct Sphere {
  float radius;
  CBANK_REF(materials) material;
  CBANK_REF(spheres) next;
};
CBANK_CONSTANT(Sphere[60], spheres);

void link() { cbank::set(spheres[0], {1.0f, cbank::ref_to(materials, 3), nullptr}); }

__device__ float shade(int i) { return spheres[i].next ? 0 : spheres[i].material->kd; }

struct Node {
  float weight;
  const Node* next;
  const float* samples;
  int sample_count;
};
CBANK_POINTERS(Node, next, (samples, sample_count));
CBANK_CONSTANT(Node[16], nodes);

void upload(const std::vector<Node>& host_nodes, cudaStream_t stream) {
  auto owned = cbank::deep_copy(host_nodes, stream);
  cbank::set(nodes, owned, stream);
}

__device__ inline float matte(float x) { return x; }
__device__ inline float glossy(float x) { return x * x; }
CBANK_FUNCTIONS(float(float), shaders, matte, glossy);

__global__ void shade_all(float* x, const int* kind) { x[0] = shaders[kind[0]](x[0]); }
