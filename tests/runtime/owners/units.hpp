#pragma once

// Small modules of one shape, each with something else that owners have to deal with. None joins a
// device link. gpu/unit.cu and simulated/units.cpp each provide them.

#include <cuda_runtime_api.h>

#include <array>

namespace subject {

using words = std::array<int, 4>;

/// What one launch has read.
struct sight {
  bool operator==(const sight&) const = default;

  words first;
  words second;
  words common;
  int linked;   ///< What `link` points to, if anything.
  int pointed;  ///< What the launch's argument points to, if anything.
  int total;    ///< The unit's counter, if it has one, once `first[0]` is added.
};

enum class kind {
  plain,
  counting,    ///< It has `__device__ int total`.
  hiding,      ///< Its counter is a static variable of a device function.
  pointing,    ///< `link` starts as the address of `first`.
  isolated,    ///< CBANK_ISOLATE names its `first` and `second`.
  per_thread,  ///< The same, and its `__device__ int total`.
  in_turns,    ///< As `isolated`, but it has a `total` that is not named.
};

/// The constants are four numbers each, and start as zeros.
struct unit {
  const void* first;
  const void* second;
  const void* common;  ///< No test names it.
  const void* link;    ///< A `__constant__ const int*`.
  const void* total;
  const void* look;  ///< (sight* out, const int* pointer, int microseconds): it waits, then reads.
};

template <kind Kind>
const unit& unit_of();

inline cudaError_t launch_look(const unit& in, sight* out, cudaStream_t on,
                               const void* pointer = nullptr, int microseconds = 0) {
  void* arguments[] = {&out, static_cast<void*>(&pointer), &microseconds};
  return cudaLaunchKernel(in.look, 1, 1, arguments, 0, on);
}

#define SUBJECT_UNITS(each)                                                              \
  each(plain) each(counting) each(hiding) each(pointing) each(isolated) each(per_thread) \
      each(in_turns)

#define SUBJECT_DECLARE(name) \
  template <>                 \
  const unit& unit_of<kind::name>();
SUBJECT_UNITS(SUBJECT_DECLARE)

}  // namespace subject
