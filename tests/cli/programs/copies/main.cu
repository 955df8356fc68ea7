#include "shared.cuh"

__constant__ int other_size[2];

__global__ void raise(int* out, int i) {
  flag = fixed_table[i];
  atomicAdd(&counter, 1);
}

template <class T>
void clear(T& symbol) {
  static const char zeros[sizeof symbol] = {};
  cudaMemcpyToSymbol(symbol, zeros, sizeof symbol);
}

int main() {
  clear(plain);
  clear(indexed);
  clear(by_reference);
  clear(small);
  clear(unread_neighbour);
  clear(with_default);
  clear(never_launched);
  clear(setter_never_called);
  clear(written_in_both);
  clear(global);
  clear(filled_through_pointer);
  clear(outer::inner::nested);
  clear(unnamed);
  clear(generic<float>);
  clear(other_size);
  set_inline(1);
  raise<<<1, 1>>>(nullptr, 0);
  launch();
}
