// The replacements for CUDA's symbol copies. They check their arguments in the order that CUDA is
// seen to: the symbol, the bounds, the direction, the stream, and then the pointer.

#include "runtime/fronts/cxx/copies.hpp"

#include <driver_types.h>

#include <optional>

#include "runtime/copies/lease.hpp"
#include "runtime/extras/access.hpp"
#include "runtime/fronts/dispatch.hpp"

using namespace cbank::runtime;
using cbank::errc;

namespace {

void require_direction(int kind, cudaMemcpyKind for_host) {
  if (kind == cudaMemcpyDefault || kind == cudaMemcpyDeviceToDevice || kind == for_host) return;
  throw failure(errc::invalid_argument,
                text("cudaMemcpyKind ", kind, " is the wrong direction for this copy"),
                cudaErrorInvalidMemcpyDirection);
}

queue queue_for(const cbank_where& where) {
  auto* const named = static_cast<CUstream>(where.stream);
  const bool blocks = where.place == CBANK_BLOCKING;
  queue found(blocks ? stream_for_blocking(named) : named);
  if (!found.capturing) return found;
  if (blocks) found.refuse_capture("a graph cannot wait for a copy");
  require_valid_capture(found.stream);
  return found;
}

memory_kind kind_of_other_side(const void* other, int kind) {
  if (other == nullptr)
    fail(errc::invalid_argument, "the other side of the copy is a null pointer");
  const memory_kind actual = kind_of(unified(other));
  if (kind == cudaMemcpyDeviceToDevice && actual == memory_kind::pageable) {
    fail(errc::invalid_argument,
         "the kind is cudaMemcpyDeviceToDevice, but the other side is ordinary host memory");
  }
  return actual;
}

/// Any other failure is printed, since ported code may ignore a status that was always success.
bool is_refused_by_cuda_too(const cbank_failure& refusal) {
  switch (static_cast<errc>(refusal.code)) {
    case errc::cuda:
    case errc::no_device:
    case errc::no_code:
    case errc::invalid_argument: return true;
    case errc::capture: return refusal.cuda_status != cudaErrorInvalidValue;
    default: return false;
  }
}

/// Runs `work(selection, memory_kind, queue)`. A plain variable is no failure: it gets a status
/// that sends the caller to CUDA.
template <class Work>
int copy_unless_plain(const char* call, const cbank_target& target, const void* other, int kind,
                      cudaMemcpyKind for_host, const cbank_where& where, Work work) noexcept {
  if (target.count == 0) return CBANK_OK;
  bool is_plain = false;
  const int status = guarded(call, [&] {
    const std::optional<selection> planned = try_selection(target);
    is_plain = !planned;
    if (!planned) return;
    with_name_of(*planned->constant, [&] {
      require_direction(kind, for_host);
      const queue on = queue_for(where);
      work(*planned, kind_of_other_side(other, kind), on);
      if (where.place == CBANK_BLOCKING) on.wait();
    });
  });
  if (status != CBANK_OK && !is_refused_by_cuda_too(last_failure())) print_last_failure();
  return is_plain ? cbank_is_plain : status;
}

}  // namespace

void cbank::runtime::copy_into(const selection& target, const void* source, memory_kind from,
                               const queue& writer) {
  update write{target, {source, target.bytes, {1, 1, nullptr}}};
  write.is_from_device = from == memory_kind::device;
  if (!write.is_from_device) write.held = held_ranges(write.source, write.offset);
  write_updates({&write, 1}, writer,
                from == memory_kind::pageable ? write_kind::copy : write_kind::copy_in_order);
}

int cbank_upload(const char* call, const cbank_target* target, const void* source, int kind,
                 const cbank_where& to) noexcept {
  const auto upload = [&](const selection& planned, memory_kind from, const queue& writer) {
    if (from == memory_kind::pageable && writer.capturing) {
      throw failure(
          errc::capture,
          "the stream is being captured, and the source is pageable memory. For the graph "
          "to keep today's value, use cbank::set. For it to read the source at each "
          "launch, put that in pinned memory, from cudaMallocHost",
          cudaErrorInvalidValue);
    }
    copy_into(planned, source, from, writer);
  };
  return copy_unless_plain(call, *target, source, kind, cudaMemcpyHostToDevice, to, upload);
}

int cbank_download(const char* call, void* out, const cbank_target* target, int kind,
                   const cbank_where& from) noexcept {
  const auto download = [&](const selection& source, memory_kind to, const queue& reader) {
    // A copy to pageable memory would wait too, but inside the driver's locks.
    if (to == memory_kind::pageable && !reader.capturing) reader.wait();
    read_selection(source, reader, [&](CUdeviceptr first) {
      driver().cuMemcpyAsync(unified(out), first, source.bytes, reader.stream);
    });
  };
  return copy_unless_plain(call, *target, out, kind, cudaMemcpyDeviceToHost, from, download);
}

void cbank_note_plain_failure(const char* call, int cuda_status) noexcept {
  guarded(call, [&] {
    fail_call("the target is not a cbank constant, and CUDA's own copy", cuda_status);
  });
}

int cbank_begin_blocking(const char* call, void* stream) noexcept {
  return guarded(call, [&] {
    CUstream leased = stream_for_blocking(static_cast<CUstream>(stream));
    if (leased != stream) queue_for({sizeof(cbank_where), CBANK_BLOCKING, leased}).wait();
  });
}

int cbank_end_blocking(const char* call, void* stream) noexcept {
  return guarded(call, [&] {
    const relaxed_capture relaxed;
    driver().cuStreamSynchronize(static_cast<CUstream>(stream));
  });
}
