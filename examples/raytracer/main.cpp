// Renders spheres to a PNG file, or to one for each frame.

#include <stb_image_write.h>

#include <numeric>

#include "common/arguments.hpp"
#include "common/files.hpp"
#include "raytracer/render.hpp"

namespace {

void save_png(const std::string& path, std::span<const rays::rgb> image, rays::film size) {
  std::vector<unsigned char> png;
  const auto append = [](void* to, void* data, int count) {
    const auto* const bytes = static_cast<unsigned char*>(data);
    static_cast<decltype(png)*>(to)->assign(bytes, bytes + count);
  };
  if (stbi_write_png_to_func(append, &png, size.width, size.height, 3, image.data(), 0) == 0) {
    throw std::runtime_error("out of memory while encoding " + path);
  }
  example::output_file output = example::open_output(path);
  example::write(output, png);
  output.commit();
}

/// "a/b.png" becomes "a/b-0007.png".
std::string numbered(std::filesystem::path path, int frame) {
  const std::string number = std::to_string(10000 + frame).substr(1);
  return path.replace_filename(path.stem().string() + "-" + number + path.extension().string());
}

rays::renderer choose_renderer(bool cpu_only, bool needs_gpu, unsigned spheres, rays::film size) {
  [[maybe_unused]] const bool gpu = example::choose_gpu(cpu_only);
#if CBANK_HAS_CUDA
  if (gpu) return rays::gpu_renderer(spheres, size);
#endif
  if (needs_gpu) throw std::runtime_error("--compare needs a GPU");
  return rays::cpu_renderer(spheres, size);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("raytracer", [&] {
    std::string path;
    unsigned spheres = 48;
    rays::film size{960, 540};
    int frames = 1;
    bool compare = false;
    bool cpu_only = false;
    CLI::App app("Renders spheres to PNG.");
    app.option_defaults()->always_capture_default();
    app.add_option("output", path, "The image; frames are numbered after it")->required();
    app.add_option("--spheres", spheres, "Up to 60 live in a constant, more in a table")
        ->check(CLI::Range(1, 100'000));
    app.add_option("--width", size.width)->check(CLI::Range(1, 8192));
    app.add_option("--height", size.height)->check(CLI::Range(1, 8192));
    app.add_option("--frames", frames, "Frames in one orbit")->check(CLI::Range(1, 10'000));
    app.add_flag("--compare", compare, "Render on the CPU too, and count differing pixels");
    app.add_flag("--cpu", cpu_only, "Do not use a GPU");
    if (const auto status = example::parse(app, argc, argv)) return *status;

    const rays::renderer render = choose_renderer(cpu_only, compare, spheres, size);
    const rays::renderer reference = compare ? rays::cpu_renderer(spheres, size) : nullptr;
    long long different = 0;
    for (int frame = 0; frame < frames; ++frame) {
      const auto view =
          rays::orbit(spheres, static_cast<float>(frame) / static_cast<float>(frames));
      const std::span<const rays::rgb> image = render(view);
      save_png(frames == 1 ? path : numbered(path, frame), image, size);
      if (!compare) continue;
      different = std::inner_product(image.begin(), image.end(), reference(view).begin(), different,
                                     std::plus{}, std::not_equal_to{});
    }
    if (compare) std::cout << different << " pixels differ from the CPU's\n";
    return different == 0 ? 0 : 1;
  });
}
