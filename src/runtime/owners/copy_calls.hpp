#pragma once

// CUDA's own copies and memsets, where either side may be a variable: by its symbol, or by an
// address that the program has kept.

#include <functional>
#include <optional>
#include <span>

#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

struct copy_side {
  const void* symbol = nullptr;
  std::size_t offset = 0;   ///< Of the first byte, from the symbol or the address.
  CUdeviceptr address = 0;  ///< Zero for a memset's source, and for an array.
  std::size_t bytes = 0;    ///< From the first to the last.
  /// Of a symbol, if that is not the current one.
  context* in = nullptr;
};

struct copy_call {
  copy_side to;
  copy_side from;
  bool has_gaps = false;  ///< It has several rows.
  /// Makes the call. An address that is not zero takes the place of that side's first byte.
  const std::function<void(CUdeviceptr to, CUdeviceptr from)>& perform;
  bool is_by_driver = false;  ///< Else `perform` goes through cudart.
};

/// The variable on one side of a copy.
struct copied_variable {
  record* constant;
  const variable* registered;
  byte_range bytes;
  std::shared_ptr<context> in = {};  ///< Null for the current context.
  const module* code = nullptr;
};

/// Empty if the side is no variable.
std::optional<copied_variable> variable_at(const copy_side& side);
/// Refuses bytes past its end. cudart would write them to the next variable.
void require_inside(const copied_variable& part);

/// `stream` is never null.
void route_copy(const copy_call& call, CUstream stream, bool blocks);

/// cudart has given `address` for the symbol. Returns the one that the caller gets.
CUdeviceptr route_address(const void* symbol, CUdeviceptr address);

/// The bytes are on their way to device memory. A kernel that follows a pointer among them into a
/// named variable has to run on the load that it leads to.
void note_stored_pointers(std::span<const std::byte> bytes);

}  // namespace cbank::runtime
