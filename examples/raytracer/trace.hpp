#pragma once

// The renderer, for the host and the device.

#include "raytracer/scene.hpp"

namespace rays {

constexpr float far_away = 1e30F;

struct hit {
  float distance;
  unsigned index;
};

template <class Spheres>
CBANK_HOST_DEVICE hit nearest(const Spheres& spheres, unsigned count, vec from, vec along) {
  hit best{far_away, 0};
  for (unsigned i = 0; i < count; ++i) {
    const sphere ball = spheres[i];
    const vec to_centre = ball.centre - from;
    const float closest = dot(to_centre, along);
    const float inside =
        closest * closest - (dot(to_centre, to_centre) - ball.radius * ball.radius);
    if (inside <= 0) continue;
    const float distance = closest - sqrtf(inside);
    if (distance > 0 && distance < best.distance) best = {distance, i};
  }
  return best;
}

template <class Spheres>
CBANK_HOST_DEVICE vec trace(const Spheres& spheres, unsigned count, vec from, vec along) {
  vec light{};
  vec tint{1, 1, 1};
  for (int bounce = 0; bounce < 5 && dot(tint, tint) > 1e-3F; ++bounce) {
    const hit found = nearest(spheres, count, from, along);
    if (found.distance == far_away) {
      return light + tint * (vec{0.75F, 0.85F, 1} - vec{0.6F, 0.5F, 0.2F} * fmaxf(along.y, 0));
    }
    const sphere ball = spheres[found.index];
    const vec point = from + along * found.distance;
    const vec normal = unit(point - ball.centre);
    from = point + normal * 2e-3F;
    const bool lit = nearest(spheres, count, from, cbank::value(sun)).distance == far_away;
    const response back = cbank::value(shaders)[ball.surface->shader](
        {point, normal, along, ball.surface->colour, lit});
    light = light + tint * back.light;
    tint = tint * back.tint;
    along = back.outgoing;
  }
  return light;
}

/// The mean of four rays through a pixel.
CBANK_HOST_DEVICE inline vec expose(int pixel) {
  const viewpoint& view = cbank::value(camera);
  const film& size = cbank::value(frame);
  const auto& large = cbank::value(large_scene);
  const unsigned small = cbank::value(small_count);
  const float step = 0.17F / static_cast<float>(size.height);
  vec sum{};
  for (int corner = 0; corner < 4; ++corner) {
    const int across = 4 * (pixel % size.width) + 2 * (corner % 2) + 1 - 2 * size.width;
    const int down = 4 * (pixel / size.width) + 2 * (corner / 2) + 1 - 2 * size.height;
    const vec along = unit(view.forward + view.right * (static_cast<float>(across) * step) -
                           view.up * (static_cast<float>(down) * step));
    sum = sum + (small != 0 ? trace(cbank::value(small_scene), small, view.eye, along)
                            : trace(large, static_cast<unsigned>(large.size()), view.eye, along));
  }
  return sum * 0.25F;
}

struct rgb {
  unsigned char red, green, blue;

  bool operator==(const rgb&) const = default;
};

CBANK_HOST_DEVICE inline rgb develop(vec light) {
  const auto encode = [](float linear) {
    return static_cast<unsigned char>(sqrtf(fminf(linear, 1)) * 255);
  };
  return {encode(light.x), encode(light.y), encode(light.z)};
}

#if CBANK_HAS_CUDA
void launch_expose(vec* light, int pixels, cudaStream_t stream);
void launch_develop(const vec* light, rgb* image, int pixels, cudaStream_t stream);
#endif

}  // namespace rays
