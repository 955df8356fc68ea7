// Finds each call that writes a variable or reads it back: by its symbol, or through its address.
#pragma once

#include "binary/host/calls/callers.hpp"
#include "binary/host/calls/upload_flow.hpp"
#include "binary/host/stand_ins.hpp"

namespace cbank::binary::host {

struct upload_site {
  std::uint64_t stand_in = 0;
  std::uint64_t function = 0;
  std::uint64_t site = 0;
  upload_source source = {};
  upload_state leaves = upload_state::done;  ///< A helper that is given the symbol may skip it.
};

struct variable_writes {
  std::vector<upload_site> uploads;
  std::vector<symbol_use> read_backs;
  /// By stand-in, for those that cudaGetSymbolAddress is given.
  std::map<std::uint64_t, address_reach> addresses;
};

/// What a tracer must be told, for `find_writes`. `plain` is the tracer of `names`.
foreknowledge knowledge_of(std::span<const symbol_use> uses, tracer& plain, callees& names);

variable_writes find_writes(std::span<const symbol_use> uses, tracer& functions, callees& names,
                            const caller_index& callers);

}  // namespace cbank::binary::host
