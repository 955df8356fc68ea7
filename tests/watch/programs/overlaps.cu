// Seeded random programs of long kernels, copies, events and waits. It prints when each kernel ran,
// for overlap_check.cpp to hold against the ordering model.
#include <algorithm>
#include <array>
#include <chrono>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "scenario.cuh"
#include "timer.cuh"

// Only a kernel that reads a constant is placed in the order.
__constant__ long long anchor = 1;

__global__ void next_program(long long* times) { *times = anchor; }

template <int Number>
__global__ void probe(long long* times, long long nanoseconds) {
  const long long start = now();
  spin(nanoseconds * anchor);
  times[2 * Number] = start;
  times[(2 * Number) + 1] = now();
}

namespace {

using probe_type = void (*)(long long*, long long);
constexpr int probes = 20;

template <int... Numbers>
std::array<probe_type, probes> list_probes(std::integer_sequence<int, Numbers...>) {
  return {probe<Numbers>...};
}

class program {
 public:
  program(bench& t, unsigned seed, long long* times) : t_(t), random_(seed), times_(times) {
    OK(cudaStreamCreate(&streams_.back()));
    for (cudaEvent_t& event : events_) OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    while (used_ < probes - 3) {
      launch(stream());
      for (unsigned count = below(3); count > 0; --count) take_step();
    }
    OK(cudaDeviceSynchronize());
    OK(cudaStreamDestroy(streams_.back()));
  }

  int used() const { return used_; }

 private:
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  cudaStream_t stream() { return streams_.at(below(6)); }
  cudaEvent_t event() { return events_.at(below(2)); }
  long long duration() { return std::array{0LL, 300'000LL, 2'000'000LL}.at(below(3)); }

  void launch(cudaStream_t into, cudaLaunchAttribute* attribute = nullptr) {
    if (used_ == probes) return;
    const cudaLaunchConfig_t config{dim3(1), dim3(1),   0,
                                    into,    attribute, attribute != nullptr ? 1U : 0U};
    OK(cudaLaunchKernelEx(&config, kernels_.at(used_++), times_, duration()));
  }

  void launch_with_event(bool programmatic) {
    cudaLaunchAttribute attribute{cudaLaunchAttributeLaunchCompletionEvent, {}, {}};
    attribute.val.launchCompletionEvent = {event(), 0};
    if (programmatic) {
      attribute.id = cudaLaunchAttributeProgrammaticEvent;
      attribute.val.programmaticEvent = {event(), 0, 1};
    }
    launch(stream(), &attribute);
  }

  void launch_graph() {
    cudaGraph_t graph = new_graph();
    std::vector<cudaGraphNode_t> nodes;
    while (nodes.size() < 3 && used_ < probes) {
      long long nanoseconds = duration();
      void* arguments[] = {static_cast<void*>(&times_), &nanoseconds};
      const cudaKernelNodeParams params{
          reinterpret_cast<void*>(kernels_.at(used_++)), dim3(1), dim3(1), 0, arguments, nullptr};
      cudaGraphNode_t node = nullptr;
      OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params));
      const unsigned kind = below(3);
      const cudaGraphEdgeData data{
          static_cast<unsigned char>(kind == 1 ? cudaGraphKernelNodePortLaunchCompletion : 0),
          0,
          0,
          {}};
      if (!nodes.empty() && kind != 0)
        OK(cudaGraphAddDependencies(graph, &nodes.back(), &node, &data, 1));
      nodes.push_back(node);
    }
    run(graph, stream());
  }

  /// Another thread launches into the stream for which this one is waiting.
  void wait_beside_launch() {
    cudaStream_t shared = streams_.at(2 + below(4));
    std::thread other([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
      launch(shared);
    });
    OK(cudaStreamSynchronize(shared));
    other.join();
  }

  void take_step() {
    switch (below(17)) {
      case 0:
      case 1:
      case 2: OK(cudaEventRecord(event(), stream())); break;
      case 3:
      case 4: OK(cudaStreamWaitEvent(stream(), event())); break;
      case 5: OK(cudaStreamSynchronize(stream())); break;
      case 6: cudaStreamQuery(stream()); break;
      case 7: OK(cudaEventSynchronize(event())); break;
      case 8:
        OK(cudaMemcpy(t_.on_device, t_.pageable, subject_bytes, cudaMemcpyHostToDevice));
        break;
      case 9: OK(cudaMemcpy(t_.on_device, t_.pinned, subject_bytes, cudaMemcpyHostToDevice)); break;
      case 10:
        OK(cudaMemcpy(t_.pageable, t_.on_device, subject_bytes, cudaMemcpyDeviceToHost));
        break;
      case 11:
        OK(cudaMemcpyAsync(t_.on_device, t_.pinned, subject_bytes, cudaMemcpyHostToDevice,
                           stream()));
        break;
      case 12: OK(cudaMemset(t_.on_device, 0, subject_bytes)); break;
      case 13: launch_with_event(false); break;
      case 14: launch_with_event(true); break;
      case 15: launch_graph(); break;
      default: wait_beside_launch();
    }
  }

  bench& t_;
  std::mt19937 random_;
  long long* times_;
  std::array<probe_type, probes> kernels_ = list_probes(std::make_integer_sequence<int, probes>());
  std::array<cudaStream_t, 6> streams_{
      cudaStreamLegacy, cudaStreamPerThread, t_.a, t_.b, t_.blocking, nullptr};
  std::array<cudaEvent_t, 2> events_{};
  int used_ = 0;
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it fails the test.
  bench t;
  std::array<long long, std::size_t{2} * probes> times{};
  long long* on_device = nullptr;
  OK(cudaMalloc(&on_device, sizeof times));
  const unsigned long count = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 1;
  for (unsigned seed = 1; seed <= count; ++seed) {
    next_program<<<1, 1>>>(on_device);
    OK(cudaDeviceSynchronize());
    const int used = program(t, seed, on_device).used();
    OK(cudaMemcpy(times.data(), on_device, sizeof times, cudaMemcpyDeviceToHost));
    for (std::size_t i = 0; i < static_cast<std::size_t>(used); ++i) {
      std::printf("%u %zu %lld %lld\n", seed, i, times.at(2 * i) - times[0],
                  times.at((2 * i) + 1) - times[0]);
    }
  }
}
