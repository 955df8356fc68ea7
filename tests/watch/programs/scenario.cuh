// Scenarios that each have a constant of their own, and print the finding that it must draw.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#define OK(call)                                                                         \
  do {                                                                                   \
    if (const int ok_result = static_cast<int>(call)) {                                  \
      std::fprintf(stderr, "%s:%d: %s gave %d\n", __FILE__, __LINE__, #call, ok_result); \
      std::exit(70);                                                                     \
    }                                                                                    \
  } while (false)

using kernel_type = void (*)(int*);

/// A constant of four ints, and a kernel that reads them all.
struct subject {
  const char* name;
  const void* symbol;
  kernel_type reader;

  void* address() const {
    void* found = nullptr;
    OK(cudaGetSymbolAddress(&found, symbol));
    return found;
  }
};

#define SUBJECT(name)                                                                             \
  __constant__ int name[4];                                                                       \
  __global__ void read_##name(int* out) { *out = (name)[0] + (name)[1] + (name)[2] + (name)[3]; } \
  static const subject name##_subject { #name, name, read_##name }

inline constexpr std::size_t subject_bytes = 4 * sizeof(int);

inline void expect(const char* level, const char* rule, const char* symbol) {
  std::printf("expect %s %s %s\n", level, rule, symbol);
  std::fflush(stdout);
}

/// For a machine that lacks something which the program needs.
[[noreturn]] inline void skip(const char* reason) {
  std::printf("skipped: %s\n", reason);
  std::exit(0);
}

/// What every scenario has to hand.
struct bench {
  int pageable[4] = {1, 2, 3, 4};
  int* pinned = nullptr;
  int* on_device = nullptr;
  int* out = nullptr;
  cudaStream_t a = nullptr;  ///< Non-blocking, as is `b`.
  cudaStream_t b = nullptr;
  cudaStream_t blocking = nullptr;
  cudaEvent_t event = nullptr;

  bench() {
    OK(cudaMallocHost(&pinned, subject_bytes));
    for (int i = 0; i < 4; ++i) pinned[i] = pageable[i];
    OK(cudaMalloc(&on_device, subject_bytes));
    OK(cudaMalloc(&out, sizeof(int)));
    OK(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
    OK(cudaStreamCreate(&blocking));
    OK(cudaEventCreate(&event));
  }

  /// A race between equal values is only a note. No copy may be in flight.
  void change_values() {
    for (int i = 0; i < 4; ++i) pinned[i] = pageable[i] = ++last_value_;
  }

  void upload(const subject& target, cudaStream_t stream) const {
    OK(cudaMemcpyToSymbolAsync(target.symbol, pinned, subject_bytes, 0, cudaMemcpyHostToDevice,
                               stream));
  }

  void launch(const subject& target, cudaStream_t stream) const {
    target.reader<<<1, 1, 0, stream>>>(out);
    OK(cudaGetLastError());
  }

  void order(cudaStream_t first, cudaStream_t second) const {
    OK(cudaEventRecord(event, first));
    OK(cudaStreamWaitEvent(second, event));
  }

  void** arguments() {
    argument_ = static_cast<void*>(&out);
    return &argument_;
  }

  cudaKernelNodeParams kernel_node(kernel_type kernel) {
    return {reinterpret_cast<void*>(kernel), dim3(1), dim3(1), 0, arguments(), nullptr};
  }

 private:
  void* argument_ = nullptr;
  int last_value_ = 4;
};

inline cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

inline cudaGraphNode_t add_copy(cudaGraph_t graph, void* to, const void* from) {
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, from, subject_bytes,
                              cudaMemcpyHostToDevice));
  return node;
}

inline cudaGraph_t copy_graph(void* to, const void* from) {
  cudaGraph_t graph = new_graph();
  add_copy(graph, to, from);
  return graph;
}

inline cudaGraph_t capture(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphInstantiate(&exec, graph, 0));
  return exec;
}

inline void run(cudaGraph_t graph, cudaStream_t stream) {
  OK(cudaGraphLaunch(instantiate(graph), stream));
}
