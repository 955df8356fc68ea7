// Faults in what is uploaded, beside the correct uploads that look like them.
#include <cstdint>
#include <thread>

#include "scenario.cuh"

namespace {

cudaGraphExec_t graph_from(const subject& c, const int* source, cudaGraphNode_t* made = nullptr) {
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, c.symbol, source, subject_bytes, 0,
                                    cudaMemcpyHostToDevice));
  if (made != nullptr) *made = node;
  return instantiate(graph);
}

[[gnu::noinline]] cudaGraphExec_t graph_from_local(const subject& c,
                                                   cudaGraphNode_t* made = nullptr) {
  const int local[4] = {5, 6, 7, 8};
  return graph_from(c, local, made);
}

void replay(cudaGraphExec_t exec, cudaStream_t stream) {
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaStreamSynchronize(stream));
}

[[gnu::noinline]] void record_once_and_replay(const subject& c, int value, cudaStream_t stream) {
  const int local[4] = {value, value, value, value};
  static cudaGraphExec_t exec = graph_from(c, local);
  asm volatile("" : : "r"(local) : "memory");
  replay(exec, stream);
  asm volatile("" : : "r"(local) : "memory");
}

}  // namespace

SUBJECT(returned_frame);
SUBJECT(ended_thread);
SUBJECT(returned_frame_of_another_thread);
SUBJECT(live_frame);
SUBJECT(live_frame_of_another_thread);
SUBJECT(same_frame_again);
SUBJECT(source_replaced);

void graph_sources(bench& t) {
  replay(graph_from_local(returned_frame_subject), t.a);
  expect("error", "dangling-source", "returned_frame");

  cudaGraphExec_t exec = nullptr;
  std::thread([&] { exec = graph_from_local(ended_thread_subject); }).join();
  replay(exec, t.a);
  expect("error", "dangling-source", "ended_thread");

  exec = graph_from_local(returned_frame_of_another_thread_subject);
  std::thread([&] { replay(exec, t.a); }).join();
  expect("error", "dangling-source", "returned_frame_of_another_thread");

  replay(graph_from(live_frame_subject, t.pageable), t.a);

  exec = graph_from(live_frame_of_another_thread_subject, t.pageable);
  std::thread([&] { replay(exec, t.a); }).join();

  for (int step = 0; step < 3; ++step) record_once_and_replay(same_frame_again_subject, step, t.a);

  cudaGraphNode_t node = nullptr;
  exec = graph_from_local(source_replaced_subject, &node);
  OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, source_replaced, t.pageable,
                                              subject_bytes, 0, cudaMemcpyHostToDevice));
  replay(exec, t.a);
}

struct view {
  const int* data;
  const int* host_side;
};

// The kernels only compare the pointer, so that the device survives.
#define VIEW(name)        \
  __constant__ view name; \
  __global__ void read_##name(int* out) { *out = (name).data == out; }

VIEW(stack_pointer)
VIEW(static_pointer)
VIEW(pinned_pointer)
VIEW(device_end_pointer)
VIEW(unread_pointer)
VIEW(large_integer)

void pointers(bench& t) {
  static int lasting = 0;
  const auto try_view = [&](const view& symbol, kernel_type reader, const view& value) {
    OK(cudaMemcpyToSymbol(symbol, &value, sizeof value));
    reader<<<1, 1>>>(t.out);
  };
  try_view(stack_pointer, read_stack_pointer, {t.pageable, nullptr});
  try_view(static_pointer, read_static_pointer, {&lasting, nullptr});
  try_view(pinned_pointer, read_pinned_pointer, {t.pinned, nullptr});
  try_view(device_end_pointer, read_device_end_pointer, {t.on_device + 4, nullptr});
  try_view(unread_pointer, read_unread_pointer, {t.on_device, t.pageable});
  try_view(large_integer, read_large_integer,
           {reinterpret_cast<const int*>(std::uintptr_t{5'000'000'000}), nullptr});
  int reachable = 0;
  OK(cudaDeviceGetAttribute(&reachable, cudaDevAttrPageableMemoryAccess, 0));
  if (reachable == 0) {
    expect("warning", "host-pointer", "stack_pointer");
    expect("warning", "host-pointer", "static_pointer");
  }
}

SUBJECT(too_long);
SUBJECT(too_far);
SUBJECT(too_long_by_address);
SUBJECT(too_long_in_graph);
SUBJECT(wrong_direction);
__constant__ int by_address;
__constant__ view by_member;

void failures(bench& t) {
  const int eight[8] = {};
  cudaGraphNode_t node = nullptr;
  cudaMemcpyToSymbol(too_long, eight, sizeof eight);
  cudaMemcpyToSymbolAsync(too_far, eight, subject_bytes, 4, cudaMemcpyHostToDevice, nullptr);
  cudaMemcpy(too_long_by_address_subject.address(), eight, subject_bytes + 4,
             cudaMemcpyHostToDevice);
  cudaGraphAddMemcpyNodeToSymbol(&node, new_graph(), nullptr, 0, too_long_in_graph, eight,
                                 sizeof eight, 0, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(wrong_direction, eight, subject_bytes, 0, cudaMemcpyDeviceToHost);
  for (const char* name : {"too_long", "too_long_in_graph", "wrong_direction"})
    expect("warning", "failed-upload", name);
  // CUDA lets these two run into the next constant.
  for (const char* name : {"too_far", "too_long_by_address"})
    expect("error", "failed-upload", name);
  cudaMemcpyToSymbol(&by_address, eight, sizeof(int));
  cudaMemcpyToSymbol(by_member.host_side, eight, sizeof(int*));
  expect("warning", "failed-upload", "-");
  cudaGetLastError();
}

struct padded {
  char flag;
  int count;
};
__constant__ padded by_members;
__constant__ int with_defaults[4] = {1, 2, 3, 4};
__constant__ int short_table[64];
__global__ void read_parts(int* out) {
  *out = by_members.flag + by_members.count + with_defaults[3] + short_table[*out & 3];
}
SUBJECT(offset_in_elements);
SUBJECT(written_too_late);

void partial_writes(bench& t) {
  OK(cudaMemcpyToSymbol(by_members, t.pageable, 1, offsetof(padded, flag)));
  OK(cudaMemcpyToSymbol(by_members, t.pageable, 4, offsetof(padded, count)));
  OK(cudaMemcpyToSymbol(with_defaults, t.pageable, 4));
  OK(cudaMemcpyToSymbol(short_table, t.pageable, subject_bytes));
  read_parts<<<1, 1>>>(t.out);

  for (int i = 0; i < 4; ++i) OK(cudaMemcpyToSymbol(offset_in_elements, t.pageable + i, 4, i));
  t.launch(offset_in_elements_subject, nullptr);
  expect("warning", "partial-write", "offset_in_elements");

  t.launch(written_too_late_subject, nullptr);
  t.upload(written_too_late_subject, nullptr);
  expect("warning", "never-written", "written_too_late");
}

SUBJECT(same_value_from_two_threads);
SUBJECT(taking_turns);

void threads(bench& t) {
  const auto upload = [&] {
    OK(cudaMemcpyToSymbolAsync(same_value_from_two_threads, t.pageable, subject_bytes, 0,
                               cudaMemcpyHostToDevice, t.a));
  };
  upload();
  std::thread(upload).join();
  t.launch(same_value_from_two_threads_subject, t.a);

  const auto turn = [&] {
    ++t.pinned[0];
    t.upload(taking_turns_subject, t.a);
    t.launch(taking_turns_subject, t.a);
    OK(cudaStreamSynchronize(t.a));
  };
  turn();
  std::thread(turn).join();
  turn();
}

int main() {
  bench t;
  graph_sources(t);
  pointers(t);
  failures(t);
  partial_writes(t);
  threads(t);
  OK(cudaDeviceSynchronize());
}
