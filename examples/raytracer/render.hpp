#pragma once

#include <functional>
#include <span>

#include "raytracer/trace.hpp"

namespace rays {

/// Renders one frame. The image lasts until the next call.
using renderer = std::function<std::span<const rgb>(const viewpoint&)>;

renderer cpu_renderer(unsigned spheres, film size);
renderer gpu_renderer(unsigned spheres, film size);

}  // namespace rays
