// The replacements for CUDA's symbol copies.

#include <driver_types.h>

#include <optional>

#include "runtime/copies/lease.hpp"
#include "runtime/extras/access.hpp"
#include "runtime/fronts/dispatch.hpp"

using namespace cbank::runtime;
using cbank::errc;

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

/// `on_target`, but a plain variable is no failure: it gets a status that sends the caller to CUDA.
template <class Work>
int unless_plain(const char* call, const cbank_target* target, Work work) noexcept {
  bool is_plain = false;
  const int status = guarded(call, [&] {
    const std::optional<selection> planned = try_selection(*target);
    is_plain = !planned;
    if (planned) with_name_of(*planned->constant, [&] { work(*planned); });
  });
  return is_plain ? cbank_is_plain : status;
}

}  // namespace

int cbank_upload(const char* call, const cbank_target* target, const void* source, int kind,
                 void* stream) noexcept {
  return unless_plain(call, target, [&](const selection& planned) {
    const queue writer(stream);
    if (planned.bytes == 0) return;
    const memory_kind from = check_direction(source, kind, cudaMemcpyHostToDevice);
    update write{planned, {source, planned.bytes, {1, 1, nullptr}}};
    if (from != memory_kind::device) write.held = held_ranges(write.source, write.offset);
    write_updates({&write, 1}, writer,
                  from == memory_kind::pageable ? write_kind::copy : write_kind::copy_in_order);
  });
}

int cbank_download(const char* call, void* out, const cbank_target* target, int kind,
                   void* stream) noexcept {
  return unless_plain(call, target, [&](const selection& source) {
    const queue reader(stream);
    if (source.bytes == 0) return;
    const memory_kind to = check_direction(out, kind, cudaMemcpyDeviceToHost);
    // A copy to pageable memory would wait too, but inside the driver's locks.
    if (to == memory_kind::pageable && !reader.capturing) reader.wait();
    read_selection(source, reader, [&](CUdeviceptr first) {
      driver().cuMemcpyAsync(unified(out), first, source.bytes, reader.stream);
    });
  });
}

void cbank_note_plain_failure(const char* call, int cuda_status) noexcept {
  guarded(call, [&] {
    fail_call("the target is not a cbank constant, and CUDA's own copy", cuda_status);
  });
}

int cbank_begin_blocking(const char* call, void** stream) noexcept {
  return guarded(call, [&] {
    const std::optional<CUstream> leased = leased_stream();
    if (!leased || *leased == *stream) return;
    // Only the lease's stream is ordered after the last holder's kernels.
    queue(*leased).refuse_capture("a graph cannot wait for a copy");
    queue(*stream).wait();
    *stream = *leased;
  });
}

int cbank_end_blocking(const char* call, void* stream) noexcept {
  return guarded(call, [&] {
    const relaxed_capture relaxed;
    driver().cuStreamSynchronize(static_cast<CUstream>(stream));
  });
}
