#pragma once

// How each kind of surface answers a ray, in a table of functions.

#include "raytracer/vector.hpp"

namespace rays {

struct contact {
  vec point;
  vec normal;
  vec incoming;
  vec colour;
  bool lit;
};

/// The light that a surface sends back itself, and the ray that carries the rest.
struct response {
  vec light;
  vec tint;
  vec outgoing;
};

/// Towards the sun. Nothing sets it: an initialiser serves both the host and the device.
CBANK_CONSTANT(vec, sun, {0.48F, 0.8F, 0.36F});

CBANK_HOST_DEVICE inline vec reflected(const contact& at) {
  return at.incoming - at.normal * (2 * dot(at.incoming, at.normal));
}

CBANK_HOST_DEVICE inline response matte(const contact& at) {
  const float direct = at.lit ? fmaxf(dot(at.normal, cbank::value(sun)), 0) : 0;
  return {at.colour * (0.14F + 0.06F * at.normal.y + 0.8F * direct), {}, {}};
}

CBANK_HOST_DEVICE inline response glossy(const contact& at) {
  float glint = at.lit ? fmaxf(dot(reflected(at), cbank::value(sun)), 0) : 0;
  for (int i = 0; i < 6; ++i) glint *= glint;
  return {matte(at).light * 0.88F + vec{glint, glint, glint}, {0.12F, 0.12F, 0.12F}, reflected(at)};
}

CBANK_HOST_DEVICE inline response mirror(const contact& at) {
  return {{}, at.colour, reflected(at)};
}

CBANK_HOST_DEVICE inline response chequered(const contact& at) {
  const bool dark = static_cast<int>(floorf(at.point.x) + floorf(at.point.z)) % 2 != 0;
  return {matte(at).light * (dark ? 0.45F : 0.9F), {0.06F, 0.06F, 0.06F}, reflected(at)};
}

enum shader_index { use_matte, use_glossy, use_mirror, use_chequered };
CBANK_FUNCTIONS(response(const contact&), shaders, matte, glossy, mirror, chequered);

}  // namespace rays
