#pragma once

// The way in for the library's own writes and reads on a device. A constant that a bank or
// isolation has named goes to its owner, and any other to its list of copies.

#include <span>

#include "runtime/extras/update.hpp"
#include "runtime/owners/owned.hpp"

namespace cbank::runtime {

enum class write_kind : std::uint8_t {
  set,            ///< From host memory, which is read at once. In a bank, the value stays there.
  copy,           ///< The same, but owners without a value see it too, as with CUDA's copy.
  copy_in_order,  ///< Of one range of pinned or device memory, which is read in stream order.
};

/// Refuses what `write_updates` would, and changes no value.
void check_updates(std::span<const update> updates, const queue& target);
void write_updates(std::span<const update> updates, const queue& target, write_kind kind);

/// `perform` gets the address of the selection's first byte, and queues the copy.
void read_selection(const selection& source, const queue& reader, const copier& perform);

}  // namespace cbank::runtime
