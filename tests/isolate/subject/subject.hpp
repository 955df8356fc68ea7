// A library that is written as published ones are, and knows nothing of cbank.
#pragma once

#include <cuda_runtime_api.h>

namespace subject {

/// What a kernel has read.
struct reading {
  int gain;
  int bias;
  int level;
  int slots;
};

/// A launch's stream, its result, and how long it runs before it reads.
struct job {
  cudaStream_t stream;
  reading* out;
  int cycles;
};

constexpr int slot_count = 4;

// filters.cu has only constants. Each of these but the setters launches its kernel.
void step(int gain, const job& work);
void step_blocking(int gain, const job& work);
/// From pinned or device memory, in stream order.
void step_from(const int* gain, cudaMemcpyKind kind, const job& work);
/// One upload, and a launch for each of `count` readings.
void sweep(int gain, int count, const job& work);
void step_with_slot(int index, int value, const job& work);
/// Uploads only if the level has changed.
void step_at_level(int level, const job& work);
/// Uploads only if it is given a gain.
void step_perhaps(const int* gain, const job& work);
void render(const job& work);
void set_gain(int gain, cudaStream_t stream);
void set_bias(int bias, cudaStream_t stream);
void set_slot(int index, int value, cudaStream_t stream);
int get_gain(cudaStream_t stream);

// counters.cu has a counter that each call clears.
/// Returns `amount`, twice.
int count(int amount, const job& work);
void count_on(const job& work);
int get_count(cudaStream_t stream);

// totals.cu has a total that all callers share.
void add_to_total(int amount, const job& work);
int get_total(cudaStream_t stream);

}  // namespace subject
