#pragma once

#include <cbank/detail/abi.hpp>

#include <span>

#include "runtime/links/block.hpp"
#include "runtime/registry/selection.hpp"

namespace cbank::runtime {

/// Where values live: the host, or CUDA devices. Arguments have been checked as far as they can be
/// without knowing a table's length.
class store {
 public:
  virtual ~store() = default;

  /// `updates` are in the order of `sort_and_check`. A refused call writes nothing.
  virtual void write(std::span<const update> updates, cbank_destination to) = 0;
  /// Waits for earlier writes. `source` is a slice if it is in a table.
  virtual void read(const selection& source, void* out, cbank_destination from) = 0;
  /// Entries in a table once earlier writes have landed.
  virtual std::size_t length(record& table, cbank_destination from) = 0;
  /// Entries in a table after the last `set`, without waiting.
  virtual std::size_t last_length(record& table) = 0;
  virtual void reserve(record& table, std::size_t bytes, cbank_destination to) = 0;
  virtual void release(record& table, cbank_destination to) = 0;
  virtual copied_graph deep_copy(const cbank_objects& roots, cbank_destination to) = 0;
};

store& host_store();

/// Null in a library that was built without the CUDA toolkit.
store* device_store();

/// The capacity to ask for when a table needs `bytes`. Growing by half bounds the outgrown storage,
/// which is kept, at twice the last capacity.
constexpr std::size_t grown_capacity(std::size_t capacity, std::size_t bytes) {
  return bytes > capacity + capacity / 2 ? bytes : capacity + capacity / 2;
}

}  // namespace cbank::runtime
