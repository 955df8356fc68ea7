#include "gpu/scene.cuh"
#include "support/result_of.cuh"

namespace scene::other_file {
namespace {

__global__ void sample_kernel(float* out, int index) { *out = tex1Dfetch<float>(texture, index); }
__global__ void shade_kernel(float* out, CBANK_REF(spheres) first) { *out = scene::shade(first); }
__global__ void shader_kernel(float* out, int index, float x) { *out = shaders[index](x); }

}  // namespace

float sample(int index) { return result_of(sample_kernel, index); }
float shade(CBANK_REF(spheres) first) { return result_of(shade_kernel, first); }
float call_shader(int index, float x) { return result_of(shader_kernel, index, x); }

}  // namespace scene::other_file
