#pragma once

// The files that each hold a copy of the constants whose update is timed.

#include <cuda_runtime_api.h>

namespace bench {

struct payload {
  int words[16];
};

struct entries {
  int all[256];
};

/// What one of several identical files offers: a plain constant and a cbank one, of each size.
struct file {
  bool reads;
  void (*set_plain)(const payload&, cudaStream_t);
  void (*set_cbank)(const payload&, cudaStream_t);
  void (*set_plain_entries)(const entries&, cudaStream_t);
  void (*set_cbank_entries)(const entries&, cudaStream_t);
  /// Writes the last word of all four to `out`, unless that is null.
  void (*launch)(int* out, cudaStream_t);
};

[[gnu::visibility("default")]] void add_file(const char* group, file added) noexcept;

}  // namespace bench
