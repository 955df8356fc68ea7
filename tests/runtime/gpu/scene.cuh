#pragma once

// Shared by kernels_test.cu and other_file.cu.

#include <cbank/cbank.hpp>

#include "support/many_functions.hpp"

namespace scene {

CBANK_CONSTANT(cudaTextureObject_t, texture);

struct material {
  float kd;
};
CBANK_CONSTANT(material[4], materials);
CBANK_TABLE(material, palette);

struct sphere {
  CBANK_REF(materials) surface;
  CBANK_REF(palette) paint;
  CBANK_REF(spheres) next;
};
CBANK_CONSTANT(sphere[2], spheres);

CBANK_HOST_DEVICE inline float shade(CBANK_REF(spheres) first) {
  return first->next->surface->kd + (first->paint ? (*first->paint).kd : 0);
}

__device__ inline float halved(float x) { return x / 2; }
__device__ inline float squared(float x) { return x * x; }
__device__ inline float shaded(float x) { return x * materials[0].kd; }
CBANK_FUNCTIONS(float(float), shaders, halved, squared, shaded);
CBANK_FUNCTIONS(int(int), adders, PLUS_200);

/// The same reads in a kernel of other_file.cu.
namespace other_file {
float sample(int index);
float shade(CBANK_REF(spheres) first);
float call_shader(int index, float x);
}  // namespace other_file

}  // namespace scene
