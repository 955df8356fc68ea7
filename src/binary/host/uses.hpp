// Joins what host code does with stand-ins and stubs to the modules that they stand for.
#pragma once

#include <map>

#include "binary/host/line_finder.hpp"
#include "binary/host/registrations.hpp"
#include "binary/model/program.hpp"

namespace cbank::binary {

/// The fatbins of a host file, by address.
struct placed_fatbin {
  module* loaded = nullptr;  ///< Null for a `-rdc` unit that a device link has taken in.
  std::string source = {};
};
using fatbin_map = std::map<std::uint64_t, placed_fatbin>;

struct host_code {
  const host_image& image;
  const wrapper_map& wrappers;
  const line_finder& lines;
  const binary_file& file;  ///< For its kind.
};

/// Fills in each module's `stand_ins` and `launchable` from the host code.
void read_host_uses(const host_code& code, const fatbin_map& fatbins, const read_options& options);

}  // namespace cbank::binary
