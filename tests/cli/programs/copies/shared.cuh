// main.cu writes its own copy of each of these, and the kernels in reader.cu read theirs.
#pragma once

struct settings {
  int first;
  int second[7];
};

static __constant__ int plain;                // expect: error private-copy plain
static __constant__ float indexed[64];        // expect: error private-copy indexed
static __constant__ settings by_reference;    // expect: error private-copy by_reference
static __constant__ char small;               // expect: error private-copy small
static __constant__ char unread_neighbour;    // expect: note unused unread_neighbour
static __constant__ int with_default = 5;     // expect: warning private-copy with_default
static __constant__ int never_launched;       // expect: warning private-copy never_launched
static __constant__ int setter_never_called;  // expect: warning private-copy setter_never_called
static __constant__ int written_in_both;
static __device__ int global;  // expect: error private-copy global
static __device__ int flag;    // expect: error private-copy flag
static __device__ int counter;
static __device__ int filled_through_pointer[4];
static __device__ const int fixed_table[4] = {1, 2, 3, 4};

namespace outer::inner {
__constant__ double nested;  // expect: error private-copy outer::inner::nested
}

namespace {
__constant__ int unnamed;  // expect: error private-copy (anonymous namespace)::unnamed
}

template <class T>
__constant__ T generic;  // expect: error private-copy generic<float>

// The linker keeps one of the two versions of this function: that of main.cu, which comes first.
static __constant__ int inline_set;  // expect: error private-copy inline_set
__attribute__((noinline)) inline void set_inline(int value) {
  cudaMemcpyToSymbol(inline_set, &value, sizeof value);
}

void launch();
