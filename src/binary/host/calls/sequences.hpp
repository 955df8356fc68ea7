// Finds the per-call variables: those that one call sets for the kernels that it then launches. It
// also runs the other searches of this folder.
#pragma once

#include "binary/host/audience.hpp"
#include "binary/host/calls/sequence.hpp"
#include "binary/host/calls/writes.hpp"

namespace cbank::binary::host {

struct variable_in_calls {
  /// The stubs of the kernels that use its copy, the surest readers first.
  std::vector<std::uint64_t> readers = {};
  bool is_state = false;           ///< They may write it, so even the same value must be set again.
  std::uint64_t device_bytes = 0;  ///< Its size, if it is a `__device__` variable.

  // What `find_sequences` adds. See `stand_in_facts`.
  std::vector<sequence> sequences = {};
  std::vector<sequence> handovers = {};
  upload_reach after_upload = {};
  bool has_cached_upload = false;
  address_reach address_goes = address_reach::nowhere;
};

/// By stand-in.
using variable_map = std::map<std::uint64_t, variable_in_calls>;

/// `plain` is the tracer of `names`.
void find_sequences(std::span<const symbol_use> uses, variable_map& variables, tracer& plain,
                    callees& names, audience called_by, const read_notice& notice);

}  // namespace cbank::binary::host
