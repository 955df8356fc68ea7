#pragma once

// Replacements for cudaMemcpyToSymbol, cudaMemcpyFromSymbol and their Async forms. `name` is a
// constant, a table, a handle, a plain `__constant__` or `__device__` variable, which goes to CUDA
// unchanged, or the address of any of these as a `const void*`. `cbank::last_error` explains a
// failure.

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

CBANK_DETAIL_CALLS inline cudaError_t to_cuda(int status) noexcept {
  return status != CBANK_OK ? static_cast<cudaError_t>(cbank_last_failure()->cuda_status)
                            : cudaSuccess;
}

// All that follows is static: a plain `__constant__` is known only to the calling file's cudart.

static inline cudaError_t noted(const char* call, cudaError_t status) noexcept {
  if (status != cudaSuccess) cbank_note_plain_failure(call, status);
  return status;
}

static inline cudaError_t upload(const char* call, const cbank_target& target, const void* source,
                                 cudaMemcpyKind kind, void* stream) noexcept {
  const int status = cbank_upload(call, &target, source, kind, stream);
  if (status != cbank_is_plain) return to_cuda(status);
  return noted(call, cudaMemcpyToSymbolAsync(target.object, source, target.count, target.first,
                                             kind, static_cast<cudaStream_t>(stream)));
}

static inline cudaError_t download(const char* call, const cbank_target& target, void* out,
                                   cudaMemcpyKind kind, void* stream) noexcept {
  const int status = cbank_download(call, out, &target, kind, stream);
  if (status != cbank_is_plain) return to_cuda(status);
  return noted(call, cudaMemcpyFromSymbolAsync(out, target.object, target.count, target.first, kind,
                                               static_cast<cudaStream_t>(stream)));
}

template <class Copy, class Other>
static cudaError_t blocking(const char* call, Copy copy, const cbank_target& target, Other* other,
                            cudaMemcpyKind kind) noexcept {
  void* stream = stream_only().raw().stream;
  cudaError_t status = to_cuda(cbank_begin_blocking(call, &stream));
  if (status == cudaSuccess) status = copy(call, target, other, kind, stream);
  if (status != cudaSuccess || target.count == 0) return status;
  return to_cuda(cbank_end_blocking(call, stream));
}

}  // namespace detail

/// Writes every copy of a constant, or entries of a table, in stream order. Pageable memory is read
/// before the call returns; pinned and device memory are read later, when the stream gets there.
template <class Name>
static cudaError_t copy_to(const Name& name, const void* source, std::size_t bytes,
                           std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                           detail::stream_only stream = {}) noexcept {
  return detail::upload("copy_to", detail::in_bytes(detail::symbol_of(name), offset, bytes), source,
                        kind, stream.raw().stream);
}

/// Reads one copy in stream order. Wait for the stream before using `out`.
template <class Name>
static cudaError_t copy_from(void* out, const Name& name, std::size_t bytes, std::size_t offset = 0,
                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                             detail::stream_only stream = {}) noexcept {
  return detail::download("copy_from", detail::in_bytes(detail::symbol_of(name), offset, bytes),
                          out, kind, stream.raw().stream);
}

/// `copy_to` after the work in the file's default stream, and in the stream of this thread's lease.
/// It returns when every copy has arrived, so the source is free and any stream sees the value.
template <class Name>
static cudaError_t copy_to_sync(const Name& name, const void* source, std::size_t bytes,
                                std::size_t offset = 0,
                                cudaMemcpyKind kind = cudaMemcpyHostToDevice) noexcept {
  return detail::blocking("copy_to_sync", detail::upload,
                          detail::in_bytes(detail::symbol_of(name), offset, bytes), source, kind);
}

/// The same for `copy_from`: it returns when `out` has been filled.
template <class Name>
static cudaError_t copy_from_sync(void* out, const Name& name, std::size_t bytes,
                                  std::size_t offset = 0,
                                  cudaMemcpyKind kind = cudaMemcpyDeviceToHost) noexcept {
  return detail::blocking("copy_from_sync", detail::download,
                          detail::in_bytes(detail::symbol_of(name), offset, bytes), out, kind);
}

}  // namespace cbank

#endif
