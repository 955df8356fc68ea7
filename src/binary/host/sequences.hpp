// Finds where one call into a library uploads a value that is not fixed, and then launches a
// reader.
#pragma once

#include "binary/host/handling.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

struct upload_site {
  std::uint64_t stand_in = 0;
  std::uint64_t function = 0;
  std::uint64_t site = 0;
  upload_source source = {};
};

struct sequence {
  const upload_site* upload = nullptr;
  std::uint64_t stub = 0;  ///< Of the kernel.
  /// The nearest exported function that leads there, or else the one that has both upload and
  /// launch.
  std::uint64_t entry = 0;
  protection held = protection::none;
};

/// For each stand-in, the stubs of the kernels that read its copy, the surest first.
using reader_map = std::map<std::uint64_t, std::vector<std::uint64_t>>;

std::vector<sequence> find_sequences(std::span<const upload_site> uploads,
                                     const reader_map& readers, tracer& functions, callees& names,
                                     const read_notice& notice);

}  // namespace cbank::binary::host
