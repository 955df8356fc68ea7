// The functions of CUDA, of cbank and of the C library whose meaning the analysis knows.
#pragma once

#include <cstdint>
#include <string_view>

namespace cbank::binary::host {

enum class role : std::uint8_t {
  unknown,
  upload,         ///< `subject` is the symbol; the source and the size follow it.
  download,       ///< `subject` is the symbol.
  address_query,  ///< The same.
  size_query,     ///< The same.
  device_copy,    ///< Takes plain pointers: a destination, then perhaps a source.
  host_copy,      ///< The same.
  launch,
  launch_setup,  ///< `<<<>>>` passes its configuration through these two, to the kernel's stub.
  stub_setup,
  other_cuda,
  library_write,   ///< cbank's own. `subject` points to a struct that begins with the symbol.
  library_lookup,  ///< Finds any of cbank's constants by name.
  lock,
  unlock,
  guard,  ///< Begins a lease, or a bank's scope.
  unguard,
  never_returns,
  wait,  ///< For another thread.
};

/// What a call does to memory, threads and streams. It has no bearing on where an address goes, so
/// a function can have one with any role.
enum class trait : std::uint8_t {
  none,
  allocates,
  compares_text,
  starts_thread,
  starts_team,       ///< OpenMP runs its first or third argument on several threads.
  picks_one_thread,  ///< Of such a team.
  fulfils_future,
  creates_stream,
  orders_streams,  ///< It may make later work wait for another stream's.
  selects_device,
};

struct known_call {
  role what = role::unknown;
  std::uint8_t subject = 0;
  trait does = trait::none;
  std::uint8_t stream = 0;  ///< The argument that names the stream of a queued copy; or 0.
};

const known_call& known_call_named(std::string_view name);

}  // namespace cbank::binary::host
