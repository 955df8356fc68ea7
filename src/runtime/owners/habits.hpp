#pragma once

// The short way for the commonest case: a thread that goes on uploading and launching on one stream
// and one load.
//
// To find the caller's owners and choose a load costs a quarter of a launch. So a thread remembers
// the outcome for each site and stream. A call here only checks that it still holds, and that the
// load needs no copy and no wait. If not, it returns false and has done nothing.

#include "runtime/owners/choice.hpp"
#include "runtime/owners/kernels.hpp"
#include "runtime/owners/owned.hpp"

namespace cbank::runtime {

/// Remembers the load that a launch has had. Do not hold the ledger's lock.
void form_habit(ledger& books, const need& met, const queue& on);

bool launch_as_before(const kernel& wanted, const void* original, CUstream stream,
                      const launcher& perform);

/// CUDA's own upload to the symbol of a plain variable, inside its bounds.
struct plain_upload {
  const variable& to;
  byte_range bytes;
  const void* source;
  CUstream stream;
  bool blocks;
  const copier& perform;  ///< With zero, it makes the program's call as it is.
  bool is_by_driver;
};

bool upload_as_before(const plain_upload& request);

/// Remembers that an upload has been noted for a module without owners.
void form_habit(const variable& to, byte_range bytes);

}  // namespace cbank::runtime
