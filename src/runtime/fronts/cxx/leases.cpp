// Leases, on cbank's constants and on plain variables.

#include <driver_types.h>

#include <algorithm>
#include <memory>

#include "runtime/copies/lease.hpp"
#include "runtime/fronts/dispatch.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/scopes.hpp"

using namespace cbank::runtime;
using cbank::errc;

struct cbank_lease {
  std::vector<record*> constants;
  lease held;
};

namespace {

/// A plain variable is known by its address, which is one file's, as its copy is.
record& plain_variable(const void* object, cbank_size_finder find_size) {
  record* const known = catalogue::instance().plain(object);
  // On a new thread, the call below also starts CUDA: the program may have no other file that can.
  if (known != nullptr && current_context_id() != no_context) return *known;
  const relaxed_capture relaxed;
  std::size_t bytes = 0;
  const int status = find_size(&bytes, object);
  if (status == cudaErrorInvalidSymbol) {
    fail(errc::not_enrolled,
         "a name is neither a cbank constant nor a __constant__ or __device__ variable. Name a "
         "plain variable whole, not a member or an element of it");
  }
  if (status != CUDA_SUCCESS) fail_call("cudaGetSymbolSize", status);
  return catalogue::instance().add_plain(object);
}

record& constant_of(const cbank_target& target, cbank_size_finder find_size) {
  if (find_size == nullptr) return *plan_selection(target).constant;
  const std::optional<selection> declared = try_selection(target);
  return declared ? *declared->constant : plain_variable(target.object, find_size);
}

}  // namespace

int cbank_lease_acquire(const cbank_target* targets, std::size_t count, void* stream,
                        void* by_default, cbank_size_finder find_size,
                        cbank_lease** lease) noexcept {
  return guarded("lease", [&] {
    std::vector<record*> constants;
    for (const cbank_target& target : std::span(targets, count)) {
      constants.push_back(&constant_of(target, find_size));
    }
    std::ranges::sort(constants);
    constants.erase(std::ranges::unique(constants).begin(), constants.end());
    with_subject(
        [&] { return names_of(constants); },
        [&] { *lease = new cbank_lease{constants, {constants, stream, by_default, leases_for}}; });
  });
}

int cbank_lease_release(cbank_lease* lease) noexcept {
  const std::unique_ptr<cbank_lease> ending(lease);
  return guarded("lease::release", [&] {
    with_subject([&] { return names_of(ending->constants); }, [&] { ending->held.mark_end(); });
  });
}
