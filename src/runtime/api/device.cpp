// The calls that have no meaning on the host.

#include <driver_types.h>

#include <algorithm>
#include <memory>

#include "runtime/api/dispatch.hpp"
#include "runtime/cuda/addresses.hpp"
#include "runtime/cuda/lease.hpp"
#include "runtime/cuda/upload.hpp"
#include "runtime/registry/other_runtimes.hpp"
#include "runtime/registry/registry.hpp"

using namespace cbank::runtime;
using namespace cbank::runtime::cuda;
using cbank::errc;

struct cbank_lease {
  std::vector<record*> constants;
  lease held;
};

namespace {

/// What the caller's side of a copy is, once that agrees with the direction it gave.
memory_kind check_direction(const void* other, int kind, cudaMemcpyKind for_host) {
  if (other == nullptr)
    fail(errc::invalid_argument, "the other side of the copy is a null pointer");
  const memory_kind actual = kind_of(unified(other));
  const bool agrees = kind == cudaMemcpyDefault || kind == for_host ||
                      (kind == cudaMemcpyDeviceToDevice && actual != memory_kind::pageable);
  if (!agrees) {
    throw failure(errc::invalid_argument,
                  text("cudaMemcpyKind ", kind, " is the wrong direction for this copy"),
                  cudaErrorInvalidMemcpyDirection);
  }
  return actual;
}

CUdeviceptr address_in(const residence& state, const selection& source) {
  if (!source.constant->is_table()) return state.copies.front().address + source.offset;
  if (source.target.sliced) require_inside(source, state.table.current().length);
  return state.table.current().data + source.offset;
}

}  // namespace

cbank_status cbank_copy_to(const cbank_target* target, const void* source, int kind,
                           void* stream) noexcept {
  return on_target("copy_to", target, [&](const selection& planned) {
    const queue writer(stream);
    if (planned.bytes == 0) return;
    const memory_kind from = check_direction(source, kind, cudaMemcpyHostToDevice);
    if (!writer.capturing) catch_up(writer.owner);
    const update write{planned, {source, planned.bytes, {1, 1, nullptr}}};
    upload prepared({&write, 1}, writer);
    if (from == memory_kind::pageable) {
      prepared.submit();
    } else {
      prepared.submit_in_stream_order();
    }
  });
}

cbank_status cbank_copy_from(void* out, const cbank_target* target, int kind,
                             void* stream) noexcept {
  return on_target("copy_from", target, [&](const selection& source) {
    const queue reader(stream);
    if (source.bytes == 0) return;
    const memory_kind to = check_direction(out, kind, cudaMemcpyDeviceToHost);
    // A copy to pageable memory blocks until the stream reaches it. Do that before locking.
    if (to == memory_kind::pageable && !reader.capturing) reader.wait();
    const single_claim state(*source.constant, reader.owner, reader.capturing);
    driver().copy(unified(out), address_in(*state, source), source.bytes, reader.stream);
  });
}

cbank_status cbank_address(const cbank_target* target, const void** address) noexcept {
  return on_target("address", target, [&](const selection& source) {
    const single_claim state(*source.constant, current_context(), false);
    *address = reinterpret_cast<const void*>(address_in(*state, source));
  });
}

cbank_status cbank_preload() noexcept {
  return guarded("preload", [] {
    require_single_runtime();
    context& current = current_context();
    std::exception_ptr no_code;
    bool has_code = false;
    for (record* constant : registry::instance().loaded()) {
      if (registry::instance().declarations_of(*constant).all.empty()) continue;
      try {
        registry::instance().require_usable(*constant);
        const single_claim resolved(*constant, current, false);
        has_code = true;
      } catch (const failure& caught) {
        // A library for another GPU, or one that has just been unloaded, is no fault of the rest.
        if (caught.code == errc::no_code) {
          no_code = std::current_exception();
        } else if (caught.code != errc::not_enrolled) {
          throw;
        }
      }
    }
    if (no_code && !has_code) std::rethrow_exception(no_code);
    // The first staged upload would otherwise stall on these.
    current.resources.take_pinned(1);
    current.resources.take_event();
  });
}

cbank_status cbank_lease_acquire(const cbank_target* targets, std::size_t count, void* stream,
                                 cbank_lease** lease) noexcept {
  return guarded("lease", [&] {
    std::vector<record*> constants;
    for (const cbank_target& target : std::span(targets, count)) {
      constants.push_back(plan_selection(target).constant);
    }
    std::ranges::sort(constants);
    constants.erase(std::ranges::unique(constants).begin(), constants.end());
    naming([&] { return names_of(constants); },
           [&] { *lease = new cbank_lease{constants, {constants, stream}}; });
  });
}

cbank_status cbank_lease_release(cbank_lease* lease) noexcept {
  const std::unique_ptr<cbank_lease> ending(lease);
  return guarded("lease::release", [&] {
    naming([&] { return names_of(ending->constants); }, [&] { ending->held.mark_end(); });
  });
}
