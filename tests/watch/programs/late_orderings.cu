// Waits that cover less than they seem to, and calls that order more. Each scenario holds its
// stream busy for a while, and the program fails unless the GPU did what the expected finding says.
#include <cuda.h>

#include <chrono>
#include <thread>

#include "scenario.cuh"
#include "timer.cuh"

namespace {

constexpr long long long_time = 150'000'000;

__global__ void idle(long long nanoseconds) { spin(nanoseconds); }

/// A constant, and a reader that says whether a copy to `flag` landed before it ended.
#define SLOW_SUBJECT(name)                                                                 \
  __constant__ int name[4];                                                                \
  __global__ void read_##name(int* out, const volatile int* flag, long long nanoseconds) { \
    spin(nanoseconds);                                                                     \
    out[0] = (name)[0] + (name)[1] + (name)[2] + (name)[3];                                \
    out[1] = *flag;                                                                        \
  }                                                                                        \
  const slow_subject name##_subject { #name, name, read_##name }

struct slow_subject {
  const char* name;
  const void* symbol;
  void (*reader)(int*, const volatile int*, long long);
};

class trial {
 public:
  trial(bench& t, const slow_subject& c) : t_(t), c_(c) {
    OK(cudaMalloc(&result_, 2 * sizeof(int)));
    upload(t.a);
    read(t.a, 0);
    idle<<<1, 1, 0, t.a>>>(0);
    OK(cudaMemsetAsync(t.on_device, 0, sizeof(int), t.a));
    OK(cudaDeviceSynchronize());
    t.change_values();
  }

  void read(cudaStream_t stream, long long nanoseconds) const {
    c_.reader<<<1, 1, 0, stream>>>(result_, t_.on_device, nanoseconds);
  }

  void upload(cudaStream_t stream) const {
    OK(cudaMemcpyToSymbolAsync(c_.symbol, t_.pinned, subject_bytes, 0, cudaMemcpyHostToDevice,
                               stream));
    OK(cudaMemcpyAsync(t_.on_device, t_.pinned, sizeof(int), cudaMemcpyHostToDevice, stream));
  }

  cudaGraphNode_t add_reader(cudaGraph_t graph, long long nanoseconds) {
    void* arguments[] = {static_cast<void*>(&result_), static_cast<void*>(&t_.on_device),
                         &nanoseconds};
    const cudaKernelNodeParams params{
        reinterpret_cast<void*>(c_.reader), dim3(1), dim3(1), 0, arguments, nullptr};
    cudaGraphNode_t node = nullptr;
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params));
    return node;
  }

  /// The upload was queued after the reader, and must have overtaken it if and only if it is an
  /// error.
  void expect_upload(const char* level) const {
    const bool is_error = level != nullptr && level[0] == 'e';
    OK((fetch(1) != 0) != is_error);
    if (level != nullptr) expect(level, "race", c_.name);
  }

  /// The reader was queued after the upload, and draws nothing.
  void expect_new_value() const {
    OK(fetch(0) != t_.pinned[0] + t_.pinned[1] + t_.pinned[2] + t_.pinned[3]);
  }

 private:
  int fetch(int index) const {
    int value = 0;
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&value, result_ + index, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }

  bench& t_;
  const slow_subject& c_;
  int* result_ = nullptr;
};

void* address_of(const slow_subject& c) { return subject{c.name, c.symbol, nullptr}.address(); }

}  // namespace

SLOW_SUBJECT(idle_blocking_wait);
SLOW_SUBJECT(idle_blocking_query);
SLOW_SUBJECT(legacy_wait);
SLOW_SUBJECT(queued_during_wait);
SLOW_SUBJECT(array_freed);

void waits(bench& t) {
  const auto attempt = [&](const slow_subject& c, const char* level, cudaStream_t stream,
                           const std::function<void()>& wait) {
    const trial timed(t, c);
    timed.read(stream, long_time);
    wait();
    timed.upload(t.b);
    timed.expect_upload(level);
  };
  attempt(idle_blocking_wait_subject, "error", cudaStreamLegacy,
          [&] { OK(cudaStreamSynchronize(t.blocking)); });
  attempt(idle_blocking_query_subject, "error", cudaStreamLegacy,
          [&] { OK(cudaStreamQuery(t.blocking)); });
  attempt(legacy_wait_subject, nullptr, t.blocking,
          [] { OK(cudaStreamSynchronize(cudaStreamLegacy)); });

  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  OK(cudaMallocArray(&array, &format, 64, 64));
  attempt(array_freed_subject, "warning", t.a, [&] { OK(cudaFreeArray(array)); });

  const trial late(t, queued_during_wait_subject);
  idle<<<1, 1, 0, t.a>>>(2 * long_time);
  std::thread other([&] {
    std::this_thread::sleep_for(std::chrono::nanoseconds(long_time));
    late.read(t.a, long_time);
  });
  OK(cudaStreamSynchronize(t.a));
  other.join();
  late.upload(t.b);
  late.expect_upload("error");
}

SLOW_SUBJECT(before_launch_event);
SLOW_SUBJECT(before_programmatic_event);
SLOW_SUBJECT(behind_launch_edge);

void launch_events(bench& t) {
  for (const slow_subject* c : {&before_launch_event_subject, &before_programmatic_event_subject}) {
    const trial timed(t, *c);
    cudaEvent_t event = nullptr;
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    cudaLaunchAttribute attribute{cudaLaunchAttributeLaunchCompletionEvent, {}, {}};
    attribute.val.launchCompletionEvent = {event, 0};
    if (c == &before_programmatic_event_subject) {
      attribute.id = cudaLaunchAttributeProgrammaticEvent;
      attribute.val.programmaticEvent = {event, 0, 1};
    }
    idle<<<1, 1, 0, t.a>>>(long_time);
    timed.upload(t.a);
    const cudaLaunchConfig_t config{dim3(1), dim3(1), 0, t.a, &attribute, 1};
    OK(cudaLaunchKernelEx(&config, idle, 0LL));
    OK(cudaStreamWaitEvent(t.b, event));
    timed.read(t.b, 0);
    timed.expect_new_value();
  }

  trial edge(t, behind_launch_edge_subject);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t reader = edge.add_reader(graph, long_time);
  long long none = 0;
  void* argument = &none;
  const cudaKernelNodeParams params{
      reinterpret_cast<void*>(idle), dim3(1), dim3(1), 0, &argument, nullptr};
  cudaGraphNode_t next = nullptr;
  OK(cudaGraphAddKernelNode(&next, graph, nullptr, 0, &params));
  const cudaGraphEdgeData data{cudaGraphKernelNodePortLaunchCompletion, 0, 0, {}};
  OK(cudaGraphAddDependencies(graph, &reader, &next, &data, 1));
  cudaGraphNode_t copy = add_copy(graph, address_of(behind_launch_edge_subject), t.pinned);
  OK(cudaGraphAddDependencies(graph, &next, &copy, nullptr, 1));
  OK(cudaGraphAddMemcpyNode1D(&next, graph, &copy, 1, t.on_device, t.pinned, sizeof(int),
                              cudaMemcpyHostToDevice));
  run(graph, t.a);
  edge.expect_upload("error");
}

SLOW_SUBJECT(updated_in_another_order);

void update_in_another_order(bench& t) {
  trial timed(t, updated_in_another_order_subject);
  void* address = address_of(updated_in_another_order_subject);
  cudaGraph_t first = new_graph();
  cudaGraphNode_t copy = add_copy(first, t.on_device, t.pinned);
  cudaGraphNode_t reader = timed.add_reader(first, 0);
  OK(cudaGraphAddDependencies(first, &copy, &reader, nullptr, 1));
  cudaGraph_t second = new_graph();
  cudaGraphNode_t new_reader = timed.add_reader(second, 0);
  cudaGraphNode_t new_copy = add_copy(second, t.on_device, t.pinned);
  OK(cudaGraphAddDependencies(second, &new_copy, &new_reader, nullptr, 1));
  cudaGraphExec_t exec = instantiate(first);
  cudaGraphExecUpdateResultInfo result{cudaGraphExecUpdateSuccess, nullptr, nullptr};
  OK(cudaGraphExecUpdate(exec, second, &result));
  OK(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, address, t.pinned, subject_bytes,
                                        cudaMemcpyHostToDevice));
  OK(cudaGraphLaunch(exec, t.a));
  // Unordered against the graph's reader, which is lost if the nodes are paired wrongly.
  OK(cudaMemsetAsync(address, 0, subject_bytes, t.b));
  OK(cudaDeviceSynchronize());
  expect("error", "race", "updated_in_another_order");
}

SLOW_SUBJECT(from_another_context);
SLOW_SUBJECT(copies_that_wait);

void blocking_copies(bench& t) {
  const trial peer(t, from_another_context_subject);
  const auto to = reinterpret_cast<CUdeviceptr>(address_of(from_another_context_subject));
  CUcontext home = nullptr;
  CUcontext away = nullptr;
  CUdeviceptr from = 0;
  OK(cuCtxGetCurrent(&home));
  OK(cuCtxCreate(&away, nullptr, 0, 0));
  OK(cuMemAlloc(&from, subject_bytes));
  OK(cuMemcpyHtoD(from, t.pageable, subject_bytes));
  idle<<<1, 1>>>(long_time);
  OK(cuMemcpyPeer(to, home, from, away, subject_bytes));
  OK(cuCtxSetCurrent(home));
  peer.read(cudaStreamLegacy, 0);
  peer.expect_new_value();

  const trial waiting(t, copies_that_wait_subject);
  OK(cudaSetDeviceFlags(cudaDeviceSyncMemops));
  idle<<<1, 1>>>(long_time);
  OK(cudaMemcpyToSymbol(copies_that_wait, t.pageable, subject_bytes));
  waiting.read(t.a, 0);
  waiting.expect_new_value();
}

int main() {
  bench t;
  waits(t);
  launch_events(t);
  update_in_another_order(t);
  blocking_copies(t);
}
