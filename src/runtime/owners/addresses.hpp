#pragma once

// The device addresses of variables that the program or its graphs have. An address may be kept,
// and used later by another owner or on another device.

#include <functional>
#include <optional>
#include <span>

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// A byte of a variable's copy in one load.
struct copy_address {
  std::shared_ptr<ledger> books;
  std::shared_ptr<site> where;
  load_ref in;
  record* constant;
  std::size_t offset;
};

/// `is_given` is false if only a graph has the address.
void list_address(CUdeviceptr address, record& constant, const load_ref& in, bool is_given);

std::optional<copy_address> find_address(CUdeviceptr address);
/// The same, but it takes no lock for an address outside the range that the program was given.
std::optional<copy_address> find_given_address(CUdeviceptr address);
/// The same, for a variable that has owners.
std::optional<copy_address> find_named_address(CUdeviceptr address);

/// Calls `visit` for each pointer in `bytes` that leads into a named variable.
void for_each_pointer_to_named(std::span<const std::byte> bytes,
                               const std::function<void(const copy_address&)>& visit);

}  // namespace cbank::runtime
