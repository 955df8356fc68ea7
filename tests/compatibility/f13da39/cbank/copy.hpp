#pragma once

// Replacements for cudaMemcpyToSymbolAsync and cudaMemcpyFromSymbolAsync.

#include <cbank/destination.hpp>
#include <cbank/handle.hpp>

#if CBANK_HAS_CUDA

#include <cuda_runtime_api.h>

namespace cbank {
inline namespace v1 {
namespace detail {

inline cbank_target in_bytes(cbank_target target, std::size_t offset, std::size_t bytes) noexcept {
  const std::size_t extent =
      target.extent == cbank_any_extent ? target.extent : target.extent * target.element_size;
  return {target.object, target.record, nullptr, 1, extent, true, offset, bytes};
}

inline bool is_plain_symbol(const cbank_target& target, cbank_status status) noexcept {
  return status != nullptr && target.object != nullptr &&
         status->code == static_cast<int>(errc::not_enrolled);
}

inline cudaError_t to_cuda(cbank_status status) noexcept {
  return status != nullptr ? static_cast<cudaError_t>(status->cuda_status) : cudaSuccess;
}

}  // namespace detail

// Both are static: a plain `__constant__` is known only to the calling file's cudart.

/// Writes every copy of a constant, or entries of a table; a plain `__constant__` or `__device__`
/// variable goes to CUDA unchanged. Pageable memory is read before the call returns; pinned and
/// device memory are read in stream order. `cbank::last_error` explains a failure.
template <class Name>
static cudaError_t copy_to(const Name& name, const void* source, std::size_t bytes,
                           std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                           detail::stream_only stream = {}) noexcept {
  const cbank_target target = detail::in_bytes(detail::describe(name), offset, bytes);
  const cbank_status status = cbank_copy_to(&target, source, kind, stream.raw().stream);
  if (!detail::is_plain_symbol(target, status)) return detail::to_cuda(status);
  return cudaMemcpyToSymbolAsync(target.object, source, bytes, offset, kind,
                                 static_cast<cudaStream_t>(stream.raw().stream));
}

/// Reads one copy in stream order. Wait for the stream before using `out`.
template <class Name>
static cudaError_t copy_from(void* out, const Name& name, std::size_t bytes, std::size_t offset = 0,
                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                             detail::stream_only stream = {}) noexcept {
  const cbank_target target = detail::in_bytes(detail::describe(name), offset, bytes);
  const cbank_status status = cbank_copy_from(out, &target, kind, stream.raw().stream);
  if (!detail::is_plain_symbol(target, status)) return detail::to_cuda(status);
  return cudaMemcpyFromSymbolAsync(out, target.object, bytes, offset, kind,
                                   static_cast<cudaStream_t>(stream.raw().stream));
}

}  // namespace v1
}  // namespace cbank

#endif
