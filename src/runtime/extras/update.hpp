#pragma once

// A checked write: where it goes, its source, and the deep copies that it points into.

#include <span>
#include <vector>

#include "runtime/extras/deep_copies/block_holds.hpp"
#include "runtime/model/selection.hpp"

namespace cbank::runtime {

struct update : selection {
  /// Tells `holds` that this write has happened, and adds to `dropped` what it no longer needs.
  void apply_to(block_holds& holds, block_list& dropped) const;

  cbank_objects source{};
  std::vector<held_range> held = {};
  bool is_from_device = false;
};

update plan_update(const cbank_write& write);

/// Sorts by constant and offset, and rejects overlaps.
void sort_and_check(std::span<update> updates);

}  // namespace cbank::runtime
