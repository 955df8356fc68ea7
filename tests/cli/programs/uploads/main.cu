// Every way to upload a constant counts as a write; what only looks like one does not.
#include <cstdio>
#include <functional>

// The addresses of `by_address` and `by_table` cannot be followed to their uploads.
// expect: note not-analysed
__constant__ int by_copy;
__constant__ int by_async_copy;
__constant__ int by_address;
__constant__ int by_helper;
__constant__ int by_table;
__constant__ int by_virtual_call;
__constant__ int by_lambda;
__constant__ int by_constructor;
__constant__ int by_tail_call;
__constant__ int by_handler;
__constant__ int by_graph;
__constant__ int by_registry;
__constant__ int copied_both_ways;
__constant__ int initialised = 7;
template <class T>
__constant__ T by_template;

__constant__ int forgotten;     // expect: warning never-written forgotten
__constant__ int only_fetched;  // expect: warning never-written only_fetched
__constant__ int never_called;  // expect: warning never-written never_called
__constant__ int read_on_host;  // expect: warning never-written read_on_host
                                // expect: warning host-access read_on_host
__constant__ int in_callee;     // expect: warning never-written in_callee
__constant__ float spare[100];  // expect: note unused spare

__device__ __noinline__ int callee(int x) { return x * in_callee; }

__global__ void sum(int* out) {
  *out = by_copy + by_async_copy + by_address + by_helper + by_table + by_virtual_call + by_lambda +
         by_constructor + by_tail_call + by_handler + by_graph + by_registry + copied_both_ways +
         initialised + by_template<short> + forgotten + only_fetched + never_called + read_on_host +
         callee(*out);
}

int one = 1;

template <class T>
__attribute__((noinline)) void upload(const T& symbol, T value) {
  cudaMemcpyToSymbol(symbol, &value, sizeof value);
}

const void* table[] = {&by_table};

struct setter {
  virtual void set() const = 0;
};
struct real_setter : setter {
  void set() const override { upload(by_virtual_call, 1); }
};
const setter* volatile chosen = new real_setter;

struct at_start {
  at_start() { upload(by_constructor, 1); }
} start;

__attribute__((noinline)) static void last() { cudaMemcpyToSymbol(by_tail_call, &one, sizeof one); }
__attribute__((noinline)) static void next_to_last() { last(); }

// Its second and fifth arguments look like those of cudaMemcpyFromSymbol.
__attribute__((noinline)) void enrol(int* count, const void* symbol, const void* value, size_t size,
                                     size_t alignment) {
  *count += cudaMemcpyToSymbol(symbol, value, size, size % alignment);
}

void nobody_calls_this() { upload(never_called, 1); }

int main(int argc, char**) {
  cudaMemcpyToSymbol(by_copy, &one, sizeof one);
  cudaMemcpyToSymbolAsync(by_async_copy, &one, sizeof one);
  void* address = nullptr;
  cudaGetSymbolAddress(&address, by_address);
  cudaMemcpy(address, &one, sizeof one, cudaMemcpyHostToDevice);
  upload(by_helper, 1);
  upload(by_template<short>, short{1});
  cudaMemcpyToSymbol(table[argc - 1], &one, sizeof one);
  enrol(&argc, &by_registry, &one, sizeof one, alignof(int));
  chosen->set();
  const std::function<void()> later = [] { upload(by_lambda, 1); };
  later();
  next_to_last();
  try {
    chosen->set();
  } catch (...) {
    upload(by_handler, 1);
  }
  cudaGraphNode_t node;
  cudaGraphAddMemcpyNodeToSymbol(&node, nullptr, nullptr, 0, by_graph, &one, sizeof one, 0,
                                 cudaMemcpyHostToDevice);
  int seen = 0;
  cudaMemcpyFromSymbol(&seen, copied_both_ways, sizeof seen);
  cudaMemcpyToSymbol(copied_both_ways, &one, sizeof one);
  cudaMemcpyFromSymbol(&seen, only_fetched, sizeof seen);
  std::printf("%d\n", seen + read_on_host);
  sum<<<1, 1>>>(nullptr);
}
