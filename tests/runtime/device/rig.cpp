#include "device/rig.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace probe {
namespace {

std::vector<reader>& linked() {
  static std::vector<reader> all;
  return all;
}

thread_local reader* loading = nullptr;

}  // namespace

void add_reader(reader file) noexcept {
  if (loading != nullptr) {
    *loading = file;
  } else {
    linked().push_back(file);
  }
}

const std::vector<reader>& readers() { return linked(); }

int scaled(int quick, int full) { return std::getenv("CBANK_LONG_TESTS") ? full : quick; }

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_CUDA(cudaMemGetInfo(&free, &total));
  return free;
}

gate::gate(cudaStream_t held) {
  // A kernel's first launch loads it, which may wait for the device.
  EXPECT_CUDA(cudaDeviceSynchronize());
  seen(held);
  launch_gate(flags_.get(), held);
}

gate::~gate() {
  open();
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(flags_[1], 0) << "something waited for the busy stream";
}

void gate::open() const { std::atomic_ref<int>(flags_[0]).store(1); }

graph::graph(cudaStream_t captured, const std::function<void()>& work) {
  cudaGraph_t source = nullptr;
  cudaGraph_t clone = nullptr;
  EXPECT_CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  work();
  EXPECT_CUDA(cudaStreamEndCapture(captured, &source));
  // Every graph in these tests has been cloned, and has outlived both its sources.
  EXPECT_CUDA(cudaGraphClone(&clone, source));
  EXPECT_CUDA(cudaGraphDestroy(source));
  EXPECT_CUDA(cudaGraphInstantiate(&executable_, clone, 0));
  EXPECT_CUDA(cudaGraphDestroy(clone));
}

graph::~graph() { EXPECT_CUDA(cudaGraphExecDestroy(executable_)); }

plugin::plugin() {
  loading = &kernels;
  library_ = dlopen(plugin_path(), RTLD_NOW | RTLD_LOCAL);
  loading = nullptr;
  if (library_ == nullptr) throw std::runtime_error(dlerror());
}

plugin::~plugin() { EXPECT_EQ(dlclose(library_), 0); }

view seen_by(const reader& file, cudaStream_t on) {
  const pinned<view> out;
  file.look(out.get(), on);
  EXPECT_CUDA(cudaStreamSynchronize(on));
  return out[0];
}

view seen(cudaStream_t on) {
  const pinned<view> views(readers().size());
  for (std::size_t i = 0; i < readers().size(); ++i) readers()[i].look(&views[i], on);
  EXPECT_CUDA(cudaStreamSynchronize(on));
  const view& first = views[0];
  for (std::size_t i = 1; i < readers().size(); ++i) {
    const view& next = views[i];
    EXPECT_TRUE(next.params.dt == first.params.dt && next.params.steps == first.params.steps &&
                std::ranges::equal(next.weights, first.weights) &&
                std::ranges::equal(next.gravity, first.gravity) && next.length == first.length &&
                next.sum == first.sum && next.storage == first.storage)
        << "file " << i << " sees other values than file 0";
  }
  return first;
}

}  // namespace probe
