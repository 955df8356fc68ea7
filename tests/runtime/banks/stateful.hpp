#pragma once

// A file with `__device__` state, which a bank would split.

namespace subject {

/// A file that never joins a device link: `count(int* out)` adds `rate` to `total`.
struct counter {
  const void* rate;
  const void* total;  ///< A `__device__` variable.
  const void* count;
};

const counter& stateful();

}  // namespace subject
