// Renders with the kernels' own functions, on the host values.

#include <vector>

#include "raytracer/render.hpp"

namespace rays {

renderer cpu_renderer(unsigned spheres, film size) {
  set_scene(spheres, size, cbank::host);
  const int pixels = size.width * size.height;
  return
      [image = std::vector<rgb>(static_cast<std::size_t>(pixels))](const viewpoint& view) mutable {
        cbank::set(camera, view, cbank::host);
        for (int pixel = 0; rgb& out : image) out = develop(expose(pixel++));
        return std::span<const rgb>(image);
      };
}

}  // namespace rays
