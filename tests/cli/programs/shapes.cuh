// Gives each shape of a test program a constant of its own, and a kernel that reads it.
#pragma once

#define STAY __attribute__((noinline))
#define CONSTANT(name)          \
  static __constant__ int name; \
  static __global__ void read_##name(int* out) { *out = name; }
#define UPLOAD(name, source) cudaMemcpyToSymbol(name, &(source), sizeof(source))
#define LAUNCH(name, out) read_##name<<<1, 1>>>(out)

/// The constant, and a function `with_<name>` that uploads it and then launches.
#define PER_CALL(name)                                \
  CONSTANT(name)                                      \
  STAY static void with_##name(int value, int* out) { \
    UPLOAD(name, value);                              \
    LAUNCH(name, out);                                \
  }
