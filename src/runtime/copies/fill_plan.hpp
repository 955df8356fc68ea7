#pragma once

// Decides which of a constant's new copies need a value, and where it comes from.
//
// Once the constant has been written, every new copy gets that value from one that was there. Until
// then a .cu file's copy is right as it is, since it has the initialiser. An attached module may
// have another, so it is filled from the first of these that exists: a copy that was there, a .cu
// file's copy, the initialiser in host code. With none, the first module's own value stands.

#include <vector>

#include "runtime/copies/resolve.hpp"

namespace cbank::runtime {

struct fill_plan {
  std::vector<CUdeviceptr> late;
  CUdeviceptr source = 0;  ///< Zero to fill from the host, with a descriptor or the initialiser.
  bool written = false;    ///< Whether the last write still stands afterwards.
};

fill_plan plan_fill(const record& constant, const copy_list& before, const resolution& now,
                    bool written);

}  // namespace cbank::runtime
