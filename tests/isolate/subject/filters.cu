#include "spin.cuh"
#include "subject.hpp"

namespace subject {

static __constant__ int gain;
static __constant__ int bias;
static __constant__ int level;
static __constant__ int slots[slot_count];

static __global__ void look_kernel(reading* out, int cycles) {
  spin(cycles);
  *out = {*static_cast<volatile int*>(&gain), bias, level,
          slots[0] + slots[1] + slots[2] + slots[3]};
}

void render(const job& work) { look_kernel<<<1, 1, 0, work.stream>>>(work.out, work.cycles); }

void set_gain(int value, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(gain, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream);
}

void set_bias(int value, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(bias, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream);
}

void set_slot(int index, int value, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(slots, &value, sizeof value, index * sizeof value, cudaMemcpyHostToDevice,
                          stream);
}

int get_gain(cudaStream_t stream) {
  int value = 0;
  cudaMemcpyFromSymbolAsync(&value, gain, sizeof value, 0, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return value;
}

void step(int value, const job& work) {
  set_gain(value, work.stream);
  render(work);
}

void step_blocking(int value, const job& work) {
  cudaMemcpyToSymbol(gain, &value, sizeof value);
  cudaStreamSynchronize(nullptr);
  render(work);
}

void step_from(const int* value, cudaMemcpyKind kind, const job& work) {
  cudaMemcpyToSymbolAsync(gain, value, sizeof gain, 0, kind, work.stream);
  render(work);
}

void sweep(int value, int count, const job& work) {
  set_gain(value, work.stream);
  for (int i = 0; i < count; ++i) render({work.stream, work.out + i, work.cycles});
}

void step_with_slot(int index, int value, const job& work) {
  set_slot(index, value, work.stream);
  render(work);
}

void step_at_level(int value, const job& work) {
  static int last = 0;
  if (value != last) {
    last = value;
    cudaMemcpyToSymbolAsync(level, &value, sizeof value, 0, cudaMemcpyHostToDevice, work.stream);
  }
  render(work);
}

void step_perhaps(const int* value, const job& work) {
  if (value != nullptr) set_gain(*value, work.stream);
  render(work);
}

}  // namespace subject
