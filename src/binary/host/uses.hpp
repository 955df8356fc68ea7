#pragma once

#include <map>

#include "binary/host/registrations.hpp"
#include "binary/model/program.hpp"

namespace cbank::binary {

/// The fatbins of a host file, by address.
struct placed_fatbin {
  module* loaded = nullptr;  ///< Null for a `-rdc` unit that a device link has taken in.
  std::string source = {};
};
using fatbin_map = std::map<std::uint64_t, placed_fatbin>;

/// Fills in each module's `handles` and `launchable` from the host code.
void read_host_uses(const host_image& host, const wrapper_map& wrappers, const fatbin_map& fatbins,
                    const read_notice& notice);

}  // namespace cbank::binary
