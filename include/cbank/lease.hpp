#pragma once

#include <cbank/destination.hpp>
#include <cbank/detail/enrol.hpp>
#include <cbank/detail/symbol.hpp>

#if CBANK_HAS_CUDA

namespace cbank {

#if !defined(__CUDACC__)
namespace detail {

/// A weak reference, so it is null in a binary without cudart. That has no plain constants either.
static int find_size(std::size_t* bytes, const void* stand_in)
    __attribute__((weakref("cudaGetSymbolSize"), unused));

}  // namespace detail
#endif

/// Gives one thread and stream the sole right to write some constants on the current device.
/// The stream, and the file's default stream, wait for the previous holder's work; no host thread
/// waits for the GPU.
/// End the lease on the thread that took it, while the stream still exists.
class lease {
 public:
  /// Blocks until earlier holders have let go. Each name is a constant, table, buffer or handle,
  /// or a whole plain `__constant__` variable, also as a `const void*`.
  template <class Name, class... More>
  // Inlined, so that the linker cannot swap this file's cudart for another library's.
  CBANK_DETAIL_KEEP("give the lease a name, or it ends at once") __attribute__((always_inline))
  lease(detail::stream_only stream, const Name& name, const More&... more) {
    const cbank_target targets[] = {detail::symbol_of(name), detail::symbol_of(more)...};
    detail::check(cbank_lease_acquire(targets, 1 + sizeof...(More), stream.raw().stream,
                                      detail::stream_only().raw().stream, detail::find_size,
                                      &held_));
  }
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  CBANK_DETAIL_CALLS ~lease() { static_cast<void>(end()); }

  /// Ends the lease early, and reports what the destructor cannot. It has ended even if this
  /// throws.
  CBANK_DETAIL_CALLS void release() { detail::check(end()); }

 private:
  CBANK_DETAIL_CALLS int end() noexcept {
    cbank_lease* const held = held_;
    held_ = nullptr;
    return held != nullptr ? cbank_lease_release(held) : CBANK_OK;
  }

  cbank_lease* held_ = nullptr;
};

}  // namespace cbank

#endif
