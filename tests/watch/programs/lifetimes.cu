// Constants that point into freed memory, or that one context's update leaves out, after their
// correct look-alikes.
#include <cuda.h>

#include "scenario.cuh"

namespace {

struct view {
  const int* data;
  const int* other;
};

int* allocate(std::size_t bytes = 512) {
  int* memory = nullptr;
  OK(cudaMalloc(&memory, bytes));
  return memory;
}

int* allocate_in(cudaStream_t stream) {
  int* memory = nullptr;
  OK(cudaMallocAsync(&memory, 512, stream));
  return memory;
}

void point(const view& symbol, const view& value) {
  OK(cudaMemcpyToSymbol(symbol, &value, sizeof value));
}

}  // namespace

// The kernels only compare the pointers, so that the device survives.
#define VIEW(name, test)  \
  __constant__ view name; \
  __global__ void read_##name(int* out) { *out = (test); }

VIEW(uploaded_again, uploaded_again.data == out)
VIEW(stale_member_unread, stale_member_unread.data == out)
VIEW(end_beside_freed, end_beside_freed.other - end_beside_freed.data)
VIEW(pool_neighbour_freed, pool_neighbour_freed.data == out)
VIEW(freed_in_stream, freed_in_stream.data == out)
VIEW(freed_then_uploaded, freed_then_uploaded.data == out)
VIEW(freed_pinned, freed_pinned.data == out)

void pointers(bench& t) {
  int* first = allocate();
  point(uploaded_again, {first, nullptr});
  read_uploaded_again<<<1, 1>>>(t.out);
  OK(cudaFree(first));
  point(uploaded_again, {allocate(), nullptr});
  read_uploaded_again<<<1, 1>>>(t.out);

  first = allocate();
  point(stale_member_unread, {t.on_device, first});
  OK(cudaFree(first));
  read_stale_member_unread<<<1, 1>>>(t.out);

  first = allocate();
  int* second = allocate();
  point(end_beside_freed, {first, first + 128});
  OK(cudaFree(second));
  read_end_beside_freed<<<1, 1>>>(t.out);

  first = allocate_in(nullptr);
  second = allocate_in(nullptr);
  point(pool_neighbour_freed, {second, nullptr});
  OK(cudaFreeAsync(first, nullptr));
  read_pool_neighbour_freed<<<1, 1>>>(t.out);

  point(freed_in_stream, {second + 4, nullptr});
  OK(cudaFreeAsync(second, nullptr));
  read_freed_in_stream<<<1, 1>>>(t.out);
  expect("warning", "dangling-pointer", "freed_in_stream");

  first = allocate();
  point(freed_then_uploaded, {first, nullptr});
  OK(cudaFree(first));
  point(freed_then_uploaded, {first, nullptr});
  read_freed_then_uploaded<<<1, 1>>>(t.out);
  expect("warning", "dangling-pointer", "freed_then_uploaded");

  OK(cudaMallocHost(&first, 512));
  point(freed_pinned, {first, nullptr});
  OK(cudaFreeHost(first));
  read_freed_pinned<<<1, 1>>>(t.out);
  expect("warning", "dangling-pointer", "freed_pinned");
}

SUBJECT(different_on_each);
SUBJECT(default_overridden);
SUBJECT(updated_in_turn);
SUBJECT(one_context_left_out);

/// Two contexts stand for two devices.
void contexts(bench& t) {
  CUcontext all[2] = {};
  int* outs[2] = {t.out, nullptr};
  OK(cuCtxGetCurrent(&all[0]));
  OK(cuCtxCreate(&all[1], nullptr, 0, 0));
  outs[1] = allocate();
  const auto set = [&](const subject& c, int where, int value) {
    const int values[4] = {value, value, value, value};
    OK(cuCtxSetCurrent(all[where]));
    OK(cudaMemcpyToSymbol(c.symbol, values, subject_bytes));
  };
  const auto use = [&](const subject& c) {
    for (int where = 0; where < 2; ++where) {
      OK(cuCtxSetCurrent(all[where]));
      c.reader<<<1, 1>>>(outs[where]);
    }
  };
  for (const subject* c :
       {&default_overridden_subject, &updated_in_turn_subject, &one_context_left_out_subject}) {
    for (int where = 0; where < 2; ++where) set(*c, where, 8);
  }
  set(different_on_each_subject, 1, 100);
  set(default_overridden_subject, 0, 9);
  for (int step = 0; step < 3; ++step) {
    set(different_on_each_subject, 0, step);
    use(different_on_each_subject);
    use(default_overridden_subject);
    for (int where = 0; where < 2; ++where) {
      use(updated_in_turn_subject);
      set(updated_in_turn_subject, where, step);
    }
    use(one_context_left_out_subject);
    set(one_context_left_out_subject, 0, step);
  }
  expect("warning", "stale-value", "one_context_left_out");
}

int main() {
  bench t;
  pointers(t);
  contexts(t);
  OK(cudaDeviceSynchronize());
}
