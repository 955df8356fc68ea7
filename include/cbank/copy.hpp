#pragma once

// Replacements for cudaMemcpyToSymbol, cudaMemcpyFromSymbol and their Async forms. `name` is a
// constant, a table, a handle, a plain `__constant__` or `__device__` variable, which goes to CUDA
// unchanged, or the address of any of these as a `const void*`. `cbank::last_error` explains a
// failure. If CUDA's own call would have succeeded, the message is also printed.

#include <cbank/destination.hpp>
#include <cbank/detail/symbol.hpp>

#if CBANK_HAS_CUDA

#include <cuda_runtime_api.h>

namespace cbank {
namespace detail {

inline cbank_target in_bytes(cbank_target target, std::size_t offset, std::size_t bytes) noexcept {
  const std::size_t extent =
      target.extent == cbank_any_extent ? target.extent : target.extent * target.element_size;
  return {target.object, target.record, nullptr, 1, extent, true, offset, bytes};
}

/// `{}` for a stream is the default stream, as it is for CUDA.
template <default_stream Default>
cbank_where queued(basic_destination<Default, false, false> stream) noexcept {
  return {sizeof(cbank_where), CBANK_STREAM, stream.raw().stream};
}

// The functions below are static, because a plain `__constant__` and the last error belong to the
// calling file's cudart. They are templates, so that a file that copies nothing needs no cudart.

/// Turns the runtime's status into CUDA's, and leaves that for `cudaGetLastError`. Only a failed
/// call sets the last error, so this makes a wrong call that fails with the same status. Which call
/// gives which status rests on experiment.
static inline cudaError_t to_cuda(int status, const cbank_where& where) noexcept {
  if (status == CBANK_OK) return cudaSuccess;
  const auto error = static_cast<cudaError_t>(cbank_last_failure()->cuda_status);
  auto* const stream = static_cast<cudaStream_t>(where.stream);
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): CUDA has to refuse it.
  const auto no_direction = static_cast<cudaMemcpyKind>(7);
  std::size_t size = 0;
  cudaError_t left = cudaSuccess;
  if (error == cudaErrorInvalidValue) left = cudaGetDeviceCount(nullptr);
  if (error == cudaErrorInvalidSymbol)
    left = cudaGetSymbolSize(&size, static_cast<const void*>(nullptr));
  if (error == cudaErrorInvalidMemcpyDirection)
    left = cudaMemcpyAsync(nullptr, nullptr, 1, no_direction, stream);
  if (error == cudaErrorStreamCaptureUnsupported && where.place == CBANK_BLOCKING)
    left = cudaStreamSynchronize(stream);
  // This fails with the stream's or the device's error if there is one, and else for its nulls.
  if (left == cudaSuccess)
    static_cast<void>(cudaMemcpyAsync(nullptr, nullptr, 1, cudaMemcpyDefault, stream));
  return error;
}

/// `copy(blocks, stream)` is CUDA's own call.
template <class Copy>
static cudaError_t copy_plainly(const char* call, const cbank_where& where, Copy copy) noexcept {
  const bool blocks = where.place == CBANK_BLOCKING;
  const int begun = blocks ? cbank_begin_blocking(call, where.stream) : CBANK_OK;
  if (begun != CBANK_OK) return to_cuda(begun, where);
  const cudaError_t status = copy(blocks, static_cast<cudaStream_t>(where.stream));
  if (status != cudaSuccess) cbank_note_plain_failure(call, status);
  if (status != cudaSuccess || !blocks) return status;
  return to_cuda(cbank_end_blocking(call, where.stream), where);
}

template <class Target>
static cudaError_t upload(const char* call, const Target& to, const void* source,
                          cudaMemcpyKind kind, const cbank_where& where) noexcept {
  const int status = cbank_upload(call, &to, source, kind, where);
  if (status != cbank_is_plain) return to_cuda(status, where);
  return copy_plainly(call, where, [&](bool blocks, cudaStream_t stream) {
    return blocks ? cudaMemcpyToSymbol(to.object, source, to.count, to.first, kind)
                  : cudaMemcpyToSymbolAsync(to.object, source, to.count, to.first, kind, stream);
  });
}

template <class Target>
static cudaError_t download(const char* call, const Target& from, void* out, cudaMemcpyKind kind,
                            const cbank_where& where) noexcept {
  const int status = cbank_download(call, out, &from, kind, where);
  if (status != cbank_is_plain) return to_cuda(status, where);
  return copy_plainly(call, where, [&](bool blocks, cudaStream_t on) {
    return blocks ? cudaMemcpyFromSymbol(out, from.object, from.count, from.first, kind)
                  : cudaMemcpyFromSymbolAsync(out, from.object, from.count, from.first, kind, on);
  });
}

}  // namespace detail

/// Writes every copy of a constant, or entries of a table, in stream order. Pageable memory is read
/// before the call returns; pinned and device memory are read later, when the stream gets there.
/// Under capture, a pageable source is refused.
template <class Name>
static cudaError_t copy_to(const Name& name, const void* source, std::size_t bytes,
                           std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                           detail::stream_only stream = {}) noexcept {
  return detail::upload("copy_to", detail::in_bytes(detail::symbol_of(name), offset, bytes), source,
                        kind, detail::queued(stream));
}

/// Reads one copy in stream order. Wait for the stream before using `out`.
template <class Name>
static cudaError_t copy_from(void* out, const Name& name, std::size_t bytes, std::size_t offset = 0,
                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                             detail::stream_only stream = {}) noexcept {
  return detail::download("copy_from", detail::in_bytes(detail::symbol_of(name), offset, bytes),
                          out, kind, detail::queued(stream));
}

/// `copy_to` after the work in the file's default stream, and in the stream of this thread's lease.
/// It returns when every copy has arrived, so the source is free and any stream sees the value.
template <class Name>
static cudaError_t copy_to_sync(const Name& name, const void* source, std::size_t bytes,
                                std::size_t offset = 0,
                                cudaMemcpyKind kind = cudaMemcpyHostToDevice) noexcept {
  return detail::upload("copy_to_sync", detail::in_bytes(detail::symbol_of(name), offset, bytes),
                        source, kind, detail::stream_only().raw());
}

/// The same for `copy_from`: it returns when `out` has been filled.
template <class Name>
static cudaError_t copy_from_sync(void* out, const Name& name, std::size_t bytes,
                                  std::size_t offset = 0,
                                  cudaMemcpyKind kind = cudaMemcpyDeviceToHost) noexcept {
  return detail::download("copy_from_sync",
                          detail::in_bytes(detail::symbol_of(name), offset, bytes), out, kind,
                          detail::stream_only().raw());
}

}  // namespace cbank

#endif
