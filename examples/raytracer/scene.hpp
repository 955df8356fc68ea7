#pragma once

// The camera, materials and spheres, which all kernels share.

#include "raytracer/shaders.hpp"

namespace rays {

struct material {
  vec colour;
  shader_index shader;
};
constexpr int material_count = 10;
CBANK_CONSTANT(material[material_count], materials);

struct alignas(16) sphere {
  vec centre;
  float radius;
  CBANK_REF(materials) surface;
};

/// A scene that fits the constant cache lives in a constant, and any larger one in a table.
constexpr unsigned small_limit = 60;
CBANK_CONSTANT(sphere[small_limit], small_scene);
CBANK_CONSTANT(unsigned, small_count);
CBANK_TABLE(sphere, large_scene);

struct film {
  int width;
  int height;
};
CBANK_CONSTANT(film, frame);

struct viewpoint {
  vec eye, forward, right, up;
};
CBANK_CONSTANT(viewpoint, camera);

/// Sets everything but the camera: a floor, three large spheres, and a spiral of small ones.
void set_scene(unsigned spheres, film size, cbank::destination to);

/// The camera after this fraction of an orbit.
viewpoint orbit(unsigned spheres, float turns);

}  // namespace rays
