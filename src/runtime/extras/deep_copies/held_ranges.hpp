#pragma once

// Finds the pointers into deep copies among the bytes that a call stores.
//
// Types do not say where all pointers are: a pointer constant, a single member and `copy_to` have
// no CBANK_POINTERS. So every aligned word is tried, as a conservative garbage collector would. A
// number that merely looks like such a pointer keeps a block longer, and does no other harm.

#include <cbank/detail/abi.hpp>

#include <span>

#include "runtime/extras/deep_copies/block.hpp"

namespace cbank::runtime {

/// A range of bytes that starts and ends with a pointer, and points into no block but `target`.
struct held_range {
  std::size_t begin;
  std::size_t end;
  std::shared_ptr<block> target;
  bool from_owner;  ///< They were read from the target's own roots, so they certainly mean it.
};

/// `source` is about to be stored at `offset`. This also checks the counts of declared pointers.
std::vector<held_range> held_ranges(const cbank_objects& source, std::size_t offset);

/// Whether any word of these bytes, aligned or not, points into the block.
bool points_into(std::span<const std::byte> bytes, const block& target);

/// Each target once.
block_list targets_of(std::span<const held_range> ranges);

/// Makes a block that is not yet published keep those that its bytes point into, and returns them.
block_list keep_targets(block& fresh, std::span<const std::byte> image, block_list declared);

}  // namespace cbank::runtime
