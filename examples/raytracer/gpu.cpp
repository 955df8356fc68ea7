// Renders by replaying one graph of the two kernels.

#include "common/cuda.hpp"
#include "raytracer/render.hpp"

namespace rays {
namespace {

using example::check;

/// Records the work of a frame once. Each frame sets the camera and replays it.
class animation {
 public:
  animation(unsigned spheres, film size)
      : pixels_(static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height)) {
    cudaStream_t stream = stream_.get();
    cbank::preload();
    set_scene(spheres, size, stream);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_expose(light_.get(), static_cast<int>(pixels_), stream);
    launch_develop(light_.get(), device_image_.get(), static_cast<int>(pixels_), stream);
    check(cudaMemcpyAsync(image_.get(), device_image_.get(), pixels_ * sizeof(rgb),
                          cudaMemcpyDefault, stream));
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph, 0));
    frame_.reset(executable);
    check(cudaGraphDestroy(graph));
  }

  std::span<const rgb> render(const viewpoint& view) const {
    cbank::set(camera, view, stream_.get());
    check(cudaGraphLaunch(frame_.get(), stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
    return {image_.get(), pixels_};
  }

 private:
  std::size_t pixels_;
  example::stream stream_ = example::make_stream();
  example::device_array<vec> light_ = example::make_device_array<vec>(pixels_);
  example::device_array<rgb> device_image_ = example::make_device_array<rgb>(pixels_);
  example::pinned_array<rgb> image_ = example::make_pinned_array<rgb>(pixels_);
  std::unique_ptr<CUgraphExec_st, example::destroy_with<cudaGraphExecDestroy>> frame_;
};

}  // namespace

renderer gpu_renderer(unsigned spheres, film size) {
  return [own = std::make_shared<animation>(spheres, size)](const viewpoint& view) {
    return own->render(view);
  };
}

}  // namespace rays
