#pragma once

// The last argument of most calls: a stream, `all_devices` or `host`.

#include <cbank/detail/abi.hpp>
#include <cbank/detail/traits.hpp>

struct CUstream_st;  // What a cudaStream_t points to.

namespace cbank {

struct host_t {};
struct all_devices_t {};

/// In place of a stream: the host value, which `cbank::value` gives in host code.
constexpr host_t host{};

/// In place of a stream: every visible device, on its legacy stream. The call blocks.
constexpr all_devices_t all_devices{};

namespace detail {

// The numbers are those of cudaStreamLegacy and cudaStreamPerThread.
enum class default_stream : std::size_t { none = 0, legacy = 1, per_thread = 2 };

#if !CBANK_HAS_CUDA
constexpr default_stream file_default = default_stream::none;
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
constexpr default_stream file_default = default_stream::per_thread;
#else
constexpr default_stream file_default = default_stream::legacy;
#endif

/// A call's last argument. The file's default stream is part of its type, so the linker never
/// merges functions that were compiled with different ones.
template <default_stream Default, bool Host, bool AllDevices>
class basic_destination {
 public:
  basic_destination() : basic_destination(nullptr) { raw_.place = CBANK_BLOCKING; }

  basic_destination(CUstream_st* stream)
      : raw_{sizeof raw_, CBANK_STREAM,
             stream != nullptr ? static_cast<void*>(stream)
                               : reinterpret_cast<void*>(static_cast<std::size_t>(Default))} {
    static_assert(Default != default_stream::none,
                  "cbank: without the CUDA toolkit there are no streams: pass cbank::host");
  }

  /// Other libraries' stream classes.
  template <class Stream, when<std::is_class<Stream>::value &&
                               std::is_convertible<const Stream&, CUstream_st*>::value> = 0>
  basic_destination(const Stream& stream) : basic_destination(static_cast<CUstream_st*>(stream)) {}

  basic_destination(host_t) : raw_{sizeof raw_, CBANK_HOST, nullptr} {
    static_assert(Host, "cbank: this call needs a stream, not cbank::host");
  }

  basic_destination(all_devices_t) : raw_{sizeof raw_, CBANK_ALL_DEVICES, nullptr} {
    static_assert(Default != default_stream::none,
                  "cbank: without the CUDA toolkit there are no devices: pass cbank::host");
    static_assert(AllDevices, "cbank: this call works on one device, not cbank::all_devices");
  }

  cbank_where raw() const noexcept { return raw_; }

 private:
  cbank_where raw_;
};

using stream_only = basic_destination<file_default, false, false>;
using stream_or_host = basic_destination<file_default, true, false>;

}  // namespace detail

/// A stream, `cbank::host` or `cbank::all_devices`. 0 is the file's default stream. Left out, it is
/// that stream too, and the call returns when the value has arrived.
using destination = detail::basic_destination<detail::file_default, true, true>;

}  // namespace cbank
