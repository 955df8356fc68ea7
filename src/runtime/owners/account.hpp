#pragma once

// One variable in one context: what has been written to it, and by whom. Its ledger guards it.
//
// A variable is shared until a bank or isolation names it. While it is shared, its value is in the
// original loads, and other loads fetch it from there. Once named, it stays so.

#include <memory>
#include <vector>

#include "runtime/copies/residence.hpp"
#include "runtime/owners/value.hpp"

namespace cbank::runtime {

struct site;
struct site_load;

/// One owner's bytes of a named `__device__` variable. Kernels write them, so they cannot be kept
/// as a value: they lie in one load, and are parked while another owner's are there.
struct cell {
  site_load* in = nullptr;
  std::shared_ptr<memory> parking;
  mark_ref parked;  ///< Null in a new cell, whose bytes do not matter yet.
  bool is_moving = false;
};

using cell_ref = std::shared_ptr<cell>;

struct account {
  /// A site that has the variable, and its index among that site's members.
  struct membership {
    std::shared_ptr<site> where;
    std::size_t index;
  };

  byte_range whole() const noexcept { return {0, constant.size}; }
  /// Whether it may be written, while it is shared, at times that cbank does not see.
  bool is_changing() const noexcept { return has_given_address || graphs.has_graphs(); }

  record& constant;
  const std::shared_ptr<residence> copies;
  const std::uint64_t generation;
  std::vector<membership> sites = {};
  byte_map<bool> uploaded = {};  ///< What a new bank starts with a value for.

  // While it is shared.
  std::uint64_t writes = 0;
  byte_range written = {};  ///< One range that covers all those writes.
  mark_set arriving = {};   ///< Recorded after those writes.
  graph_token graphs = {};  ///< Those that write it.
  bool has_given_address = false;

  // Once it is named.
  bool is_named = false;
  bool is_state = false;      ///< It has cells, and no values.
  std::uint64_t version = 0;  ///< The record's, when `sites` had every copy.
  std::uint64_t uploads = 0;
  piece_ref initial = {};  ///< What a new load has, if that is known.
  value latest = {};
  /// The pieces that may point into deep copies without holding them. `may_be_stored` reads these.
  std::vector<std::weak_ptr<const piece>> opaque = {};
  cell_ref latest_cell = {};  ///< That of the last owner to upload.
};

}  // namespace cbank::runtime
