// Fails every CUDA call of a tour through banks, one at a time.

#include <optional>
#include <thread>

#include "device/module.hpp"
#include "owners/fixture.hpp"
#include "simulated/image.hpp"

using namespace subject;
using cbank::bank;

namespace {

/// A failure of cudart's own call has no message of cbank's.
void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(status, cudaErrorOperatingSystem) << cbank::last_error();
  throw std::runtime_error(cbank::last_error());
}

reading checked_look(cudaStream_t on) {
  const probe::pinned<reading> out;
  require(launch_look(first(), out.get(), on));
  require(cudaStreamSynchronize(on));
  return out[0];
}

template <class Handle>
using owning = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

owning<cudaGraph_t> new_graph() {
  cudaGraph_t fresh = nullptr;
  EXPECT_CUDA(cudaGraphCreate(&fresh, 0));
  return {fresh, cudaGraphDestroy};
}

owning<cudaGraphExec_t> instantiate(const owning<cudaGraph_t>& source) {
  cudaGraphExec_t fresh = nullptr;
  require(cudaGraphInstantiate(&fresh, source.get(), 0));
  return {fresh, cudaGraphExecDestroy};
}

void tour_nodes(const bank& own, cudaStream_t on) {
  const probe::pinned<reading> out;
  reading* to = out.get();
  void* arguments[] = {static_cast<void*>(&to)};
  cudaKernelNodeParams parameters{const_cast<void*>(first().look), 1, 1, 0, arguments, nullptr};
  const auto child = new_graph();
  const auto parent = new_graph();
  cudaGraphNode_t kernel = nullptr;
  cudaGraphNode_t inner = nullptr;
  inside(own,
         [&] { require(cudaGraphAddKernelNode(&kernel, child.get(), nullptr, 0, &parameters)); });
  require(cudaGraphKernelNodeSetParams(kernel, &parameters));
  require(cudaGraphExecKernelNodeSetParams(instantiate(child).get(), kernel, &parameters));
  require(cudaGraphKernelNodeGetParams(kernel, &parameters));
  require(cudaGraphAddChildGraphNode(&inner, parent.get(), nullptr, 0, child.get()));
  require(cudaGraphLaunch(instantiate(parent).get(), on));
  require(cudaStreamSynchronize(on));
  EXPECT_EQ(out[0].gain, 30);
}

void tour_capture(cudaStream_t on, void* kept) {
  static const int value = 4;
  EXPECT_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
  cudaError_t status = upload(first().bias, &value, on);
  if (status == cudaSuccess) status = cudaMemsetAsync(kept, 0, sizeof(int), on);
  cudaGraph_t captured = nullptr;
  EXPECT_CUDA(cudaStreamEndCapture(on, &captured));
  const owning<cudaGraph_t> source(captured, cudaGraphDestroy);
  require(status);
  require(cudaGraphLaunch(instantiate(source).get(), on));
}

void tour_isolation(cudaStream_t on) {
  const unit& in = unit_of<kind::per_thread>();
  const probe::pinned<sight> out;
  const probe::pinned<int> source;
  source[0] = 6;
  void* total = nullptr;
  require(cudaGetSymbolAddress(&total, in.total));
  require(cudaMemsetAsync(total, 0, sizeof(int), on));
  require(upload(in.first, source.get(), on));
  const bank counter(in.total);
  inside(counter, [&] { require(launch_look(in, out.get(), nullptr, total)); });
  require(launch_look(in, out.get(), on, total));
  require(cudaDeviceSynchronize());
  EXPECT_EQ(out[0].total, 6);
  tour_capture(on, total);
}

template <class Handle>
void tour_attached() {
  const auto unload = [](const probe::loaded<Handle>* ended) {
    // A failed call may have left a copy to it queued.
    simulated::off_the_books([&] { cudaDeviceSynchronize(), delete ended; });
  };
  std::unique_ptr<probe::loaded<Handle>, decltype(unload)> module;
  simulated::off_the_books([&] {
    module.reset(new probe::loaded<Handle>(probe::variable("_ZN7subject4toneE", sizeof tone) +
                                           probe::peek("_ZN7subject4toneE")));
  });
  cbank::attach(tone, *module).release();
}

void tour() {
  const probe::stream on;
  require(upload(first().gain, 3));
  require(upload(first().bias, 4));
  cbank::set(pitch, 5);
  require(cudaFuncSetAttribute(first().look, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  require(cudaFuncSetCacheConfig(first().look, cudaFuncCachePreferL1));
  const bank own(first().gain, tone);
  {
    const bank::scope in(own);
    const int values[] = {30, 40};
    require(upload(first().gain, &values[0], on));
    require(upload(first().bias, &values[1], on));
    cbank::set(tone, 60, on);
    const reading now = checked_look(on);
    EXPECT_EQ(now.gain + now.bias + now.tone + now.pitch, 135);
  }
  require(upload(first().bias, 4));
  tour_nodes(own, on);
  tour_isolation(on);
  tour_attached<CUlibrary>();
  tour_attached<CUmodule>();
  const reading now = checked_look(on);
  EXPECT_EQ(now.gain + now.bias + now.tone + now.pitch, 12);
}

std::size_t loads_after_a_reset() {
  EXPECT_CUDA(cudaDeviceReset());
  put(unit_of<kind::plain>().first, 0);  // That frees the loads of ended contexts.
  return simulated::extra_loads().size();
}

/// On a new thread, which would block on any lock that another has left held.
std::optional<std::string> failure_of_tour() {
  std::optional<std::string> message;
  std::thread([&] {
    try {
      tour();
    } catch (const std::exception& error) {
      message = error.what();
    }
  }).join();
  return message;
}

}  // namespace

TEST(faults, name_their_cause_and_leave_banks_working) {
  const auto from_a_reset = [] {
    EXPECT_CUDA(cudaDeviceReset());
    simulated::take_calls();
    return failure_of_tour();
  };
  ASSERT_EQ(from_a_reset(), std::nullopt);
  ASSERT_EQ(from_a_reset(), std::nullopt);
  const std::map<std::string, int> calls = simulated::take_calls();
  setenv("CBANK_QUIET", "1", 1);

  for (const auto& [name, count] : calls) {
    int reported = 0;
    for (int nth = 1; nth <= count; ++nth) {
      SCOPED_TRACE(name + " " + std::to_string(nth));
      const std::size_t loads = loads_after_a_reset();
      simulated::fail_call(name, nth, CUDA_ERROR_OPERATING_SYSTEM);
      const std::optional<std::string> message = from_a_reset();
      simulated::fail_call("", 0, CUDA_SUCCESS);
      if (message) ++reported;
      if (message && !(message->empty() && name.starts_with("cuda"))) {
        EXPECT_NE(message->find(name), std::string::npos) << *message;
      }
      ASSERT_EQ(failure_of_tour(), std::nullopt);
      EXPECT_LE(loads_after_a_reset(), loads + (name == "cuLibraryUnload" ? 1 : 0));
    }
    // A destructor cannot report, and the mark for `cbank run` needs no answer.
    EXPECT_EQ(reported > 0, name != "cuLibraryUnload" && name != "cuMemGetAddressRange") << name;
  }
  unsetenv("CBANK_QUIET");
  for (const std::string& name : simulated::looked_up(true))
    EXPECT_TRUE(calls.contains(name)) << name;
}
