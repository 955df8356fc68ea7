#include "raytracer/scene.hpp"

#include <numbers>
#include <vector>

namespace rays {
namespace {

constexpr float floor_radius = 500;

float spiral_radius(unsigned index) { return std::sqrt(7.5F + 0.3F * static_cast<float>(index)); }

sphere resting(float x, float z, float radius, unsigned surface) {
  const float ground = std::sqrt(floor_radius * floor_radius - x * x - z * z) - floor_radius;
  return {{x, ground + radius, z}, radius, cbank::ref_to(materials, surface)};
}

std::vector<sphere> arrange(unsigned count) {
  std::vector<sphere> spheres{{{0, -floor_radius, 0}, floor_radius, cbank::ref_to(materials, 0)},
                              resting(-0.2F, -1.1F, 1.1F, 1),
                              resting(-1.2F, 0.8F, 0.8F, 3),
                              resting(1.2F, 0.6F, 0.9F, 2)};
  const float golden_angle = std::numbers::pi_v<float> * (3 - std::sqrt(5.0F));
  for (unsigned i = 0; spheres.size() < count; ++i) {
    const float angle = golden_angle * static_cast<float>(i);
    spheres.push_back(
        resting(spiral_radius(i) * std::cos(angle), spiral_radius(i) * std::sin(angle),
                0.2F + 0.03F * static_cast<float>(i % 5), 1 + i % (material_count - 1)));
  }
  spheres.resize(count);
  return spheres;
}

}  // namespace

void set_scene(unsigned spheres, film size, cbank::destination to) {
  const material palette[material_count] = {
      {{0.8F, 0.8F, 0.78F}, use_chequered}, {{0.85F, 0.87F, 0.9F}, use_mirror},
      {{0.9F, 0.65F, 0.25F}, use_mirror},   {{0.8F, 0.06F, 0.05F}, use_glossy},
      {{0.05F, 0.25F, 0.8F}, use_glossy},   {{0.1F, 0.55F, 0.15F}, use_glossy},
      {{0.9F, 0.6F, 0.05F}, use_matte},     {{0.45F, 0.12F, 0.6F}, use_matte},
      {{0.05F, 0.55F, 0.6F}, use_matte},    {{0.9F, 0.9F, 0.85F}, use_glossy}};
  cbank::batch writes(to);
  writes.set(materials, palette).set(frame, size);
  // The kernel has code for both, so both are set.
  if (spheres <= small_limit) {
    writes.set(small_scene, arrange(spheres)).set(small_count, spheres);
    writes.set(large_scene, std::vector<sphere>());
  } else {
    writes.set(small_scene, std::vector<sphere>(small_limit)).set(small_count, 0);
    writes.set(large_scene, arrange(spheres));
  }
  writes.commit();
}

viewpoint orbit(unsigned spheres, float turns) {
  const float angle = 2 * std::numbers::pi_v<float> * turns;
  const float distance = 7.5F + 0.2F * spiral_radius(spheres);
  const vec eye{distance * std::sin(angle), 0.3F * distance, distance * std::cos(angle)};
  const vec forward = unit(vec{0, 0.4F, 0} - eye);
  const vec right = unit(cross(forward, {0, 1, 0}));
  return {eye, forward, right, cross(right, forward)};
}

}  // namespace rays
