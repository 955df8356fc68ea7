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

/// For CUDA's own upload to a plain variable. Only one of a named constant from pageable memory is
/// made here.
bool upload_as_before(const variable& to, byte_range bytes, const void* source, CUstream stream,
                      bool blocks, const copier& perform);

/// For a shared one, if the thread launches on an extra load. One call then writes that load and
/// the original, where the launch would have had to fetch the bytes. It does not note the write:
/// `note` must, with the claim that the caller holds.
bool upload_shared_as_before(const variable& to, byte_range bytes, const void* source,
                             CUstream stream, const std::function<void(const queue&)>& note);

}  // namespace cbank::runtime
