#pragma once

// The code that the tests put in banks. gpu/ and simulated/ each provide it.

#include <cbank/bank.hpp>
#include <cbank/cbank.hpp>

namespace subject {

CBANK_CONSTANT(int, tone);
CBANK_CONSTANT(int, pitch);
CBANK_TABLE(int, steps);

struct chain {
  const int* to;
};
CBANK_POINTERS(chain, to);
CBANK_CONSTANT(chain, linked);

struct reading {
  int gain;
  int bias;
  int tone;
  int pitch;
  int steps;   ///< Their sum.
  int linked;  ///< What it points to, if anything.
};

/// A .cu file with the constants above, and two plain ones of its own, which start as 1 and 2.
struct file {
  const void* gain;
  const void* bias;
  const void* look;    ///< (reading* out)
  const void* verify;  ///< (int gain, int* wrong)
};

/// Two files of the program.
const file& first();
const file& second();

/// A library that links cbank::banks itself. Its one file has a copy of each constant above.
struct library_api {
  file own;
  cbank::bank (*make_bank)();  ///< Of its `gain`.
  void (*set_gain)(int);
  int (*gain_seen)();
};
const char* library_path();

inline cudaError_t launch_look(const file& in, reading* out, cudaStream_t on) {
  void* arguments[] = {&out};
  return cudaLaunchKernel(in.look, 1, 1, arguments, 0, on);
}

inline cudaError_t launch_verify(const file& in, int gain, int* wrong, cudaStream_t on) {
  void* arguments[] = {&gain, &wrong};
  return cudaLaunchKernel(in.verify, 1, 1, arguments, 0, on);
}

inline cudaError_t upload(const void* symbol, int value) {
  return cudaMemcpyToSymbol(symbol, &value, sizeof value);
}

inline cudaError_t upload(const void* symbol, const int* value, cudaStream_t on) {
  return cudaMemcpyToSymbolAsync(symbol, value, sizeof *value, 0, cudaMemcpyHostToDevice, on);
}

}  // namespace subject
